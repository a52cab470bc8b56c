use crate::base::words;
use crate::claude::protocol::{Event, Matched, TOOLS};
use crate::formats::text;
use crate::lint::hook_config::MatcherEntry;
use crate::lint::js_regex::JsRegex;
use crate::lint::{Findings, HookConfig, Lint, Matcher, Severity, matcher};

pub static LINT: Lint = Lint {
    id: "matcher-never-matches",
    severity: Severity::Error,
    doc: "\
The matcher equals nothing that the event compares it with.

That is the tool's name on tool events, the source on SessionStart, the agent's type on the subagent
events and the file's base name on FileChanged. Case matters, a command or a path is never seen, and an
MCP server needs `mcp__server__.*`.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in super::plain_matchers(config) {
        let (parts, is_exact) = match &entry.matcher {
            Matcher::Names(names) => (names.clone(), true),
            Matcher::Pattern(_) => {
                (matcher::alternatives(entry.text).into_iter().map(|(_, part)| part).collect(), false)
            }
            _ => continue,
        };
        let matched = entry.event.matched;
        let dead: Vec<_> = parts.iter().filter(|part| is_dead(part, is_exact, matched)).collect();
        // Beside a live name, an unknown one may be a newer tool; a miscased one is a slip.
        for part in &dead {
            if dead.len() == parts.len() || recased(part, entry.event).is_some() {
                report(part, entry, config, out);
            }
        }
    }
}

fn is_dead(part: &str, is_exact: bool, matched: Matched) -> bool {
    let pattern = if is_exact { None } else { JsRegex::new(part).ok() };
    let fits = |value: &str| pattern.as_ref().map_or(value == part, |pattern| pattern.is_match(value));
    match matched {
        Matched::Tool if is_exact && part.starts_with("mcp__") => names_only_a_server(part),
        Matched::Tool if !is_exact && may_fit_mcp_tool(part) => false,
        Matched::Tool => !super::tools_ever().any(fits),
        Matched::Values(values) => !values.iter().copied().any(fits),
        Matched::AgentType => matches!(part, "Agent" | "Task"),
        Matched::FileName => part.contains('/') || part.starts_with('*'),
        Matched::Nothing | Matched::Unknown => false,
    }
}

fn names_only_a_server(name: &str) -> bool {
    name.splitn(3, "__").nth(2).is_none_or(str::is_empty)
}

/// An MCP tool can have any name, but none that looks like a command or a path.
fn may_fit_mcp_tool(pattern: &str) -> bool {
    let is_namelike = !pattern.contains([' ', '/', ':']) && !pattern.contains("\\.");
    pattern.contains("mcp") || pattern.contains("__") || (pattern.starts_with(".*") && is_namelike)
}

fn candidates(event: Event) -> impl Iterator<Item = &'static str> {
    let names = match event.matched {
        Matched::Tool => TOOLS,
        Matched::Values(values) => values,
        _ => &[],
    };
    names.iter().copied()
}

fn recased(part: &str, event: Event) -> Option<&'static str> {
    candidates(event).find(|name| name.eq_ignore_ascii_case(part))
}

fn report(part: &str, entry: &MatcherEntry, config: &HookConfig, out: &mut Findings) {
    let subject = match entry.event.matched {
        Matched::Tool => "tool's name",
        Matched::Values(_) => "value of this event",
        Matched::AgentType => "agent's type",
        _ => "file's base name",
    };
    let message = format!("{} is no {subject}, so it never fires the hook", super::quote(part));
    let span = text::span_of(entry.text, part);
    let finding = out.add(config.source.locate(entry.node, span.clone()), message, help(part, entry.event));
    finding.fix = recased(part, entry.event).and_then(|right| config.source.edit(entry.node, span, right));
}

fn help(part: &str, event: Event) -> String {
    if part.chars().all(char::is_alphanumeric)
        && let Some(near) = words::nearest(part, candidates(event))
    {
        return format!("did you mean `{near}`");
    }
    match event.matched {
        Matched::Tool if part.starts_with("mcp__") => {
            format!("write \"{}__.*\" for all of that server's tools", part.trim_end_matches('_'))
        }
        Matched::Tool => "name a tool; a command or a path belongs in the handler's `if`".to_owned(),
        Matched::Values(values) => format!("use one of {}", values.join(", ")),
        Matched::AgentType => "name an agent type, or remove the matcher".to_owned(),
        _ => "name the files themselves, with no folder or glob".to_owned(),
    }
}
