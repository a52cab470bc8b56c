use super::{Case, Decision, Rule, RuleId};
use crate::base::quoting::shell_word;
use crate::pipeline::run::Run;
use crate::shell::{Effect, Repo};

pub const RULE: Rule = Rule {
    id: RuleId::ProtectedBranch,
    name: "R5",
    doc: "\
No moving HEAD onto a protected branch during a run.

The spelling does not matter: `git switch main`, `checkout -`, `@{-1}`, `origin/main`, `--detach`,
`rebase x main` and aliases are all blocked. `git checkout main -- file` and `git switch -c x main` are
fine. Another repository or work tree is exempt when it can be shown to be another one.

The remote's default branch is protected, and so are those that `protected_branches` lists. The rule binds
other sessions in that work tree too.",
    switchable: true,
    allowable: true,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    let config = case.facts.config();
    for effect in case.facts.upcoming_effects() {
        let Effect::Switch { repo, branch, .. } = effect else { continue };
        let Some(run) = case.all_runs().find(|run| run.protects(branch, config) && may_be_tree_of(run, repo))
        else {
            continue;
        };
        let (protected, name, word) = (run.protected_branches(config), run.name(), shell_word(branch));
        out.block(format!(
            "R5: no switch to {protected} while {name} is active, and this moves HEAD to {branch}"
        ))
        .about(run)
        .advise(format!(
            "Stay on {}. To look at {branch} from here, use `git log {word}` or `git diff {word}`.",
            run.branch().unwrap_or("the run's branch")
        ));
        return;
    }
}

fn may_be_tree_of(run: &Run, repo: &Repo) -> bool {
    !matches!(repo, Repo::WorkTree(tree) if tree != run.root.tree())
}
