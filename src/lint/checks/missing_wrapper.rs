use crate::hook::protocol::Event;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "missing-wrapper",
    severity: Severity::Error,
    doc: "\
An event stands at the top level, not under `hooks`.

Its hooks never run. With PreToolUse there, the whole file is ignored.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for (key, _) in config.root.entries() {
        if let Some(event) = key.as_str().and_then(Event::named) {
            out.add(
                key.span(),
                format!("{} is outside `hooks`: {}", event.name, config.consequence(Some(event))),
                "put the events inside \"hooks\": { … }",
            );
        }
    }
}
