use super::kill_switch;
use crate::config::Limit;
use crate::pipeline::halt::HaltReason;
use crate::pipeline::run::Run;
use crate::pipeline::state::Retries;
use crate::rules::{Decision, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("iterations"),
    doc: "\
A retry loop gets at most `max_iterations` rounds.

When an agent is started, the iteration is the current loop's counter in `state.json` plus one:
`designRevisions`, `taskRevisions`, or the `implRetries` of a task that has not passed. The last
iteration is announced, and the one after it is blocked and halts the run.

`hookgate resume` grants a fresh budget. It moves a baseline in the ledger, and leaves the counter alone.",
    in_force: |run, _| run.phase().is_some_and(|phase| phase.counter.is_some()),
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    if situation.facts.event.upcoming_spawn().is_none() {
        return;
    }
    for run in situation.runs_under(&RULE) {
        let Some((iteration, name)) = current_iteration(situation, run) else { continue };
        let most = situation.limits(Some(run)).get(Limit::MaxIterations);
        if iteration > most {
            let advice = format!(
                "The {name} loop of {} has used its {most} iterations, and another round is unlikely to end \
                 differently. Stop here and tell the user what keeps failing, what was tried, and what might \
                 get it unstuck: a smaller task, another approach or a stronger model. Only they can grant a \
                 fresh budget, by typing: ! hookgate resume",
                run.name()
            );
            let verdict = out.block("Max iterations reached — pipeline stopped");
            verdict.about(run).measure("iteration", iteration).advise(advice);
            kill_switch::pull(run, HaltReason::MaxIterations, situation, out);
        } else if iteration == most && run.halt.is_none() {
            out.warn(format!("Iteration {iteration}/{most} — final attempt"))
                .about(run)
                .measure("iteration", iteration)
                .advise(format!("If this round of the {name} loop fails too, the pipeline stops."));
        }
    }
}

/// The furthest that any loop of the current phase has come, and that loop's name.
fn current_iteration(situation: &Situation, run: &Run) -> Option<(u64, String)> {
    let counters = run.state.retries(run.phase()?.counter.as_ref()?);
    let spent = |retries: &Retries| situation.ledger.retries_spent(run, retries);
    counters.into_iter().map(|retries| (spent(&retries) + 1, retries.name)).max()
}
