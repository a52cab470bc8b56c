use crate::lint::{Findings, HookConfig, Lint, Severity, matcher};

pub static LINT: Lint = Lint {
    id: "matcher-expression",
    severity: Severity::Error,
    doc: "\
The matcher is written as an expression, such as `tool == \"Bash\"`.

There is no expression language; the text becomes a regular expression. Without `||` it matches nothing.
With `||` it has an empty branch and matches everything.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in super::live_matchers(config).filter(|entry| matcher::is_expression(entry.text)) {
        let effect = if entry.text.contains("||") { "matches every call" } else { "never matches" };
        out.add(
            entry.node.span(),
            format!("matchers have no expression language, so this one {effect}"),
            "name the tools, as in \"Edit|Write\", and put a condition in the handler's `if`",
        );
    }
}
