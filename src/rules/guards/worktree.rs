use crate::rules::{Decision, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("worktree"),
    doc: "\
No `isolation: \"worktree\"` for the agents of a `forge` run.

An isolated agent sees neither the workspace nor the other tasks' changes, and its own work would miss
the run's commits.",
    switchable: true,
    allowable: true,
    in_force: |run, _| run.pipeline.shared_tree,
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    if situation.facts.event.upcoming_spawn().is_some_and(|spawn| spawn.in_worktree)
        && let Some(run) = situation.runs_under(&RULE).next()
    {
        out.block(format!("worktree: the agents of {} must share its work tree", run.name()))
            .about(run)
            .advise(
                "Start the agent again without `isolation`, so that its changes land on the run's branch.",
            );
    }
}
