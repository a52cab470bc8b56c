//! Patches that put a run where a rule applies.

use serde_json::{Value, json};

use crate::support::Project;

/// A project with one run, `.specs/demo`.
pub fn project_with(patch: Value) -> Project {
    let project = Project::new();
    project.write("src/x.rs", "fn a() {}\n");
    project.run_state("demo", patch);
    project
}

pub fn phase(id: &str) -> Value {
    json!({"currentPhase": id})
}

pub fn parallel_tasks() -> Value {
    let task = json!({"executionMode": "parallel", "implStatus": "pending"});
    json!({"currentPhase": "phase-5", "tasks": {"1": task, "2": task}})
}

/// `payload`, sent by another session.
pub fn from(session: &str, mut payload: Value) -> Value {
    payload["session_id"] = session.into();
    payload
}

pub fn stop() -> Value {
    json!({"hook_event_name": "Stop", "stop_hook_active": false})
}

/// A prompt that names this many files.
pub fn files(count: usize) -> String {
    (0..count).map(|n| format!("src/{}/m{n}.rs ", ["api", "db"][n % 2])).collect()
}

/// `payload`, sent from inside a subagent.
pub fn inside(agent: &str, mut payload: Value) -> Value {
    payload["agent_id"] = agent.into();
    payload
}

pub fn agent_start(agent: &str) -> Value {
    json!({"hook_event_name": "SubagentStart", "agent_id": agent, "agent_type": "general-purpose"})
}

pub fn agent_stop(agent: &str, report: &str) -> Value {
    json!({"hook_event_name": "SubagentStop", "agent_id": agent, "agent_type": "general-purpose", "last_assistant_message": report})
}

pub fn typed() -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on."})
}

/// Long enough to draw no warning.
pub const REPORT: &str = "I read every file that the change touches, and checked the password handling.";
