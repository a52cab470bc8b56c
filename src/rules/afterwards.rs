use std::path::PathBuf;

use super::read_only::Loss;
use super::{Action, Case, Decision, Level, Rule, RuleId, in_force};
use crate::base::ids::RunId;
use crate::base::quoting::shell_word;
use crate::base::words::some_of;
use crate::ledger::SessionChange;

pub const RULE: Rule = Rule {
    id: RuleId::Afterwards,
    name: "afterwards",
    doc: "\
Finds the breaches of R1, R2 and R5 that a command's text cannot show.

When a command has unknown effects, as `python3 -c …` or `make gen` has, hookgate compares the branch,
HEAD and, in a read-only phase, the work tree before and after the call, whether it succeeds or fails.
In a read-only phase it also compares the stashes, the branches and the ignored files that R1 protects.
A breach gives exit 2 and names what changed. Nothing is reverted, and a person's editor or another
agent may have made the change. What a background command does after its call returns is not seen.

Calls whose effects are known pay nothing for this.",
    switchable: true,
    allowable: false,
    check,
};

/// What happened in one run's work tree during a call. Only what a rule forbade at its start is filled in.
#[derive(Debug)]
pub struct Observation {
    pub run: RunId,
    /// The branch before the call.
    pub branch: Option<String>,
    pub left_branch: bool,
    pub wrote: Vec<PathBuf>,
    pub lost: Vec<Loss>,
    pub committed: bool,
    pub visited_protected: Option<String>,
}

const CAVEAT: &str =
    "Nothing was reverted, and the user or another agent may have done this rather than your command.";

fn check(case: &Case, out: &mut Decision) {
    let is_opaque = case.facts.event.upcoming().is_some() && case.facts.has_unknown_effects();
    if is_opaque && case.all_runs().next().is_some() {
        let config = case.facts.config();
        let watched = case.scoped_runs().map(|(run, scope)| (run.clone(), in_force(run, scope, config)));
        out.actions.push(Action::Watch(watched.collect()));
    }
    for seen in &case.facts.observed {
        report(seen, case, out);
        if seen.left_branch {
            out.record(SessionChange::Held(seen.run.clone()));
        }
    }
}

fn report(seen: &Observation, case: &Case, out: &mut Decision) {
    let mut breach = |rule, headline: String, advice: &str| {
        out.say_as(rule, Level::Block, headline).advise(format!("{CAVEAT} {advice}")).run =
            Some(seen.run.clone());
    };
    if let Some(branch) = &seen.visited_protected {
        let run = case.facts.runs.unfinished.iter().find(|run| run.id == seen.run);
        let protected = run.map_or(branch.clone(), |run| run.protected_branches(case.facts.config()));
        let way_back = match seen.branch.as_ref().filter(|_| seen.left_branch) {
            Some(own) => format!("Go back with `git switch {}`, and tell the user.", shell_word(own)),
            None => "Tell the user, and do not run this command again during the run.".to_owned(),
        };
        breach(
            RuleId::ProtectedBranch,
            format!("R5: HEAD moved to {branch} during this call, but {protected} is off limits in a run"),
            &way_back,
        );
    }
    if seen.committed {
        let advice = "Leave the commit as it is and mention it in your report. Make no others before the batch-commit.";
        breach(
            RuleId::ParallelCommit,
            "R2: a commit was made during this call, while parallel tasks run".to_owned(),
            advice,
        );
    }
    if !seen.wrote.is_empty() {
        let paths = some_of(seen.wrote.iter().map(|path| case.facts.shown(path)), 10);
        let advice = "Tell the user which files changed, and keep further writes inside the run's workspace.";
        breach(
            RuleId::ReadOnly,
            format!("R1: the phase is read-only, but during this call these changed: {paths}"),
            advice,
        );
    }
    if !seen.lost.is_empty() {
        let lost = some_of(seen.lost.iter().map(|loss| loss.describe(case.facts)), 10);
        let mut advice = "Tell the user at once, and do not run this command again in this phase.".to_owned();
        for loss in &seen.lost {
            if let Loss::Branch { name, tip } = loss {
                advice.push_str(&format!(" {name} was at {tip}."));
            }
        }
        breach(
            RuleId::ReadOnly,
            format!("R1: the phase is read-only, but this call destroyed or altered {lost}"),
            &advice,
        );
    }
}
