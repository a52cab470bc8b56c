//! The work that rules ask for but cannot do themselves.

use super::{HookCall, losses, rule_watch, watch};
use crate::delivery::{Activity, Delivery, NO_REPOSITORY};
use crate::driver;
use crate::gate::frozen::FrozenTests;
use crate::pipeline::halt::{Halt, HaltReason};
use crate::pipeline::run::Run;
use crate::rules::event::Event;
use crate::rules::{Action, Audience, Decision, DutyAction, RuleId, Severity};

pub fn perform(call: &HookCall, decision: &mut Decision) {
    let facts = &call.facts;
    for (rule, action) in std::mem::take(&mut decision.actions) {
        match action {
            Action::FinalCommit(run) => final_commit(rule, &run, call, decision),
            _ if facts.manual => {}
            Action::Halt(run, reason) => halt(rule, &run, &reason, call, decision),
            Action::Note(run, activity) => note(&run, activity, call),
            Action::Claim(run, writes) => losses::claim_new_paths(&run, facts, &writes),
            Action::Thaw(run, names) => thaw(&run, &names),
            // The state folder's faults are reported with the ledger's.
            Action::Watch(watched) => drop(watch::begin(watched, facts)),
            Action::WatchForRules(rules) => drop(rule_watch::begin(&rules, &call.probe())),
            Action::Duty(action) => follow_duty(rule, action, call, decision),
        }
    }
    if matches!(facts.event, Event::SessionStart(_)) && !facts.manual {
        watch::sweep(facts);
    }
}

fn follow_duty(rule: RuleId, action: DutyAction, call: &HookCall, decision: &mut Decision) {
    let probe = call.probe();
    let Some(duty) = probe.duty() else { return };
    match action {
        DutyAction::BeginCall(note, whereabouts) => {
            let text =
                || call.memo.arguments.as_ref().and_then(|arguments| arguments.text()).unwrap_or_default();
            if let Err(error) = duty.begin_call(*note, &whereabouts, text) {
                let headline = format!("gate: what this call changes will not be tested: {error:#}");
                decision.say_as(rule, Severity::Warning, headline).only_for(Audience::User);
            }
        }
        DutyAction::Note(event) => duty.note(&event),
        DutyAction::BeginTurn => duty.begin_turn(),
        DutyAction::Proved(root, names) => duty.forget(&root, &names),
        DutyAction::EndTurn { goes_on } => duty.end_turn(goes_on),
        DutyAction::Start { by_clear } => duty.start(by_clear),
        DutyAction::HandOver => duty.hand_over(),
    }
}

fn thaw(run: &Run, names: &[String]) {
    if let Ok(Some(mut record)) = FrozenTests::read(&run.workspace) {
        record.frozen.retain(|name, _| !names.contains(name));
        // If this fails, green names the file, as for any other change.
        record.write(&run.workspace).ok();
    }
}

fn halt(rule: RuleId, run: &Run, reason: &HaltReason, call: &HookCall, decision: &mut Decision) {
    let verdict = match driver::halt(run, reason, call.ledger(), call.facts.now) {
        Ok(halt) => decision.say_as(rule, Severity::Halt, Halt::BANNER).advise(halt.summary(run)),
        Err(error) => {
            let headline = format!("hookgate: the run is not halted: {error:#}");
            decision.say_as(rule, Severity::Warning, headline).only_for(Audience::User)
        }
    };
    verdict.about(run);
}

/// A failure is left for `hookgate next` to report, which writes in the same folder.
fn note(run: &Run, activity: Activity, call: &HookCall) {
    let delivery = delivery_of(run, call);
    let changes_hands = matches!(activity, Activity::AgentStarted(_) | Activity::AgentStopped(_));
    delivery.note(activity).ok();
    if changes_hands && run.works_towards_commit() {
        delivery.look().ok();
    }
}

fn final_commit(rule: RuleId, run: &Run, call: &HookCall, decision: &mut Decision) {
    let outcome =
        run.root.repo.as_ref().map(|repo| delivery_of(run, call).final_commit(repo, call.facts.manual));
    let is_incomplete = outcome.as_ref().is_some_and(|outcome| outcome.is_incomplete());
    let text = outcome.map_or(format!("No final commit: {NO_REPOSITORY}"), |outcome| outcome.to_string());
    let severity = if is_incomplete { Severity::Warning } else { Severity::Note };
    let (headline, details) = text.split_once('\n').unwrap_or((&text, ""));
    decision.say_as(rule, severity, headline).about(run).advise(details);
}

fn delivery_of<'a>(run: &'a Run, call: &'a HookCall) -> Delivery<'a> {
    Delivery::new(run, &call.facts.project, call.ledger(), call.memo.env)
}
