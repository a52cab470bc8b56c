use crate::lint::checks::hookgate_wiring::subcommand_of;
use crate::lint::{Findings, HookConfig, Lint, Severity};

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
    for handler in
        config.handlers.iter().filter(|handler| handler.event.is_some_and(|event| event.name == "PreToolUse"))
    {
        let Some(rule) = handler.node.get("if").filter(|rule| rule.as_str().is_some()) else { continue };
        let command = handler.node.get_str("command").unwrap_or_default();
        let is_prefix_rule =
            rule.as_str().is_some_and(|rule| rule.starts_with("Bash(") && rule.ends_with(":*)"));
        let is_guard = ["exit 2", "guard", "block"].iter().any(|sign| command.contains(sign));
        if subcommand_of(handler, config).is_some() || (is_prefix_rule && is_guard) {
            out.add(
                rule.span(),
                "calls that are spelled differently do not meet this `if`, and pass unguarded",
                "remove it, and let the guard see every call",
            );
        }
    }
}
