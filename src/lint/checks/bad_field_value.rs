use crate::hook::protocol::Event;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::tree::{Node, Value};

pub static LINT: Lint = Lint {
    id: "bad-field-value",
    severity: Severity::Error,
    doc: "\
A known field has the wrong JSON type, or is out of range.

Typical are `\"timeout\": \"20\"`, a timeout of 0, and a matcher written as an array.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for group in &config.groups {
        if let Some(matcher) = group.node.get("matcher").filter(|matcher| matcher.as_str().is_none()) {
            let names: Option<Vec<_>> = matcher.items().iter().map(Node::as_str).collect();
            let joined = names.filter(|names| !names.is_empty()).map(|names| names.join("|"));
            report(
                matcher,
                "matcher",
                "a string, such as \"Edit|Write\"",
                joined.map(|text| serde_json::Value::from(text).to_string()),
                group.event,
                config,
                out,
            );
        }
    }
    for handler in &config.handlers {
        for (name, kind) in handler.kind().into_iter().flat_map(|kind| kind.fields()) {
            let Some((value, wanted)) =
                handler.node.get(name).and_then(|value| Some((value, fault(name, kind, value)?)))
            else {
                continue;
            };
            let is_meant = |text: &&str| match kind {
                "number" => text.parse::<u32>().is_ok_and(|number| number > 0 && number.to_string() == *text),
                _ => kind == "boolean" && text.parse::<bool>().is_ok(),
            };
            report(
                value,
                name,
                &wanted,
                value.as_str().filter(is_meant).map(str::to_owned),
                handler.event,
                config,
                out,
            );
        }
    }
}

/// What the value should be, if it is not that.
fn fault(name: &str, kind: &str, value: &Node) -> Option<String> {
    let wanted = match (name, &value.value) {
        _ if value.type_name() != kind => return Some(format!("of type {kind}")),
        ("timeout", Value::Number(seconds)) if *seconds <= 0.0 => "a number of seconds above 0",
        ("shell", Value::Text(shell)) if shell != "bash" && shell != "powershell" => {
            "\"bash\" or \"powershell\""
        }
        ("onFailure", Value::Text(mode)) if mode != "block" && mode != "continue" => {
            "\"block\" or \"continue\""
        }
        ("url", Value::Text(url)) if !url.contains("://") && !url.trim().is_empty() => "a whole URL",
        (_, Value::List(items)) if items.iter().any(|item| item.as_str().is_none()) => "an array of strings",
        _ => return None,
    };
    Some(wanted.to_owned())
}

fn report(
    value: &Node,
    name: &str,
    wanted: &str,
    meant: Option<String>,
    event: Option<Event>,
    config: &HookConfig,
    out: &mut Findings,
) {
    let help = meant.as_ref().map_or(format!("make it {wanted}"), |meant| format!("write {meant}"));
    let finding =
        out.add(value.span(), format!("`{name}` must be {wanted}: {}", config.consequence(event)), help);
    if let Some(meant) = meant.filter(|_| config.is_json()) {
        finding.fix(value.span(), meant);
    }
}
