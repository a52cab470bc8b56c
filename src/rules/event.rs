//! What is happening, in terms that do not depend on how a client spells it.

use std::path::PathBuf;

use crate::base::ids::{AgentId, CallId};
use crate::ledger::Spent;

/// For the calls of a batch, background tasks, notifications and the steps of runs in one command.
pub const MOST_ITEMS: usize = 1000;

#[derive(Debug)]
pub enum Event {
    BeforeTool(Call),
    /// With what became of the agent, if the call started one.
    AfterTool(Call, Option<AgentOutcome>),
    ToolFailed(Call, Failure),
    /// A turn's calls are over, the denied ones too.
    CallsOver(Vec<(CallId, Option<Launch>)>),
    /// A person is being asked for a permission.
    PermissionAsked,
    AgentStart {
        agent_type: String,
    },
    AgentStop(Report, Background),
    /// The turn, or the subagent, has died of an API error.
    ApiError,
    Stop {
        background: Background,
    },
    SessionStart(Beginning),
    SessionEnd {
        by_clear: bool,
    },
    /// Text that a person typed, as far as can be told.
    Typed,
    /// A prompt that the client made, with any news of background agents.
    Notified(Vec<Notification>),
    Interrupt {
        spares_background: bool,
    },
    Other,
}

#[derive(Debug)]
pub struct Call {
    pub id: Option<CallId>,
    pub name: String,
    pub tool: Tool,
    /// Whether its command goes on after the call has returned.
    pub lingers: bool,
    /// How long it ran, without any wait for a permission. Only a call that has ended can say.
    pub took_ms: Option<u64>,
}

#[derive(Debug)]
pub enum Tool {
    Edit(PathBuf),
    Shell(String),
    Spawn(Spawn),
    /// Starts any number of agents, with no event for each spawn.
    Workflow,
    /// A message, which restarts the agent if it has finished.
    Message(AgentId),
    StopAgent(AgentId),
    /// A subagent's way to deliver its report.
    Handback,
    /// Waits for a person's answer.
    Question,
    /// One of claude-forge's MCP tools.
    Forge {
        verb: String,
        workspace: Option<String>,
        phase: Option<String>,
    },
    /// One of the client's own tools that changes no file.
    Reading,
    /// A tool of an MCP server, which may do anything.
    External,
    /// A shell whose commands hookgate cannot read, such as PowerShell.
    OtherShell,
    Other,
}

#[derive(Debug)]
pub struct Spawn {
    pub agent_type: String,
    pub model: Option<String>,
    pub description: String,
    pub prompt: String,
    pub in_worktree: bool,
}

#[derive(Debug)]
pub enum AgentOutcome {
    Launched(Launch),
    Finished(Report),
}

/// An agent has gone into the background.
#[derive(Debug)]
pub struct Launch {
    pub agent: Option<AgentId>,
    pub spent: Option<Spent>,
}

#[derive(Debug)]
pub struct Report {
    pub agent: Option<AgentId>,
    pub agent_type: String,
    pub text: String,
    pub ran_out_of_turns: bool,
    pub spent: Option<Spent>,
}

#[derive(Debug)]
pub struct Failure {
    pub error: String,
    pub is_interrupt: bool,
    pub duration_ms: u64,
}

/// What the client lists as running in the background.
#[derive(Debug, Default)]
pub struct Background {
    /// `None` if the payload has no such list.
    pub agents: Option<Vec<AgentId>>,
    pub workflow: bool,
    /// Whether any shell command is among them.
    pub commands: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beginning {
    /// A new process, in which no agent of an earlier one survives.
    Start,
    Clear,
    Compaction,
}

/// A background task has ended.
#[derive(Debug)]
pub struct Notification {
    pub agent: AgentId,
    pub call: Option<CallId>,
    pub failed: bool,
    pub spent: Option<Spent>,
}

impl Background {
    pub fn is_busy(&self) -> bool {
        self.workflow || self.agents.as_ref().is_some_and(|agents| !agents.is_empty())
    }
}

impl Event {
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::BeforeTool(call) | Self::AfterTool(call, _) | Self::ToolFailed(call, _) => Some(call),
            _ => None,
        }
    }

    /// The call that has just succeeded or failed.
    pub fn ended_call(&self) -> Option<&Call> {
        if let Self::AfterTool(call, _) | Self::ToolFailed(call, _) = self { Some(call) } else { None }
    }

    /// The tool that is about to run.
    pub fn upcoming(&self) -> Option<&Tool> {
        if let Self::BeforeTool(call) = self { Some(&call.tool) } else { None }
    }

    pub fn upcoming_spawn(&self) -> Option<&Spawn> {
        if let Some(Tool::Spawn(spawn)) = self.upcoming() { Some(spawn) } else { None }
    }

    pub fn report(&self) -> Option<&Report> {
        match self {
            Self::AfterTool(_, Some(AgentOutcome::Finished(report))) | Self::AgentStop(report, _) => {
                Some(report)
            }
            _ => None,
        }
    }

    /// Whether this is news that `agent` has ended.
    pub fn ends(&self, agent: &AgentId) -> bool {
        match self {
            Self::Notified(notifications) => notifications.iter().any(|news| news.agent == *agent),
            Self::Stop { background, .. } => {
                background.agents.as_ref().is_some_and(|listed| !listed.contains(agent))
            }
            Self::AfterTool(Call { tool: Tool::StopAgent(stopped), .. }, _) => stopped == agent,
            _ => self.report().is_some_and(|report| report.agent.as_ref() == Some(agent)),
        }
    }
}
