//! R1, R2 and R5: the model hears why, and the files and HEAD stay as they were.

use serde_json::json;

use crate::client::{bash, call, drive, foreground_agent, guarded_project, write};
use crate::support::BRANCH;

#[test]
fn a_read_only_phase_confines_writes_to_the_workspace() {
    let project = guarded_project();
    project.run_state("demo", json!({}));
    let readme = "${PROJECT}/README.md";
    let report = drive(
        &project,
        json!({"main": [
            call("Read", json!({"file_path": readme})),
            call("Edit", json!({"file_path": readme, "old_string": "Demo", "new_string": "Edited"})),
            write("src/new.rs", "fn main() {}\n"),
            bash("sed -i s/Demo/Edited/ README.md"),
            write(".specs/demo/analysis.md", "Findings\n"),
        ]}),
    );

    let [read, blocked @ .., analysis] = &report.tool_calls[..] else { panic!("{report:#?}") };
    read.assert_ran();
    blocked.iter().for_each(|call| call.assert_blocked("read-only"));
    analysis.assert_ran();
    assert_eq!(project.git(&["status", "--porcelain"]), "?? .specs/");
    assert_eq!(project.read(".specs/demo/analysis.md"), "Findings\n");
}

#[test]
fn an_agent_cannot_commit_while_parallel_tasks_run() {
    let project = guarded_project();
    let task = json!({"executionMode": "parallel", "implStatus": "pending"});
    project.run_state("demo", json!({"currentPhase": "phase-5", "tasks": {"1": task, "2": task}}));
    let head = project.git(&["rev-parse", "HEAD"]);
    let report = drive(
        &project,
        json!({
            "main": [foreground_agent("WORKER: implement the first task.")],
            "subagents": {"WORKER": [bash("echo more >> README.md"), bash("git -C . commit -am 'Task 1'")]},
        }),
    );

    report.tool_calls[1].assert_ran();
    report.tool_calls[2].assert_blocked("batch-commit");
    assert_eq!(project.git(&["rev-parse", "HEAD"]), head);
}

#[test]
fn head_stays_off_the_protected_branch() {
    let project = guarded_project();
    project.run_state("demo", json!({"currentPhase": "phase-3"}));
    let commands = ["git checkout main", "git switch -", "git log --oneline main"];
    let report = drive(&project, json!({"main": commands.map(bash)}));

    report.tool_calls[0].assert_blocked("main or master");
    report.tool_calls[1].assert_blocked("main or master");
    report.tool_calls[2].assert_ran();
    assert_eq!(project.git(&["branch", "--show-current"]), BRANCH);
}

#[test]
fn without_a_run_the_same_calls_go_through() {
    let project = guarded_project();
    let turns =
        [write("src/new.rs", "\n"), bash("git add src && git commit -m Work"), bash("git checkout main")];
    let report = drive(&project, json!({"main": turns}));

    report.tool_calls.iter().for_each(|call| call.assert_ran());
    report.assert_model_told("[Guard]", 0);
    assert_eq!(project.git(&["branch", "--show-current"]), "main");
    assert_eq!(project.git(&["log", "-1", "--format=%s", BRANCH]), "Work");
}
