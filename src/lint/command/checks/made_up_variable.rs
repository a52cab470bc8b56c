use std::collections::BTreeSet;

use crate::lint::command::code::Code;
use crate::lint::command::{commands, variables};
use crate::lint::{Findings, HookConfig, Kind, Lint, Severity};
use crate::shell::outline::Variable;

pub static LINT: Lint = Lint {
    id: "made-up-variable",
    severity: Severity::Error,
    doc: "\
The command reads event data from a variable that Claude Code never sets.

Event data comes as JSON on stdin, so `$CLAUDE_FILE_PATH` or `$TOOL_INPUT` expands to nothing. Not
reported if the command, a script or the settings' `env` sets the name, or if it has a default.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    let is_given = |name: &str| {
        config.sets_variable(name) || (name == "CLAUDE_SESSION_ID" && config.place.kind == Kind::Skill)
    };
    for (_, command) in commands(config).filter(|(_, command)| !command.has_unread_code) {
        for code in &command.code {
            for Variable { name, span, .. } in first_uses_relied_on(code) {
                if !is_given(name) && !command.sets(name) {
                    let message = format!("Claude Code never sets `{name}`, so it expands to nothing");
                    code.report(out, span, message, help(name));
                }
            }
        }
    }
}

/// Of each made-up variable that has a default nowhere.
fn first_uses_relied_on(code: &Code) -> impl Iterator<Item = &Variable> {
    let made_up = code.outline.variables.iter().filter(|used| variables::is_made_up(&used.name));
    let mut settled: BTreeSet<_> =
        made_up.clone().filter(|used| used.has_default).map(|used| &used.name).collect();
    made_up.filter(move |used| settled.insert(&used.name))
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
