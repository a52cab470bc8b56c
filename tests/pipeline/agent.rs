//! Plays a subagent, with the events that the client would send to the hooks.

use std::time::Duration;

use serde_json::{Value, json};

use crate::driver::Run;
use crate::support::{Project, bash, event};

pub struct Agent<'a>(&'a Project);

impl Run {
    /// A forge run on a branch with a remote, whose one task lists `files` and has been handed out.
    pub fn at_task(setup: &str, files: &str) -> Self {
        let project = Project::new();
        project.add_remote();
        project.sh(setup);
        let run = Self::with_tasks(project, &format!("## Task 1: One\nfiles: {files}"));
        run.next();
        run
    }

    /// Has one agent do `work` and reports.
    pub fn work(&self, work: impl FnOnce(&Agent)) -> &Self {
        let agent = self.agent();
        work(&agent);
        agent.stop();
        self.answer("## Result\nStatus: PASS\n").assert_allowed();
        self
    }

    pub fn agent(&self) -> Agent<'_> {
        self.next();
        let agent = Agent(&self.project);
        agent.send(event("SubagentStart", json!({})));
        agent
    }

    /// Goes on with agents that change nothing, and gives the first action that is no agent's.
    pub fn go(&self) -> Value {
        loop {
            let action = self.next();
            match action["type"].as_str().unwrap() {
                "spawn_agent" => _ = self.work(|_| ()),
                "exec" => _ = self.ok("report"),
                _ => return action,
            }
        }
    }

    /// The project's files that the branch's commits change.
    pub fn committed(&self) -> String {
        let start = self.state()["hookgate"]["startCommit"].as_str().unwrap().to_owned();
        self.project
            .git(&["diff", "--name-only", "--no-renames", &start, "HEAD", "--", ":!.specs"])
            .replace('\n', " ")
    }

    pub fn is_pushed(&self) -> bool {
        let branch = self.project.git(&["branch", "--show-current"]);
        !self.project.git(&["ls-remote", "origin", &branch]).is_empty()
    }
}

impl Agent<'_> {
    /// Runs a script whose effects the hooks can read.
    pub fn sh(&self, script: &str) {
        self.call(bash(script), script);
    }

    /// Runs a script as a program that the hooks know nothing of.
    pub fn program(&self, script: &str) {
        self.call(bash("./tool"), script);
    }

    pub fn call(&self, mut payload: Value, script: &str) {
        payload["tool_use_id"] = "call".into();
        outlast_a_tick();
        self.send(payload.clone());
        self.0.sh(script);
        self.send(event("PostToolUse", payload));
        outlast_a_tick();
    }

    pub fn stop(&self) {
        self.send(event(
            "SubagentStop",
            json!({"last_assistant_message": "The work is done.\nVerdict: PASS"}),
        ));
    }

    fn send(&self, mut payload: Value) {
        payload["agent_id"] = "a1".into();
        payload["agent_type"] = "general-purpose".into();
        self.0.hook("hook", payload).assert_allowed();
    }
}

/// The clock of files may tick only every 10 ms, and no person types that soon before or after a call.
fn outlast_a_tick() {
    std::thread::sleep(Duration::from_millis(11));
}
