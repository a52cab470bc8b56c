use super::{Case, Decision, Rule, RuleId};
use crate::base::words::some_of;
use crate::pipeline::run::Run;
use crate::shell::{Effect, Repo};

pub const RULE: Rule = Rule {
    id: RuleId::ParallelCommit,
    name: "R2",
    doc: "\
No commits in the run's work tree while parallel tasks run.

Agents that share a work tree would commit each other's half-done files. Blocked are `git commit`,
`merge`, `cherry-pick`, `revert`, `am`, `rebase` and `pull`, unless told not to commit. The orchestrator
makes one batch commit when the tasks are done.

Parallel tasks run when one is `in_progress`, or when the phase is in progress, the next ready tasks are
parallel and unfinished, and no batch commit is due. The rule binds other sessions in that work tree too.",
    switchable: true,
    allowable: true,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    for effect in case.facts.upcoming_effects() {
        let Effect::Commit { repo, verb } = effect else { continue };
        let is_busy = |run: &&Run| is_tree_of(run, repo) && !run.parallel_tasks().is_empty();
        let Some(run) = case.all_runs().find(is_busy) else { continue };
        let tasks = some_of(run.parallel_tasks().iter().map(ToString::to_string), 8);
        out.block(format!("R2: no `git {verb}` while parallel tasks run ({tasks})")).about(run).advise(
            "Leave your changes in the work tree and report them. The orchestrator makes one batch-commit \
             when all the parallel tasks are done.",
        );
        return;
    }
}

fn is_tree_of(run: &Run, repo: &Repo) -> bool {
    match repo {
        Repo::WorkTree(tree) => tree == run.root.tree(),
        Repo::NoneAt(folder) => folder.starts_with(run.root.tree()),
        Repo::Unknown => false,
    }
}
