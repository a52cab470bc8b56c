use crate::claude::settings::handler_command;
use crate::lint::command::code::Code;
use crate::lint::command::variables::{self, VariableMention};
use crate::lint::command::{Command, commands, launch};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::{Call, Output, Span, Word};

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
#[rustfmt::skip]
const OWN_DOLLARS: &[&str] = &[
    "eval", "trap", "awk", "gawk", "sed", "grep", "egrep", "rg", "perl", "php", "ruby", "envsubst", "ssh",
    "su", "watch", "pwsh", "powershell", "powershell.exe", "tmux", "case", "[[", "alias",
];
/// Those that people mean to run; any other `$(` may be an example in a message.
const SUBSTITUTIONS: &[&str] = &["$(date", "$(pwd", "$(git ", "$(basename "];

fn check(config: &HookConfig, out: &mut Findings) {
    for (_, command) in commands(config) {
        for code in command.inline().filter(|code| !code.is_exec_form()) {
            for call in &code.outline.calls {
                check_call(config, command, code, call, out);
            }
        }
    }
}

fn check_call(config: &HookConfig, command: &Command, code: &Code, call: &Call, out: &mut Findings) {
    // In a plugin, the client fills placeholders in before any shell sees them.
    let is_filled = |mention: &VariableMention| mention.is_placeholder() && !config.place.kind.is_settings();
    let is_lost = |mention: &VariableMention| !is_filled(mention) && is_meant(command, call, mention.name);
    for quotes in call.words.iter().flat_map(|word| &word.single_quoted) {
        let text = code.raw(quotes);
        let variable = variables::mentions(text).find(is_lost).map(|mention| mention.span);
        if let Some(part) = variable.or_else(|| substitution(text))
            && !is_read_later(command, call)
        {
            code.report(
                out,
                &(quotes.start + part.start..quotes.start + part.end),
                "inside single quotes this is not expanded, but passed on as typed",
                "use double quotes",
            );
        }
    }
}

fn substitution(text: &str) -> Option<Span> {
    SUBSTITUTIONS.iter().find_map(|start| text.find(start)).map(|at| at..at + "$(".len())
}

fn is_read_later(command: &Command, call: &Call) -> bool {
    let feeds_shell = || {
        command.all_calls().any(|(_, other)| {
            handler_command::is_shell(other.program()) || matches!(other.program(), "eval" | "envsubst")
        })
    };
    let passes_code =
        |pair: &[Word]| handler_command::is_shell(pair[0].file_name()) && pair[1].text.starts_with('-');
    call.words.windows(2).any(passes_code)
        || call.words.iter().any(|word| OWN_DOLLARS.contains(&word.file_name()))
        || (call.context.output == Output::File && command.mentions("CLAUDE_ENV_FILE"))
        || (call.context.output == Output::Captured && feeds_shell())
}

fn is_meant(command: &Command, call: &Call, name: &str) -> bool {
    if call.program() == "jq" || launch::foreign_code(call).is_some() {
        return name.starts_with("CLAUDE_") && !call.arguments().iter().any(|word| word.text == name);
    }
    name.starts_with("CLAUDE_")
        || matches!(name, "HOME" | "PWD" | "USER")
        || variables::is_made_up(name)
        || command.sets(name)
}
