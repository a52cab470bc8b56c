//! The files that `init` writes and `uninstall` clears, for each choice of settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::claude::host;
use crate::sys::env::Env;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Shared with everyone who checks the project out.
    Project,
    /// This user's, for this project.
    Local,
    /// This user's, for every project.
    User,
}

pub struct Installation {
    pub scope: Scope,
    /// Holds the settings and the skills.
    pub folder: PathBuf,
}

impl Installation {
    pub fn at(scope: Scope, project_root: &Path, env: &Env) -> Result<Self> {
        let folder = match scope {
            Scope::Project | Scope::Local => project_root.join(".claude"),
            Scope::User => host::user_folder(env).context("HOME is not set")?,
        };
        Ok(Self { scope, folder })
    }

    pub fn hooks_file(&self) -> PathBuf {
        self.file_of(self.scope)
    }

    /// Never the shared file: Claude Code ignores its rules until someone has trusted the project in a terminal.
    pub fn permissions_file(&self) -> PathBuf {
        self.file_of(if self.is_in_project() { Scope::Local } else { Scope::User })
    }

    /// That of the other scope which uses the same skill and permission rules.
    pub fn siblings_hooks_file(&self) -> Option<PathBuf> {
        match self.scope {
            Scope::Project => Some(self.file_of(Scope::Local)),
            Scope::Local => Some(self.file_of(Scope::Project)),
            Scope::User => None,
        }
    }

    pub fn is_in_project(&self) -> bool {
        self.scope != Scope::User
    }

    fn file_of(&self, scope: Scope) -> PathBuf {
        self.folder.join(if scope == Scope::Local { "settings.local.json" } else { "settings.json" })
    }
}
