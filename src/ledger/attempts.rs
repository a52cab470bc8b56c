//! How often each agent has failed the gate.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::ids::AgentId;

/// One agent's failures since it last passed the gate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempts {
    /// `None` for the main agent.
    pub agent: Option<AgentId>,
    pub failures: u64,
    /// The gate that those failures were at.
    pub gate: Digest,
}
