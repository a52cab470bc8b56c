//! Claude Code's variables, folders and names.

use std::path::{Path, PathBuf};

use super::settings;
use crate::base::ids::SessionId;
use crate::sys::client::Client;
use crate::sys::env::Env;
use crate::sys::paths;

const SHARED_SETTINGS: &str = ".claude/settings.json";
pub const PRIVATE_SETTINGS: &str = ".claude/settings.local.json";

#[derive(Debug)]
pub struct ClaudeCode;

/// The folder of the user's settings, plans and memory.
pub fn user_folder(env: &Env) -> Option<PathBuf> {
    env.path("CLAUDE_CONFIG_DIR").or_else(|| Some(env.home.as_ref()?.join(".claude")))
}

/// Where an administrator puts managed settings, or `HOOKGATE_MANAGED_DIR`.
pub fn managed_settings_folder(env: &Env) -> PathBuf {
    let usual = if cfg!(target_os = "macos") {
        "/Library/Application Support/ClaudeCode"
    } else {
        "/etc/claude-code"
    };
    env.path("HOOKGATE_MANAGED_DIR").unwrap_or_else(|| usual.into())
}

/// Whether Claude Code runs in print mode, an SDK or an editor, and not in its own terminal.
pub fn is_embedded(env: &Env) -> bool {
    env.var("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry != "cli")
}

impl Client for ClaudeCode {
    fn session_folder(&self, env: &Env) -> Option<PathBuf> {
        env.path("CLAUDE_PROJECT_DIR")
    }

    fn session(&self, env: &Env) -> Option<SessionId> {
        env.var("CLAUDE_CODE_SESSION_ID").filter(|id| !id.is_empty()).map(SessionId)
    }

    fn process_id(&self, env: &Env) -> Option<String> {
        env.var("CLAUDE_PID")
    }

    fn settings_files(&self, folder: &Path) -> Vec<PathBuf> {
        vec![folder.join(SHARED_SETTINGS), folder.join(PRIVATE_SETTINGS)]
    }

    fn user_settings_files(&self, env: &Env) -> Vec<PathBuf> {
        user_folder(env).map(|folder| folder.join("settings.json")).into_iter().collect()
    }

    fn wires_hookgate(&self, settings_file: &Path) -> bool {
        settings::has_hooks(settings_file)
    }

    fn weakens(&self, old: &str, new: &str) -> bool {
        settings::weakens(old, new)
    }

    fn names_off_switch(&self, text: &str) -> bool {
        text.contains("disableAllHooks")
    }

    fn keeps_notes_in(&self, path: &Path, env: &Env) -> bool {
        let inside =
            |folder: Option<PathBuf>| path.strip_prefix(paths::resolve(Path::new("/"), &folder?)).ok();
        let parts: Vec<_> =
            inside(user_folder(env)).into_iter().flatten().filter_map(|part| part.to_str()).collect();
        matches!(parts[..], ["plans" | "agent-memory", ..] | ["projects", _, "memory", ..])
            || inside(env.path("CLAUDE_CODE_TMPDIR")).is_some()
    }

    fn rewrites(&self, path: &Path) -> bool {
        path.ends_with(PRIVATE_SETTINGS)
    }

    fn shell_tool(&self) -> &'static str {
        "Bash"
    }

    fn only_reads(&self, agent_type: &str) -> bool {
        ["Explore", "Plan"].iter().any(|reader| reader.eq_ignore_ascii_case(agent_type))
    }

    fn default_agent_type(&self) -> &'static str {
        "general-purpose"
    }

    fn models(&self) -> &'static [&'static str] {
        &["haiku", "sonnet", "opus"]
    }
}
