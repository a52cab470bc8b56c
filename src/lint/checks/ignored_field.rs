use crate::hook::protocol::HandlerType;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::tree::Node;
use crate::words;

pub static LINT: Lint = Lint {
    id: "ignored-field",
    severity: Severity::Warning,
    doc: "\
A field that Claude Code accepts without a word, and drops.

Typical are `timeout_ms` and `runInBackground` on a handler, and `if`, `when` or `once` on a group.
`description` and keys that are plainly comments are not reported.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for group in config.groups.iter().filter(|group| group.node.get("hooks").is_some()) {
        for (key, name) in unknown_keys(group.node, &["matcher", "hooks"]) {
            let is_handlers =
                HandlerType::all().flat_map(HandlerType::fields).any(|(field, _)| field == name);
            let help =
                if is_handlers { "move it into the handler".to_owned() } else { advice(name, &["matcher"]) };
            out.add(
                key.span(),
                format!("a group has no field {}, so it has no effect", super::quote(name)),
                help,
            );
        }
    }
    for (handler, kind) in
        config.handlers.iter().filter_map(|handler| Some((handler, handler.loaded_kind()?)))
    {
        let known: Vec<_> = kind.fields().map(|(field, _)| field).collect();
        for (key, name) in unknown_keys(handler.node, &known) {
            let help =
                if name == "matcher" { "move it up to the group".to_owned() } else { advice(name, &known) };
            out.add(
                key.span(),
                format!("{} handlers have no field {}, so it has no effect", kind.name, super::quote(name)),
                help,
            );
        }
    }
}

fn unknown_keys<'a>(node: &'a Node, known: &[&str]) -> impl Iterator<Item = (&'a Node, &'a str)> {
    let is_remark =
        |name: &str| ["description", "comment"].contains(&name) || name.starts_with(['_', '$', '/', '#']);
    let keys = node.entries().iter().filter_map(|(key, _)| Some((key, key.as_str()?)));
    keys.filter(move |(_, name)| !known.contains(name) && !is_remark(name))
}

fn advice(name: &str, known: &[&str]) -> String {
    match words::nearest(name, known.iter().copied()) {
        Some("timeout") => "use `timeout`, in seconds".to_owned(),
        Some(near) => format!("did you mean `{near}`"),
        None if name.to_lowercase().contains("background") => "use \"async\": true".to_owned(),
        None => "remove it".to_owned(),
    }
}
