use std::path::Path;

use crate::rules::tracking::scope;
use crate::rules::{Decision, Rule, RuleId, RunFate, Situation, steps};
use crate::shell::{Effect, TOO_LARGE};

/// The rules that work without a ledger, as a message names them.
pub const NEED_NO_LEDGER: &str = "R1, R2 and R5";

pub const RULE: Rule = Rule {
    id: RuleId("fail-open"),
    doc: "\
What hookgate cannot read never blocks a call, and the user is told.

One bad file turns off only what depends on it. With a broken config the defaults apply. With a broken
`state.json`, or one that `git stash -u` has taken away, that run is not guarded. With a broken
`pipeline.json` only R5 and self-protection guard it. With a broken ledger nothing is counted, but R1, R2
and R5 stay on.
A bad payload or a fault in hookgate itself allows the call. Each cause is reported once in a session.",
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    let warnings = situation
        .facts
        .warnings
        .iter()
        .cloned()
        .chain(vanished_runs(situation))
        .chain(unchecked_part(situation));
    for warning in &warnings.chain(situation.probe.warnings()).collect::<Vec<_>>() {
        // A parser's message may go on to quote the file.
        let unquoted = warning.split(['"', '`']).next().unwrap_or_default();
        out.warn_user(format!("hookgate: {warning}")).once_per(warning).log_as(unquoted.trim_end());
    }
}

/// A run can vanish unannounced: `git stash -u` takes an untracked workspace with it.
fn vanished_runs(situation: &Situation) -> impl Iterator<Item = String> {
    scope::attached_but_unseen(situation).filter(|run| situation.probe.fate_of(run) == RunFate::Gone).map(|run| {
        let name = situation.facts.shown(Path::new(&run.0));
        format!("the run {name} is gone from the disk, and is not guarded; if a stash or a reset took it, bring it back")
    })
}

/// For a call in a run that is too large to follow to its end.
fn unchecked_part(situation: &Situation) -> Option<String> {
    if !situation.is_before_call() || situation.all_runs().next().is_none() {
        return None;
    }
    let is_cut = |effect: &Effect| matches!(effect, Effect::Unknown(why) if why == TOO_LARGE);
    let is_cut_short = situation.analysis().effects().any(is_cut) || steps::are_too_many(situation);
    is_cut_short.then(|| format!("this is {TOO_LARGE}, so part of it is not checked"))
}
