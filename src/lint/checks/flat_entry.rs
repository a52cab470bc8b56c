use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "flat-entry",
    severity: Severity::Error,
    doc: "\
A handler stands where its group belongs.

Each item of an event's list is a group, with an optional `matcher` and a `hooks` array of handlers.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in &config.events {
        for group in entry
            .value
            .items()
            .iter()
            .filter(|group| group.type_name() == "object" && group.get("hooks").is_none())
        {
            let message =
                format!("this entry has no inner `hooks` array: {}", config.consequence(entry.event));
            out.add(
                group.span(),
                message,
                r#"wrap the handler: {"hooks": [{"type": "command", "command": "…"}]}"#,
            );
        }
    }
}
