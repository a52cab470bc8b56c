//! The ledger's entries, folded into the present state.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::agents::Agents;
use super::{Attempts, LedgerEntry, Notice, RunChange, SessionChange, Spent, Stopwatch};
use crate::base::digest::Digest;
use crate::base::ids::{RuleName, RunId, SessionId};
use crate::base::time::{DAY, Time};
use crate::pipeline::run::Run;
use crate::pipeline::state::Retries;

/// How many things said once a session remembers; the oldest are forgotten first.
const MOST_TOLD: usize = 128;
/// How many failing calls a session follows at once.
const MOST_REPEATS: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub sessions: BTreeMap<SessionId, Session>,
    pub runs: BTreeMap<RunId, RunRecord>,
    grants: Vec<(RuleName, Time)>,
    /// Outside runs, which are paused one by one.
    pub gate_is_paused: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub seen: Time,
    pub client: Option<String>,
    /// Ended by `/clear`, and waiting for its successor.
    pub cleared: bool,
    /// Whether the main agent has begun a turn, and was not seen to end it.
    pub in_turn: bool,
    pub attached: Vec<RunId>,
    /// The runs whose branch the session left by a call of its own.
    #[serde(rename = "held")]
    pub left_branch_of: Vec<RunId>,
    pub stops: Vec<(RunId, Stops)>,
    pub told: Vec<Digest>,
    pub notices: Vec<Notice>,
    pub agents: Agents,
    pub repeats: Vec<Repeat>,
    pub streaks: Vec<Streak>,
    #[serde(rename = "shifts")]
    pub attempts: Vec<Attempts>,
}

/// A call that has failed in one way since anything last changed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Repeat {
    pub call: Digest,
    pub error: Digest,
    /// When it last failed.
    pub at: Time,
    pub failures: u64,
    pub refusals: u32,
}

/// How many agents of one type have failed in a row, and on which model the last did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Streak {
    pub agent_type: String,
    pub model: Option<String>,
    pub failures: u32,
}

/// How often Stop was blocked while a run stood at one point.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Stops {
    pub progress: Digest,
    pub blocks: u32,
    pub released: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRecord {
    pub paused: bool,
    pub clock: Option<Stopwatch>,
    /// Since the last batch commit.
    pub edited: BTreeSet<String>,
    /// Since the last report.
    pub spent: Vec<Spent>,
    resumptions: u32,
    last_output: Option<String>,
    baselines: BTreeMap<String, u32>,
}

impl Session {
    fn is_expired(&self, now: Time) -> bool {
        now.seconds_since(self.seen) > DAY
    }

    fn apply(&mut self, at: Time, change: SessionChange) {
        match change {
            SessionChange::Attached { run, client } => {
                add_once(&mut self.attached, run);
                self.client = client;
                self.cleared = false;
            }
            SessionChange::LeftBranch(run) => add_once(&mut self.left_branch_of, run),
            SessionChange::Stops(run, stops) => {
                self.stops.retain(|(other, _)| *other != run);
                self.stops.push((run, stops));
            }
            SessionChange::Told(what) => {
                self.told.drain(..self.told.len().saturating_sub(MOST_TOLD));
                add_once(&mut self.told, what);
            }
            SessionChange::Queued(notice) => {
                self.apply(at, SessionChange::Dequeued(notice.about.clone(), notice.rule.clone()));
                self.notices.push(notice);
            }
            SessionChange::Dequeued(about, rule) => {
                self.notices.retain(|notice| notice.about != about || notice.rule != rule);
            }
            SessionChange::TurnOpened => self.in_turn = true,
            SessionChange::TurnClosed => self.in_turn = false,
            SessionChange::Agents(change) => self.agents.apply(at, change),
            SessionChange::Repeated(repeat) => {
                self.repeats.retain(|other| other.call != repeat.call);
                self.repeats.drain(..self.repeats.len().saturating_sub(MOST_REPEATS));
                self.repeats.push(repeat);
            }
            SessionChange::Attempts(attempts) => {
                let is_remembered =
                    |other: &Attempts| other.agent.as_ref().is_none_or(|id| self.agents.get(id).is_some());
                self.attempts.retain(|other| other.agent != attempts.agent && is_remembered(other));
                self.attempts
                    .extend((attempts.failures > 0 || attempts.has_unrecorded_edit()).then_some(attempts));
            }
            SessionChange::Changed => self.repeats.clear(),
            SessionChange::Streak(streak) => {
                self.streaks.retain(|other| other.agent_type != streak.agent_type);
                self.streaks.extend((streak.failures > 0).then_some(streak));
            }
            SessionChange::Cleared => self.cleared = true,
            SessionChange::Seen | SessionChange::Succeeded(_) | SessionChange::Ended => {}
        }
    }
}

