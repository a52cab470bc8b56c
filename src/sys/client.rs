//! What the lower layers may ask about the coding agent that runs hookgate.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use super::env::Env;
use crate::base::ids::SessionId;

/// A coding agent's own variables, files and names. Each client's folder implements it.
pub trait Client: Debug + Sync {
    /// The folder in which the session started, if the client says.
    fn session_folder(&self, env: &Env) -> Option<PathBuf>;
    /// The session whose shell started this process.
    fn session(&self, env: &Env) -> Option<SessionId>;
    /// The client's process id, which outlasts a session that is cleared.
    fn process_id(&self, env: &Env) -> Option<String>;

    /// The files in a project's `folder` from which it loads hooks.
    fn settings_files(&self, folder: &Path) -> Vec<PathBuf>;
    /// The user's own such files.
    fn user_settings_files(&self, env: &Env) -> Vec<PathBuf>;
    fn wires_hookgate(&self, settings_file: &Path) -> bool;
    /// Whether going from one text of a settings file to the other takes any of hookgate's hooks away.
    fn weakens(&self, old: &str, new: &str) -> bool;
    /// Whether `text` names the setting that turns all hooks off.
    fn names_off_switch(&self, text: &str) -> bool;

    /// Whether `path`, a resolved one, is in a folder where the client keeps plans, memory or scratch files.
    fn keeps_notes_in(&self, path: &Path, env: &Env) -> bool;
    /// Whether the client rewrites this file of a project by itself.
    fn rewrites(&self, path: &Path) -> bool;

    /// The name of its tool for shell commands.
    fn shell_tool(&self) -> &'static str;
    /// Whether agents of this type have no editing tools.
    fn only_reads(&self, agent_type: &str) -> bool;
    /// The type of an agent that is started without one.
    fn default_agent_type(&self) -> &'static str;
    /// The names of its models, from the weakest.
    fn models(&self) -> &'static [&'static str];
}
