//! The guards. Each has a file with its documentation; facts go in, verdicts come out, and none does I/O.

mod afterwards;
mod agent_report;
mod assigned_files;
mod audience;
mod authorship;
mod bookkeeping;
mod briefing;
pub mod changes;
mod checkpoint;
mod decision;
pub mod edited_files;
mod effort;
mod escalation;
pub mod event;
mod facts;
mod fail_open;
mod file_count;
mod final_commit;
mod frozen_tests;
pub mod gate;
pub mod gate_command;
mod in_force;
mod iterations;
mod kill_switch;
mod life_cycle;
mod loop_breaker;
mod parallel_agents;
mod parallel_commit;
mod protected_branch;
pub mod read_only;
mod scope;
pub mod self_protection;
pub mod steps;
mod stop;
mod straggler;
mod timeout;
mod turn;
mod worktree;

use std::fmt;

pub use afterwards::Observation;
pub use decision::{Action, Decision, Level, Verdict};
pub use facts::{Case, Facts, Step};
pub use in_force::in_force;
pub use scope::Scope;
use serde::{Deserialize, Serialize};

use crate::config::Mode;
use crate::ledger::{Entry, Ledger};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum RuleId {
    ReadOnly,
    ParallelCommit,
    ProtectedBranch,
    Afterwards,
    SelfProtection,
    Checkpoint,
    Iterations,
    Timeout,
    KillSwitch,
    ParallelAgents,
    FileCount,
    LoopBreaker,
    Escalation,
    Straggler,
    Briefing,
    Worktree,
    Effort,
    AgentReport,
    FinalCommit,
    FrozenTests,
    GateCommand,
    Gate,
    Stop,
    FailOpen,
}

pub struct Rule {
    pub id: RuleId,
    /// What users call it in the config, in `allow` and in `explain`.
    pub name: &'static str,
    /// Markdown, for `explain` and the reference. The first line is a summary.
    pub doc: &'static str,
    /// Whether `[rules]` may set it to warn or off. Limits have no such switch.
    pub switchable: bool,
    /// Whether `hookgate allow` can let one call through.
    pub allowable: bool,
    check: fn(&Case, &mut Decision),
}

/// In the order of [`RuleId`], which is also the order in which they speak.
static RULES: [Rule; 24] = [
    read_only::RULE,
    parallel_commit::RULE,
    protected_branch::RULE,
    afterwards::RULE,
    self_protection::RULE,
    checkpoint::RULE,
    iterations::RULE,
    timeout::RULE,
    kill_switch::RULE,
    parallel_agents::RULE,
    file_count::RULE,
    loop_breaker::RULE,
    escalation::RULE,
    straggler::RULE,
    briefing::RULE,
    worktree::RULE,
    effort::RULE,
    agent_report::RULE,
    final_commit::RULE,
    frozen_tests::RULE,
    gate_command::RULE,
    gate::RULE,
    stop::RULE,
    fail_open::RULE,
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.iter()
}

/// Judges one event. The hooks, `explain` and the tests all come through here.
pub fn decide(facts: &Facts, ledger: &Ledger) -> Decision {
    let case = Case::new(facts, ledger);
    let mut out = Decision::new(facts.session.clone());
    scope::track(&case, &mut out);
    turn::track(&case, &mut out);
    life_cycle::track(&case, &mut out);
    bookkeeping::track(&case, &mut out);
    changes::track(&case, &mut out);
    for rule in all() {
        consult(rule, &case, &mut out);
    }
    use_grants(&case, &mut out);
    if !out.blocks() {
        out.entries.append(&mut out.admissions);
    }
    authorship::track(&case, &mut out);
    audience::arrange(&case, &mut out);
    out
}

/// Lets a rule speak, as loudly as the config allows.
fn consult(rule: &Rule, case: &Case, out: &mut Decision) {
    let config = case.facts.config();
    if config.mode(rule.id) == Mode::Off {
        return;
    }
    let already_said = out.verdicts.len();
    out.rule = rule.id;
    (rule.check)(case, out);
    for verdict in &mut out.verdicts[already_said..] {
        // A rule may speak in another's name, and either one's switch softens it.
        let only_warns = [rule.id, verdict.rule].iter().any(|id| config.mode(*id) == Mode::Warn);
        if verdict.level == Level::Block && only_warns {
            verdict.level = Level::Warn;
        }
    }
}

/// Claude Code's own agents that have no editing tools.
fn only_reads(agent_type: &str) -> bool {
    ["Explore", "Plan"].iter().any(|reader| reader.eq_ignore_ascii_case(agent_type))
}

/// A grant is spent only if it really gets the call through.
fn use_grants(case: &Case, out: &mut Decision) {
    let mut blocks: Vec<_> =
        out.verdicts.iter_mut().filter(|verdict| verdict.level == Level::Block).collect();
    let gets_through = blocks.iter().all(|verdict| case.ledger.has_grant(verdict.rule));
    if case.facts.event.upcoming().is_none() || !gets_through {
        return;
    }
    let mut spent: Vec<_> = blocks.iter().map(|verdict| verdict.rule).collect();
    spent.dedup();
    out.entries.extend(spent.into_iter().map(Entry::GrantUsed));
    for verdict in &mut blocks {
        verdict.level = Level::Override;
        verdict.headline = format!("Allowed once by `hookgate allow {}`: {}", verdict.rule, verdict.headline);
        verdict.advice.clear();
    }
}

impl RuleId {
    pub fn rule(self) -> &'static Rule {
        &RULES[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.rule().name
    }

    /// In any letter case, and with `_` for `-`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.replace('_', "-");
        all().find(|rule| rule.name.eq_ignore_ascii_case(&name)).map(|rule| rule.id)
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl From<RuleId> for &str {
    fn from(id: RuleId) -> Self {
        id.name()
    }
}

impl TryFrom<String> for RuleId {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        Self::named(&name).ok_or("unknown rule")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_id_finds_its_own_rule() {
        for rule in super::all() {
            assert_eq!(rule.id.name(), rule.name);
        }
    }
}
