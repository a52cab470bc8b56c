//! The generated pages under docs/. `UPDATE_DOCS=1 cargo test reference` rewrites them.
#![allow(clippy::disallowed_methods, reason = "the switch is the test's, not the product's")]

use std::fs;

use hookgate::pipeline::state_guards::StateGuard;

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
        let (name, summary) = (rule.id.name(), rule.doc.lines().next().unwrap());
        let anchor = name.to_lowercase();
        table += &format!(
            "| [{name}](#{anchor}) | {summary} | {} | {} |\n",
            yes(rule.switchable),
            yes(rule.allowable)
        );
        sections += &format!("\n## {name}\n\n{}\n", rule.doc);
    }
    assert_generated("docs/guards.md", &(table + &sections + &state_guards() + DECISIONS));
}

fn state_guards() -> String {
    let rows = StateGuard::ALL.map(StateGuard::row).map(|(id, doc)| format!("| {id} | {doc} |\n")).concat();
    format!(
        "\n## State guards\n\nThese check each step of a [pipeline](pipelines.md). A refusal exits 2, names its id and \
         changes nothing.\n\n| Id | What it does |\n|---|---|\n{rows}"
    )
}

const DECISIONS: &str = "
## Decisions

| Id | What the engine decides |
|---|---|
| D14 | Passes the phases that the run's effort skips. |
| D20 | With `--auto`, a review's approval passes the checkpoint after it. |
| D21 | When the design, the task list or one task has been sent back `max_retries` times, a person decides. |
| D22 | Starts the leading ready parallel tasks together, up to the parallel limit. |
| D23 | A task whose review says FAIL goes back to its implementer; PASS goes on. |
| D24 | `--no-pr` skips the push and the pull request. |
| D26 | Reports to the request's source: a `gh` command for GitHub, a checkpoint for Jira and Linear, nothing for text. |
";

#[test]
fn the_lint_reference_says_what_explain_says() {
    let sections = hookgate::lint::all()
        .map(|lint| format!("\n### {}\n\n**{:?}.** {}\n", lint.id, lint.severity, lint.doc));
    assert_generated("docs/lints.md", &sections.collect::<String>());
}
