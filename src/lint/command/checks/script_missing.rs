use super::{exec_form_misuse, unfilled_placeholder};
use crate::lint::command::commands;
use crate::lint::command::launch::{self, State};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "script-missing",
    severity: Severity::Error,
    doc: "\
The command runs a file that is not in the project or the plugin.

The failure does not block, so a guard is off. With Python it is the reverse: it exits 2, and on
PreToolUse every call is blocked. Not reported if the command tests for the file, or if it lies where a
build or an install puts things, such as `node_modules`.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        for script in command.scripts.iter().filter(|script| !script.is_provided_for) {
            let (code, text) = (&command.code[script.code], &script.word.text);
            let State::Missing(path) = &script.state else { continue };
            // A script may run in any folder, and may test for its files in ways that cannot be seen.
            let is_unsure = code.is_script() && (!text.starts_with('$') || code.is_conditional(&script.word));
            let has_own_rule = unfilled_placeholder::find(text).is_some()
                || (code.is_exec_form() && exec_form_misuse::is_command_line(text));
            if is_unsure || has_own_rule || launch::is_generated(text) {
                continue;
            }
            let blocks = script.interpreter.as_ref().is_some_and(|program| program.starts_with("python"))
                && handler.event.is_some_and(|event| event.name == "PreToolUse");
            let effect = if blocks {
                "Python exits 2 and every matching call is blocked"
            } else {
                "the hook fails without doing its job"
            };
            code.report(
                out,
                &script.word.span,
                format!("`{}` does not exist, so {effect}", path.display()),
                "correct the path, or add the file",
            );
        }
    }
}
