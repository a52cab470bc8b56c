use crate::formats::tree::Node;
use crate::lint::{FileKind, Findings, Harm, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "wrong-shape",
    severity: Severity::Error,
    doc: "\
`hooks` is not an object of events, each with an array of objects.

The shape is `\"hooks\": {\"Stop\": [{\"matcher\": \"…\", \"hooks\": [{\"type\": \"command\", \"command\": \"…\"}]}]}`.",
    check,
};

const HELP: &str = r#"write "hooks": {"EVENT": [{"hooks": [{"type": "command", "command": "…"}]}]}"#;

fn check(config: &HookConfig, out: &mut Findings) {
    expect(config.root, "object", "the file's content", Harm::Entry, out);
    if let Some(hooks) = config.hooks() {
        let names_files =
            config.place.kind == FileKind::PluginManifest && (hooks.is_list() || hooks.as_str().is_some());
        if !names_files {
            expect(hooks, "object", "`hooks`", Harm::Entry, out);
        }
    }
    for entry in &config.events {
        let harm = config.harm_under(entry.event);
        expect(entry.value, "array", "an event's value", harm, out);
        for group in entry.value.items() {
            expect(group, "object", "an event's entry", harm, out);
            let Some(handlers) = group.get("hooks") else { continue };
            expect(handlers, "array", "the inner `hooks`", harm, out);
            for handler in handlers.items() {
                expect(handler, "object", "a handler", harm, out);
            }
        }
    }
}

fn expect(node: &Node, wanted: &str, what: &str, harm: Harm, out: &mut Findings) {
    if node.type_name() != wanted {
        let fault = format!("{what} is of type {}, not {wanted}", node.type_name());
        out.add_refused(harm, node.span(), &fault, HELP);
    }
}