impl Ledger {
    pub fn apply(&mut self, at: Time, entry: LedgerEntry) {
        match entry {
            LedgerEntry::Session(id, SessionChange::Ended) => drop(self.sessions.remove(&id)),
            LedgerEntry::Session(id, SessionChange::Succeeded(old)) => {
                let Session { client, attached, left_branch_of, .. } =
                    self.sessions.remove(&old).unwrap_or_default();
                self.sessions
                    .insert(id, Session { seen: at, client, attached, left_branch_of, ..Session::default() });
            }
            LedgerEntry::Session(id, change) => {
                let session = self.sessions.entry(id).or_default();
                if session.is_expired(at) {
                    *session = Session::default();
                }
                session.seen = at;
                session.apply(at, change);
            }
            LedgerEntry::Run(id, change) => self.apply_to_run(at, id, change),
            LedgerEntry::GatePaused => self.gate_is_paused = true,
            LedgerEntry::GateResumed => {
                self.gate_is_paused = false;
                self.sessions.values_mut().for_each(|session| session.attempts.clear());
            }
            LedgerEntry::Granted(rule) => self.grants.push((rule, at)),
            LedgerEntry::GrantUsed(rule) => {
                if let Some(index) = self.grants.iter().rposition(|(granted, _)| *granted == rule) {
                    self.grants.remove(index);
                }
            }
        }
    }

    fn apply_to_run(&mut self, at: Time, id: RunId, change: RunChange) {
        let record = self.runs.entry(id.clone()).or_default();
        match change {
            RunChange::Clock(clock) => record.clock = Some(clock),
            RunChange::WaitedSince(start) => record.clock = record.clock.map(|clock| clock.stopped(start)),
            RunChange::Output(output) => record.last_output = Some(output),
            RunChange::Edited(path) => drop(record.edited.insert(path)),
            RunChange::Committed => record.edited.clear(),
            RunChange::Spent(spent) => record.spent.push(spent),
            RunChange::UsageLogged => record.spent.clear(),
            RunChange::Paused => record.paused = true,
            RunChange::Resumed { baselines } => {
                (record.paused, record.clock, record.baselines) =
                    (false, Some(Stopwatch::default()), baselines);
                record.resumptions += 1;
                for session in self.sessions.values_mut() {
                    session.stops.retain(|(run, _)| *run != id);
                    session.repeats.clear();
                    session.attempts.clear();
                    session.agents.restart_clocks(at, &id);
                }
            }
            RunChange::Ended => {
                self.runs.remove(&id);
                for session in self.sessions.values_mut() {
                    session.attached.retain(|run| *run != id);
                    session.left_branch_of.retain(|run| *run != id);
                    session.stops.retain(|(run, _)| *run != id);
                }
            }
        }
    }

    /// Forgets the sessions and grants that have lain idle for a day.
    pub fn expire(&mut self, now: Time) {
        self.sessions.retain(|_, session| !session.is_expired(now));
        self.grants.retain(|(_, at)| now.seconds_since(*at) <= DAY);
    }

    pub fn attached_to<'a>(&'a self, run: &'a RunId) -> impl Iterator<Item = &'a SessionId> {
        let is_attached = |session: &Session| !session.cleared && session.attached.contains(run);
        self.sessions.iter().filter(move |(_, session)| is_attached(session)).map(|(id, _)| id)
    }

    pub fn is_paused(&self, run: &RunId) -> bool {
        self.runs.get(run).is_some_and(|record| record.paused)
    }

    /// How many fresh budgets the run has had.
    pub fn resumptions(&self, run: &RunId) -> u32 {
        self.runs.get(run).map_or(0, |record| record.resumptions)
    }

    pub fn last_output(&self, run: &RunId) -> Option<&str> {
        self.runs.get(run)?.last_output.as_deref()
    }

    pub fn has_grant(&self, rule: &str) -> bool {
        self.grants.iter().any(|(granted, _)| granted.0 == rule)
    }

    /// The retries made since a person last granted a fresh budget. That is noted here, since the hooks do
    /// not write claude-forge's state, or in the run's state, or in both.
    pub fn retries_spent(&self, run: &Run, retries: &Retries) -> u64 {
        let by_ledger =
            self.runs.get(&run.id).map_or(retries.count.into(), |record| retries.since(&record.baselines));
        by_ledger.min(run.state.spent(retries))
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
