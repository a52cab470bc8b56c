use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "type-not-for-event",
    severity: Severity::Error,
    doc: "\
The event does not run handlers of this type.

Prompt and agent handlers work only on the tool, stop, prompt, task and teammate events. SessionStart
and Setup also refuse `http`.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in &config.handlers {
        if let (Some(event), Some(kind), Some(node)) =
            (handler.event, handler.loaded_kind(), handler.node.get("type"))
            && !event.takes(kind.name)
        {
            out.add(
                node.span(),
                format!("{} does not run {} handlers, so this one never fires", event.name, kind.name),
                "use a command handler",
            );
        }
    }
}
