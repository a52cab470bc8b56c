use crate::lint::{Findings, HookConfig, Lint, Severity, matcher};

pub static LINT: Lint = Lint {
    id: "matcher-permission-rule",
    severity: Severity::Error,
    doc: "\
The matcher is a permission rule, such as `Bash(git push *)`.

A matcher sees only the tool's name, so the rule fits nothing. It belongs in the handler's `if`.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in super::live_matchers(config).filter(|entry| !matcher::is_expression(entry.text)) {
        for (at, rule) in matcher::alternatives(entry.text) {
            if let Some(tool) = super::dead_permission_rule(rule) {
                let span = config.source.locate(entry.node, at..at + rule.len());
                let message =
                    format!("{} is a permission rule, which as a matcher fits no tool", super::quote(rule));
                out.add(span, message, format!("match \"{tool}\", and move the rule to the handler's `if`"));
            }
        }
    }
}
