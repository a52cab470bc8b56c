use crate::claude::protocol::{Matched, RETIRED_TOOLS, TOOLS};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "retired-tool-name",
    severity: Severity::Warning,
    doc: "\
The matcher names only tools that no longer exist, such as `MultiEdit`.

Beside a live name, as in `Edit|MultiEdit`, a retired one is harmless.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in super::plain_matchers(config) {
        if entry.event.matched == Matched::Tool
            && !entry.text.contains("mcp")
            && let Some(retired) = RETIRED_TOOLS.iter().copied().find(|tool| entry.matcher.matches(tool))
            && !TOOLS.iter().any(|tool| entry.matcher.matches(tool))
        {
            out.add(
                entry.node.span(),
                format!("Claude Code no longer has {retired}, so this hook never fires"),
                "match the tool that replaced it, such as Edit",
            );
        }
    }
}
