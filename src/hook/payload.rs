//! What Claude Code sends on stdin. Only the fields that hookgate uses are read, and any may be absent.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::Hook;
use crate::ledger::{AgentId, SessionId};
use crate::pipeline::state::or_default;
use crate::rules::event::{Call, Event, Report, Spawn, Tool};

const FORGE_PREFIXES: [&str; 2] = ["mcp__forge-state__", "mcp__plugin_claude-forge_forge-state__"];

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a JSON object")]
pub struct Payload<'a> {
    session_id: Option<SessionId>,
    cwd: Option<PathBuf>,
    pub hook_event_name: Option<String>,
    pub agent_id: Option<AgentId>,
    agent_type: Option<String>,
    tool_name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    tool_input: ToolInput,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    stop_hook_active: Option<bool>,
    last_assistant_message: Option<String>,
    background_tasks: Option<Vec<BackgroundTask>>,
    #[serde(deserialize_with = "text")]
    source: Option<String>,
    #[serde(deserialize_with = "text")]
    reason: Option<String>,
}

/// Any MCP tool may use these names for values of another type.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object in tool_input")]
struct ToolInput {
    #[serde(deserialize_with = "text")]
    command: Option<String>,
    #[serde(deserialize_with = "text")]
    file_path: Option<String>,
    #[serde(deserialize_with = "text")]
    notebook_path: Option<String>,
    #[serde(deserialize_with = "text")]
    prompt: Option<String>,
    #[serde(deserialize_with = "text")]
    description: Option<String>,
    #[serde(deserialize_with = "text")]
    subagent_type: Option<String>,
    #[serde(deserialize_with = "text")]
    isolation: Option<String>,
    #[serde(deserialize_with = "text")]
    workspace: Option<String>,
    #[serde(deserialize_with = "text")]
    phase: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BackgroundTask {
    r#type: String,
    status: String,
}

impl<'a> Payload<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim_start();
        ensure!(!text.is_empty(), "it is empty");
        ensure!(text.starts_with('{'), "it is not a JSON object");
        Ok(serde_json::from_str(text)?)
    }

    pub fn session(&self) -> Option<SessionId> {
        self.session_id.clone().filter(|id| !id.0.is_empty())
    }

    pub fn cwd(&self) -> Option<PathBuf> {
        self.cwd.clone().filter(|cwd| !cwd.as_os_str().is_empty())
    }

    /// The event's name. Payloads made for claude-forge's scripts leave it to the subcommand.
    pub fn event_name(&self, hook: Hook) -> Result<&str> {
        Ok(match (&self.hook_event_name, hook) {
            (Some(name), _) => name,
            (None, Hook::PreTool) => "PreToolUse",
            (None, Hook::PostAgent) if self.last_assistant_message.is_some() => "SubagentStop",
            (None, Hook::PostAgent | Hook::PostBash) => "PostToolUse",
            (None, Hook::Stop) => "Stop",
            (None, Hook::Any) => bail!("it has no hook_event_name"),
        })
    }

    pub fn into_event(mut self, hook: Hook) -> Result<Event> {
        let name = self.event_name(hook)?.to_owned();
        Ok(match name.as_str() {
            "PreToolUse" => Event::BeforeTool(self.call(hook)?),
            "PostToolUse" => {
                let call = self.call(hook)?;
                let report =
                    if let Tool::Spawn(spawn) = &call.tool { self.agent_report(spawn) } else { None };
                Event::AfterTool(call, report)
            }
            // Compaction ends with one of these, of no type and for no agent that anyone started.
            "SubagentStop" if self.agent_type.as_deref() == Some("") => Event::Other,
            "SubagentStop" => Event::AgentStop(Report {
                agent: self.agent_id,
                agent_type: self.agent_type.unwrap_or_default(),
                text: self.last_assistant_message.unwrap_or_default(),
            }),
            "Stop" => Event::Stop {
                was_blocked: self.stop_hook_active == Some(true),
                agents_running: self.background_tasks.iter().flatten().any(BackgroundTask::is_running_agent),
            },
            "SessionStart" => Event::SessionStart { after_clear: self.source.as_deref() == Some("clear") },
            "SessionEnd" => Event::SessionEnd { by_clear: self.reason.as_deref() == Some("clear") },
            "UserPromptSubmit" => Event::Prompt,
            "Interrupt" => Event::Interrupt,
            _ => Event::Other,
        })
    }

    fn call(&mut self, hook: Hook) -> Result<Call> {
        let input = std::mem::take(&mut self.tool_input);
        let name = match (self.tool_name.take(), hook) {
            (Some(name), _) => name,
            (None, Hook::PostAgent) => "Agent".to_owned(),
            (None, _) if input.command.is_some() => "Bash".to_owned(),
            (None, _) => bail!("it has no tool_name"),
        };
        let needed = |value: Option<String>, field: &str| {
            value.ok_or_else(|| anyhow::anyhow!("{name}'s tool_input has no text in {field}"))
        };
        let tool = match name.as_str() {
            "Edit" | "Write" | "MultiEdit" => Tool::Edit(needed(input.file_path, "file_path")?.into()),
            "NotebookEdit" => {
                Tool::Edit(needed(input.notebook_path.or(input.file_path), "notebook_path")?.into())
            }
            "Bash" => Tool::Shell(needed(input.command, "command")?),
            "Monitor" => input.command.map_or(Tool::Other, Tool::Shell),
            "Agent" | "Task" => Tool::Spawn(Spawn {
                agent_type: input.subagent_type.unwrap_or_default(),
                description: input.description.unwrap_or_default(),
                prompt: input.prompt.unwrap_or_default(),
                in_worktree: input.isolation.as_deref() == Some("worktree"),
            }),
            _ => match FORGE_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)) {
                Some(verb) => {
                    Tool::Forge { verb: verb.to_owned(), workspace: input.workspace, phase: input.phase }
                }
                None => Tool::Other,
            },
        };
        Ok(Call { tool })
    }

    /// `None` for an agent that was only launched.
    fn agent_report(&self, spawn: &Spawn) -> Option<Report> {
        let response =
            self.tool_response.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or(Value::Null);
        let text = text_of(&response);
        let launched = response["isAsync"] == true
            || response["status"].as_str().is_some_and(|status| status.ends_with("launched"))
            || text.starts_with("Async agent launched");
        let agent = response["agentId"].as_str().map(|id| AgentId(id.to_owned()));
        (!launched).then(|| Report { agent, agent_type: spawn.agent_type.clone(), text })
    }
}

impl BackgroundTask {
    fn is_running_agent(&self) -> bool {
        matches!(self.r#type.as_str(), "subagent" | "workflow")
            && matches!(self.status.as_str(), "running" | "pending")
    }
}

/// The words in a response, which is a string, a list of content blocks, or an object around either.
fn text_of(response: &Value) -> String {
    match response {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => ["content", "text", "result", "output"]
            .iter()
            .find_map(|key| fields.get(*key))
            .map(text_of)
            .unwrap_or_default(),
        _ => String::new(),
    }
}

fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Value::deserialize(from).map(|value| if let Value::String(text) = value { Some(text) } else { None })
}
