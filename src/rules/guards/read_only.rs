use std::collections::BTreeSet;

use crate::base::words::some_of;
use crate::pipeline::run::Run;
use crate::project::places::Place;
use crate::rules::{Action, Afterwards, Breach, Decision, Loss, Observation, Rule, RuleId, Situation};
use crate::shell::{Command, Effect, Repo, Write, WriteKind};

pub const RULE: Rule = Rule {
    id: RuleId("R1"),
    doc: "\
No writes outside the workspace while a read-only phase is in progress.

This covers Edit, Write and NotebookEdit, and what a shell command writes, moves or deletes. `..` and
symbolic links are resolved, also for files that do not exist yet. In `forge`, phase-1 and phase-2 are
read-only.

These may still be written: the workspaces of unfinished runs, files that git ignores, the inside of
`.git`, devices and, outside the project, temporary folders and the client's plan and memory folders. If
HEAD has left the run's branch, a plain `git switch` back to it is allowed.

Even there, nothing may be destroyed that no commit can bring back:

- An ignored file such as `.env` or a database, unless it is known to be rebuildable (build output,
  caches, dependencies and logs) or an agent made it in this phase.
- Git's objects and stashes, commits that only one branch, tag or other ref holds, and git's HEAD, index,
  config and hooks. Fetching, a plain `git gc`, `git config` and deleting a merged branch stay free.
- Uncommitted work in another work tree of the repository, and commits that only that tree holds.",
    switchable: true,
    allowable: true,
    in_force: |run, _| run.is_read_only(),
    forbids: Some(|_, _| "writes outside its workspace, as this phase is read-only".to_owned()),
    afterwards: Some(Afterwards { compares_files: true, judge: breaches }),
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    let Some(run) = situation.runs_under(&RULE).next() else { return };
    if !situation.is_before_call() {
        return;
    }
    let writes: Vec<_> = situation.writes().collect();
    let (mut forbidden, mut free) = (Vec::new(), Vec::new());
    for (write, place) in writes.iter().copied().zip(situation.probe.places(&writes, &run.root)) {
        match place {
            Place::Workspace | Place::Git => {}
            Place::Ignored | Place::Temporary => free.push(write),
            Place::Specs | Place::Content | Place::Outside if is_way_back(write, run, situation) => {}
            Place::Specs | Place::Content | Place::Outside => forbidden.push(write),
        }
    }
    forbid_changes(forbidden, run, situation, out);
    forbid_losses(&situation.probe.losses(run, &free), run, situation, out);
    if !free.is_empty() {
        out.act_if_allowed(Action::Claim(Box::new(run.clone()), free.into_iter().cloned().collect()));
    }
}

fn forbid_changes(mut writes: Vec<&Write>, run: &Run, situation: &Situation, out: &mut Decision) {
    if writes.is_empty() {
        return;
    }
    writes.dedup_by_key(|write| &write.path);
    let facts = situation.facts;
    let describe = |write: &Write| match write.kind {
        WriteKind::Within if write.path == run.root.tree() => "files in the work tree".to_owned(),
        WriteKind::Within => format!("files in {}", facts.shown(&write.path)),
        _ => facts.shown(&write.path),
    };
    let targets = some_of(writes.into_iter().map(describe), 3);
    let headline = format!("R1: {} is read-only, and this would change {targets}", run.state.current_phase);
    let advice = format!(
        "Write your findings under {}/ and scratch files in a temporary folder. Describe the change there; it \
         can be made once this phase is complete.",
        facts.way_to(run)
    );
    out.block(headline).about(run).advise(advice);
}

fn forbid_losses(losses: &[Loss], run: &Run, situation: &Situation, out: &mut Decision) {
    if losses.is_empty() {
        return;
    }
    let lost = some_of(losses.iter().map(|loss| loss.describe(situation.facts)), 3);
    let mut reasons: Vec<_> = losses.iter().map(Loss::advice).collect();
    reasons.dedup();
    let headline =
        format!("R1: {} is read-only, and this would destroy or alter {lost}", run.state.current_phase);
    let advice =
        format!("{} If it has to go, say so in your findings under {}/.", reasons.join(" "), run.name());
    out.block(headline).about(run).advise(advice);
}

/// Whether `write` is only what a switch back to the run's branch does. Other rules advise that switch, so
/// it must be possible.
fn is_way_back(write: &Write, run: &Run, situation: &Situation) -> bool {
    if !run.is_on_another_branch() || write.kind != WriteKind::Within || write.path != run.root.tree() {
        return false;
    }
    situation
        .causes_of(write)
        .all(|cause| cause.is_some_and(|command| switches_back(command, run, situation)))
}

/// Whether `command` is a plain switch to the run's branch.
pub fn switches_back(command: &Command, run: &Run, situation: &Situation) -> bool {
    situation.analysis().caused().any(|(cause, effect)| match effect {
        Effect::Switch { repo: Repo::WorkTree(tree), branch, keeps_edits: true } => {
            cause.is_some_and(|cause| cause.id == command.id)
                && tree == run.root.tree()
                && run.branch() == Some(branch)
        }
        _ => false,
    })
}

/// Whether all that a call did to HEAD was to return it to the run's branch.
fn took_way_back(seen: &Observation, situation: &Situation) -> bool {
    let run = situation.facts.runs.unfinished.iter().find(|run| run.id == seen.run);
    let is_back = run.is_some_and(|run| run.branch().is_some() && run.branch() == run.checked_out.as_deref());
    seen.left_branch && is_back && !seen.committed
}

fn breaches(seen: &Observation, situation: &Situation) -> Vec<Breach> {
    let mut breaches = Vec::new();
    let mut changed = BTreeSet::from_iter(&seen.wrote);
    if !took_way_back(seen, situation) {
        changed.extend(&seen.changed_with_head);
    }
    if !changed.is_empty() {
        let paths = some_of(changed.into_iter().map(|path| situation.facts.shown(path)), 10);
        breaches.push(Breach {
            headline: format!("R1: the phase is read-only, but during this call these changed: {paths}"),
            advice: "Tell the user which files changed, and keep further writes inside the run's workspace."
                .to_owned(),
        });
    }
    if !seen.lost.is_empty() {
        let lost = some_of(seen.lost.iter().map(|loss| loss.describe(situation.facts)), 10);
        let mut advice = "Tell the user at once, and do not run this command again in this phase.".to_owned();
        for loss in &seen.lost {
            if let Loss::Branch { name, tip } = loss {
                advice.push_str(&format!(" {name} was at {tip}."));
            }
        }
        let headline = format!("R1: the phase is read-only, but this call destroyed or altered {lost}");
        breaches.push(Breach { headline, advice });
    }
    breaches
}
