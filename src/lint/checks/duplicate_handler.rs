use std::collections::HashSet;

use crate::formats::tree::Node;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "duplicate-handler",
    severity: Severity::Warning,
    doc: "\
One group has the same handler twice.

It runs once. Usually it is a paste where a different command was meant.",
    check,
};

/// The fields that say what a handler does.
const WORK: &[&str] = &["type", "command", "args", "url", "prompt", "server", "tool", "input", "if"];

fn check(config: &HookConfig, out: &mut Findings) {
    let lists = config.groups.iter().filter_map(|group| group.node.get("hooks")).map(Node::items);
    for handlers in lists.filter(|handlers| handlers.len() > 1) {
        let mut seen = HashSet::new();
        for handler in handlers.iter().filter(|handler| handler.get("type").is_some()) {
            let work: Vec<_> =
                WORK.iter().copied().map(|field| handler.get(field).map(Node::inline)).collect();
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
