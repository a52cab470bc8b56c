//! The things that can be written in the ledger.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::agents::AgentChange;
use super::{Attempts, Repeat, Stops, Stopwatch, Streak};
use crate::base::digest::Digest;
use crate::base::ids::{AgentId, RuleName, RunId, SessionId};
use crate::base::time::Time;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LedgerEntry {
    Session(SessionId, SessionChange),
    Run(RunId, RunChange),
    /// A person lets one call through that this rule would block.
    Granted(RuleName),
    GrantUsed(RuleName),
    GatePaused,
    GateResumed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionChange {
    /// The session is not idle.
    Seen,
    /// `client` is the process id of Claude Code, which outlives `/clear`.
    Attached {
        run: RunId,
        client: Option<String>,
    },
    /// The session's own call left the run's branch, which does not free it from the run.
    #[serde(rename = "held")]
    LeftBranch(RunId),
    Stops(RunId, Stops),
    /// The main agent is at work.
    TurnOpened,
    TurnClosed,
    Agents(AgentChange),
    Repeated(Repeat),
    /// Something has changed, so calls that failed may now succeed.
    Changed,
    Streak(Streak),
    #[serde(rename = "shift")]
    Attempts(Attempts),
    /// Something that is said once per session has been said.
    Told(Digest),
    Queued(Notice),
    /// The notice about this agent has been delivered, or no longer holds.
    Dequeued(AgentId, RuleName),
    Cleared,
    /// The session takes over from the one that `/clear` ended.
    Succeeded(SessionId),
    Ended,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunChange {
    Clock(Stopwatch),
    /// The run has waited for a person since then, whether or not a hook saw it.
    WaitedSince(Time),
    /// The start of the last worker's report.
    Output(String),
    /// A file for the next batch commit, relative to the project. Only ledgers of 0.1.0 have this and the next.
    Edited(String),
    Committed,
    Spent(Spent),
    UsageLogged,
    Paused,
    /// A fresh budget: retry counters now count from these values.
    Resumed {
        baselines: BTreeMap<String, u32>,
    },
    Ended,
}

/// A warning that waits for the parent's next event, since nobody reads SubagentStop's output.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub about: AgentId,
    pub rule: RuleName,
    pub text: String,
}

/// What one agent has cost, as far as one event tells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spent {
    pub agent: Option<AgentId>,
    pub tokens: u64,
    pub duration_ms: u64,
    pub model: Option<String>,
}
