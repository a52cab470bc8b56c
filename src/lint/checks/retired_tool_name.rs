use crate::hook::protocol::{Matched, RETIRED_TOOLS, TOOLS};
use crate::lint::Matcher;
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
    for (_, node, text) in super::plain_matchers(config)
        .filter(|(event, _, text)| event.matched() == Matched::Tool && !text.contains("mcp"))
    {
        let matcher = Matcher::new(text);
        if let Some(retired) = RETIRED_TOOLS.split(' ').find(|tool| matcher.matches(tool))
            && !TOOLS.split(' ').any(|tool| matcher.matches(tool))
        {
            out.add(
                node.span(),
                format!("Claude Code no longer has {retired}, so this hook never fires"),
                "match the tool that replaced it, such as Edit",
            );
        }
    }
}
