use std::path::PathBuf;

use super::{Action, Case, Decision, Facts, Rule, RuleId};
use crate::base::words::some_of;
use crate::pipeline::run::Run;
use crate::shell::{Effect, Invocation, Repo, Write, WriteKind};
use crate::sys::paths;

pub const RULE: Rule = Rule {
    id: RuleId::ReadOnly,
    name: "R1",
    doc: "\
No writes outside the workspace while a read-only phase is in progress.

This covers Edit, Write and NotebookEdit, and what a shell command writes, moves or deletes. `..` and
symbolic links are resolved, also for files that do not exist yet. In `forge`, phase-1 and phase-2 are
read-only.

These may still be written: the workspaces of unfinished runs, files that git ignores, the inside of
`.git`, devices and, outside the project, temporary folders and Claude Code's plan and memory folders. If HEAD has
left the run's branch, a plain `git switch` back to it is allowed.

Even there, nothing may be destroyed that no commit can bring back:

- An ignored file such as `.env` or a database, unless it is known to be rebuildable (build output,
  caches, dependencies and logs) or an agent made it in this phase.
- Git's objects and stashes, commits that only one branch, tag or other ref holds, and git's HEAD, index,
  config and hooks. Fetching, a plain `git gc`, `git config` and deleting a merged branch stay free.
- Uncommitted work in another work tree of the repository, and commits that only that tree holds.",
    switchable: true,
    allowable: true,
    check,
};

/// Something that a call destroys, and that no commit can bring back.
#[derive(Debug)]
pub enum Loss {
    IgnoredFile(PathBuf),
    /// Another work tree of the repository, with uncommitted work in it.
    WorkTree(PathBuf),
    /// Commits that only the detached HEAD of this work tree holds.
    DetachedCommits(PathBuf),
    /// A file in `.git` that git cannot make again.
    GitFile(PathBuf),
    Stash,
    /// Commits that only this branch holds, up to the commit `tip`.
    Branch {
        name: String,
        tip: String,
    },
    /// Commits that only the ref with this full name holds, which is no branch.
    Ref(String),
    Objects,
    /// Objects that no ref leads to, from which dropped work can still be recovered.
    UnreachableObjects,
}

impl Loss {
    pub fn describe(&self, facts: &Facts) -> String {
        match self {
            Self::IgnoredFile(path) => format!("the ignored file {}", facts.shown(path)),
            Self::WorkTree(path) => format!("uncommitted work in {}", facts.shown(path)),
            Self::DetachedCommits(path) => format!("commits that only {} holds", facts.shown(path)),
            Self::GitFile(path) => format!("git's file {}", facts.shown(path)),
            Self::Ref(name) => format!("commits that only {name} holds"),
            Self::Stash => "stashed work".to_owned(),
            Self::Branch { name, .. } => format!("the unmerged branch {name}"),
            Self::Objects => "git's objects".to_owned(),
            Self::UnreachableObjects => "git's unreachable objects".to_owned(),
        }
    }

    /// Why it matters, and what can be done instead.
    fn advice(&self) -> &'static str {
        match self {
            Self::IgnoredFile(_) => {
                "Git has no copy of an ignored file, and this one is not known to be rebuildable. Work on a copy \
                 in a temporary folder, or write to a new name. To clear build output or caches, name just those."
            }
            Self::WorkTree(_) | Self::DetachedCommits(_) => {
                "Leave that work tree in place. If you need one of your own, add it in a new temporary folder."
            }
            Self::Stash => "Leave the stashes in place. You can read one with `git stash show -p`.",
            Self::Branch { .. } => {
                "No other branch or tag holds its commits. Leave it where it is, and use a new name if you need \
                 a branch."
            }
            Self::Ref(_) => {
                "No other ref holds them. Leave it where it is, and use a new name if you need one."
            }
            Self::GitFile(_) => "Git cannot make that file again. To change a setting, use `git config`.",
            Self::Objects => "They are the repository's history. To save space, run `git gc`.",
            Self::UnreachableObjects => {
                "Dropped commits and stashes can still be recovered from them. A plain `git gc` keeps the recent ones."
            }
        }
    }
}

