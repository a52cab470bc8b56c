use super::{Case, Decision, Rule, RuleId};

pub const RULE: Rule = Rule {
    id: RuleId::Worktree,
    name: "worktree",
    doc: "\
No `isolation: \"worktree\"` for the agents of a `forge` run.

An isolated agent sees neither the workspace nor the other tasks' changes, and its own work would miss
the run's commits.",
    switchable: true,
    allowable: true,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    if case.facts.event.upcoming_spawn().is_some_and(|spawn| spawn.in_worktree)
        && let Some(run) = case.own_runs().find(|run| run.pipeline.shared_tree)
    {
        out.block(format!("worktree: the agents of {} must share its work tree", run.name()))
            .about(run)
            .advise(
                "Start the agent again without `isolation`, so that its changes land on the run's branch.",
            );
    }
}
