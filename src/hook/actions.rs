//! The work that rules ask for but cannot do themselves.

use crate::git::final_commit::FinalCommit;
use crate::pipeline::run::Run;
use crate::rules::{Action, Decision, Facts, Level, RuleId};

pub fn perform(facts: &Facts, decision: &mut Decision) {
    for action in std::mem::take(&mut decision.actions) {
        match action {
            Action::FinalCommit(run) => final_commit(&run, facts, decision),
        }
    }
}

fn final_commit(run: &Run, facts: &Facts, decision: &mut Decision) {
    let (level, text) = match &run.root.repo {
        None => (Level::Inform, "No final commit: the project is not a git repository".to_owned()),
        Some(repo) => {
            let outcome = FinalCommit {
                repo,
                workspace: &run.workspace,
                branch: run.branch(),
                config: facts.config(),
                push: !run.state.skip_pr,
                dry_run: facts.manual,
            }
            .run();
            (if outcome.is_trouble() { Level::Warn } else { Level::Inform }, outcome.to_string())
        }
    };
    let (headline, details) = text.split_once('\n').unwrap_or((&text, ""));
    decision.say_as(RuleId::FinalCommit, level, headline).about(run).advise(details);
}
