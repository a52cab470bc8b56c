use super::{Case, Decision, Rule, RuleId, kill_switch};
use crate::config::Limit;
use crate::pipeline::halt::Reason;
use crate::pipeline::run::Run;
use crate::pipeline::state::Retries;

pub const RULE: Rule = Rule {
    id: RuleId::Iterations,
    name: "iterations",
    doc: "\
A retry loop gets at most `max_iterations` rounds.

When an agent is started, the iteration is the current loop's counter in `state.json` plus one:
`designRevisions`, `taskRevisions`, or the `implRetries` of a task that has not passed. The last
iteration is announced, and the one after it is blocked and halts the run.

`hookgate resume` grants a fresh budget. It moves a baseline in the ledger, and leaves the counter alone.",
    switchable: false,
    allowable: false,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    if case.facts.event.upcoming_spawn().is_none() {
        return;
    }
    for run in case.own_runs() {
        let Some((iteration, name)) = current_iteration(case, run) else { continue };
        let most = case.limits(Some(run)).get(Limit::MaxIterations);
        if iteration > most {
            out.block("Max iterations reached — pipeline stopped").about(run).measure("iteration", iteration).advise(format!(
                "The {name} loop of {} has used its {most} iterations, and another round is unlikely to end \
                 differently. Stop here and tell the user what keeps failing, what was tried, and what might \
                 get it unstuck: a smaller task, another approach or a stronger model. Only they can grant a \
                 fresh budget, by typing: ! hookgate resume",
                run.name()
            ));
            kill_switch::pull(run, Reason::MaxIterations, case, out);
        } else if iteration == most && run.halt.is_none() {
            out.warn(format!("Iteration {iteration}/{most} — final attempt"))
                .about(run)
                .measure("iteration", iteration)
                .advise(format!("If this round of the {name} loop fails too, the pipeline stops."));
        }
    }
}

/// The furthest that any loop of the current phase has come, and that loop's name.
fn current_iteration(case: &Case, run: &Run) -> Option<(u64, String)> {
    let counters = run.state.retries(run.phase()?.counter.as_ref()?);
    // A fresh budget is noted in the ledger, in the state or in both.
    let spent = |retries: &Retries| case.ledger.retries_spent(&run.id, retries).min(run.state.spent(retries));
    counters.into_iter().map(|retries| (spent(&retries) + 1, retries.name)).max()
}
