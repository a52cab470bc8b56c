//! The generated pages under docs/. `UPDATE_DOCS=1 cargo test reference` rewrites them.
#![allow(clippy::disallowed_methods, reason = "the switch is the test's, not the product's")]

use std::fs;

use crate::support::source_path;

/// Everything above this line in a page is written by hand.
const MARKER: &str = "<!-- The rest is generated from the source by tests/cli/reference.rs. -->\n";

pub fn assert_generated(page: &str, generated: &str) {
    let path = source_path(page);
    let text = fs::read_to_string(&path).unwrap();
    let (head, tail) = text.split_once(MARKER).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, format!("{head}{MARKER}{generated}")).unwrap();
    } else {
        assert!(tail == generated, "{page} is out of date; run UPDATE_DOCS=1 cargo test reference");
    }
}

#[test]
fn the_guard_reference_says_what_explain_says() {
    let yes = |yes| if yes { "yes" } else { "" };
    let mut table = "\n| Rule | What it does | `[rules]` switch | `allow` |\n|---|---|---|---|\n".to_owned();
    let mut sections = String::new();
    for rule in hookgate::rules::all() {
        let (name, summary) = (rule.name, rule.doc.lines().next().unwrap());
        let anchor = name.to_lowercase();
        table += &format!(
            "| [{name}](#{anchor}) | {summary} | {} | {} |\n",
            yes(rule.switchable),
            yes(rule.allowable)
        );
        sections += &format!("\n## {name}\n\n{}\n", rule.doc);
    }
    assert_generated("docs/guards.md", &(table + &sections));
}
