//! A stand-in for one Claude Code session, which sends each call's events in the client's order.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Project, Reply, event};

/// The main agent, or with `agent` set one of its subagents.
#[derive(Clone)]
pub struct Session<'a> {
    pub project: &'a Project,
    pub id: String,
    pub agent: Option<String>,
    pub cwd: PathBuf,
    /// The client's process, which outlives `/clear`.
    process: String,
}

/// A call that has been admitted, and has not ended.
pub struct OpenCall(Value);

/// Lets the coarsest clock that Linux gives files move on, so that an edit is not at the time of a call.
pub fn let_clock_tick() {
    std::thread::sleep(Duration::from_millis(12));
}

impl<'a> Session<'a> {
    pub fn new(project: &'a Project, id: &str) -> Self {
        Self { project, id: id.to_owned(), agent: None, cwd: project.dir.clone(), process: id.to_owned() }
    }

    pub fn send(&self, name: &str, fields: Value) -> Reply {
        let mut payload = event(name, fields);
        (payload["session_id"], payload["cwd"]) = (json!(self.id), json!(self.cwd));
        if let Some(agent) = &self.agent {
            (payload["agent_id"], payload["agent_type"]) = (json!(agent), json!("general-purpose"));
        }
        let mut command = self.project.command(&["hook"]);
        Project::feed(command.env("CLAUDE_PID", &self.process), payload.to_string())
    }

    pub fn prompt(&self) -> Reply {
        self.send("UserPromptSubmit", json!({"prompt": "Go on."}))
    }

    /// Gives the reply instead if the call is blocked.
    pub fn begin(&self, tool: &str, input: Value) -> Result<OpenCall, Reply> {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        let id = format!("toolu_{}", CALLS.fetch_add(1, Relaxed));
        let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": id});
        let reply = self.send("PreToolUse", call.clone());
        if reply.status == 0 { Ok(OpenCall(call)) } else { Err(reply) }
    }

    /// The client reports the return only of the tools that `init` wires.
    pub fn end(&self, OpenCall(call): &OpenCall, response: Value) {
        let name = call["tool_name"].as_str().unwrap();
        if matches!(name, "Bash" | "Edit" | "Write") || name.starts_with("mcp__") {
            let mut returned = call.clone();
            (returned["tool_response"], returned["duration_ms"]) = (response, json!(5));
            self.send("PostToolUse", returned).assert_allowed();
        }
        self.end_batch(&OpenCall(call.clone()));
    }

    /// All that follows a call which was denied.
    pub fn end_batch(&self, OpenCall(call): &OpenCall) {
        self.send("PostToolBatch", json!({"tool_calls": [call]})).assert_allowed();
    }

    #[track_caller]
    pub fn call(&self, tool: &str, input: Value, act: impl FnOnce()) {
        let call = self.begin(tool, input).unwrap();
        act();
        self.end(&call, json!({}));
    }

    #[track_caller]
    pub fn write(&self, file: impl AsRef<Path>, content: &str) {
        let path = self.cwd.join(file);
        self.call("Write", json!({"file_path": path, "content": content}), || {
            self.project.write(&path, content)
        });
    }

    /// A command that really runs.
    #[track_caller]
    pub fn bash(&self, command: &str) {
        let run =
            || self.project.program("sh").args(["-ec", command]).current_dir(&self.cwd).output().unwrap();
        self.call("Bash", json!({"command": command}), || _ = Reply::from(run()).assert_status(0));
    }

    /// A command whose effects its text does not show.
    #[track_caller]
    pub fn opaque(&self, act: impl FnOnce()) {
        self.call("Bash", json!({"command": "make generate"}), act);
    }

    /// Only the verdict on a command, which is then not run.
    pub fn ask(&self, command: &str) -> Reply {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "asked"});
        let reply = self.send("PreToolUse", call.clone());
        self.end_batch(&OpenCall(call));
        reply
    }

    /// News that a background command has ended.
    pub fn notify(&self, OpenCall(call): &OpenCall) -> Reply {
        let id = call["tool_use_id"].as_str().unwrap();
        let news =
            format!("<task-id>b{id}</task-id><tool-use-id>{id}</tool-use-id><status>completed</status>");
        self.send(
            "UserPromptSubmit",
            json!({"prompt": format!("<task-notification>{news}</task-notification>")}),
        )
    }

    pub fn spawn(&self, agent: &str) -> Self {
        let child = Self { agent: Some(agent.to_owned()), ..self.clone() };
        child.send("SubagentStart", json!({})).assert_allowed();
        child
    }

    pub fn stop(&self) -> Reply {
        self.stop_while(json!([]))
    }

    pub fn stop_while(&self, background_tasks: Value) -> Reply {
        let report = "I have made the change that was asked for, and read every file that it touches.";
        let name = if self.agent.is_some() { "SubagentStop" } else { "Stop" };
        self.send(name, json!({"last_assistant_message": report, "background_tasks": background_tasks}))
    }

    pub fn clear(&mut self) {
        self.send("SessionEnd", json!({"reason": "clear"})).assert_allowed();
        self.id.push('+');
        self.send("SessionStart", json!({"source": "clear"})).assert_allowed();
    }
}
