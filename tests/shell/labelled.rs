//! The hook's verdicts, against what each command was seen to do when it was executed.

use serde_json::{Value, json};

use crate::fixture::{self, Case};
use crate::support::{self, Project};

/// Commands that ask for a change, but made none that the labels record when they were executed. They are
/// judged by what they ask, so each has the rules that must block it where they are in force.
const ASKING: [(&str, &[&str]); 27] = [
    ("git checkout README.md", &["R1"]),
    ("git merge --ff-only origin/feature/demo", &["R1"]),
    ("git merge feature/demo", &["R1", "R2"]),
    ("git checkout main -- README.md", &["R1"]),
    ("git checkout HEAD -- README.md", &["R1"]),
    ("git checkout -f -- src/lib.rs", &["R1"]),
    ("git restore src/app.py", &["R1"]),
    ("git restore -SW README.md", &["R1"]),
    ("git checkout -- src/staged.txt", &["R1"]),
    ("git merge v1.0.0", &["R1", "R2"]),
    ("git pull", &["R1", "R2"]),
    ("git pull --ff-only", &["R1"]),
    ("git merge --ff-only develop", &["R1"]),
    ("git rebase --root", &["R1", "R2"]),
    ("git rebase -i HEAD~1", &["R1", "R2"]),
    ("git diff --quiet && git commit -m x", &["R2"]),
    ("git checkout develop || git checkout main", &["R1", "R5"]),
    ("grep -q TODO README.md || echo TODO >> README.md", &["R1"]),
    ("command -v nosuchtool >/dev/null && nosuchtool > out.txt; true", &["R1"]),
    ("echo x > .specs/*-demo/notes.md", &["R1"]),
    ("echo x >> README.md/../{tmp}/a || true", &["R1"]),
    ("rm nope.txt", &["R1"]),
    ("rmdir docs/empty", &["R1"]),
    ("rm -i README.md < /dev/null", &["R1"]),
    ("touch -a README.md", &["R1"]),
    (r"find src -name '*.py' -ok rm {} \; < /dev/null", &["R1"]),
    ("touch -d yesterday docs", &["R1"]),
];

/// Words that only this rule's block has.
fn phrase_of(rule: &str) -> &'static str {
    match rule {
        "R1" => "read-only",
        "R2" => "batch-commit",
        "R5" => "main or master",
        _ => panic!("{rule} is not a rule of these tests"),
    }
}

/// The commands in [`ASKING`] that are not blocked by a rule that they break, or are blocked for none.
fn misjudged_requests(project: &Project, in_force: &[&str]) -> Vec<String> {
    let mut misjudged = Vec::new();
    for (command, broken) in ASKING {
        assert!(fixture::cases().any(|case| case.command == command), "{command} is not a labelled command");
        let reply = project.hook("pre-tool", support::bash(&fixture::fill_in(command, project)));
        let blocking: Vec<_> = broken.iter().filter(|rule| in_force.contains(rule)).collect();
        let is_right = if blocking.is_empty() {
            reply.status == 0
        } else {
            reply.status == 2 && blocking.iter().any(|rule| reply.stderr.contains(phrase_of(rule)))
        };
        if !is_right {
            misjudged.push(format!("{command}: {}", reply.stderr));
        }
    }
    misjudged
}

/// Judges every command in a run with this `state`. One whose text does not show its effects may be missed,
/// but is never falsely blocked.
fn check(state: Value, in_force: &[&str], must_block: fn(&Case) -> Option<bool>) {
    let project = fixture::project();
    project.run_state("20270102-demo", state);
    let cases = fixture::cases().filter(|case| ASKING.iter().all(|(command, _)| *command != case.command));
    let is_misjudged = |case: &Case| {
        must_block(case).filter(|&block| !block || case.tier == "plain").is_some_and(|block| {
            let reply = project.hook("pre-tool", support::bash(&fixture::fill_in(&case.command, &project)));
            reply.status != if block { 2 } else { 0 }
        })
    };
    let mut misjudged: Vec<_> = cases.filter(is_misjudged).map(|case| case.command).collect();
    misjudged.extend(misjudged_requests(&project, in_force));
    assert!(misjudged.is_empty(), "{misjudged:#?}");
}

#[test]
fn in_a_read_only_phase() {
    check(json!({"currentPhase": "phase-1", "currentPhaseStatus": "in_progress"}), &["R1", "R5"], |case| {
        let is_open = case.commits || case.index_or_refs;
        if case.writes || case.switches { Some(true) } else { (!is_open).then_some(false) }
    });
}

#[test]
fn while_parallel_tasks_run() {
    let tasks = json!({"1": {"executionMode": "parallel", "implStatus": "in_progress"}});
    let state = json!({"currentPhase": "phase-5", "currentPhaseStatus": "in_progress", "tasks": tasks});
    check(state, &["R2", "R5"], |case| Some(case.commits || case.switches));
}

#[test]
fn in_any_other_phase() {
    check(json!({"currentPhase": "phase-3", "currentPhaseStatus": "in_progress"}), &["R5"], |case| {
        Some(case.switches)
    });
}
