//! Working time, which leaves out the waits for a person.

use serde::{Deserialize, Serialize};

use crate::base::time::Time;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stopwatch {
    spent_ms: u64,
    /// `None` while it is stopped.
    pub since: Option<Time>,
}

impl Stopwatch {
    pub fn started(at: Time) -> Self {
        Self { spent_ms: 0, since: Some(at) }
    }

    pub fn millis(self, now: Time) -> u64 {
        self.spent_ms.saturating_add(self.since.map_or(0, |since| now.millis_since(since)))
    }

    pub fn running(self, now: Time) -> Self {
        Self { spent_ms: self.millis(now), since: Some(now) }
    }

    pub fn stopped(self, now: Time) -> Self {
        Self { spent_ms: self.millis(now), since: None }
    }
}
