//! What Claude Code sends on stdin. Only the fields that hookgate uses are read, and any may be absent.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::bounds::Bound;
use super::tool_input::{ToolInput, text};
use super::{Hook, response};
use crate::base::ids::{AgentId, CallId, SessionId};
use crate::formats::json::{self, ListUpTo, or_default};
use crate::rules::event::{Background, Beginning, Call, Event, Failure, Launch, MOST_ITEMS, Report, Tool};

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a JSON object")]
pub struct Payload<'a> {
    session_id: Option<SessionId>,
    cwd: Option<String>,
    pub hook_event_name: Option<String>,
    pub agent_id: Option<AgentId>,
    pub agent_type: Option<String>,
    tool_name: Option<String>,
    tool_use_id: Option<CallId>,
    #[serde(borrow)]
    tool_calls: Option<ListUpTo<BatchCall<'a>, MOST_ITEMS>>,
    #[serde(deserialize_with = "text")]
    error: Option<String>,
    is_interrupt: Option<bool>,
    duration_ms: Option<f64>,
    #[serde(deserialize_with = "text")]
    prompt: Option<String>,
    #[serde(deserialize_with = "text")]
    via: Option<String>,
    #[serde(deserialize_with = "or_default")]
    tool_input: ToolInput,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    pub stop_hook_active: Option<bool>,
    last_assistant_message: Option<String>,
    background_tasks: Option<ListUpTo<BackgroundTask, MOST_ITEMS>>,
    #[serde(deserialize_with = "text")]
    source: Option<String>,
    #[serde(deserialize_with = "text")]
    reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BatchCall<'a> {
    tool_name: String,
    tool_use_id: Option<CallId>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BackgroundTask {
    id: String,
    r#type: String,
    status: String,
}

impl<'a> Payload<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim_start();
        ensure!(!text.is_empty(), "it is empty");
        ensure!(text.starts_with('{'), "it is not a JSON object");
        let payload: Self = serde_json::from_str(text)?;
        payload.check_bounds().map(|()| payload)
    }

    fn check_bounds(&self) -> Result<()> {
        let fields = [
            (Bound::Name, "session_id", self.session_id.as_ref().map(|id| &id.0)),
            (Bound::Name, "agent_id", self.agent_id.as_ref().map(|id| &id.0)),
            (Bound::Name, "tool_use_id", self.tool_use_id.as_ref().map(|id| &id.0)),
            (Bound::Name, "hook_event_name", self.hook_event_name.as_ref()),
            (Bound::Name, "agent_type", self.agent_type.as_ref()),
            (Bound::Name, "tool_name", self.tool_name.as_ref()),
            (Bound::Path, "cwd", self.cwd.as_ref()),
            (Bound::Text, "error", self.error.as_ref()),
            (Bound::Text, "last_assistant_message", self.last_assistant_message.as_ref()),
        ];
        let tasks = self.tasks().map(|task| (Bound::Name, "a background task's id", Some(&task.id)));
        let mut fields = fields.into_iter().chain(tasks);
        fields.try_for_each(|(bound, field, value)| bound.check(field, value.map(String::as_str)))
    }

    fn tasks(&self) -> impl Iterator<Item = &BackgroundTask> {
        self.background_tasks.iter().flat_map(|tasks| &tasks.0)
    }

    pub fn session(&self) -> Option<SessionId> {
        self.session_id.clone().filter(|id| !id.0.is_empty())
    }

    pub fn cwd(&self) -> Option<PathBuf> {
        self.cwd.as_ref().filter(|cwd| !cwd.is_empty()).map(PathBuf::from)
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
                let outcome = match &call.tool {
                    Tool::Spawn(spawn) => {
                        Some(response::agent_outcome(&value_of(self.tool_response)?, &spawn.agent_type))
                    }
                    _ => None,
                };
                Event::AfterTool(call, outcome)
            }
            "PostToolUseFailure" => {
                let (is_interrupt, duration_ms) =
                    (self.is_interrupt == Some(true), self.duration_ms.unwrap_or(0.0) as u64);
                Event::ToolFailed(
                    self.call(hook)?,
                    Failure { error: self.error.unwrap_or_default(), is_interrupt, duration_ms },
                )
            }
            "PostToolBatch" => Event::CallsOver(
                self.tool_calls.into_iter().flat_map(|calls| calls.0).filter_map(BatchCall::ending).collect(),
            ),
            "PermissionRequest" => Event::PermissionAsked,
            "SubagentStart" => Event::AgentStart { agent_type: self.agent_type.unwrap_or_default() },
            // Compaction ends with one of these, of no type and for no agent that anyone started.
            "SubagentStop" if self.agent_type.as_deref() == Some("") => Event::Other,
            "SubagentStop" => {
                let background = self.background();
                let (agent_type, text) =
                    (self.agent_type.unwrap_or_default(), self.last_assistant_message.unwrap_or_default());
                Event::AgentStop(
                    Report { agent: self.agent_id, agent_type, text, ran_out_of_turns: false, spent: None },
                    background,
                )
            }
            "StopFailure" => Event::ApiError,
            "Stop" => Event::Stop { background: self.background() },
            "SessionStart" => Event::SessionStart(match self.source.as_deref() {
                Some("clear") => Beginning::Clear,
                Some("compact") => Beginning::Compaction,
                _ => Beginning::Start,
            }),
            "SessionEnd" => Event::SessionEnd { by_clear: self.reason.as_deref() == Some("clear") },
            "UserPromptSubmit" => response::prompt_event(&self.prompt.unwrap_or_default())?,
            "Interrupt" => Event::Interrupt { spares_background: self.via.as_deref() == Some("terminal") },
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
        Ok(Call {
            id: self.tool_use_id.take(),
            lingers: input.lingers(&name) || self.tool_response.is_some_and(response::is_in_background),
            took_ms: self.duration_ms.map(|millis| millis as u64),
            tool: input.into_tool(&name)?,
            name,
        })
    }

    fn background(&self) -> Background {
        let running =
            |kind: &'static str| self.tasks().filter(move |task| task.r#type == kind && task.is_running());
        let agents = running("subagent").map(|task| AgentId(task.id.clone())).collect();
        Background {
            agents: self.background_tasks.is_some().then_some(agents),
            workflow: running("workflow").next().is_some(),
            commands: self
                .tasks()
                .any(|task| task.is_running() && !matches!(&*task.r#type, "subagent" | "workflow")),
        }
    }
}

impl BackgroundTask {
    fn is_running(&self) -> bool {
        matches!(self.status.as_str(), "running" | "pending")
    }
}

impl BatchCall<'_> {
    fn ending(self) -> Option<(CallId, Option<Launch>)> {
        let is_spawn = matches!(self.tool_name.as_str(), "Agent" | "Task");
        Some((
            self.tool_use_id?,
            is_spawn.then(|| response::launch(&value_of(self.tool_response).ok()?)).flatten(),
        ))
    }
}

fn value_of(raw: Option<&RawValue>) -> Result<Value> {
    let text = raw.map_or("null", RawValue::get);
    Bound::Text.check("tool_response", Some(text))?;
    json::parse(text).context("cannot read tool_response")
}
