//! The one place that reads the process's environment, working directory and clock.
#![allow(clippy::disallowed_methods)]

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use directories::ProjectDirs;

use super::client::Client;
use crate::base::ids::SessionId;
use crate::base::time::Time;

/// The surroundings of one call.
#[derive(Clone, Debug)]
pub struct Env {
    /// `None` when the directory has been deleted.
    pub cwd: Option<PathBuf>,
    pub home: Option<PathBuf>,
    pub client: &'static dyn Client,
    /// The folder in which the session started, which a client tells only its hooks.
    pub project_dir: Option<PathBuf>,
    /// The time at which the call began.
    pub now: Time,
}

impl Env {
    pub fn read(client: &'static dyn Client) -> Self {
        let cwd = std::env::current_dir().ok();
        let env = Self { cwd, home: path("HOME"), client, project_dir: None, now: now() };
        Self { project_dir: client.session_folder(&env), ..env }
    }

    /// Where the ledgers and logs of all projects live.
    pub fn state_dir(&self) -> Option<PathBuf> {
        self.dirs().map(|dirs| dirs.state_dir().unwrap_or(dirs.data_local_dir()).to_owned())
    }

    /// The user's own `config.toml`.
    pub fn user_config(&self) -> Option<PathBuf> {
        self.dirs().map(|dirs| dirs.config_dir().join("config.toml"))
    }

    /// The folders meant for scratch files, as they are spelled.
    pub fn temp_dirs(&self) -> Vec<PathBuf> {
        let usual = ["/tmp", "/var/tmp", "/var/folders"].map(PathBuf::from);
        path("TMPDIR").into_iter().chain(usual).collect()
    }

    /// The session whose shell started this process.
    pub fn session(&self) -> Option<SessionId> {
        self.client.session(self)
    }

    /// `folder` is a resolved path.
    pub fn is_home(&self, folder: &Path) -> bool {
        self.home.as_ref().is_some_and(|home| crate::sys::paths::resolve(folder, home) == folder)
    }

    /// A variable as the agent's shell would most likely inherit it.
    pub fn var(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    /// A variable that holds a path. An empty one counts as unset.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        path(name)
    }

    /// Relative folders don't count, since hooks run wherever the agent has gone.
    pub fn is_on_path(&self, program: &str) -> bool {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        std::env::split_paths(&folders)
            .any(|folder| folder.is_absolute() && crate::sys::files::is_executable(&folder.join(program)))
    }

    // Without HOME, `directories` asks the user database, which can crash a static binary.
    fn dirs(&self) -> Option<ProjectDirs> {
        self.home.as_ref().and_then(|_| ProjectDirs::from("", "", "hookgate"))
    }
}

/// The time, or `HOOKGATE_NOW` (RFC 3339), by which tests and replays set the clock.
pub fn now() -> Time {
    std::env::var("HOOKGATE_NOW")
        .ok()
        .and_then(|text| Time::parse(&text))
        .unwrap_or_else(|| SystemTime::now().into())
}

/// A variable as a child process inherits it.
pub fn inherited(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

fn path(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
