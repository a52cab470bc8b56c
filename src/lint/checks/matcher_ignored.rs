use crate::claude::protocol::Matched;
use crate::lint::{Findings, HookConfig, Lint, Matcher, Severity};

pub static LINT: Lint = Lint {
    id: "matcher-ignored",
    severity: Severity::Warning,
    doc: "\
The event has no matcher, so the hook fires every time.

This holds for Stop, UserPromptSubmit, PostToolBatch, TaskCreated, TaskCompleted, CwdChanged and
MessageDisplay. Test the payload inside the hook instead.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in &config.matchers {
        if entry.event.matched == Matched::Nothing && !matches!(entry.matcher, Matcher::Everything) {
            out.add(
                entry.node.span(),
                format!("{} ignores matchers, so this hook fires every time", entry.event.name),
                "remove the matcher, and test the payload inside the hook",
            );
        }
    }
}
