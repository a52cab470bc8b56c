use crate::claude::protocol::{Event, WRITING_TOOLS};
use crate::claude::settings::HookgateCall;
use crate::formats::tree::Node;
use crate::lint::{Findings, Handler, Harm, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "hookgate-wiring",
    severity: Severity::Error,
    doc: "\
One of hookgate's own hooks is wired so that a guard is off.

Reported are an unknown subcommand or one under the wrong event, a `pre-tool` matcher that misses a writing
tool, an async hook, `--dry-run`, an exit status that `|| true` or a pipe hides, and a timeout that is no
longer than the gate's on a hook that may run it.",
    check,
};

/// What the client allows a hook that names no timeout.
const USUAL_TIMEOUT: f64 = 600.0;

fn check(config: &HookConfig, out: &mut Findings) {
    let mut guards = Vec::new();
    for handler in &config.handlers {
        let Some((event, call)) = handler.event.zip(handler.hookgate_call()) else { continue };
        if let Some(fault) = fault_in_call(call, event, config) {
            let node = handler.node.get("args").or(handler.node.get("command")).unwrap_or(handler.node);
            let help = "remove this handler, and run `hookgate init`";
            out.add(node.span(), fault, help).harm = Harm::Guard;
        }
        if call.hook().is_none() {
            continue;
        }
        if let Some(flag) = handler.node.flag("async").or(handler.node.flag("asyncRewake")) {
            report(flag, "an async hook cannot block, so hookgate's guards are off here".to_owned(), out);
        }
        match event.name {
            "PreToolUse" => {
                guards.push(handler);
                if !config.own_config.gate.before.is_empty() {
                    check_timeout(handler.node, config, out);
                }
            }
            "Stop" | "SubagentStop" => check_timeout(handler.node, config, out),
            _ => {}
        }
    }
    check_tools_seen(&guards, out);
}

fn fault_in_call(call: &HookgateCall, event: Event, config: &HookConfig) -> Option<String> {
    let subcommand = call.subcommand();
    let Some(hook) = call.hook() else { return fault_in_other_subcommand(subcommand, config) };
    let fault = if !hook.is_for(event.name) {
        format!("is not the hook for {}, so what it should guard goes unguarded", event.name)
    } else if call.arguments.iter().any(|argument| argument == "--dry-run") {
        "records nothing with --dry-run, so no limit counts and no block ends".to_owned()
    } else if call.is_status_lost && event.can_block {
        "blocks by its exit status, which this command hides".to_owned()
    } else {
        return None;
    };
    Some(format!("`hookgate {subcommand}` {fault}"))
}

/// What is wrong with a subcommand that is no hook. A handler may well run `hookgate status`.
fn fault_in_other_subcommand(subcommand: &str, config: &HookConfig) -> Option<String> {
    let may_work = subcommand.starts_with(['-', '$']) || (config.is_subcommand)(subcommand);
    (!may_work)
        .then(|| format!("hookgate has no hook {}, so this fails on every call", super::quote(subcommand)))
}

fn check_timeout(handler: &Node, config: &HookConfig, out: &mut Findings) {
    let gate = &config.own_config.gate;
    let timeout = handler.get("timeout");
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
    let missed = WRITING_TOOLS.iter().copied().filter(is_missed).collect::<Vec<_>>().join(", ");
    if !missed.is_empty() {
        report(first, format!("pre-tool never sees {missed}, so those calls can write unguarded"), out);
    }
}

fn report(node: &Node, message: String, out: &mut Findings) {
    out.add(node.span(), message, "run `hookgate init`").harm = Harm::Guard;
}
