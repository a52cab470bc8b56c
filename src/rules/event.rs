//! What is happening, in terms that do not depend on how Claude Code spells it.

use std::path::PathBuf;

use crate::ledger::AgentId;

#[derive(Debug)]
pub enum Event {
    BeforeTool(Call),
    /// With the agent's report, if the call ran an agent to its end.
    AfterTool(Call, Option<Report>),
    AgentStop(Report),
    Stop {
        was_blocked: bool,
        agents_running: bool,
    },
    SessionStart {
        after_clear: bool,
    },
    SessionEnd {
        by_clear: bool,
    },
    Prompt,
    Interrupt,
    Other,
}

#[derive(Debug)]
pub struct Call {
    pub tool: Tool,
}

#[derive(Debug)]
pub enum Tool {
    Edit(PathBuf),
    Shell(String),
    Spawn(Spawn),
    /// One of claude-forge's MCP tools.
    Forge {
        verb: String,
        workspace: Option<String>,
        phase: Option<String>,
    },
    Other,
}

#[derive(Debug)]
pub struct Spawn {
    pub agent_type: String,
    pub description: String,
    pub prompt: String,
    pub in_worktree: bool,
}

#[derive(Debug)]
pub struct Report {
    pub agent: Option<AgentId>,
    pub agent_type: String,
    pub text: String,
}

impl Event {
    /// The tool that is about to run.
    pub fn upcoming(&self) -> Option<&Tool> {
        if let Self::BeforeTool(call) = self { Some(&call.tool) } else { None }
    }

    pub fn upcoming_spawn(&self) -> Option<&Spawn> {
        if let Some(Tool::Spawn(spawn)) = self.upcoming() { Some(spawn) } else { None }
    }

    pub fn report(&self) -> Option<&Report> {
        match self {
            Self::AfterTool(_, report) => report.as_ref(),
            Self::AgentStop(report) => Some(report),
            _ => None,
        }
    }

    /// Whether anyone reads what a hook says at this event, short of a block.
    pub fn has_audience(&self) -> bool {
        !matches!(self, Self::AgentStop(_) | Self::SessionEnd { .. } | Self::Interrupt | Self::Other)
    }
}
