use std::collections::BTreeSet;

use crate::lint::command::code::Code;
use crate::lint::command::{commands, launch, leading_name, variables};
use crate::lint::phrases::holds_any;
use crate::lint::{FileKind, Findings, HookConfig, Lint, Severity};
use crate::shell::outline::{Span, Word};

pub static LINT: Lint = Lint {
    id: "made-up-variable",
    severity: Severity::Error,
    doc: "\
The command reads event data from a variable that Claude Code never sets.

Event data comes as JSON on stdin, so `$CLAUDE_FILE_PATH` or `$TOOL_INPUT` expands to nothing. Not
reported if the command, a script or the settings' `env` sets the name, or if it has a default.",
    check,
};

/// What stands before a variable's name where Python or JavaScript reads it.
const ENVIRONMENT_READS: &[&str] = &["environ[", "environ.get(", "getenv(", "process.env."];

struct Use<'a> {
    name: &'a str,
    span: Span,
}

fn check(config: &HookConfig, out: &mut Findings) {
    let is_given = |name: &str| {
        config.sets_variable(name) || (name == "CLAUDE_SESSION_ID" && config.place.kind == FileKind::Skill)
    };
    for (_, command) in commands(config).filter(|(_, command)| !command.has_unread_code) {
        for code in &command.code {
            let programs = code.outline.calls.iter().filter_map(launch::foreign_code);
            let foreign = programs.filter_map(|program| use_in_program(code, program));
            for Use { name, span } in first_uses_relied_on(code).chain(foreign) {
                if !is_given(name) && !command.sets(name) {
                    let message = format!("Claude Code never sets `{name}`, so it expands to nothing");
                    code.report(out, &span, message, help(name));
                }
            }
        }
    }
}

/// Of each made-up variable that has a default nowhere.
fn first_uses_relied_on(code: &Code) -> impl Iterator<Item = Use<'_>> {
    let is_made_up = if code.is_script() { variables::is_made_up } else { variables::is_made_up_in_config };
    let made_up = code.outline.variables.iter().filter(move |used| is_made_up(&used.name));
    let mut settled: BTreeSet<_> =
        made_up.clone().filter(|used| used.has_default).map(|used| &used.name).collect();
    made_up
        .filter(move |used| settled.insert(&used.name))
        .map(|used| Use { name: &used.name, span: used.span.clone() })
}

/// Not in a program that reads the payload too, where the variable can only be a fallback.
fn use_in_program<'a>(code: &Code, program: &'a Word) -> Option<Use<'a>> {
    if !program.text.contains("env") || holds_any(&program.text, &["stdin", "readFileSync(0"]) {
        return None;
    }
    let after_reads = ENVIRONMENT_READS.iter().flat_map(|read| program.text.split(read).skip(1));
    let mut names = after_reads.map(|rest| leading_name(rest.trim_start_matches(['"', '\''])));
    let name = names.find(|name| variables::is_made_up(name))?;
    Some(Use { name, span: code.narrow(program, name) })
}

fn help(name: &str) -> String {
    let name = name.to_uppercase();
    let field = match name.as_str() {
        "CLAUDE_PROJECT_ROOT" | "CLAUDE_PROJECT_PATH" | "CLAUDE_WORKSPACE" => {
            return "write `CLAUDE_PROJECT_DIR`".to_owned();
        }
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
