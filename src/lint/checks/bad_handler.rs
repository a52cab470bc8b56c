use crate::claude::protocol::HandlerType;
use crate::formats::tree::Node;
use crate::lint::{Findings, Harm, HookConfig, Lint, Severity};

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
        let harm = config.harm_under(handler.event);
        match handler.kind {
            Some(kind) => check_required_fields(handler.node, kind, harm, out),
            None => report_type(handler.node, harm, out),
        }
    }
}

fn report_type(handler: &Node, harm: Harm, out: &mut Findings) {
    let (span, fault) = match handler.get("type") {
        Some(kind) => (kind.span(), format!("has the unknown type {}", super::quote(&kind.inline()))),
        None => (handler.span(), "has no `type`".to_owned()),
    };
    let types: Vec<_> = HandlerType::all().map(|kind| kind.name).collect();
    let help = format!("set `type` to one of {}", types.join(", "));
    out.add_refused(harm, span, &format!("this handler {fault}"), help);
}

fn check_required_fields(handler: &Node, kind: HandlerType, harm: Harm, out: &mut Findings) {
    for field in kind.required() {
        let Some(value) = handler.get(field) else {
            let fault = format!("this {} handler has no `{field}`", kind.name);
            out.add_refused(harm, handler.span(), &fault, format!("add `{field}`, or change `type`"));
            continue;
        };
        if value.as_str().is_some_and(|text| text.trim().is_empty()) {
            let message = format!("`{field}` is empty, so the hook fails on every call");
            out.add(value.span(), message, "fill it in, or remove the handler");
        }
    }
}
