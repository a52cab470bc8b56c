use crate::hook::protocol::{Event, Matched, RETIRED_TOOLS, TOOLS};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::lint::{Matcher, matcher};
use crate::tree::Node;
use crate::words;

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
    for (event, node, text) in super::plain_matchers(config) {
        let whole = Matcher::new(text);
        let parts = match &whole {
            Matcher::Names(names) => {
                names.iter().map(|name| (name.as_ptr().addr() - text.as_ptr().addr(), *name)).collect()
            }
            Matcher::Pattern(_) => matcher::alternatives(text),
            _ => continue,
        };
        let dead: Vec<_> = parts
            .iter()
            .filter(|(_, part)| is_dead(part, matches!(whole, Matcher::Names(_)), event.matched()))
            .collect();
        // Beside a live name, an unknown one may be a newer tool; a miscased one is a slip.
        for (at, part) in
            dead.iter().filter(|(_, part)| dead.len() == parts.len() || recased(part, event).is_some())
        {
            report(*at, part, node, event, config, out);
        }
    }
}

fn is_dead(part: &str, is_exact: bool, matched: Matched) -> bool {
    let pattern = (!is_exact).then(|| regress::Regex::new(part).ok()).flatten();
    let fits = |value: &str| pattern.as_ref().map_or(value == part, |pattern| pattern.find(value).is_some());
    match matched {
        Matched::Tool if is_exact && part.starts_with("mcp__") => {
            part.splitn(3, "__").nth(2).is_none_or(str::is_empty)
        }
        Matched::Tool => {
            let is_known = TOOLS.split(' ').chain(RETIRED_TOOLS.split(' ')).any(fits);
            // An MCP tool can have any name, but only out of these characters.
            let may_be_mcp = part.contains("mcp")
                || part.contains("__")
                || (part.starts_with(".*") && !part.contains([' ', '/', ':']) && !part.contains("\\."));
            !is_known && (is_exact || !may_be_mcp)
        }
        Matched::Values(values) => !values.split(' ').any(fits),
        Matched::AgentType => ["Agent", "Task"].contains(&part),
        Matched::FileName => part.contains('/') || part.starts_with('*'),
        Matched::Nothing | Matched::Unknown => false,
    }
}

fn candidates(event: Event) -> impl Iterator<Item = &'static str> {
    match event.matched() {
        Matched::Tool => TOOLS,
        Matched::Values(values) => values,
        _ => "",
    }
    .split_whitespace()
}

fn recased(part: &str, event: Event) -> Option<&'static str> {
    candidates(event).find(|name| name.eq_ignore_ascii_case(part))
}

fn report(at: usize, part: &str, node: &Node, event: Event, config: &HookConfig, out: &mut Findings) {
    let (subject, usual) = match event.matched() {
        Matched::Tool if part.starts_with("mcp__") => (
            "tool's name",
            format!("write \"{}__.*\" for all of that server's tools", part.trim_end_matches('_')),
        ),
        Matched::Tool => {
            ("tool's name", "name a tool; a command or a path belongs in the handler's `if`".to_owned())
        }
        Matched::Values(values) => {
            ("value of this event", format!("use one of {}", values.replace(' ', ", ")))
        }
        Matched::AgentType => ("agent's type", "name an agent type, or remove the matcher".to_owned()),
        _ => ("file's base name", "name the files themselves, with no folder or glob".to_owned()),
    };
    let near = words::nearest(part, candidates(event)).filter(|_| part.chars().all(char::is_alphanumeric));
    let help = near.map_or(usual, |near| format!("did you mean `{near}`"));
    let span = config.source.within(node, at..at + part.len());
    let finding = out.add(
        span.clone().unwrap_or(node.span()),
        format!("{} is no {subject}, so it never fires the hook", super::quote(part)),
        help,
    );
    if let Some((span, right)) = span.zip(recased(part, event)) {
        finding.fix(span, right);
    }
}
