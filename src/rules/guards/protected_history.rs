use crate::config::{PROTECTED, Trigger};
use crate::pipeline::run::Run;
use crate::rules::matching::{self, Matcher, Subject};
use crate::rules::{Afterwards, Breach, Decision, Observation, Rule, RuleId, Situation};
use crate::shell::Repo;

pub const RULE: Rule = Rule {
    id: RuleId("protected-history"),
    doc: "\
No commit on or push to a protected branch during a run, from any work tree.

A push is judged by where it lands. Pulling a branch's own upstream is no commit, and other repositories are
free. The remote's default branch is protected, and so are those that `protected_branches` lists.",
    switchable: true,
    allowable: true,
    in_force: |_, _| true,
    forbids: Some(|run, config| format!("commits on and pushes to {}", run.protected_branches(config))),
    afterwards: Some(Afterwards { compares_files: false, judge: breaches }),
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    if !situation.is_before_call() {
        return;
    }
    for run in situation.runs_under(&RULE) {
        let Some((deed, branch)) = forbidden(run, situation) else { continue };
        let headline = format!("protected-history: no {deed} {branch} while {} is active", run.name());
        let own = run.branch().filter(|own| *own != branch).unwrap_or("a branch of its own");
        out.block(headline)
            .about(run)
            .advise(format!("Keep the work on {own}. It reaches {branch} by a pull request."));
        return;
    }
}

fn forbidden(run: &Run, situation: &Situation) -> Option<(&'static str, String)> {
    let patterns = [PROTECTED.to_owned()];
    let is_protected = |branch: &str| run.protects(branch, situation.config());
    let is_concerned = |repo: &Repo| {
        matches!(repo, Repo::WorkTree(tree) if tree == run.root.tree()) || situation.is_of_project(repo)
    };
    matching::branch_acts(situation).find_map(|act| {
        let (trigger, deed) = if act.kind == Trigger::Commit {
            (Trigger::Commit, "commit on")
        } else {
            (Trigger::Push, "push to")
        };
        let matcher = Matcher::new(trigger, &patterns, &is_protected, &is_concerned, situation);
        let Subject::Branch(branch) = matcher.subjects(&act).pop()? else { return None };
        Some((deed, branch.to_owned()))
    })
}

fn breaches(seen: &Observation, situation: &Situation) -> Vec<Breach> {
    let run = situation.facts.runs.unfinished.iter().find(|run| run.id == seen.run);
    let branch = seen
        .committed_on
        .iter()
        .find(|branch| run.is_some_and(|run| run.protects(branch, situation.config())));
    Vec::from_iter(branch.map(|branch| Breach {
        headline: format!("protected-history: a commit was made on {branch} during this call"),
        advice: "Leave it as it is, do not push it, and tell the user.".to_owned(),
    }))
}
