//! What rules say, and what they ask to have recorded or done.

use std::collections::BTreeMap;
use std::hash::Hash;

use serde::Serialize;

use super::RuleId;
use crate::base::digest::Digest;
use crate::base::ids::{RunId, SessionId};
use crate::base::words;
use crate::delivery::Activity;
use crate::ledger::{Entry, SessionChange};
use crate::pipeline::halt::Reason;
use crate::pipeline::run::Run;
use crate::sys::terminal;

/// A headline may quote a file's text, and goes into the log.
const MOST_HEADLINE: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Block,
    /// For the model and the user. At Stop, for the user alone: telling the model would prolong the turn.
    Warn,
    /// News for the model and the user, which is not a warning.
    Inform,
    /// For the user alone.
    Tell,
    /// For the model alone.
    Brief,
    /// A summary with a heading of its own, for the model and the user.
    Banner,
    /// A warning that was queued for this event. It reaches the model even at Stop.
    Relay,
    /// A block that a person has lifted.
    Override,
}

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub rule: RuleId,
    pub level: Level,
    /// One line that names the rule and the cause. It is all that the user sees of a block.
    pub headline: String,
    /// What is logged in place of a headline that quotes a command or a file.
    #[serde(skip)]
    log_line: Option<String>,
    /// The way forward.
    pub advice: String,
    pub run: Option<RunId>,
    /// Figures for the log.
    pub metrics: BTreeMap<String, u64>,
    /// The block also ends the turn, for an agent that must not go on trying.
    pub ends_turn: bool,
    /// Set if this is to be said only once in a session.
    #[serde(skip)]
    pub once: Option<Digest>,
}

impl Verdict {
    pub fn advise(&mut self, advice: impl Into<String>) -> &mut Self {
        self.advice = advice.into();
        self
    }

    pub fn about<'a>(&mut self, run: impl Into<Option<&'a Run>>) -> &mut Self {
        self.run = run.into().map(|run| run.id.clone());
        self
    }

    pub fn measure(&mut self, name: &str, value: u64) -> &mut Self {
        self.metrics.insert(name.to_owned(), value);
        self
    }

    pub fn once_per(&mut self, cause: impl Hash) -> &mut Self {
        self.once = Some(Digest::of(&(self.rule.name(), cause)));
        self
    }

    pub fn log_as(&mut self, line: impl Into<String>) -> &mut Self {
        self.log_line = Some(line.into());
        self
    }

    pub fn logged(&self) -> &str {
        self.log_line.as_ref().unwrap_or(&self.headline)
    }

    /// The whole message.
    pub fn text(&self) -> String {
        let mark = match self.level {
            Level::Block => "[Guard] 🛑 ",
            Level::Warn | Level::Tell | Level::Override => "[Guard] ⚠ ",
            Level::Inform | Level::Brief => "[Guard] ",
            Level::Relay | Level::Banner => "",
        };
        format!("{mark}{}\n{}", self.headline, self.advice).trim_end().to_owned()
    }
}

/// Work that needs I/O, which the hook does after deciding.
#[derive(Debug)]
pub enum Action {
    /// Remember the scratch files that the call creates in this run's read-only phase.
    Claim(Box<Run>),
    FinalCommit(Box<Run>),
    Halt(Box<Run>, Reason),
    /// Add to the run's activity file.
    Note(Box<Run>, Activity),
    /// Unfreeze these tests, if a person has let the call through.
    Thaw(Box<Run>, Vec<String>),
    /// Note how these runs' trees stand, so that the listed rules can be checked after the call.
    Watch(Vec<(Run, Vec<RuleId>)>),
}

#[derive(Debug)]
pub struct Decision {
    pub verdicts: Vec<Verdict>,
    pub entries: Vec<Entry>,
    pub actions: Vec<Action>,
    /// Entries that hold only if the call goes ahead.
    pub(super) admissions: Vec<Entry>,
    /// The rule that is speaking.
    pub(super) rule: RuleId,
    session: Option<SessionId>,
}

impl Decision {
    pub fn new(session: Option<SessionId>) -> Self {
        let (verdicts, entries, actions, admissions) = Default::default();
        Self { verdicts, entries, actions, admissions, rule: RuleId::FailOpen, session }
    }

    pub fn blocks(&self) -> bool {
        self.verdicts.iter().any(|verdict| verdict.level == Level::Block)
    }

    pub fn block(&mut self, headline: impl Into<String>) -> &mut Verdict {
        self.say(Level::Block, headline)
    }

    pub fn warn(&mut self, headline: impl Into<String>) -> &mut Verdict {
        self.say(Level::Warn, headline)
    }

    pub fn say(&mut self, level: Level, headline: impl Into<String>) -> &mut Verdict {
        self.say_as(self.rule, level, headline)
    }

    pub fn say_as(&mut self, rule: RuleId, level: Level, headline: impl Into<String>) -> &mut Verdict {
        let headline = terminal::one_line(&words::clipped(&headline.into(), MOST_HEADLINE)).into_owned();
        self.verdicts.push_mut(Verdict {
            rule,
            level,
            headline,
            log_line: None,
            advice: String::new(),
            run: None,
            metrics: BTreeMap::new(),
            ends_turn: false,
            once: None,
        })
    }

    pub fn record(&mut self, change: SessionChange) {
        self.entries.extend(self.session.clone().map(|id| Entry::Session(id, change)));
    }

    /// Records `change` unless some rule blocks the call.
    pub fn admit(&mut self, change: SessionChange) {
        self.admissions.extend(self.session.clone().map(|id| Entry::Session(id, change)));
    }
}
