use crate::base::words::some_of;
use crate::config::Trigger;
use crate::pipeline::run::Run;
use crate::rules::matching::{self, Deed};
use crate::rules::{Afterwards, Breach, Decision, Observation, Rule, RuleId, Situation};
use crate::shell::{Command, Repo};

pub const RULE: Rule = Rule {
    id: RuleId("R2"),
    doc: "\
No commits in the run's work tree while parallel tasks run.

Agents that share a work tree would commit each other's half-done files. Blocked are `git commit`,
`merge`, `cherry-pick`, `revert`, `am`, `rebase` and `pull`, unless told not to commit. The orchestrator
makes one batch commit when the tasks are done.

Parallel tasks run when one is `in_progress`, or when the phase is in progress, the next ready tasks are
parallel and unfinished, and no batch commit is due. The rule binds other sessions in that work tree too.",
    switchable: true,
    allowable: true,
    in_force: |run, _| !run.parallel_tasks().is_empty(),
    binds_other_sessions: true,
    forbids: Some(|_, _| "commits while its parallel tasks run".to_owned()),
    afterwards: Some(Afterwards { compares_files: false, judge: breaches }),
    check,
};

fn check(situation: &Situation, out: &mut Decision) {
    if !situation.is_before_call() || situation.runs_under(&RULE).next().is_none() {
        return;
    }
    for act in matching::branch_acts(situation).filter(|act| act.sets_off(Trigger::Commit)) {
        let Deed::Branch(repo, _) = act.deed else { continue };
        let verb = act.command.and_then(Command::subcommand).unwrap_or("commit");
        let Some(run) = situation.runs_under(&RULE).find(|run| is_tree_of(run, repo)) else { continue };
        let tasks = some_of(run.parallel_tasks().iter().map(ToString::to_string), 8);
        out.block(format!("R2: no `git {verb}` while parallel tasks run ({tasks})")).about(run).advise(
            "Leave your changes in the work tree and report them. The orchestrator makes one batch-commit \
             when all the parallel tasks are done.",
        );
        return;
    }
}

pub fn is_tree_of(run: &Run, repo: &Repo) -> bool {
    match repo {
        Repo::WorkTree(tree) => tree == run.root.tree(),
        Repo::NoneAt(folder) => folder.starts_with(run.root.tree()),
        Repo::Unknown => false,
    }
}

fn breaches(seen: &Observation, _: &Situation) -> Vec<Breach> {
    Vec::from_iter(seen.committed.then(|| Breach {
        headline: "R2: a commit was made during this call, while parallel tasks run".to_owned(),
        advice: "Leave the commit as it is and mention it in your report. Make no others before the batch-commit.".to_owned(),
    }))
}
