//! What a rule says about itself. `status`, the briefing, `explain` and the reference all read it from here.

use std::fmt;

use serde::Serialize;

use super::{Decision, Observation, Situation};
use crate::base::ids::RuleName;
use crate::config::{Config, Mode};
use crate::pipeline::run::Run;

/// What users call a rule in the config, in `allow` and in `explain`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct RuleId(pub(super) &'static str);

pub struct Rule {
    pub id: RuleId,
    /// Markdown, for `explain` and the reference. The first line is a summary.
    pub doc: &'static str,
    /// Whether `[rules]` may set it to warn or off. Limits have no such switch.
    pub switchable: bool,
    /// Whether `hookgate allow` can let one call through.
    pub allowable: bool,
    /// Whether it can block something where a run now stands.
    pub(super) in_force: fn(&Run, &Situation) -> bool,
    /// Whether it also binds the sessions that merely share a run's work tree.
    pub(super) binds_other_sessions: bool,
    /// What it forbids, for the briefing. The limits say nothing, since each warns before it blocks.
    pub(super) forbids: Option<fn(&Run, &Config) -> String>,
    pub(super) check: fn(&Situation, &mut Decision),
    pub(super) afterwards: Option<Afterwards>,
}

/// How a rule judges a call whose effects were unknown, once it has run.
#[derive(Clone, Copy)]
pub(super) struct Afterwards {
    /// Whether the work tree's files must be compared, which takes two runs of git.
    pub compares_files: bool,
    pub judge: fn(&Observation, &Situation) -> Vec<Breach>,
}

/// Something forbidden that a call was found to have done.
pub(super) struct Breach {
    pub headline: String,
    pub advice: String,
}

impl Rule {
    /// A rule that never blocks, has no switch and does nothing. Each rule states how it differs.
    pub(super) const DEFAULT: Self = Self {
        id: RuleId(""),
        doc: "",
        switchable: false,
        allowable: false,
        in_force: |_, _| false,
        binds_other_sessions: false,
        forbids: None,
        check: |_, _| {},
        afterwards: None,
    };

    pub fn mode(&self, config: &Config) -> Mode {
        if self.switchable { config.mode(self.id.name()) } else { Mode::Block }
    }
}

impl RuleId {
    /// The name lives as long as the process, which ends with its one call.
    pub(crate) fn of_users(name: &str) -> Self {
        Self(name.to_lowercase().replace('_', "-").leak())
    }

    pub fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.0)
    }
}

impl From<RuleId> for RuleName {
    fn from(id: RuleId) -> Self {
        Self(id.0.to_owned())
    }
}
