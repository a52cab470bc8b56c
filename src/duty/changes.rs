//! The files in one work tree that a session has changed, and that no gate has passed since.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::calls::Author;
use crate::tree::ContentHash;

/// A file's content; `None` if there is no such file.
type Version = Option<ContentHash>;

/// By name, relative to the project's root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes(pub BTreeMap<String, Change>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// Before the session first changed it.
    pub original: Version,
    pub now: Version,
    /// `None` for what an earlier turn has left, or may not be the session's doing at all.
    pub in_turn: Option<TurnChange>,
    /// Whether the user knows that this content is unproved.
    pub is_told: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnChange {
    before: Version,
    /// The agents whose calls may have made it, and those whose calls named the file.
    agents: BTreeSet<Author>,
    pub named_by: BTreeSet<Author>,
    /// Whether nobody else has touched the file since.
    is_last: bool,
}

#[derive(Debug)]
pub enum Cause {
    Session {
        agents: Vec<Author>,
        is_named: bool,
        is_last: bool,
    },
    /// The file's times cannot tell. It holds no agent, but the user hears of it.
    Unclear,
    SomeoneElse,
}

impl Changes {
    pub fn note(&mut self, name: &str, old: Version, new: Version, cause: Cause) {
        if let Cause::SomeoneElse = cause {
            return self.follow(name, new);
        }
        let change = self.0.entry(name.to_owned()).or_insert(Change { original: old, ..Change::default() });
        (change.now, change.is_told) = (new, false);
        if let Cause::Session { agents, is_named, is_last } = cause {
            let in_turn = change.in_turn.get_or_insert(TurnChange { before: old, ..TurnChange::default() });
            in_turn.named_by.extend(agents.iter().filter(|_| is_named).cloned());
            in_turn.agents.extend(agents);
            in_turn.is_last = is_last;
        }
        self.drop_if_undone(name);
    }

    /// Notes the version that a file has come to have by no doing of the session's.
    pub fn follow(&mut self, name: &str, now: Version) {
        let Some(change) = self.0.get_mut(name).filter(|change| change.now != now) else { return };
        if change.is_told {
            // The user knew, and has taken the file over.
            self.0.remove(name);
            return;
        }
        change.now = now;
        change.in_turn.iter_mut().for_each(|in_turn| in_turn.is_last = false);
        self.drop_if_undone(name);
    }

    /// What is left now belongs to an earlier turn.
    pub fn carry_over(&mut self) {
        self.0.retain(|_, change| change.now != change.original);
        self.0.values_mut().for_each(|change| change.in_turn = None);
    }

    pub fn names(&self, wanted: impl Fn(&Change) -> bool) -> Vec<&String> {
        self.0.iter().filter(|(_, change)| wanted(change)).map(|(name, _)| name).collect()
    }

    fn drop_if_undone(&mut self, name: &str) {
        let Some(change) = self.0.get_mut(name) else { return };
        change.in_turn.take_if(|in_turn| in_turn.before == change.now);
        if change.in_turn.is_none() && change.now == change.original {
            self.0.remove(name);
        }
    }
}

impl Change {
    /// A file that somebody else has touched since may be open in their editor.
    pub fn may_be_fixed(&self) -> bool {
        self.now.is_some() && self.in_turn.as_ref().is_some_and(|in_turn| in_turn.is_last)
    }

    pub fn is_by(&self, agent: &Author) -> bool {
        self.in_turn.as_ref().is_some_and(|in_turn| in_turn.agents.contains(agent))
    }
}
