use crate::hook::Hook;
use crate::hook::protocol::WRITING_TOOLS;
use crate::lint::{Findings, Handler, Harm, HookConfig, Lint, Severity};
use crate::tree::Node;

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

/// What the client allows a hook that names no timeout.
const USUAL_TIMEOUT: f64 = 600.0;

fn check(config: &HookConfig, out: &mut Findings) {
    let mut guards = Vec::new();
    for handler in &config.handlers {
        let (Some(event), Some(subcommand)) = (handler.event, handler.hookgate_subcommand(config)) else {
            continue;
        };
        let call = handler.node.get("args").or(handler.node.get("command")).unwrap_or(handler.node);
        let Some(hook) = Hook::named(subcommand) else {
            check_other_subcommand(subcommand, call, out);
            continue;
        };
        if !hook.is_for(event.name) {
            let fault = format!("`hookgate {subcommand}` is not the hook for {}", event.name);
            report(call, format!("{fault}, so what it should guard goes unguarded"), out);
        }
        if let Some(flag) = handler.node.flag("async").or(handler.node.flag("asyncRewake")) {
            report(flag, "an async hook cannot block, so hookgate's guards are off here".to_owned(), out);
        }
        match event.name {
            "PreToolUse" => guards.push(handler),
            "Stop" | "SubagentStop" => check_timeout(handler.node, config, out),
            _ => {}
        }
    }
    check_tools_seen(&guards, out);
}

/// A hook may well run `hookgate status`, but `pretool` was meant to be a guard.
fn check_other_subcommand(subcommand: &str, call: &Node, out: &mut Findings) {
    if subcommand.starts_with("pre") || subcommand.starts_with("post") {
        let message =
            format!("hookgate has no hook {}, so this fails on every call", super::quote(subcommand));
        report(call, message, out);
    }
}

fn check_timeout(handler: &Node, config: &HookConfig, out: &mut Findings) {
    let (gate, timeout) = (&config.own_config.gate, handler.get("timeout"));
    if let Some(seconds) = timeout.map_or(Some(USUAL_TIMEOUT), Node::as_number)
        && gate.is_on()
        && seconds <= gate.timeout as f64
    {
        let fault = format!("the gate may take {} s but the hook gets {seconds} s", gate.timeout);
        report(timeout.unwrap_or(handler), format!("{fault}, and a hook that times out passes"), out);
    }
}

fn check_tools_seen(guards: &[&Handler], out: &mut Findings) {
    let Some(first) = guards.first().and_then(|guard| guard.group.get("matcher")) else { return };
    let matchers: Vec<_> = guards.iter().map(|guard| guard.matcher()).collect();
    let is_missed = |tool: &&str| !matchers.iter().any(|matcher| matcher.matches(tool));
    let missed = WRITING_TOOLS.split(' ').filter(is_missed).collect::<Vec<_>>().join(", ");
    if !missed.is_empty() {
        report(first, format!("pre-tool never sees {missed}, so those calls can write unguarded"), out);
    }
}

fn report(node: &Node, message: String, out: &mut Findings) {
    out.add(node.span(), message, "run `hookgate init`").harm = Harm::Guard;
}
