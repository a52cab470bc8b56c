//! What rules say, and what they ask to have recorded or done.

use std::collections::BTreeMap;
use std::hash::Hash;

use serde::Serialize;

use super::RuleId;
use crate::base::digest::Digest;
use crate::base::ids::{RunId, SessionId};
use crate::base::words;
use crate::config::Check;
use crate::delivery::Activity;
use crate::duty::{CallEvent, CallNote, Whereabouts};
use crate::ledger::{LedgerEntry, SessionChange};
use crate::pipeline::gating::PhaseGate;
use crate::pipeline::halt::HaltReason;
use crate::pipeline::run::Run;
use crate::project::Root;
use crate::shell::Write;
use crate::sys::terminal;

/// A headline may quote a file's text, and goes into the log.
const MOST_HEADLINE: usize = 2000;

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Block,
    /// The call waits for the user to allow it.
    Ask,
    #[serde(rename = "warn")]
    Warning,
    Note,
    /// The summary of a halted run, which has a heading of its own.
    Halt,
    /// A block that a person has lifted.
    #[serde(rename = "override")]
    Lifted,
}

/// Who a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Both,
    User,
    Model,
}

/// One message from one rule.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub rule: RuleId,
    #[serde(rename = "level")]
    pub severity: Severity,
    pub audience: Audience,
    /// Whether it was said at an event that nobody hears, and is passed on now as it was.
    pub is_relayed: bool,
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
    pub fn blocks(&self) -> bool {
        self.severity == Severity::Block
    }

    pub fn advise(&mut self, advice: impl Into<String>) -> &mut Self {
        self.advice = advice.into();
        self
    }

    pub fn only_for(&mut self, audience: Audience) -> &mut Self {
        self.audience = audience;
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

    pub fn ending_turn(&mut self, ends_turn: bool) -> &mut Self {
        self.ends_turn = ends_turn;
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
        let mark = match self.severity {
            _ if self.is_relayed => "",
            Severity::Block => "[Guard] 🛑 ",
            Severity::Ask | Severity::Warning | Severity::Lifted => "[Guard] ⚠ ",
            Severity::Note => "[Guard] ",
            Severity::Halt => "",
        };
        format!("{mark}{}\n{}", self.headline, self.advice).trim_end().to_owned()
    }
}

/// Work that needs I/O, which the hook does after deciding.
#[derive(Debug)]
pub enum Action {
    FinalCommit(Box<Run>),
    Halt(Box<Run>, HaltReason),
    /// Add to the run's activity file.
    Note(Box<Run>, Activity),
    /// Remember that the agents make these paths in the run's phase, and so may change them later.
    Claim(Box<Run>, Vec<Write>),
    /// Unfreeze these tests.
    Thaw(Box<Run>, Vec<String>),
    /// Note how some runs' trees stand, to compare with after the call.
    Watch(Vec<Watched>),
    /// The same for the user's rules at these places in the config.
    WatchForRules(Vec<usize>),
    Duty(DutyAction),
}

/// A change to the record of what the session owes the gate for.
#[derive(Debug)]
pub enum DutyAction {
    BeginCall(Box<CallNote>, Whereabouts),
    Note(CallEvent),
    BeginTurn,
    /// A gate has passed these files.
    Proved(Root, Vec<String>),
    /// With whether a command may still be running in the background.
    EndTurn {
        goes_on: bool,
    },
    Start {
        by_clear: bool,
    },
    /// The session is about to be replaced by `/clear`.
    HandOver,
}

/// A run whose work tree is compared before and after a call.
#[derive(Debug)]
pub struct Watched {
    pub run: Run,
    /// The rules that will judge the difference, and whether each needs the files compared.
    pub rules: Vec<(RuleId, bool)>,
}

/// The gates that must run before the event can be decided.
#[derive(Debug)]
pub struct GateRequest {
    /// The rule that asks.
    pub rule: RuleId,
    pub jobs: Vec<GateJob>,
}

/// The gate of one work tree.
#[derive(Debug)]
pub struct GateJob {
    pub root: Root,
    pub checks: Vec<Check>,
    /// The files to give to the fixes first.
    pub to_fix: Vec<String>,
    /// The phase's gate, which has a colour of its own and may call for more checks.
    pub run: Option<(Run, PhaseGate)>,
}

