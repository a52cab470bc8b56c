//! The variables that Claude Code gives a hook, and those that people believe it gives.

use super::leading_name;
use crate::shell::outline::Span;

/// The variables that the client itself fills in, where they have braces.
pub const PATHS: &[&str] = &["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// Made up with or without `CLAUDE_` in front.
#[rustfmt::skip]
const MADE_UP: &[&str] = &[
    "TOOL_NAME", "TOOL_OUTPUT", "TOOL_RESULT", "TOOL_RESPONSE", "TOOL_ARGS", "TOOL_PARAMS", "TOOL_COMMAND",
    "TOOL_FILE_PATH", "TOOL_USE_ID", "TOOL_EXIT_CODE", "FILE_PATH", "FILE_PATHS", "STDIN_JSON", "HOOK_INPUT",
    "HOOK_EVENT", "HOOK_EVENT_NAME", "USER_PROMPT", "SUBAGENT_NAME", "SUBAGENT_TYPE", "WORKTREE_NAME",
    "TRANSCRIPT_PATH", "STOP_HOOK_ACTIVE", "EDITED_FILE",
];
/// Without `CLAUDE_` in front, these could be anybody's.
#[rustfmt::skip]
const MADE_UP_WITH_PREFIX: &[&str] = &[
    "FILE", "FILES", "FILENAME", "FILE_NAME", "COMMAND", "BASH_COMMAND", "PROMPT", "MESSAGE", "NOTIFICATION",
    "INPUT", "OUTPUT", "TOOL", "EVENT", "EVENT_TYPE", "AGENT_NAME", "AGENT_TYPE", "AGENT_ID", "WORKTREE_PATH",
    "CWD", "SESSION_ID", "PROJECT_ROOT", "PROJECT_PATH", "PLUGIN_DIR", "WORKSPACE", "WORKING_DIR",
    "WORKING_DIRECTORY", "USER_INPUT", "USER_MESSAGE", "LAST_MESSAGE", "RESPONSE", "NOTIFICATION_MESSAGE",
    "NOTIFICATION_TITLE", "HOOK_DATA", "EDITED_FILES", "CHANGED_FILE", "CHANGED_FILES", "MODIFIED_FILE",
    "MODIFIED_FILES", "TARGET_FILE", "CURRENT_FILE",
];
/// A script may get these from whatever calls it, but a command in a config has no such caller.
#[rustfmt::skip]
const MADE_UP_IN_CONFIG: &[&str] = &[
    "FILE", "COMMAND", "file_path", "tool_input", "tool_name", "tool_response",
];

pub fn is_made_up(name: &str) -> bool {
    match name.strip_prefix("CLAUDE_") {
        Some(rest) => {
            rest.starts_with("TOOL_") || MADE_UP.contains(&rest) || MADE_UP_WITH_PREFIX.contains(&rest)
        }
        None => name.starts_with("TOOL_INPUT") || MADE_UP.contains(&name),
    }
}

pub fn is_made_up_in_config(name: &str) -> bool {
    is_made_up(name) || MADE_UP_IN_CONFIG.contains(&name)
}

/// A `$NAME` or `${NAME}` in text that no shell reads.
pub struct VariableMention<'a> {
    pub span: Span,
    pub name: &'a str,
    is_braced: bool,
}

impl VariableMention<'_> {
    /// Whether it has the form that the client replaces itself.
    pub fn is_placeholder(&self) -> bool {
        self.is_braced && PATHS.contains(&self.name)
    }
}

pub fn mentions(text: &str) -> impl Iterator<Item = VariableMention<'_>> {
    text.match_indices('$').filter_map(|(at, _)| {
        let is_braced = text[at + 1..].starts_with('{');
        let start = at + 1 + usize::from(is_braced);
        let name = leading_name(&text[start..]);
        let end = start + name.len();
        let is_closed = is_braced && text[end..].starts_with('}');
        (!name.is_empty()).then_some(VariableMention {
            span: at..end + usize::from(is_closed),
            name,
            is_braced,
        })
    })
}
