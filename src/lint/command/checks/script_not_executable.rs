use crate::base::quoting;
use crate::lint::command::{commands, launch};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "script-not-executable",
    severity: Severity::Error,
    doc: "\
A script is run directly, but lacks the execute bit or its `#!` line.

Without the bit it fails with status 126, which does not block, so a guard is off. Without the line, Python
or JavaScript is read by the shell. A script that is passed to an interpreter needs neither.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for (_, command) in commands(config) {
        for script in command.scripts.iter().filter(|script| script.interpreter.is_none()) {
            let Some(file) = script.file() else { continue };
            let code = &command.code[script.code];
            let word = &script.word;
            let name = script.word.file_name();
            if !file.is_executable && !command.all_calls().any(|(_, call)| call.program() == "chmod") {
                let help =
                    format!("run `chmod +x` on {}, or pass it to its interpreter", quoting::shell_word(name));
                code.report(out, &word.span, format!("`{name}` is not executable, so it never runs"), help);
            } else if launch::has_foreign_extension(name) && !file.source.text.starts_with("#!") {
                let message = format!("`{name}` does not begin with `#!`, so its interpreter never runs it");
                code.report(out, &word.span, message, "add that line, or pass it to its interpreter");
            }
        }
    }
}
