//! The hook's verdicts, against what each command was seen to do when it was executed.

use serde_json::{Value, json};

use crate::fixture::{self, Case};
use crate::support;

/// These ask for a write or a commit, and happened to change nothing. They are blocked for what they ask.
const IDLE: [&str; 26] = [
    "git checkout README.md",
    "git merge --ff-only origin/feature/demo",
    "git merge feature/demo",
    "git checkout main -- README.md",
    "git checkout HEAD -- README.md",
    "git checkout -f -- src/lib.rs",
    "git restore src/app.py",
    "git restore -SW README.md",
    "git checkout -- src/staged.txt",
    "git merge v1.0.0",
    "git pull",
    "git pull --ff-only",
    "git merge --ff-only develop",
    "git rebase --root",
    "git rebase -i HEAD~1",
    "git diff --quiet && git commit -m x",
    "git checkout develop || git checkout main",
    "grep -q TODO README.md || echo TODO >> README.md",
    "command -v nosuchtool >/dev/null && nosuchtool > out.txt; true",
    "echo x > .specs/*-demo/notes.md",
    "echo x >> README.md/../{tmp}/a || true",
    "rm nope.txt",
    "rmdir docs/empty",
    "rm -i README.md < /dev/null",
    "touch -a README.md",
    r"find src -name '*.py' -ok rm {} \; < /dev/null",
];

/// This changes a folder's time, which the labels do not record.
const UNRECORDED: &str = "touch -d yesterday docs";

/// A command whose effects its text does not show may be missed, but is never falsely blocked.
fn check(state: Value, must_block: fn(&Case) -> Option<bool>) {
    let project = fixture::project();
    project.run_state("20270102-demo", state);
    let cases =
        fixture::cases().filter(|case| !IDLE.contains(&case.command.as_str()) && case.command != UNRECORDED);
    let is_misjudged = |case: &Case| {
        must_block(case).filter(|&block| !block || case.tier == "plain").is_some_and(|block| {
            let reply = project.hook("pre-tool", support::bash(&fixture::fill_in(&case.command, &project)));
            reply.status != if block { 2 } else { 0 }
        })
    };
    let misjudged: Vec<_> = cases.filter(is_misjudged).map(|case| case.command).collect();
    assert!(misjudged.is_empty(), "{misjudged:#?}");
}

#[test]
fn in_a_read_only_phase() {
    check(json!({"currentPhase": "phase-1", "currentPhaseStatus": "in_progress"}), |case| {
        let is_open = case.commits || case.index_or_refs;
        if case.writes || case.switches { Some(true) } else { (!is_open).then_some(false) }
    });
}

#[test]
fn while_parallel_tasks_run() {
    let tasks = json!({"1": {"executionMode": "parallel", "implStatus": "in_progress"}});
    let state = json!({"currentPhase": "phase-5", "currentPhaseStatus": "in_progress", "tasks": tasks});
    check(state, |case| Some(case.commits || case.switches));
}

#[test]
fn in_any_other_phase() {
    check(json!({"currentPhase": "phase-3", "currentPhaseStatus": "in_progress"}), |case| {
        Some(case.switches)
    });
}
