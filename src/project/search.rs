//! Finding the project's root from the folder in which a session or a command starts.

use std::path::{Path, PathBuf};

use crate::config;
use crate::env::Env;
use crate::git::Repository;
use crate::{paths, settings};

const USUAL_SPECS: &str = ".specs";

/// The folders in which the root may lie.
pub struct Search<'a> {
    /// The start, then those above it.
    folders: Vec<&'a Path>,
}

impl<'a> Search<'a> {
    /// Up to the top of `repo`. The home folder is left out, since its `.claude` is the user's and no project's.
    pub fn from(start: &'a Path, repo: Option<&Repository>, env: &Env) -> Self {
        let home = env.home.as_ref().map(|home| paths::resolve(start, home));
        let is_inside = |folder: &&Path| repo.is_none_or(|repo| folder.starts_with(&repo.work_tree));
        let below_home = start.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
        Self { folders: below_home.take_while(is_inside).collect() }
    }

    /// The nearest folder that is set up for hookgate, or else the outermost that keeps runs.
    pub fn own_root(&self) -> Option<&'a Path> {
        let is_set_up = |folder: &&Path| folder.join(config::PROJECT_FILE).exists() || has_hooks(folder);
        let keeps_runs = |folder: &&Path| folder.join(USUAL_SPECS).is_dir();
        let folders = || self.folders.iter().copied();
        folders().find(is_set_up).or_else(|| folders().rfind(keeps_runs))
    }

    /// The nearest folder that has settings of any kind, and so is where people start Claude Code.
    pub fn clients_root(&self) -> Option<&'a Path> {
        self.folders.iter().copied().find(|folder| settings_files(folder).iter().any(|file| file.exists()))
    }
}

/// Whether the folder's own settings wire hookgate.
pub fn has_hooks(folder: &Path) -> bool {
    settings_files(folder).iter().any(|file| settings::has_hooks(file))
}

/// The shared file, then the private one.
pub fn settings_files(folder: &Path) -> [PathBuf; 2] {
    [".claude/settings.json", ".claude/settings.local.json"].map(|name| folder.join(name))
}
