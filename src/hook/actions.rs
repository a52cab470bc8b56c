//! The work that rules ask for but cannot do themselves.

use super::{Inquiry, losses, watch};
use crate::delivery::{Activity, Delivery, NO_REPOSITORY};
use crate::gate::frozen::FrozenTests;
use crate::pipeline::halt::{Halt, Reason};
use crate::pipeline::run::Run;
use crate::rules::event::Event;
use crate::rules::{Action, Decision, Facts, Level, RuleId};
use crate::sys::env::Env;

pub fn perform(inquiry: &Inquiry, decision: &mut Decision, env: &Env) {
    let facts = &inquiry.facts;
    for action in std::mem::take(&mut decision.actions) {
        match action {
            Action::FinalCommit(run) => final_commit(&run, &delivery_of(&run, inquiry, env), facts, decision),
            _ if facts.manual => {}
            Action::Note(run, activity) => note(&run, &delivery_of(&run, inquiry, env), activity),
            Action::Halt(run, reason) => halt(&run, &reason, inquiry, decision),
            Action::Claim(_) | Action::Watch(_) | Action::Thaw(..) if decision.blocks() => {}
            Action::Claim(run) => losses::claim_new_paths(&run, facts),
            Action::Thaw(run, names) => thaw(&run, &names),
            Action::Watch(watched) => begin_watch(watched, facts, decision),
        }
    }
    if matches!(facts.event, Event::SessionStart(_)) && !facts.manual {
        watch::sweep(facts);
    }
}

fn thaw(run: &Run, names: &[String]) {
    if let Ok(Some(mut record)) = FrozenTests::read(&run.workspace) {
        record.frozen.retain(|name, _| !names.contains(name));
        // If this fails, green names the file, as for any other change.
        record.write(&run.workspace).ok();
    }
}

/// A rule that a person has lifted for this call is not checked after it either.
fn begin_watch(mut watched: Vec<(Run, Vec<RuleId>)>, facts: &Facts, decision: &Decision) {
    for lifted in decision.verdicts.iter().filter(|verdict| verdict.level == Level::Override) {
        watched.iter_mut().for_each(|(_, rules)| rules.retain(|rule| *rule != lifted.rule));
    }
    // The state folder's faults are reported with the ledger's.
    watch::begin(watched, facts).ok();
}

fn halt(run: &Run, reason: &Reason, inquiry: &Inquiry, decision: &mut Decision) {
    let halt = Halt::describe(run, reason, inquiry.ledger().last_output(&run.id), inquiry.facts.now);
    let verdict = match halt.write(&run.workspace) {
        Ok(()) => decision.say_as(RuleId::KillSwitch, Level::Banner, Halt::BANNER).advise(halt.summary(run)),
        Err(error) => decision.say_as(
            RuleId::FailOpen,
            Level::Tell,
            format!("hookgate: the run is not halted: {error:#}"),
        ),
    };
    verdict.about(run);
}

fn delivery_of<'a>(run: &'a Run, inquiry: &'a Inquiry, env: &'a Env) -> Delivery<'a> {
    Delivery::new(run, &inquiry.facts.project, inquiry.ledger(), env)
}

/// A failure is left for `hookgate next` to report, which writes in the same folder.
fn note(run: &Run, delivery: &Delivery, activity: Activity) {
    let changes_hands = matches!(activity, Activity::AgentStarted(_) | Activity::AgentStopped(_));
    delivery.note(activity).ok();
    if changes_hands && run.works_towards_commit() {
        delivery.look().ok();
    }
}

fn final_commit(run: &Run, delivery: &Delivery, facts: &Facts, decision: &mut Decision) {
    let outcome = run.root.repo.as_ref().map(|repo| delivery.final_commit(repo, facts.manual));
    let is_trouble = outcome.as_ref().is_some_and(|outcome| outcome.is_trouble());
    let text = outcome.map_or(format!("No final commit: {NO_REPOSITORY}"), |outcome| outcome.to_string());
    let level = if is_trouble { Level::Warn } else { Level::Inform };
    let (headline, details) = text.split_once('\n').unwrap_or((&text, ""));
    decision.say_as(RuleId::FinalCommit, level, headline).about(run).advise(details);
}
