use crate::hook::protocol::HandlerType;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "bad-handler",
    severity: Severity::Error,
    doc: "\
A handler lacks its `type`, or the field that its type needs.

The types are `command`, `http` (`url`), `mcp_tool` (`server` and `tool`), `prompt` and `agent` (both
`prompt`). An `agent` handler asks a model for a verdict; it does not call a subagent of yours.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in config.handlers.iter().filter(|handler| handler.is_nested) {
        let (node, consequence) = (handler.node, config.consequence(handler.event));
        let Some(kind) = handler.kind() else {
            let (span, fault) = node.get("type").map_or((node.span(), "has no `type`".to_owned()), |kind| {
                (kind.span(), format!("has the unknown type {}", super::quote(&kind.inline())))
            });
            let types: Vec<_> = HandlerType::all().map(|kind| kind.name).collect();
            out.add(
                span,
                format!("this handler {fault}: {consequence}"),
                format!("set `type` to one of {}", types.join(", ")),
            );
            continue;
        };
        for field in kind.required() {
            match node.get(field) {
                None => drop(out.add(
                    node.span(),
                    format!("this {} handler has no `{field}`: {consequence}", kind.name),
                    format!("add `{field}`, or change `type`"),
                )),
                Some(value) if value.as_str().is_some_and(|text| text.trim().is_empty()) => {
                    out.add(
                        value.span(),
                        format!("`{field}` is empty, so the hook fails on every call"),
                        "fill it in, or remove the handler",
                    );
                }
                Some(_) => {}
            }
        }
    }
}
