use crate::hook::Hook;
use crate::hook::protocol::WRITING_TOOLS;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::lint::{Handler, Matcher};
use crate::settings::wiring::PROGRAM;
use crate::tree::Value;

pub static LINT: Lint = Lint {
    id: "hookgate-wiring",
    severity: Severity::Error,
    doc: "\
One of hookgate's own hooks is wired so that a guard is off.

Reported are a subcommand under the wrong event, a `pre-tool` matcher that misses a writing tool, an
async hook, and a Stop or SubagentStop timeout that is no longer than the gate's. `hookgate init` puts
all of these right.",
    check,
};

const HELP: &str = "run `hookgate init`";
/// What the client allows a hook that names no timeout.
const USUAL_TIMEOUT: f64 = 600.0;

fn check(config: &HookConfig, out: &mut Findings) {
    let ours: Vec<_> = config
        .handlers
        .iter()
        .filter_map(|handler| Some((handler, handler.event?.name, subcommand_of(handler, config)?)))
        .collect();
    for (handler, event, subcommand) in &ours {
        let node = handler.node;
        let place = node.get("args").or(node.get("command")).unwrap_or(node).span();
        match Hook::named(subcommand) {
        Some(hook) if hook.is_for(event) => {}
        Some(_) => drop(out.add(place, format!("`hookgate {subcommand}` is not the hook for {event}, so what it should guard goes unguarded"), HELP)),
        None if subcommand.starts_with("pre") || subcommand.starts_with("post") => {
            out.add(place, format!("hookgate has no hook {}, so this fails on every call", super::quote(subcommand)), HELP);
        }
        None => continue,
    }
        if let Some(flag) = node.get("async").filter(|flag| flag.is_true()) {
            out.add(flag.span(), "an async hook cannot block, so hookgate's guards are off here", HELP);
        }
        let timeout = node.get("timeout");
        let seconds = timeout.map_or(USUAL_TIMEOUT, |timeout| {
            if let Value::Number(seconds) = timeout.value { seconds } else { f64::MAX }
        });
        let gate = &config.config.gate;
        if event.ends_with("Stop") && gate.is_on() && seconds <= gate.timeout as f64 {
            let message = format!(
                "the gate may take {} s but the hook gets {seconds} s, and a hook that times out passes",
                gate.timeout
            );
            out.add(timeout.unwrap_or(node).span(), message, HELP);
        }
    }
    let guards: Vec<_> = ours
        .iter()
        .filter(|(_, event, subcommand)| *event == "PreToolUse" && Hook::named(subcommand).is_some())
        .map(|(handler, ..)| handler.group)
        .collect();
    let is_seen = |tool: &&str| {
        guards.iter().any(|group| Matcher::new(group.get_str("matcher").unwrap_or_default()).matches(tool))
    };
    let missed: Vec<_> = WRITING_TOOLS.split(' ').filter(|tool| !is_seen(tool)).collect();
    if let Some(matcher) =
        guards.first().and_then(|group| group.get("matcher")).filter(|_| !missed.is_empty())
    {
        out.add(
            matcher.span(),
            format!("pre-tool never sees {}, so those calls can write unguarded", missed.join(", ")),
            HELP,
        );
    }
}

/// The word after `hookgate`, if the handler runs it.
pub fn subcommand_of<'a>(handler: &'a Handler, config: &HookConfig) -> Option<&'a str> {
    let calls = handler.command(config)?.calls.iter();
    calls
        .filter(|words| words.first().is_some_and(|program| program.rsplit('/').next() == Some(PROGRAM)))
        .find_map(|words| words.get(1))
        .map(String::as_str)
}
