use super::made_up_variable::is_made_up;
use crate::lint::command::reader::PATH_VARIABLES;
use crate::lint::command::{Command, commands, dollar_names, launch, listed};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::{Call, Output, Word};

pub static LINT: Lint = Lint {
    id: "single-quoted-variable",
    severity: Severity::Warning,
    doc: "\
A variable stands inside single quotes, where the shell leaves it as typed.

`echo 'in $CLAUDE_PROJECT_DIR'` prints the name, not the path. Not reported where another shell reads the
text later, as in `sh -c '…'`, or where `$` belongs to a pattern or another language.",
    check,
};

/// Programs for which a `$` as typed is usual.
const OWN_DOLLARS: &str = "eval trap awk gawk sed grep egrep rg perl php ruby envsubst ssh su watch pwsh powershell \
    powershell.exe tmux case [[ alias";

fn check(config: &HookConfig, out: &mut Findings) {
    for (_, command) in commands(config) {
        for code in command.inline().filter(|code| !code.is_exec_form()) {
            for call in code.outline.calls.iter().filter(|call| !is_read_later(command, call)) {
                for quotes in call.words.iter().flat_map(|word| &word.single_quoted) {
                    let text = code.raw(quotes);
                    // In a plugin, the client fills these in before any shell sees them.
                    let is_filled =
                        |name, is_braced| is_braced && !config.is_settings() && listed(PATH_VARIABLES, name);
                    let variable = dollar_names(text).find(|(_, name, is_braced)| {
                        is_meant(command, call, name) && !is_filled(name, *is_braced)
                    });
                    let substitution = ["$(date", "$(pwd", "$(git ", "$(basename "]
                        .iter()
                        .find_map(|start| text.find(start));
                    if let Some(part) = variable.map(|(part, ..)| part).or(substitution.map(|at| at..at + 2))
                    {
                        let span = quotes.start + part.start..quotes.start + part.end;
                        code.report(
                            out,
                            &span,
                            "inside single quotes this is not expanded, but passed on as typed",
                            "use double quotes",
                        );
                    }
                }
            }
        }
    }
}

fn is_read_later(command: &Command, call: &Call) -> bool {
    let feeds_shell = || {
        command
            .all_calls()
            .any(|(_, other)| launch::is_shell(other.program()) || listed("eval envsubst", other.program()))
    };
    let passes_code = |pair: &[Word]| launch::is_shell(pair[0].file_name()) && pair[1].text.starts_with('-');
    call.words.windows(2).any(passes_code)
        || call.words.iter().any(|word| listed(OWN_DOLLARS, word.file_name()))
        || (call.context.output == Output::File && command.mentions("CLAUDE_ENV_FILE"))
        || (call.context.output == Output::Captured && feeds_shell())
}

fn is_meant(command: &Command, call: &Call, name: &str) -> bool {
    if call.program() == "jq" || launch::foreign_code(call).is_some() {
        return name.starts_with("CLAUDE_") && !call.arguments().iter().any(|word| word.text == name);
    }
    name.starts_with("CLAUDE_") || listed("HOME PWD USER", name) || is_made_up(name) || command.sets(name)
}
