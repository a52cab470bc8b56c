//! Which of Claude Code's events call which of hookgate's hooks.

use serde_json::{Value, json};

use crate::config::GateConfig;

/// The name under which Claude Code finds hookgate on PATH.
pub const PROGRAM: &str = "hookgate";

const TIMEOUT: Option<u64> = Some(30);
/// post-bash may commit and push.
const PUSH_TIMEOUT: Option<u64> = Some(120);
/// Calls that may change something, or end an agent.
const TRACKED_TOOLS: &str = "^(Edit|Write|NotebookEdit|TaskStop|mcp__.*)$";
/// post-bash takes the other two.
const ALL_BUT_SHELLS: &str = "^(?!(Bash|Monitor)$)";

/// The client lets a hook that times out pass, so the gate must always give up first.
const GATE_MARGIN_SECONDS: u64 = 60;

pub fn wiring(gate_timeout: u64) -> [Wire; 16] {
    let gated = Some(gate_timeout.max(GateConfig::USUAL_SECONDS) + GATE_MARGIN_SECONDS);
    [
        Wire::new("PreToolUse", Some("*"), "pre-tool", TIMEOUT),
        Wire::new("PostToolUse", Some("Bash|Monitor"), "post-bash", PUSH_TIMEOUT),
        Wire::new("PostToolUse", Some("Agent|Task"), "post-agent", TIMEOUT),
        Wire::new("PostToolUse", Some(TRACKED_TOOLS), "hook", TIMEOUT),
        Wire::new("PostToolUseFailure", Some("Bash|Monitor"), "post-bash", TIMEOUT),
        Wire::new("PostToolUseFailure", Some(ALL_BUT_SHELLS), "hook", TIMEOUT),
        Wire::new("PostToolBatch", None, "hook", TIMEOUT),
        Wire::new("PermissionRequest", None, "hook", TIMEOUT),
        Wire::new("SubagentStart", None, "hook", TIMEOUT),
        Wire::new("SubagentStop", None, "post-agent", gated),
        Wire::new("Stop", None, "stop", gated),
        Wire::new("StopFailure", None, "hook", TIMEOUT),
        Wire::new("SessionStart", None, "hook", TIMEOUT),
        // The client's own limit here is under two seconds; a longer one could only delay its exit.
        Wire::new("SessionEnd", None, "hook", None),
        Wire::new("UserPromptSubmit", None, "hook", TIMEOUT),
        Wire::new("Interrupt", None, "hook", TIMEOUT),
    ]
}

#[derive(Debug)]
pub struct Wire {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    pub subcommand: &'static str,
    /// In seconds.
    pub timeout: Option<u64>,
}

impl Wire {
    const fn new(
        event: &'static str,
        matcher: Option<&'static str>,
        subcommand: &'static str,
        timeout: Option<u64>,
    ) -> Self {
        Self { event, matcher, subcommand, timeout }
    }

    /// The entry in the event's list. Exec form (`args`) spares every call a shell.
    pub fn group(&self, program: &str) -> Value {
        let mut handler = json!({"type": "command", "command": program, "args": [self.subcommand]});
        if let Some(timeout) = self.timeout {
            handler["timeout"] = timeout.into();
        }
        match self.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
            None => json!({"hooks": [handler]}),
        }
    }
}