fn check(case: &Case, out: &mut Decision) {
    let Some(run) = read_only_run(case).filter(|_| case.facts.event.upcoming().is_some()) else { return };
    forbid_changes(run, case, out);
    forbid_losses(run, case.facts, out);
    if !case.facts.scratch.is_empty() {
        out.actions.push(Action::Claim(Box::new(run.clone())));
    }
}

fn forbid_losses(run: &Run, facts: &Facts, out: &mut Decision) {
    if facts.losses.is_empty() {
        return;
    }
    let lost = some_of(facts.losses.iter().map(|loss| loss.describe(facts)), 3);
    let mut advice: Vec<_> = facts.losses.iter().map(Loss::advice).collect();
    advice.dedup();
    out.block(format!(
        "R1: {} is read-only, and this would destroy or alter {lost}",
        run.state.current_phase
    ))
    .about(run)
    .advise(format!(
        "{} If it has to go, say so in your findings under {}/.",
        advice.join(" "),
        run.name()
    ));
}

fn forbid_changes(run: &Run, case: &Case, out: &mut Decision) {
    let facts = case.facts;
    let mut forbidden: Vec<_> = suspects(case).filter(|write| !facts.scratch.contains(&write.path)).collect();
    if only_switches_back(run, facts) {
        forbidden.retain(|write| write.kind != WriteKind::Within || write.path != run.root.tree());
    }
    forbidden.dedup_by_key(|write| &write.path);
    if forbidden.is_empty() {
        return;
    }
    let describe = |write: &Write| match write.kind {
        WriteKind::Within if write.path == run.root.tree() => "files in the work tree".to_owned(),
        WriteKind::Within => format!("files in {}", facts.shown(&write.path)),
        _ => facts.shown(&write.path),
    };
    let (phase, targets) = (&run.state.current_phase, some_of(forbidden.into_iter().map(describe), 3));
    out.block(format!("R1: {phase} is read-only, and this would change {targets}")).about(run).advise(
        format!(
            "Write your findings under {}/ and scratch files in a temporary folder. Describe the change \
         there; it can be made once this phase is complete.",
            facts.way_to(run)
        ),
    );
}

/// That is what the other rules advise, so it must be possible.
fn only_switches_back(run: &Run, facts: &Facts) -> bool {
    let is_way_back = |effect: &Effect| {
        matches!(effect, Effect::Switch { repo: Repo::WorkTree(tree), branch, .. }
            if tree == run.root.tree() && run.branch() == Some(branch))
    };
    let is_plain_switch = |git: &Invocation| {
        let words: Vec<_> =
            git.args.iter().map(String::as_str).filter(|arg| !matches!(*arg, "-q" | "--quiet")).collect();
        matches!(words[..], ["switch" | "checkout", _branch])
    };
    let mut acting = facts.invocations().filter(|invocation| !invocation.only_looks());
    run.is_on_another_branch()
        && facts.effects.iter().any(is_way_back)
        && acting.next().is_some_and(is_plain_switch)
        && acting.next().is_none()
}

pub fn read_only_run<'a>(case: &Case<'a>) -> Option<&'a Run> {
    case.own_runs().find(|run| run.is_read_only())
}

/// The writes that are forbidden unless they turn out to be scratch files.
pub fn suspects<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Write> {
    let facts = case.facts;
    facts.writes().filter(move |write| {
        let in_workspace = facts.runs.unfinished.iter().any(|run| write.path.starts_with(&run.workspace));
        !in_workspace && !paths::is_device(&write.path) && !is_git_internal(write, facts)
    })
}

fn is_git_internal(write: &Write, facts: &Facts) -> bool {
    // Removing `.git` itself is no bookkeeping.
    let inside =
        if write.kind == WriteKind::Within { Some(write.path.as_path()) } else { write.path.parent() };
    let mut repos = facts.project.roots().filter_map(|root| root.repo.as_ref());
    inside.is_some_and(|inside| repos.any(|repo| inside.starts_with(&repo.common_dir)))
}
