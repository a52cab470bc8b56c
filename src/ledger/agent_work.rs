//! For the gate: whether each agent has changed the tree, and how often it has failed.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::ids::{AgentId, CallId};
use crate::tree::ContentHash;

/// One agent's work since it last passed the gate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentWork {
    /// `None` for the main agent.
    pub agent: Option<AgentId>,
    /// The work tree that it works in.
    pub tree: Digest,
    pub edited: bool,
    /// An edit that has been admitted, but may yet be denied or fail.
    pub editing: Option<CallId>,
    /// The tree before the first of the open calls.
    pub baseline: Option<ContentHash>,
    /// The calls with unknown effects that have not been seen to leave the tree as it was.
    pub open_calls: u32,
    pub failures: u64,
    /// The gate that those failures were at.
    pub gate: Digest,
}

impl AgentWork {
    pub fn has_edited(&self) -> bool {
        self.edited || self.editing.is_some()
    }

    pub fn may_have_changed(&self) -> bool {
        self.has_edited() || self.baseline.is_some()
    }

    pub fn take_over(&mut self, other: &Self) {
        self.edited |= other.has_edited();
        self.baseline = self.baseline.or(other.baseline);
        self.open_calls = self.open_calls.saturating_add(other.open_calls);
    }

    pub fn is_blank(&self) -> bool {
        !self.may_have_changed() && self.failures == 0
    }
}
