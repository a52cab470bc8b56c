use crate::lint::Kind;
use crate::lint::command::{commands, listed};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "made-up-variable",
    severity: Severity::Error,
    doc: "\
The command reads event data from a variable that Claude Code never sets.

Event data comes as JSON on stdin, so `$CLAUDE_FILE_PATH` or `$TOOL_INPUT` expands to nothing. Not
reported if the command, a script or the settings' `env` sets the name, or if it has a default.",
    check,
};

/// Made up with or without `CLAUDE_` in front.
const NAMES: &str = "TOOL_NAME TOOL_OUTPUT TOOL_RESULT TOOL_RESPONSE TOOL_ARGS TOOL_PARAMS TOOL_COMMAND TOOL_FILE_PATH \
    TOOL_USE_ID TOOL_EXIT_CODE FILE_PATH FILE_PATHS STDIN_JSON HOOK_INPUT HOOK_EVENT HOOK_EVENT_NAME USER_PROMPT \
    SUBAGENT_NAME SUBAGENT_TYPE WORKTREE_NAME TRANSCRIPT_PATH STOP_HOOK_ACTIVE EDITED_FILE";
/// Without `CLAUDE_` in front, these could be anybody's.
const PREFIXED_NAMES: &str = "FILE FILES FILENAME FILE_NAME COMMAND BASH_COMMAND PROMPT MESSAGE NOTIFICATION INPUT OUTPUT \
    TOOL EVENT EVENT_TYPE AGENT_NAME AGENT_TYPE AGENT_ID WORKTREE_PATH CWD CHANGED_FILES MODIFIED_FILES SESSION_ID \
    PROJECT_ROOT PROJECT_PATH PLUGIN_DIR";

fn check(config: &HookConfig, out: &mut Findings) {
    let in_env = |name| config.root.get("env").is_some_and(|env| env.get(name).is_some());
    let in_skill = |name| name == "CLAUDE_SESSION_ID" && config.place.kind == Kind::Skill;
    for (_, command) in commands(config).filter(|(_, command)| !command.has_unread_code) {
        for code in &command.code {
            let variables = &code.outline.variables;
            let mut seen: Vec<_> =
                variables.iter().filter(|used| used.has_default).map(|used| &used.name).collect();
            for used in variables.iter().filter(|used| is_made_up(&used.name)) {
                let name = used.name.as_str();
                if !seen.contains(&&used.name) && !in_env(name) && !in_skill(name) && !command.sets(name) {
                    code.report(
                        out,
                        &used.span,
                        format!("Claude Code never sets `{name}`, so it expands to nothing"),
                        help(name),
                    );
                }
                seen.push(&used.name);
            }
        }
    }
}

pub fn is_made_up(name: &str) -> bool {
    let rest = name.strip_prefix("CLAUDE_").unwrap_or(name);
    let is_prefixed = rest.len() < name.len();
    rest.starts_with("TOOL_INPUT")
        || listed(NAMES, rest)
        || (is_prefixed && (rest.starts_with("TOOL_") || listed(PREFIXED_NAMES, rest)))
}

fn help(name: &str) -> String {
    let field = match name {
        "CLAUDE_PROJECT_ROOT" | "CLAUDE_PROJECT_PATH" => return "write `CLAUDE_PROJECT_DIR`".to_owned(),
        "CLAUDE_PLUGIN_DIR" => return "write `CLAUDE_PLUGIN_ROOT`".to_owned(),
        _ if name.contains("FILE") || name.ends_with("INPUT_PATH") => ".tool_input.file_path",
        _ if name.ends_with("COMMAND") => ".tool_input.command",
        _ if name.ends_with("TOOL_INPUT") => ".tool_input",
        _ if name.ends_with("TOOL_NAME") => ".tool_name",
        _ if name.ends_with("PROMPT") => ".prompt",
        _ if name.ends_with("SESSION_ID") => ".session_id",
        _ if name.contains("AGENT") => ".agent_type",
        _ => ".",
    };
    format!("the payload arrives as JSON on stdin: read it with `jq -r {field}`")
}
