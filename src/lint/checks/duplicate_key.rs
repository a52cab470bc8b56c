use std::collections::BTreeSet;

use crate::formats::tree::Node;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "duplicate-key",
    severity: Severity::Error,
    doc: "\
One object has the same key twice.

The JSON parser keeps the last, so whatever the earlier one holds vanishes without a message. Merge the
two.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    let hooks = config.root.entries().iter().filter(|(key, _)| key.as_str() == Some("hooks"));
    for (key, _) in hooks.clone().skip(1) {
        report(key, out);
    }
    hooks.for_each(|(_, value)| visit(value, out));
}

fn visit(node: &Node, out: &mut Findings) {
    let mut seen = BTreeSet::new();
    for (key, value) in node.entries() {
        if !seen.insert(key.as_str()) {
            report(key, out);
        }
        visit(value, out);
    }
    node.items().iter().for_each(|item| visit(item, out));
}

fn report(key: &Node, out: &mut Findings) {
    out.add(
        key.span(),
        format!("{} is given twice, so what the first holds is lost", super::quote(&key.inline())),
        "merge the two",
    );
}
