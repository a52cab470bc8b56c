use super::unfilled_placeholder;
use crate::lint::command::code::Code;
use crate::lint::command::commands;
use crate::lint::phrases::holds_any;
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

const HELP: &str = "close every quote, bracket and block; `sh -n` checks the syntax";

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        for code in &command.code {
            if let Some((span, reason)) = &code.outline.fault
                && !may_be_dialect(code)
                && unfilled_placeholder::find(&code.text).is_none()
            {
                let effect =
                    if handler.can_block() { "exits 2, which blocks every time" } else { "gives up" };
                code.report(out, span, format!("the shell cannot parse this ({reason}) and {effect}"), HELP);
            }
        }
    }
}

/// A script may be for zsh, or switch on options that change bash's grammar. CRLF has a lint of its own.
fn may_be_dialect(code: &Code) -> bool {
    code.is_script() && holds_any(&code.text, &["zsh", "ksh", "shopt ", "\r"])
}
