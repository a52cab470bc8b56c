use crate::hook::protocol::{Matched, RETIRED_TOOLS, TOOLS};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::lint::{Matcher, matcher};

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
    for handler in config.handlers.iter().filter(|handler| {
        handler.is_nested && handler.event.is_some_and(|event| event.matched() == Matched::Tool)
    }) {
        let Some((node, rule)) = handler.node.get("if").and_then(|node| Some((node, node.as_str()?.trim())))
        else {
            continue;
        };
        let tool = matcher::permission_rule(rule).unwrap_or(rule);
        let is_several = matcher::alternatives(rule).len() > 1 || is_followed_by_rule(rule);
        let is_tool = TOOLS.split(' ').chain(RETIRED_TOOLS.split(' ')).any(|known| known == tool);
        let (fault, help) = match Matcher::new(handler.group.get_str("matcher").unwrap_or_default()) {
            _ if rule.is_empty() => continue,
            _ if is_several => {
                ("`if` takes one rule, not several".to_owned(), "write a handler for each rule")
            }
            _ if tool.starts_with("mcp__") => continue,
            _ if !is_tool => (
                format!("{} is not a tool", super::quote(tool)),
                "write a permission rule, such as Bash(git *)",
            ),
            _ if ["Agent", "Task"].contains(&tool) && tool != rule => {
                ("`if` cannot test an agent's type".to_owned(), "test subagent_type inside the hook")
            }
            matcher if !matcher.matches_tool(tool) => {
                (format!("the matcher does not let {tool} through"), "name the same tool in both")
            }
            _ => continue,
        };
        out.add(node.span(), format!("{fault}, so this handler is never run"), help);
    }
}

/// As in `Edit(*.c), Edit(*.h)`, or with `or` between the two.
fn is_followed_by_rule(rule: &str) -> bool {
    let after_first = rule.split_once(')').map_or("", |(_, rest)| rest);
    let is_closed = rule.split(')').next().is_some_and(|first| first.matches('(').count() == 1);
    is_closed && TOOLS.split(' ').any(|tool| after_first.contains(&format!("{tool}(")))
}
