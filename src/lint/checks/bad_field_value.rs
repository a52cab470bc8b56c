use crate::claude::protocol::{Event, JsonType};
use crate::formats::text;
use crate::formats::tree::{Node, Value};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "bad-field-value",
    severity: Severity::Error,
    doc: "\
A known field has the wrong JSON type, or is out of range.

Typical are `\"timeout\": \"20\"`, a timeout of 0, and a matcher written as an array.",
    check,
};

struct BadValue<'a> {
    name: &'a str,
    node: &'a Node,
    /// What it should be, in words.
    wanted: String,
    /// The JSON that was surely meant.
    meant: Option<String>,
}

fn check(config: &HookConfig, out: &mut Findings) {
    for group in &config.groups {
        if let Some(bad) = group.node.get("matcher").and_then(bad_matcher) {
            report(bad, group.event, config, out);
        }
    }
    for handler in &config.handlers {
        for (name, json_type) in handler.kind.into_iter().flat_map(|kind| kind.fields()) {
            if let Some(bad) = handler.node.get(name).and_then(|node| bad_field(name, json_type, node)) {
                report(bad, handler.event, config, out);
            }
        }
    }
}

fn bad_matcher(node: &Node) -> Option<BadValue<'_>> {
    if node.as_str().is_some() {
        return None;
    }
    let names: Option<Vec<_>> = node.items().iter().map(Node::as_str).collect();
    let meant = names.filter(|names| !names.is_empty()).map(|names| text::quoted(&names.join("|")));
    Some(BadValue { name: "matcher", node, wanted: "a string, such as \"Edit|Write\"".to_owned(), meant })
}

fn bad_field<'a>(name: &'a str, json_type: JsonType, node: &'a Node) -> Option<BadValue<'a>> {
    if json_type.fits(node) {
        return Some(BadValue { name, node, wanted: missed_range(name, node)?.to_owned(), meant: None });
    }
    let meant = node.as_str().filter(|text| is_quoted_by_mistake(text, json_type)).map(str::to_owned);
    Some(BadValue { name, node, wanted: format!("of type {json_type}"), meant })
}

/// What a value of the right type should be, if it is not that.
fn missed_range(name: &str, node: &Node) -> Option<&'static str> {
    Some(match (name, &node.value) {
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
    })
}

fn is_quoted_by_mistake(text: &str, json_type: JsonType) -> bool {
    match json_type {
        JsonType::Number => text.parse::<u32>().is_ok_and(|number| number > 0 && number.to_string() == text),
        JsonType::Boolean => text.parse::<bool>().is_ok(),
        _ => false,
    }
}

fn report(bad: BadValue, event: Option<Event>, config: &HookConfig, out: &mut Findings) {
    let BadValue { name, node, wanted, meant } = bad;
    let help = meant.as_ref().map_or_else(|| format!("make it {wanted}"), |meant| format!("write {meant}"));
    let fault = format!("`{name}` must be {wanted}");
    let finding = out.add_refused(config.harm_under(event), node.span(), &fault, help);
    if let Some(meant) = meant
        && !config.place.kind.is_front_matter()
    {
        finding.replace_with(meant);
    }
}
