use crate::lint::{Findings, HookConfig, Lint, Severity};
use std::collections::HashSet;

pub static LINT: Lint = Lint {
    id: "duplicate-handler",
    severity: Severity::Warning,
    doc: "\
One group has the same handler twice.

It runs once. Usually it is a paste where a different command was meant.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for handlers in config.groups.iter().filter_map(|group| group.node.get("hooks")) {
        let mut seen = HashSet::new();
        for handler in handlers.items().iter().filter(|handler| handler.get("type").is_some()) {
            let work = ["type", "command", "args", "url", "prompt", "server", "tool", "input", "if"]
                .map(|field| handler.get(field).map(|value| value.inline()));
            if !seen.insert(work) {
                out.add(
                    handler.span(),
                    "this repeats an earlier handler of the group, so it adds nothing",
                    "remove it, or give it the command that was meant",
                );
            }
        }
    }
}
