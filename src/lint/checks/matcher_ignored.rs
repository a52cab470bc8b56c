use crate::hook::protocol::Matched;
use crate::lint::Matcher;
use crate::lint::{Findings, HookConfig, Lint, Severity};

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
    for (event, node, text) in
        super::matchers(config).filter(|(event, ..)| event.matched() == Matched::Nothing)
    {
        if !matches!(Matcher::new(text), Matcher::Everything) {
            out.add(
                node.span(),
                format!("{} ignores matchers, so this hook fires every time", event.name),
                "remove the matcher, and test the payload inside the hook",
            );
        }
    }
}
