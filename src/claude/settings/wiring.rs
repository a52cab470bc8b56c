//! Which of Claude Code's events call which of hookgate's hooks.

use serde_json::{Value, json};

use super::command_line::{self, Job};
use crate::claude::protocol::COPILOT_FIELDS;
use crate::config::GateConfig;

/// The name under which Claude Code finds hookgate on PATH.
pub const PROGRAM: &str = "hookgate";

const TIMEOUT: Option<u64> = Some(30);
/// The timeout of the hook that may run git's commit and push hooks.
const LONG_SECONDS: u64 = 60 * 60;
/// A hook that times out passes, so a gate must give up first, whatever `gate.timeout` is set to later.
const GATE_SECONDS: u64 = GateConfig::MOST_SECONDS + 60;

/// Calls that may change something, or end an agent.
const TRACKED_TOOLS: &str = "^(Edit|Write|NotebookEdit|PowerShell|TaskStop|mcp__.*)$";
/// Every tool but the two that post-bash takes.
const ALL_BUT_SHELLS: &str = "^(?!(Bash|Monitor)$)";
/// A person opens a session. After `/clear` and compaction they have had the notice already.
const OPENINGS: &str = "startup|resume";

/// What the client shows while an agent waits for the gate.
const GATE_STATUS: &str = "hookgate is running the gate";
/// Copilot CLI reads the same files, and denies a call whenever a hook fails. It gets a line that cannot.
const DO_NOTHING: &str = "exit 0";

/// The handlers that `init` writes. The oldest client that works must know every event here, since an unknown
/// one opens a dialog at each start.
pub fn wiring() -> [Wire; 16] {
    let gated = Some(GATE_SECONDS);
    [
        Wire::hook("PreToolUse", Some("*"), "pre-tool", gated),
        Wire::hook("PostToolUse", Some("Bash|Monitor"), "post-bash", Some(LONG_SECONDS)),
        Wire::hook("PostToolUse", Some("Agent|Task"), "post-agent", TIMEOUT),
        Wire::hook("PostToolUse", Some(TRACKED_TOOLS), "hook", TIMEOUT),
        Wire::hook("PostToolUseFailure", Some("Bash|Monitor"), "post-bash", TIMEOUT),
        Wire::hook("PostToolUseFailure", Some(ALL_BUT_SHELLS), "hook", TIMEOUT),
        Wire::hook("PostToolBatch", None, "hook", TIMEOUT),
        Wire::hook("PermissionRequest", None, "hook", TIMEOUT),
        Wire::hook("SubagentStart", None, "hook", TIMEOUT),
        Wire::hook("SubagentStop", None, "post-agent", gated).showing(GATE_STATUS),
        Wire::hook("Stop", None, "stop", gated).showing(GATE_STATUS),
        Wire::hook("StopFailure", None, "hook", TIMEOUT),
        Wire::hook("SessionStart", None, "hook", TIMEOUT),
        Wire::new("SessionStart", Some(OPENINGS), Job::Notice, TIMEOUT),
        // The client's own limit here is under two seconds; a longer one could only delay its exit.
        Wire::hook("SessionEnd", None, "hook", None),
        Wire::hook("UserPromptSubmit", None, "hook", TIMEOUT),
    ]
}

/// One handler that hookgate needs, with the event and matcher under which it stands.
#[derive(Debug)]
pub struct Wire {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    pub job: Job,
    /// In seconds.
    pub timeout: Option<u64>,
    status: Option<&'static str>,
}

impl Wire {
    fn new(event: &'static str, matcher: Option<&'static str>, job: Job, timeout: Option<u64>) -> Self {
        Self { event, matcher, job, timeout, status: None }
    }

    fn hook(
        event: &'static str,
        matcher: Option<&'static str>,
        subcommand: &'static str,
        timeout: Option<u64>,
    ) -> Self {
        Self::new(event, matcher, Job::Hook(subcommand), timeout)
    }

    fn showing(self, status: &'static str) -> Self {
        Self { status: Some(status), ..self }
    }

    /// The entry in the event's list. It has no `args`, which other clients drop.
    pub fn group(&self, program: &str) -> Value {
        let mut handler = json!({"type": "command", "command": command_line::of(self.job, program)});
        if let Some(timeout) = self.timeout {
            handler["timeout"] = timeout.into();
        }
        if let Some(status) = self.status {
            handler["statusMessage"] = status.into();
        }
        for field in COPILOT_FIELDS {
            handler[field] = DO_NOTHING.into();
        }
        match self.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
            None => json!({"hooks": [handler]}),
        }
    }
}
