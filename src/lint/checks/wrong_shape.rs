use crate::hook::protocol::Event;
use crate::lint::Kind;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::tree::Node;

pub static LINT: Lint = Lint {
    id: "wrong-shape",
    severity: Severity::Error,
    doc: "\
`hooks` is not an object of events, each with an array of objects.

The shape is `\"hooks\": {\"Stop\": [{\"matcher\": \"…\", \"hooks\": [{\"type\": \"command\", \"command\": \"…\"}]}]}`.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    let mut expect = |node: &Node, wanted: &str, what: &str, event: Option<Event>| {
        let is_right = node.type_name() == wanted;
        if !is_right {
            let message = format!(
                "{what} is of type {}, not {wanted}: {}",
                node.type_name(),
                config.consequence(event)
            );
            out.add(node.span(), message, SHAPE);
        }
        is_right
    };
    expect(config.root, "object", "the file's content", None);
    // A manifest may name its hook files instead.
    let may_be_paths = config.place.kind == Kind::PluginManifest;
    if let Some(hooks) =
        config.hooks().filter(|hooks| !may_be_paths || !matches!(hooks.type_name(), "string" | "array"))
    {
        expect(hooks, "object", "`hooks`", None);
    }
    for entry in &config.events {
        expect(entry.value, "array", "an event's value", entry.event);
        for group in entry.value.items() {
            expect(group, "object", "an event's entry", entry.event);
            let handlers = group
                .get("hooks")
                .filter(|handlers| expect(handlers, "array", "the inner `hooks`", entry.event));
            for handler in handlers.map_or(&[][..], Node::items) {
                expect(handler, "object", "a handler", entry.event);
            }
        }
    }
}

const SHAPE: &str = r#"write "hooks": {"EVENT": [{"hooks": [{"type": "command", "command": "…"}]}]}"#;
