use crate::base::words;
use crate::claude::protocol::{COPILOT_FIELDS, HandlerType};
use crate::formats::tree::Node;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "ignored-field",
    severity: Severity::Warning,
    doc: "\
A field that Claude Code accepts without a word, and drops.

Typical are `timeout_ms` and `runInBackground` on a handler, and `if`, `when` or `once` on a group.
`description` and keys that are plainly comments are not reported, nor are the `bash` and `powershell`
lines that Copilot CLI runs in place of `command`.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for group in config.groups.iter().filter(|group| group.node.get("hooks").is_some()) {
        check_group(group.node, out);
    }
    for handler in &config.handlers {
        if let Some(kind) = handler.loaded_kind() {
            check_handler(handler.node, kind, out);
        }
    }
}

fn check_group(group: &Node, out: &mut Findings) {
    for (key, name) in fields(group).filter(|(_, name)| !matches!(*name, "matcher" | "hooks")) {
        let help = if HandlerType::all().any(|kind| takes(kind, name)) {
            "move it into the handler".to_owned()
        } else {
            advice(name, ["matcher"])
        };
        out.add(
            key.span(),
            format!("a group has no field {}, so it has no effect", super::quote(name)),
            help,
        );
    }
}

fn check_handler(handler: &Node, kind: HandlerType, out: &mut Findings) {
    let is_for_copilot = |name: &str| {
        kind.name == "command" && COPILOT_FIELDS.contains(&name) && handler.get_str(name).is_some()
    };
    let is_read = |name: &str| name == "type" || takes(kind, name) || is_for_copilot(name);
    for (key, name) in fields(handler).filter(|(_, name)| !is_read(name)) {
        let help = match name {
            "matcher" => "move it up to the group".to_owned(),
            _ => advice(name, kind.fields().map(|(field, _)| field)),
        };
        let fault = format!("{} handlers have no field {}", kind.name, super::quote(name));
        out.add(key.span(), format!("{fault}, so it has no effect"), help);
    }
}

fn takes(kind: HandlerType, name: &str) -> bool {
    kind.fields().any(|(field, _)| field == name)
}

/// The keys that are meant to have an effect, each with its name.
fn fields(node: &Node) -> impl Iterator<Item = (&Node, &str)> {
    let keys = node.entries().iter().filter_map(|(key, _)| Some((key, key.as_str()?)));
    keys.filter(|(_, name)| !is_remark(name))
}

fn is_remark(name: &str) -> bool {
    matches!(name, "description" | "comment") || name.starts_with(['_', '$', '/', '#'])
}

fn advice<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match words::nearest(name, known) {
        Some("timeout") => "use `timeout`, in seconds".to_owned(),
        Some(near) => format!("did you mean `{near}`"),
        None if name.to_lowercase().contains("background") => "use \"async\": true".to_owned(),
        None => "remove it".to_owned(),
    }
}
