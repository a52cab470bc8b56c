//! A run's `state.json`, in claude-forge's format. Any key may be missing or null; keys that are not
//! listed here are kept by [`super::store`].

use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Deserializer, Serialize};

use super::tasks::Tasks;
use crate::digest::Digest;

/// The newest format version that is understood, and the one that is written.
pub const VERSION: u32 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    #[serde(deserialize_with = "or_default")]
    pub version: u32,
    pub branch: Option<String>,
    /// Version 1 only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_type: Option<String>,
    pub effort: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub skip_pr: bool,
    #[serde(deserialize_with = "or_default")]
    pub current_phase: String,
    #[serde(rename = "currentPhaseStatus", deserialize_with = "or_default")]
    pub status: Status,
    #[serde(deserialize_with = "or_default")]
    pub completed_phases: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub revisions: Revisions,
    #[serde(deserialize_with = "or_default")]
    pub needs_batch_commit: bool,
    #[serde(deserialize_with = "or_default")]
    pub tasks: Tasks,
    #[serde(deserialize_with = "or_default")]
    pub timestamps: Timestamps,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    InProgress,
    AwaitingHuman,
    Failed,
    Abandoned,
    Completed,
    #[default]
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Revisions {
    #[serde(deserialize_with = "or_default")]
    pub design_revisions: u32,
    #[serde(deserialize_with = "or_default")]
    pub task_revisions: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Timestamps {
    pub created: Option<String>,
    pub last_updated: Option<String>,
    pub phase_started: Option<String>,
}

impl State {
    pub fn parse(text: &str) -> Result<Self> {
        let state: Self = serde_json::from_str(text)?;
        ensure!(state.version <= VERSION, "format version {} needs a newer hookgate", state.version);
        ensure!(state.status != Status::Unknown, "currentPhaseStatus is missing or not a known status");
        Ok(state)
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.status, Status::Completed | Status::Abandoned)
    }

    pub fn has_completed(&self, phase: &str) -> bool {
        self.completed_phases.iter().any(|completed| completed == phase)
    }

    /// Changes when the run advances, and not when it is merely rewritten or logged to.
    pub fn progress(&self) -> Digest {
        let position = (&self.current_phase, self.status, self.completed_phases.len());
        Digest::of(&(position, &self.revisions, self.needs_batch_commit, &self.tasks))
    }
}

/// Reads null as the type's default, since claude-forge writes empty lists that way.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}
