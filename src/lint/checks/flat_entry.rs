use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "flat-entry",
    severity: Severity::Error,
    doc: "\
A handler stands where its group belongs.

Each item of an event's list is a group, with an optional `matcher` and a `hooks` array of handlers.",
    check,
};

const HELP: &str = r#"wrap the handler: {"hooks": [{"type": "command", "command": "…"}]}"#;

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in &config.events {
        let harm = config.harm_under(entry.event);
        for group in entry.value.items().iter().filter(|group| group.is_map() && group.get("hooks").is_none())
        {
            out.add_refused(harm, group.span(), "this entry has no inner `hooks` array", HELP);
        }
    }
}
