//! The files that `init` writes and `uninstall` clears, for each choice of settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::claude::host;
use crate::sys::env::Env;

/// Whom a settings file serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsScope {
    /// Shared with everyone who checks the project out.
    Project,
    /// This user's, for this project.
    Local,
    /// This user's, for every project.
    User,
}

pub struct Installation {
    pub scope: SettingsScope,
    /// Holds the settings and the skills.
    pub folder: PathBuf,
}

impl Installation {
    pub fn at(scope: SettingsScope, project_root: &Path, env: &Env) -> Result<Self> {
        let folder = match scope {
            SettingsScope::Project | SettingsScope::Local => project_root.join(".claude"),
            SettingsScope::User => host::user_folder(env).context("HOME is not set")?,
        };
        Ok(Self { scope, folder })
    }

    pub fn hooks_file(&self) -> PathBuf {
        self.file_of(self.scope)
    }

    /// The file for the permission rules. It is never the shared one, whose rules Claude Code ignores until
    /// someone has trusted the project in a terminal.
    pub fn permissions_file(&self) -> PathBuf {
        self.file_of(if self.is_in_project() { SettingsScope::Local } else { SettingsScope::User })
    }

    /// The hooks file of the other scope which uses the same skill and permission rules.
    pub fn siblings_hooks_file(&self) -> Option<PathBuf> {
        match self.scope {
            SettingsScope::Project => Some(self.file_of(SettingsScope::Local)),
            SettingsScope::Local => Some(self.file_of(SettingsScope::Project)),
            SettingsScope::User => None,
        }
    }

    pub fn is_in_project(&self) -> bool {
        self.scope != SettingsScope::User
    }

    fn file_of(&self, scope: SettingsScope) -> PathBuf {
        self.folder.join(if scope == SettingsScope::Local { "settings.local.json" } else { "settings.json" })
    }
}