impl GateJob {
    pub(super) fn green(root: &Root, checks: Vec<Check>) -> Self {
        Self { root: root.clone(), checks, to_fix: Vec::new(), run: None }
    }
}

#[derive(Debug)]
pub struct Decision {
    pub verdicts: Vec<Verdict>,
    pub entries: Vec<LedgerEntry>,
    /// Each with the rule in whose name its outcome is told.
    pub actions: Vec<(RuleId, Action)>,
    /// If this is set, the decision is provisional: run that gate, and decide again.
    pub gate_request: Option<GateRequest>,
    /// The rule that is speaking.
    pub(super) speaker: RuleId,
    entries_if_allowed: Vec<LedgerEntry>,
    actions_if_allowed: Vec<(RuleId, Action)>,
    session: Option<SessionId>,
}

impl Decision {
    pub(super) fn new(session: Option<SessionId>) -> Self {
        Self {
            verdicts: Vec::new(),
            entries: Vec::new(),
            actions: Vec::new(),
            gate_request: None,
            speaker: super::guards::fail_open::RULE.id,
            entries_if_allowed: Vec::new(),
            actions_if_allowed: Vec::new(),
            session,
        }
    }

    pub fn blocks(&self) -> bool {
        self.verdicts.iter().any(Verdict::blocks)
    }

    pub(super) fn block(&mut self, headline: impl Into<String>) -> &mut Verdict {
        self.say(Severity::Block, headline)
    }

    pub(super) fn warn(&mut self, headline: impl Into<String>) -> &mut Verdict {
        self.say(Severity::Warning, headline)
    }

    pub(super) fn warn_user(&mut self, headline: impl Into<String>) -> &mut Verdict {
        self.warn(headline).only_for(Audience::User)
    }

    pub(super) fn say(&mut self, severity: Severity, headline: impl Into<String>) -> &mut Verdict {
        self.say_as(self.speaker, severity, headline)
    }

    pub fn say_as(&mut self, rule: RuleId, severity: Severity, headline: impl Into<String>) -> &mut Verdict {
        let headline = terminal::one_line(&words::clipped(&headline.into(), MOST_HEADLINE)).into_owned();
        self.verdicts.push_mut(Verdict {
            rule,
            severity,
            audience: Audience::Both,
            is_relayed: false,
            headline,
            log_line: None,
            advice: String::new(),
            run: None,
            metrics: BTreeMap::new(),
            ends_turn: false,
            once: None,
        })
    }

    pub(super) fn record(&mut self, change: SessionChange) {
        self.entries.extend(self.session.clone().map(|id| LedgerEntry::Session(id, change)));
    }

    /// Records `change` unless some rule blocks the event.
    pub(super) fn record_if_allowed(&mut self, change: SessionChange) {
        self.entries_if_allowed.extend(self.session.clone().map(|id| LedgerEntry::Session(id, change)));
    }

    pub(super) fn act(&mut self, action: Action) {
        self.act_as(self.speaker, action);
    }

    pub(super) fn act_as(&mut self, rule: RuleId, action: Action) {
        self.actions.push((rule, action));
    }

    /// Asks for `action` unless some rule blocks the event.
    pub(super) fn act_if_allowed(&mut self, action: Action) {
        self.actions_if_allowed.push((self.speaker, action));
    }

    /// A rule that a person has lifted for this call is not checked after it either.
    pub(super) fn stop_watching(&mut self, lifted: &[RuleId]) {
        for (_, action) in &mut self.actions_if_allowed {
            if let Action::Watch(watched) = action {
                watched
                    .iter_mut()
                    .for_each(|watched| watched.rules.retain(|(rule, _)| !lifted.contains(rule)));
            }
        }
    }

    /// Once every rule has spoken, takes up what depends on the event being allowed.
    pub(super) fn settle(&mut self) {
        if self.blocks() {
            self.verdicts.retain(|verdict| verdict.severity != Severity::Ask);
        } else {
            self.entries.append(&mut self.entries_if_allowed);
            self.actions.append(&mut self.actions_if_allowed);
        }
    }
}
