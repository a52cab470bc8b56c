use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "if-on-non-tool-event",
    severity: Severity::Error,
    doc: "\
The handler has an `if`, but its event is not about a tool.

`if` is a permission rule, which nothing on such an event can satisfy, so the handler is never run.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in &config.handlers {
        if let (Some(event), Some((key, _))) = (handler.event, handler.node.entry("if"))
            && !event.payload_fields().any(|field| field == "tool_name")
        {
            out.add(
                key.span(),
                format!("`if` never holds on {}, so this handler is never run", event.name),
                "remove it, and test the payload inside the hook",
            );
        }
    }
}
