//! The ledger's entries, folded into the present state.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Entry, Notice, RunChange, SessionChange, SessionId};
use crate::digest::Digest;
use crate::pipeline::run::{Retries, RunId};
use crate::rules::RuleId;
use crate::time::{DAY, Time};

/// How many things said once a session remembers; the oldest are forgotten first.
const MOST_TOLD: usize = 128;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub sessions: BTreeMap<SessionId, Session>,
    pub runs: BTreeMap<RunId, RunRecord>,
    grants: Vec<(RuleId, Time)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub seen: Time,
    pub client: Option<String>,
    /// Ended by `/clear`, and waiting for its successor.
    pub cleared: bool,
    pub attached: Vec<RunId>,
    pub held: Vec<RunId>,
    pub stops: Vec<(RunId, Stops)>,
    pub told: Vec<Digest>,
    pub notices: Vec<Notice>,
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
    baselines: BTreeMap<String, u32>,
}

impl Session {
    fn is_expired(&self, now: Time) -> bool {
        now.seconds_since(self.seen) > DAY
    }

    fn apply(&mut self, change: SessionChange) {
        match change {
            SessionChange::Attached { run, client } => {
                add_once(&mut self.attached, run);
                self.client = client;
                self.cleared = false;
            }
            SessionChange::Held(run) => add_once(&mut self.held, run),
            SessionChange::Stops(run, stops) => {
                self.stops.retain(|(other, _)| *other != run);
                self.stops.push((run, stops));
            }
            SessionChange::Told(what) => {
                self.told.drain(..self.told.len().saturating_sub(MOST_TOLD));
                add_once(&mut self.told, what);
            }
            SessionChange::Queued(notice) => {
                self.apply(SessionChange::Dequeued(notice.about.clone(), notice.rule));
                self.notices.push(notice);
            }
            SessionChange::Dequeued(about, rule) => {
                self.notices.retain(|notice| (&notice.about, notice.rule) != (&about, rule));
            }
            SessionChange::Cleared => self.cleared = true,
            SessionChange::Seen | SessionChange::Succeeded(_) | SessionChange::Ended => {}
        }
    }
}

impl Ledger {
    pub fn apply(&mut self, at: Time, entry: Entry) {
        match entry {
            Entry::Session(id, SessionChange::Ended) => drop(self.sessions.remove(&id)),
            Entry::Session(id, SessionChange::Succeeded(old)) => {
                let Session { client, attached, held, .. } = self.sessions.remove(&old).unwrap_or_default();
                self.sessions.insert(id, Session { seen: at, client, attached, held, ..Session::default() });
            }
            Entry::Session(id, change) => {
                let session = self.sessions.entry(id).or_default();
                if session.is_expired(at) {
                    *session = Session::default();
                }
                session.seen = at;
                session.apply(change);
            }
            Entry::Run(id, change) => self.apply_to_run(id, change),
            Entry::Granted(rule) => self.grants.push((rule, at)),
            Entry::GrantUsed(rule) => {
                if let Some(index) = self.grants.iter().rposition(|(granted, _)| *granted == rule) {
                    self.grants.remove(index);
                }
            }
        }
    }

    fn apply_to_run(&mut self, id: RunId, change: RunChange) {
        for session in self.sessions.values_mut() {
            session.stops.retain(|(run, _)| *run != id);
        }
        match change {
            RunChange::Paused => self.runs.entry(id).or_default().paused = true,
            RunChange::Resumed { baselines } => {
                drop(self.runs.insert(id, RunRecord { paused: false, baselines }))
            }
            RunChange::Ended => {
                self.runs.remove(&id);
                for session in self.sessions.values_mut() {
                    session.attached.retain(|run| *run != id);
                    session.held.retain(|run| *run != id);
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

    pub fn has_grant(&self, rule: RuleId) -> bool {
        self.grants.iter().any(|(granted, _)| *granted == rule)
    }

    /// The retries made since a person last granted a fresh budget.
    pub fn retries_spent(&self, run: &RunId, retries: &Retries) -> u32 {
        let baseline = self.runs.get(run).and_then(|record| record.baselines.get(&retries.name));
        // A counter below its baseline has been reset by the state's owner.
        retries.count.checked_sub(baseline.copied().unwrap_or(0)).unwrap_or(retries.count)
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
