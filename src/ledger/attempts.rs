//! How often each agent has failed the gate.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::ids::{AgentId, CallId};

/// One agent's failures since it last passed the gate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempts {
    /// `None` for the main agent.
    pub agent: Option<AgentId>,
    pub failures: u64,
    /// The gate that those failures were at.
    pub gate: Digest,
    /// Only ledgers of 0.1.0 set these: the agent has edited, or is editing, and no other record says what.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editing: Option<CallId>,
}

impl Attempts {
    pub fn has_unrecorded_edit(&self) -> bool {
        self.edited || self.editing.is_some()
    }
}
