use crate::lint::phrases::holds_any;
use crate::lint::{Findings, Handler, Harm, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "if-misses-commands",
    severity: Severity::Warning,
    doc: "\
A guard is registered with an `if` that only some spellings of a command satisfy.

`Bash(git commit:*)` is not met by `git -C . commit` or `sh -c 'git commit'`, so the guard never sees
those. This is reported for hookgate's own hooks, and for a `:*` rule on a handler that is
plainly a guard.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in config.handlers.iter().filter(|handler| handler.is_under("PreToolUse")) {
        let Some((node, rule)) = handler.node.string("if") else { continue };
        let harm = if handler.hookgate_call().is_some_and(|call| call.hook().is_some()) {
            Harm::Guard
        } else if rule.starts_with("Bash(") && rule.ends_with(":*)") && is_plainly_a_guard(handler) {
            Harm::Entry
        } else {
            continue;
        };
        let message = "calls that are spelled differently do not meet this `if`, and pass unguarded";
        out.add(node.span(), message, "remove it, and let the guard see every call").harm = harm;
    }
}

fn is_plainly_a_guard(handler: &Handler) -> bool {
    holds_any(handler.node.get_str("command").unwrap_or_default(), &["exit 2", "guard", "block"])
}
