//! What is known about every event before any rule runs. Whatever costs more is asked of the probe.

use std::path::Path;

use super::event::Event;
use crate::base::ids::{AgentId, SessionId};
use crate::base::time::Time;
use crate::config::Config;
use crate::pipeline::discovery::Runs;
use crate::pipeline::run::Run;
use crate::project::Project;
use crate::sys::client::Client;
use crate::sys::terminal::one_line;

#[derive(Debug)]
pub struct Facts {
    pub now: Time,
    pub event: Event,
    pub caller: Caller,
    pub client: &'static dyn Client,
    /// Whether a person is checking a call by hand. They see every live run as their own.
    pub manual: bool,
    /// Whether ledger entries will be kept. If not, nothing can be counted.
    pub recording: bool,
    pub project: Project,
    pub runs: Runs,
    /// What could not be read, and what is off because of it.
    pub warnings: Vec<String>,
}

/// Who the event comes from, and how their client treats it.
#[derive(Debug, Default)]
pub struct Caller {
    pub session: Option<SessionId>,
    /// The subagent in which the event happens.
    pub agent: Option<AgentId>,
    pub agent_type: Option<String>,
    /// The client's process id.
    pub process: Option<String>,
    /// Whether a Stop hook has already blocked in this turn.
    pub was_sent_back: bool,
    /// Whether anyone reads what a hook says at this event, short of a block.
    pub is_listening: bool,
    /// Whether an interrupt ends the agents in the background too.
    pub interrupt_ends_all: bool,
}

impl Facts {
    pub fn config(&self) -> &Config {
        &self.project.config
    }

    /// The run's workspace, spelled so that a session which started below the root finds it too.
    pub fn way_to(&self, run: &Run) -> String {
        if self.project.start == self.project.root.path {
            return run.name();
        }
        one_line(&run.workspace.to_string_lossy()).into_owned()
    }

    pub fn shown(&self, path: &Path) -> String {
        self.project.shown(path)
    }
}
