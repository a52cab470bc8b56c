//! What a client asks hookgate to judge, in terms that every client shares.

use std::path::PathBuf;

use crate::base::digest::Digest;
use crate::base::ids::{AgentId, SessionId};
use crate::rules::event::Event;

pub struct Request<'a> {
    pub event: Event,
    pub session: Option<SessionId>,
    /// The subagent in which the event happens.
    pub agent: Option<AgentId>,
    pub cwd: Option<PathBuf>,
    /// Whether a Stop hook has already blocked in this turn.
    pub was_sent_back: bool,
    /// Whether anyone reads what a hook says at this event, short of a block.
    pub is_heard: bool,
    /// Whether an interrupt ends the agents in the background too.
    pub interrupt_ends_all: bool,
    /// Judge in full, but record, commit and push nothing.
    pub dry_run: bool,
    pub arguments: Box<dyn Arguments + 'a>,
}

/// A tool call's arguments in full. They can be megabytes, so they are read only when a rule asks.
pub trait Arguments {
    /// The same for two calls that differ only in how the model describes them.
    fn digest(&self) -> Option<Digest>;
    /// What an editing tool would make of a file's text.
    fn applied_to(&self, old: &str) -> Option<String>;
}
