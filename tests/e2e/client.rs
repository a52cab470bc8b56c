//! Drives Claude Code through `tools/drive_client.py`, whose `--help` describes scenarios and reports.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Project, Reply, source_path};

/// The name under which a report lists the orchestrator.
const MAIN: &str = "main";
const STUBS: &str = "bin";
const TIMEOUT_SECONDS: u64 = 180;

/// A project in which `hookgate init` has run and been committed.
pub fn guarded_project() -> Project {
    let project = Project::new();
    project.hookgate(&["init"]).assert_status(0);
    project.sh("git config user.name Test; git config user.email test@example.com
                git add .claude; git commit --quiet --message='Add hookgate'");
    project
}

/// Puts a shell script on the client's PATH.
pub fn stub(project: &Project, name: &str, script: &str) {
    let file = project.root.join(STUBS).join(name);
    project.write(&file, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A turn in which the model calls one tool.
pub fn call(tool: &str, input: Value) -> Value {
    json!({"tools": [{"name": tool, "input": input}]})
}

pub fn bash(command: &str) -> Value {
    call("Bash", json!({"command": command}))
}

pub fn write(relative: &str, content: &str) -> Value {
    call("Write", json!({"file_path": format!("${{PROJECT}}/{relative}"), "content": content}))
}

pub fn foreground_agent(prompt: &str) -> Value {
    call("Agent", json!({"description": "Do the work", "prompt": prompt, "run_in_background": false}))
}

pub fn background_agent(prompt: &str) -> Value {
    call("Agent", json!({"description": "Do the work", "prompt": prompt, "run_in_background": true}))
}

/// The path of Claude Code, which must run only inside the driver's sandbox.
pub fn executable() -> String {
    variable("HOOKGATE_E2E_CLIENT")
}

/// Likewise, the oldest version that hookgate supports.
pub fn oldest_executable() -> String {
    variable("HOOKGATE_E2E_OLDEST_CLIENT")
}

#[allow(clippy::disallowed_methods, reason = "this is the test's own environment")]
pub fn variable(name: &str) -> String {
    std::env::var(name).expect("run these tests with `make e2e`")
}

/// The project's PATH, behind the stubs.
pub fn search_path(project: &Project) -> String {
    format!("{}:{}", project.root.join(STUBS).display(), project.search_path().display())
}

/// Plays `scenario` to its end.
#[track_caller]
pub fn drive(project: &Project, scenario: Value) -> Report {
    drive_as(&executable(), project, &project.dir, scenario)
}

/// Plays it in this copy of Claude Code, started in `folder`.
#[track_caller]
pub fn drive_as(claude: &str, project: &Project, folder: &Path, mut scenario: Value) -> Report {
    if scenario["env"]["PATH"].is_null() {
        scenario["env"]["PATH"] = search_path(project).into();
    }
    scenario["timeout"] = TIMEOUT_SECONDS.into();
    let file = project.root.join("scenario.json");
    project.write(&file, scenario.to_string());

    let mut driver = project.program("python3");
    driver.arg(source_path("tools/drive_client.py")).arg(claude).arg(folder).arg(file);
    let reply = Reply::from(driver.arg("--home").arg(&project.home).output().unwrap());
    let json = reply.assert_status(0).json();
    // The driver repeats an `http_error` turn for ever, and so never counts it as played.
    let ended_in_error = |agent: &String| {
        let turns = if agent == MAIN { &scenario[MAIN] } else { &scenario["subagents"][agent] };
        let turns = turns.as_array().unwrap();
        json["unplayed"][agent] == 1
            && turns.last().unwrap().get("http_error").is_some()
            && json["requests"][agent].as_u64() >= Some(turns.len() as u64)
    };
    let finished = json["exit_code"] == 0 && json["unplayed"].as_object().unwrap().keys().all(ended_in_error);
    assert!(finished, "the scenario did not reach its end: {json:#}");
    serde_json::from_value(json).unwrap()
}

#[derive(Debug, Deserialize)]
pub struct Report {
    /// In the order in which the models made them.
    pub tool_calls: Vec<ToolCall>,
    model_texts: Vec<ModelText>,
    pub user_messages: Vec<Value>,
    requests: Value,
}

#[derive(Debug, Deserialize)]
pub struct ToolCall {
    input: Value,
    result: Option<String>,
    is_error: Option<bool>,
}

#[derive(Debug, Deserialize)]
struct ModelText {
    agent: String,
    text: String,
}

impl Report {
    /// What an agent was sent, apart from its tools' results.
    pub fn texts_to(&self, agent: &str) -> impl Iterator<Item = &String> {
        self.model_texts.iter().filter(move |text| text.agent == agent).map(|text| &text.text)
    }

    /// How often `needle` reached the orchestrator, in a tool's result or beside one.
    #[track_caller]
    pub fn assert_model_told(&self, needle: &str, times: usize) -> &Self {
        let texts = self.texts_to(MAIN);
        let results = self.tool_calls.iter().filter_map(|call| call.result.as_ref());
        let found = texts.chain(results).filter(|text| text.contains(needle)).count();
        assert_eq!(found, times, "times that the model was told {needle:?}: {self:#?}");
        self
    }

    #[track_caller]
    pub fn assert_user_told(&self, needle: &str) -> &Self {
        let found = self.user_messages.iter().any(|message| message.to_string().contains(needle));
        assert!(found, "expected the user to be told {needle:?}: {:#?}", self.user_messages);
        self
    }

    /// The calls that were blocked, denied or failed, of which there must be `N`.
    #[track_caller]
    pub fn failed_calls<const N: usize>(&self) -> [&ToolCall; N] {
        let failed: Vec<_> = self.tool_calls.iter().filter(|call| call.is_error != Some(false)).collect();
        assert_eq!(failed.len(), N, "failed calls: {failed:#?}");
        failed.try_into().unwrap()
    }

    /// How many turns the model was asked for.
    pub fn turns(&self) -> u64 {
        self.requests[MAIN].as_u64().unwrap_or(0)
    }
}

impl ToolCall {
    #[track_caller]
    pub fn assert_blocked(&self, needle: &str) {
        let result = self.result.as_deref().unwrap_or_default();
        let blocked = self.is_error == Some(true) && result.contains("[Guard] 🛑") && result.contains(needle);
        assert!(blocked, "expected {} to be blocked with {needle:?}, but got: {result}", self.input);
    }

    /// With nobody to ask, the client refuses the call that it would have asked about.
    #[track_caller]
    pub fn assert_asked(&self, needle: &str) {
        let result = self.result.as_deref().unwrap_or_default();
        assert!(result.contains(needle) && !result.contains("🛑"), "{self:#?}");
    }

    #[track_caller]
    pub fn assert_ran(&self) {
        assert_eq!(self.is_error, Some(false), "{self:#?}");
    }
}
