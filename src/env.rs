//! The one place that reads the process's environment, working directory and clock.
#![allow(clippy::disallowed_methods)]

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use directories::ProjectDirs;

use crate::ledger::SessionId;
use crate::time::Time;

/// The surroundings of one call.
#[derive(Clone, Debug)]
pub struct Env {
    /// `None` when the directory has been deleted.
    pub cwd: Option<PathBuf>,
    pub home: Option<PathBuf>,
    /// `CLAUDE_PROJECT_DIR`, which Claude Code gives to hooks only.
    pub project_dir: Option<PathBuf>,
    /// The time at which the call began.
    pub now: Time,
}

impl Env {
    pub fn read() -> Self {
        Self {
            cwd: std::env::current_dir().ok(),
            home: path("HOME"),
            project_dir: path("CLAUDE_PROJECT_DIR"),
            now: now(),
        }
    }

    /// Where the ledgers and logs of all projects live.
    pub fn state_dir(&self) -> Option<PathBuf> {
        self.dirs().map(|dirs| dirs.state_dir().unwrap_or(dirs.data_local_dir()).to_owned())
    }

    /// The user's own `config.toml`.
    pub fn user_config(&self) -> Option<PathBuf> {
        self.dirs().map(|dirs| dirs.config_dir().join("config.toml"))
    }

    /// Claude Code's folder of user settings, plans and memory.
    pub fn claude_dir(&self) -> Option<PathBuf> {
        path("CLAUDE_CONFIG_DIR").or_else(|| Some(self.home.as_ref()?.join(".claude")))
    }

    /// Where an administrator puts Claude Code's managed settings, or `HOOKGATE_MANAGED_DIR`.
    pub fn managed_settings_dir(&self) -> PathBuf {
        let usual = if cfg!(target_os = "macos") {
            "/Library/Application Support/ClaudeCode"
        } else {
            "/etc/claude-code"
        };
        path("HOOKGATE_MANAGED_DIR").unwrap_or_else(|| usual.into())
    }

    /// The folders meant for scratch files, as they are spelled.
    pub fn temp_dirs(&self) -> Vec<PathBuf> {
        let usual = ["/tmp", "/var/tmp", "/var/folders"].map(PathBuf::from);
        ["TMPDIR", "CLAUDE_CODE_TMPDIR"].into_iter().filter_map(path).chain(usual).collect()
    }

    /// The Claude Code session whose Bash tool or `!` prompt started this process.
    pub fn session(&self) -> Option<SessionId> {
        self.var("CLAUDE_CODE_SESSION_ID").filter(|id| !id.is_empty()).map(SessionId)
    }

    /// The process id of Claude Code.
    pub fn client(&self) -> Option<String> {
        self.var("CLAUDE_PID")
    }

    /// Whether Claude Code runs in print mode, an SDK or an editor, and not in its own terminal.
    pub fn is_client_embedded(&self) -> bool {
        self.var("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry != "cli")
    }

    /// `folder` is a resolved path.
    pub fn is_home(&self, folder: &Path) -> bool {
        self.home.as_ref().is_some_and(|home| crate::paths::resolve(folder, home) == folder)
    }

    /// A variable as the agent's shell would most likely inherit it.
    pub fn var(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    /// Relative folders don't count, since hooks run wherever the agent has gone.
    pub fn is_on_path(&self, program: &str) -> bool {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        std::env::split_paths(&folders)
            .any(|folder| folder.is_absolute() && crate::files::is_executable(&folder.join(program)))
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

fn path(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
