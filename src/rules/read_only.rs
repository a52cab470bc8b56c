use super::{Case, Decision, Facts, Rule, RuleId};
use crate::paths;
use crate::pipeline::run::Run;
use crate::shell::{Effect, Invocation, Repo, Write, WriteKind};
use crate::words::some_of;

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
left the run's branch, a plain `git switch` back to it is allowed.",
    switchable: true,
    allowable: true,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    let Some(run) = read_only_run(case).filter(|_| case.facts.event.upcoming().is_some()) else { return };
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
            run.name()
        ),
    );
}

/// That is what the other rules advise, so it must be possible.
fn only_switches_back(run: &Run, facts: &Facts) -> bool {
    let is_way_back = |effect: &Effect| {
        matches!(effect, Effect::Switch { repo: Repo::WorkTree(tree), branch }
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
