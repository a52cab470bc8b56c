use crate::pipeline::definition;
use crate::pipeline::run::{Owner, Run};
use crate::pipeline::state::Status;
use crate::pipeline::tasks::TaskId;
use crate::rules::steps::{RunStep, Verb};
use crate::rules::{Decision, Rule, RuleId, Situation};
use crate::shell::UNKNOWN_PART;

pub const RULE: Rule = Rule {
    id: RuleId("checkpoint"),
    doc: "\
An agent cannot complete a checkpoint, or a task that needs a person, by any verb.

This is the hook's half of state guard 3e. `hookgate state phase-complete` cannot tell who runs it, so
pre-tool blocks it where it would stand in for a person. A run that claude-forge's server owns keeps its
own way of asking.",
    in_force: |run, _| has_decision_for_person(run),
    binds_other_sessions: true,
    check,
    ..Rule::DEFAULT
};

fn has_decision_for_person(run: &Run) -> bool {
    let is_open = |id: &String| !run.state.skipped_phases.contains(id);
    run.state.status == Status::AwaitingHuman
        || run.state.tasks.any(|task| task.is_human_gate())
        || run.pipeline.phases.iter().any(|phase| phase.is_checkpoint() && is_open(&phase.id))
}

fn check(situation: &Situation, out: &mut Decision) {
    let steps = situation.upcoming_steps();
    let is_guarded = |step: &&RunStep| {
        (step.by_hookgate || step.run.owner == Owner::Hookgate) && !situation.ledger.is_paused(&step.run.id)
    };
    if let Some(step) = steps.iter().filter(is_guarded).find(|step| decides_for_person(step, steps.len() > 1))
    {
        out.block(format!("3e: only a person can pass this checkpoint of {}", step.run.name()))
            .about(&step.run)
            .advise(
                "Show the user what is to be approved, and end your turn. They can type: ! hookgate approve",
            );
    }
}

/// With `is_chained`, an earlier step of the same call may first make the run wait.
fn decides_for_person(step: &RunStep, is_chained: bool) -> bool {
    let (state, subject) = (&step.run.state, step.subject.as_deref().unwrap_or_default());
    let is_waiting = state.status == Status::AwaitingHuman;
    match step.verb {
        Verb::PhaseComplete | Verb::SkipPhase => {
            let phase = if subject.contains(UNKNOWN_PART) {
                step.run.phase()
            } else {
                step.run.pipeline.phase(subject)
            };
            phase.is_some_and(|phase| {
                let is_open = !state.skipped_phases.contains(&phase.id);
                let may_wait = phase.is_checkpoint()
                    || (is_chained && phase.step == Some(definition::BuiltinStep::PostToSource));
                (may_wait && is_open) || (is_waiting && phase.id == state.current_phase)
            })
        }
        Verb::TaskUpdate => match subject.parse() {
            Ok(number) => state.tasks.get(TaskId(number)).is_some_and(|task| task.is_human_gate()),
            Err(_) => is_waiting,
        },
        Verb::ForgeLoop | Verb::SetAutoApprove | Verb::PhaseStart => is_waiting && !step.by_hookgate,
        Verb::OwnLoop | Verb::Other => false,
    }
}
