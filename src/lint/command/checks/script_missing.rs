use super::{exec_form_misuse, unfilled_placeholder};
use crate::lint::command::code::Code;
use crate::lint::command::commands;
use crate::lint::command::script::{Script, ScriptLookup};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::Word;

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

/// What an install or a build fills.
const GENERATED_FOLDERS: &[&str] = &["node_modules", "venv", ".venv", "target", "vendor", "dist", "build"];

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        for script in &command.scripts {
            let code = &command.code[script.code];
            let ScriptLookup::Missing(path) = &script.lookup else { continue };
            if may_be_intended(code, script) || has_another_cause(code, &script.word.text) {
                continue;
            }
            let is_python = script.interpreter.as_ref().is_some_and(|program| program.starts_with("python"));
            let effect = if is_python && handler.is_under("PreToolUse") {
                "Python exits 2 and every matching call is blocked"
            } else {
                "the hook fails without doing its job"
            };
            let message = format!("`{}` does not exist, so {effect}", path.display());
            code.report(out, &script.word.span, message, "correct the path, or add the file");
        }
    }
}

fn may_be_intended(code: &Code, script: &Script) -> bool {
    // A script may run in any folder, and may test for its files in ways that cannot be seen.
    let is_unsure =
        code.is_script() && (!script.word.text.starts_with('$') || code.is_conditional(&script.word));
    script.is_provided_for || is_unsure || is_left_out_of_git(&script.word)
}

/// Whether a fresh checkout is likely to lack it.
fn is_left_out_of_git(path: &Word) -> bool {
    let name = path.file_name();
    let is_private = name.starts_with(".env") || name.ends_with(".env") || name.contains(".local.");
    is_private || path.text.split('/').any(|part| GENERATED_FOLDERS.contains(&part))
}

/// One that another lint reports.
fn has_another_cause(code: &Code, path: &str) -> bool {
    unfilled_placeholder::find(path).is_some()
        || (code.is_exec_form() && exec_form_misuse::is_command_line(path))
}
