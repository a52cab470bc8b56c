//! The end of a turn, which is never silent about content that the session changed and no gate has passed.

use super::{RULE, owed};
use crate::base::quoting::shell_word;
use crate::base::words::some_of;
use crate::config::{Check, PROJECT_FILE};
use crate::duty::{Change, Debt};
use crate::gate::Colour;
use crate::rules::event::Event;
use crate::rules::{Action, Audience, Decision, DutyAction, GateResult, Judged, Severity, Situation};

/// It comes after the rules have spoken, since any of them may keep the turn going.
pub fn track(situation: &Situation, out: &mut Decision) {
    let results = match situation.probe.gate_result() {
        GateResult::Judged(results) => results,
        GateResult::NotRun => &[],
    };
    for judged in results.iter().filter(|judged| judged.has_passed() && judged.outcome.colour == Colour::Red)
    {
        settle_red(judged, situation, out);
    }
    let Event::Stop { background } = &situation.facts.event else { return };
    let ends = !out.blocks() && out.gate_request.is_none() && !situation.waits_for_agents();
    if !ends || !super::follows_changes(situation) {
        return;
    }
    for debt in owed::debts(situation) {
        let judged = results.iter().find(|judged| judged.job.root.path == debt.root.path);
        let is_known_to_fail = judged.is_some_and(|judged| !judged.has_passed());
        let (proved, unproved) = sort_out(debt, judged, situation);
        if !is_known_to_fail {
            tell_of_unproved(debt, &unproved, judged, situation, out);
        }
        tell_of_left_branches(debt, situation, out);
        tell_of_deleted_tests(debt, situation, out);
        out.act_as(RULE.id, Action::Duty(DutyAction::Proved(debt.root.clone(), proved)));
    }
    let goes_on = background.commands || background.agents.is_none();
    out.act_as(RULE.id, Action::Duty(DutyAction::EndTurn { goes_on }));
}

/// Tests that have been proved red owe no green to the turn that wrote them.
fn settle_red(judged: &Judged, situation: &Situation, out: &mut Decision) {
    for debt in owed::debts(situation).iter().filter(|debt| debt.root.path == judged.job.root.path) {
        let written = debt.changes.names(|change| change.now.is_some()).into_iter().cloned().collect();
        out.act_as(RULE.id, Action::Duty(DutyAction::Proved(debt.root.clone(), written)));
    }
}

/// The changed files that every check on them has passed, and those of the rest that are news to the user.
fn sort_out<'d>(
    debt: &'d Debt,
    judged: Option<&Judged>,
    situation: &Situation,
) -> (Vec<String>, Vec<&'d String>) {
    let all = debt.changes.names(|_| true);
    let is_unproved = |check: &Check| {
        let has_just_passed =
            judged.is_some_and(|judged| judged.has_passed() && judged.job.checks.contains(check));
        !has_just_passed && !situation.probe.has_passed(&debt.root, check)
    };
    let mut open_checks = owed::checks_for(&all, situation);
    open_checks.retain(is_unproved);
    let is_proved = |name: &&String| {
        situation.config().gate.is_on() && !open_checks.iter().any(|check| check.depends_on(name.as_bytes()))
    };
    let mut news = debt.changes.names(|change| !change.is_told);
    news.retain(|name| !is_proved(name));
    (all.into_iter().filter(is_proved).cloned().collect(), news)
}

fn tell_of_unproved(
    debt: &Debt,
    names: &[&String],
    judged: Option<&Judged>,
    situation: &Situation,
    out: &mut Decision,
) {
    let what = match names {
        [] if debt.unrecorded.is_none() || judged.is_some() => return,
        [] => "the work tree".to_owned(),
        names => some_of(names, 5),
    };
    let is_elsewhere = debt.root.path != situation.facts.project.root.path;
    let place = if is_elsewhere { format!(" (in {})", debt.root.path.display()) } else { String::new() };
    let advice = if !situation.config().gate.is_on() {
        format!(
            "There is no gate in {PROJECT_FILE} any more. If a stash or a checkout took it, bring it back."
        )
    } else if situation.ledger.gate_is_paused {
        "The gate is paused. To turn it on again, type: ! hookgate resume".to_owned()
    } else if debt.root.path != situation.facts.project.gate_root().path {
        format!(
            "To test it now, type: ! (cd {} && hookgate gate)",
            shell_word(&debt.root.path.to_string_lossy())
        )
    } else {
        "To test it now, type: ! hookgate gate".to_owned()
    };
    let headline = format!("gate: unproved: no gate has passed the changes to {what}{place}");
    out.say_as(RULE.id, Severity::Warning, headline).only_for(Audience::User).advise(advice);
}

/// Work that was committed on a branch, and then left there, is no longer in the tree.
fn tell_of_left_branches(debt: &Debt, situation: &Situation, out: &mut Decision) {
    for branch in &debt.left_branches {
        let names = owed::unproved_in(&debt.root, branch, situation);
        if !names.is_empty() {
            let headline = format!(
                "gate: unproved: no gate has passed {} as it is on the branch {branch}",
                some_of(&names, 5)
            );
            out.say_as(RULE.id, Severity::Warning, headline).only_for(Audience::User);
        }
    }
}

fn tell_of_deleted_tests(debt: &Debt, situation: &Situation, out: &mut Decision) {
    let is_test = situation.config().gate.is_test();
    let changed_tests = || debt.changes.0.iter().filter(|(name, _)| is_test(name));
    let has_moved = |gone: &Change| changed_tests().any(|(_, other)| other.now == gone.original);
    let deleted =
        changed_tests().filter(|(_, change)| change.now.is_none() && !change.is_told && !has_moved(change));
    let names = some_of(deleted.map(|(name, _)| name), 10);
    if !names.is_empty() {
        out.say_as(RULE.id, Severity::Warning, format!("gate: test files were deleted: {names}"))
            .only_for(Audience::User);
    }
}
