use crate::lint::matcher;
use crate::lint::{Findings, HookConfig, Lint, Severity};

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
    for (_, node, text) in super::live_matchers(config).filter(|(.., text)| matcher::is_expression(text)) {
        let effect = if text.contains("||") { "matches every call" } else { "never matches" };
        out.add(
            node.span(),
            format!("matchers have no expression language, so this one {effect}"),
            "name the tools, as in \"Edit|Write\", and put a condition in the handler's `if`",
        );
    }
}
