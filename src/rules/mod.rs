//! Judging one event. Facts go in, a decision comes out, and nothing here does I/O.

mod audience;
mod decision;
pub(crate) mod event;
mod facts;
mod guards;
mod loss;
mod matching;
mod probe;
mod rule;
mod situation;
mod steps;
mod switches;
#[cfg(test)]
mod tests;
mod tracking;

pub(crate) use self::decision::{
    Action, Audience, Decision, DutyAction, GateJob, GateRequest, Severity, Verdict, Watched,
};
pub(crate) use self::facts::{Caller, Facts};
pub(crate) use self::guards::fail_open::NEED_NO_LEDGER;
pub(crate) use self::guards::user_rules::{fault_of, fires_on_example};
pub(crate) use self::loss::Loss;
pub(crate) use self::probe::{GateResult, Judged, Observation, Probe, RunFate, Seen};
use self::rule::{Afterwards, Breach};
pub use self::rule::{Rule, RuleId};
pub(crate) use self::situation::Situation;
pub(crate) use self::switches::{config_warnings, switch_problems, switch_warnings};
pub(crate) use self::tracking::scope::Scope;
use self::tracking::{authorship, calls, life_cycle, scope, spending, turn};
use crate::base::words;
use crate::config::Mode;
use crate::ledger::{Ledger, LedgerEntry};

pub fn all() -> impl Iterator<Item = &'static Rule> {
    guards::RULES.iter()
}

/// The rule that a user means, in any letter case and with `_` for `-`.
pub(crate) fn named(name: &str) -> Option<&'static Rule> {
    all().find(|rule| words::is_same_name(rule.id.name(), name))
}

/// Judges one event. The hooks, `explain` and the tests all come through here.
pub(crate) fn decide(facts: &Facts, ledger: &Ledger, probe: &dyn Probe) -> Decision {
    let situation = Situation::new(facts, ledger, probe);
    let mut out = Decision::new(facts.caller.session.clone());
    scope::track(&situation, &mut out);
    life_cycle::track(&situation, &mut out);
    turn::track(&situation, &mut out);
    spending::track(&situation, &mut out);
    for rule in all() {
        consult(rule, &situation, &mut out);
    }
    use_grants(&situation, &mut out);
    out.settle();
    authorship::track(&situation, &mut out);
    calls::track(&situation, &mut out);
    guards::gate::ending::track(&situation, &mut out);
    audience::arrange(&situation, &mut out);
    out
}

/// Lets a rule speak, as loudly as the config allows.
fn consult(rule: &Rule, situation: &Situation, out: &mut Decision) {
    let config = situation.config();
    if rule.mode(config) == Mode::Off {
        return;
    }
    let already_said = out.verdicts.len();
    out.speaker = rule.id;
    (rule.check)(situation, out);
    for verdict in out.verdicts[already_said..].iter_mut().filter(|verdict| verdict.blocks()) {
        // A rule may speak in another's name, and either one's switch softens it.
        let mut speakers = named(verdict.rule.name()).into_iter().chain([rule]);
        if speakers.any(|speaker| speaker.mode(config) == Mode::Warn) {
            verdict.severity = Severity::Warning;
        }
    }
}

/// Lifts the blocks that a person has allowed. A grant is spent only if it really gets the call through.
fn use_grants(situation: &Situation, out: &mut Decision) {
    let mut lifted: Vec<_> =
        out.verdicts.iter().filter(|verdict| verdict.blocks()).map(|verdict| verdict.rule).collect();
    lifted.sort_by_key(|rule| rule.name());
    lifted.dedup();
    let gets_through = lifted.iter().all(|rule| situation.ledger.has_grant(rule.name()));
    // What a user's rule finds only afterwards is the call that was allowed.
    let are_users = lifted.iter().all(|rule| named(rule.name()).is_none());
    let may_be_lifted =
        are_users || situation.is_before_call() || matches!(situation.facts.event, event::Event::Stop { .. });
    if !may_be_lifted || !gets_through {
        return;
    }
    out.entries.extend(lifted.iter().map(|rule| LedgerEntry::GrantUsed((*rule).into())));
    for verdict in out.verdicts.iter_mut().filter(|verdict| verdict.blocks()) {
        verdict.severity = Severity::Lifted;
        verdict.audience = Audience::User;
        verdict.headline = format!("Allowed once by `hookgate allow {}`: {}", verdict.rule, verdict.headline);
        verdict.advice.clear();
    }
    out.stop_watching(&lifted);
}
