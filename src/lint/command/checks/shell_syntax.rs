use super::unfilled_placeholder;
use crate::lint::command::{commands, holds_any};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "shell-syntax",
    severity: Severity::Error,
    doc: "\
The shell cannot parse the command.

A shell exits 2 on a syntax error, and 2 is the status that blocks: on PreToolUse every matching call is
refused. Syntax that only bash knows is reported as `bashism`.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        let blocks = handler.event.is_some_and(|event| event.can_block());
        let effect = if blocks { "exits 2, which blocks every time" } else { "gives up" };
        // Scripts may be for zsh, or switch on options that change bash's grammar.
        for code in command.code.iter().filter(|code| !code.is_script() || !holds_dialect(&code.text)) {
            if let Some((span, reason)) = &code.outline.fault
                && unfilled_placeholder::find(&code.text).is_none()
            {
                let message = format!("the shell cannot parse this ({reason}) and {effect}");
                code.report(
                    out,
                    span,
                    message,
                    "close every quote, bracket and block; `sh -n` checks the syntax",
                );
            }
        }
    }
}

fn holds_dialect(text: &str) -> bool {
    holds_any(text, "zsh|ksh|shopt |\r")
}
