use crate::claude::settings::handler_command;
use crate::lint::command::commands;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "script-crlf",
    severity: Severity::Error,
    doc: "\
A script has Windows line endings.

The carriage return becomes part of the interpreter's name in the `#!` line, so the script cannot start.
A shell that is handed the script takes the carriage return for part of each line's last word.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for script in commands(config).flat_map(|(_, command)| &command.scripts) {
        let Some(source) = script.file().map(|file| &file.source) else { continue };
        let Some(line) = source.text.split('\n').next().and_then(|line| line.strip_suffix('\r')) else {
            continue;
        };
        let message = match script.interpreter.as_deref() {
            None if line.starts_with("#!") => {
                "this line ends in a carriage return, so the interpreter is not found and the script never runs"
            }
            Some(program) if handler_command::is_shell(program) => {
                "the lines end in carriage returns, which the shell takes for part of each command"
            }
            _ => continue,
        };
        out.add_in(
            source,
            0..line.len(),
            message,
            "save it with LF line endings, and keep them with `eol=lf` in .gitattributes",
        );
    }
}
