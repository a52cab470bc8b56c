//! Hook payloads, less the fields that [`Project::hook`](super::Project::hook) fills in.

use std::path::Path;

use serde_json::{Value, json};

/// Any event; `fields` is an object.
pub fn event(name: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = name.into();
    fields
}

pub fn pre(tool: &str, input: Value) -> Value {
    event("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
}

pub fn post(tool: &str, input: Value, response: Value) -> Value {
    event("PostToolUse", json!({"tool_name": tool, "tool_input": input, "tool_response": response}))
}

pub fn bash(command: &str) -> Value {
    pre("Bash", json!({"command": command}))
}

pub fn write(path: impl AsRef<Path>) -> Value {
    pre("Write", json!({"file_path": path.as_ref(), "content": "text\n"}))
}

pub fn spawn(prompt: &str) -> Value {
    pre("Agent", json!({"description": "Do the work", "subagent_type": "general-purpose", "prompt": prompt}))
}
