use crate::base::quoting::shell_word;
use crate::config::{PROTECTED, Trigger};
use crate::pipeline::run::Run;
use crate::rules::matching::{self, Matcher, Subject};
use crate::rules::{Afterwards, Breach, Decision, Observation, Rule, RuleId, Situation};
use crate::shell::Repo;

pub const RULE: Rule = Rule {
    id: RuleId("R5"),
    doc: "\
No moving HEAD onto a protected branch during a run.

The spelling does not matter: `git switch main`, `checkout -`, `@{-1}`, `origin/main`, `--detach`,
`rebase x main` and aliases are all blocked. `git checkout main -- file` and `git switch -c x main` are
fine. Another repository or work tree is exempt when it can be shown to be another one.

The remote's default branch is protected, and so are those that `protected_branches` lists. The rule binds
other sessions in that work tree too.",
    switchable: true,
    allowable: true,
    in_force: |_, _| true,
    binds_other_sessions: true,
    forbids: Some(|run, config| format!("switching to {}", run.protected_branches(config))),
    afterwards: Some(Afterwards { compares_files: false, judge: breaches }),
    check,
};

fn check(situation: &Situation, out: &mut Decision) {
    if !situation.is_before_call() || situation.runs_under(&RULE).next().is_none() {
        return;
    }
    let patterns = [PROTECTED.to_owned()];
    for run in situation.runs_under(&RULE) {
        let is_protected = |branch: &str| run.protects(branch, situation.config());
        let is_concerned = |repo: &Repo| may_be_tree_of(run, repo);
        let matcher = Matcher::new(Trigger::Switch, &patterns, &is_protected, &is_concerned, situation);
        let mut subjects = matching::branch_acts(situation).flat_map(|act| matcher.subjects(&act));
        if let Some(Subject::Branch(branch)) = subjects.next() {
            return refuse(branch, run, situation, out);
        }
    }
}

fn refuse(branch: &str, run: &Run, situation: &Situation, out: &mut Decision) {
    let protected = run.protected_branches(situation.config());
    let headline = format!(
        "R5: no switch to {protected} while {} is active, and this moves HEAD to {branch}",
        run.name()
    );
    let own = run.branch().unwrap_or("the run's branch");
    let word = shell_word(branch);
    let advice =
        format!("Stay on {own}. To look at {branch} from here, use `git log {word}` or `git diff {word}`.");
    out.block(headline).about(run).advise(advice);
}

fn may_be_tree_of(run: &Run, repo: &Repo) -> bool {
    !matches!(repo, Repo::WorkTree(tree) if tree != run.root.tree())
}

fn breaches(seen: &Observation, situation: &Situation) -> Vec<Breach> {
    let config = situation.config();
    let Some(run) = situation.facts.runs.unfinished.iter().find(|run| run.id == seen.run) else {
        return Vec::new();
    };
    let Some(branch) = seen.visited.iter().find(|branch| run.protects(branch, config)) else {
        return Vec::new();
    };
    let protected = run.protected_branches(config);
    let headline =
        format!("R5: HEAD moved to {branch} during this call, but {protected} is off limits in a run");
    let advice = match &seen.branch {
        Some(own) if seen.left_branch => {
            format!("Go back with `git switch {}`, and tell the user.", shell_word(own))
        }
        _ => "Tell the user, and do not run this command again during the run.".to_owned(),
    };
    vec![Breach { headline, advice }]
}
