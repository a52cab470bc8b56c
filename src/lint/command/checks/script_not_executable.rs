use crate::lint::command::commands;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::words;

pub static LINT: Lint = Lint {
    id: "script-not-executable",
    severity: Severity::Error,
    doc: "\
A script is run directly, but lacks the execute bit.

It fails with status 126, which does not block, so a guard is off. A script that is passed to an
interpreter needs no such bit.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for (_, command) in commands(config) {
        for script in command.scripts.iter().filter(|script| script.interpreter.is_none()) {
            if script.file().is_some_and(|file| !file.is_executable)
                && !command.all_calls().any(|(_, call)| call.program() == "chmod")
            {
                let name = script.word.file_name();
                let message = format!("`{name}` is not executable, so it never runs");
                let help =
                    format!("run `chmod +x` on {}, or pass it to its interpreter", words::shell_word(name));
                command.code[script.code].report(out, &script.word.span, message, help);
            }
        }
    }
}
