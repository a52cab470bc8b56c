use crate::claude::protocol::{Matched, TOOLS};
use crate::lint::{Findings, Handler, HookConfig, Lint, Severity, matcher};

pub static LINT: Lint = Lint {
    id: "if-never-matches",
    severity: Severity::Error,
    doc: "\
The handler's `if` can never hold.

`if` takes one permission rule, such as `Bash(git *)`, and it must name a tool that the matcher lets
through. For several rules, write a handler for each.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in config.handlers.iter().filter(|handler| handler.is_nested) {
        if let Some((node, rule)) = handler.node.string("if")
            && handler.event.is_some_and(|event| event.matched == Matched::Tool)
            && let Some((fault, help)) = fault_and_help(rule.trim(), handler)
        {
            out.add(node.span(), format!("{fault}, so this handler is never run"), help);
        }
    }
}

fn fault_and_help(rule: &str, handler: &Handler) -> Option<(String, &'static str)> {
    if matcher::alternatives(rule).len() > 1 || is_followed_by_rule(rule) {
        return Some(("`if` takes one rule, not several".to_owned(), "write a handler for each rule"));
    }
    let tool = matcher::permission_rule(rule).unwrap_or(rule);
    if rule.is_empty() || tool.starts_with("mcp__") {
        None
    } else if !super::tools_ever().any(|known| known == tool) {
        let help = "write a permission rule, such as Bash(git *)";
        Some((format!("{} is not a tool", super::quote(tool)), help))
    } else if matches!(tool, "Agent" | "Task") && tool != rule {
        Some(("`if` cannot test an agent's type".to_owned(), "test subagent_type inside the hook"))
    } else if !handler.matcher().matches_tool(tool) {
        Some((format!("the matcher does not let {tool} through"), "name the same tool in both"))
    } else {
        None
    }
}

/// As in `Edit(*.c), Edit(*.h)`, or with `or` between the two.
fn is_followed_by_rule(rule: &str) -> bool {
    let Some((first, rest)) = rule.split_once(')') else { return false };
    let is_closed = first.matches('(').count() == 1;
    is_closed && rest.contains('(') && TOOLS.iter().copied().any(|tool| rest.contains(&format!("{tool}(")))
}
