//! Finding the project's root from the folder in which a session or a command starts.

use std::path::Path;

use crate::config;
use crate::git::Repository;
use crate::sys::client::Client;
use crate::sys::env::Env;
use crate::sys::paths;

const USUAL_SPECS: &str = ".specs";

/// The folders in which the root may lie.
pub struct RootSearch<'a> {
    /// The start, then those above it.
    folders: Vec<&'a Path>,
    client: &'static dyn Client,
}

impl<'a> RootSearch<'a> {
    /// Up to the top of `repo`. The home folder is left out, since its `.claude` is the user's and no project's.
    pub fn from(start: &'a Path, repo: Option<&Repository>, env: &Env) -> Self {
        let home = env.home.as_ref().map(|home| paths::resolve(start, home));
        let is_inside = |folder: &&Path| repo.is_none_or(|repo| folder.starts_with(&repo.work_tree));
        let below_home = start.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
        Self { folders: below_home.take_while(is_inside).collect(), client: env.client }
    }

    /// The nearest folder that is set up for hookgate, or else the outermost that keeps runs.
    pub fn own_root(&self) -> Option<&'a Path> {
        let is_set_up =
            |folder: &&Path| folder.join(config::PROJECT_FILE).exists() || has_hooks(folder, self.client);
        let keeps_runs = |folder: &&Path| folder.join(USUAL_SPECS).is_dir();
        let folders = || self.folders.iter().copied();
        folders().find(is_set_up).or_else(|| folders().rfind(keeps_runs))
    }

    /// The nearest folder that has settings of any kind, and so is where people start the client.
    pub fn clients_root(&self) -> Option<&'a Path> {
        self.folders
            .iter()
            .copied()
            .find(|folder| self.client.settings_files(folder).iter().any(|file| file.exists()))
    }
}

/// Whether the folder's own settings wire hookgate.
pub fn has_hooks(folder: &Path, client: &dyn Client) -> bool {
    client.settings_files(folder).iter().any(|file| client.wires_hookgate(file))
}
