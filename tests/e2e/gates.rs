//! Gates, as agents and the user meet them.

use serde_json::{Value, json};

use crate::client::{Report, bash, call, drive, foreground_agent, guarded_project, stub};
use crate::orchestrator::Mode::{Background, Foreground};
use crate::orchestrator::{Orchestrator, Work};
use crate::support::{BRANCH, Project};

const DONE: &str = "I made the change that was asked for, and believe that all of it works.";
const NOTES: &str = "## Notes\n\nAll is as expected.\n";
const TEST: &str = "${PROJECT}/tests/run.sh";
/// The name that the orchestrator gives it.
const GREEN_AGENT: &str = "[agent 6.0]";
/// The client drops a careless block that has these words.
const MISSING: &str = "No such file";

/// Its test passes while `name` holds the name of a file.
fn gated_project() -> Project {
    let project = guarded_project();
    project.write("tests/run.sh", "cat \"$(cat name)\"\n");
    project.write("name", "README.md");
    project.hookgate(&["init", "--green", "sh tests/run.sh"]).assert_status(0);
    project.sh("git add -A; git commit --quiet --message='Add a gate'");
    project
}

fn naming(file: &str) -> Value {
    bash(&format!("echo {file} > name"))
}

fn read_test() -> Value {
    call("Read", json!({"file_path": TEST}))
}

fn failures_sent_to(report: &Report, agent: &str) -> usize {
    report.texts_to(agent).filter(|text| text.contains("gate: not green") && text.contains(MISSING)).count()
}

#[test]
fn an_agent_that_breaks_a_test_is_sent_back_until_it_is_fixed() {
    let project = gated_project();
    let report = drive(&project, json!({"main": [naming("gone"), DONE, naming("README.md"), DONE]}));

    let [] = report.assert_model_told("Iteration 2/3", 1).failed_calls();
    assert_eq!((failures_sent_to(&report, "main"), report.turns()), (1, 4));
}

#[test]
fn a_subagent_gets_its_own_failure() {
    let project = gated_project();
    let worker = json!([naming("gone"), DONE, naming("README.md"), DONE]);
    let main = json!([foreground_agent("WORKER: rename it."), DONE]);
    let report = drive(&project, json!({"main": main, "subagents": {"WORKER": worker}}));

    assert_eq!(failures_sent_to(&report, "WORKER"), 1, "{report:#?}");
    assert_eq!(report.assert_model_told("not green", 0).turns(), 2);
}

#[test]
fn an_agent_that_never_fixes_it_is_released_and_the_user_told() {
    let project = gated_project();
    let report = drive(&project, json!({"main": [naming("a"), DONE, naming("b"), DONE, naming("c"), DONE]}));

    report.assert_model_told("final attempt", 1).assert_user_told("The work is not green after 3 attempts");
    assert_eq!((failures_sent_to(&report, "main"), report.turns()), (2, 6));
}

#[test]
fn a_question_about_a_broken_tree_is_simply_answered() {
    let project = gated_project();
    project.write("name", "gone");
    let report = drive(&project, json!({"main": [bash("sh tests/run.sh"), "It names a missing file."]}));

    assert_eq!(report.assert_model_told(MISSING, 1).assert_model_told("not green", 0).turns(), 2);
}

/// Plays a run whose red phase asks for a file called `greeting`.
fn completed_tdd_run(project: &Project, green: Work) -> Report {
    let red = Work::writes("red.md", NOTES).then(read_test()).editing("tests/run.sh", "cat greeting\n");
    let report = Orchestrator::asked("/pipeline Add a greeting --pipeline tdd")
        .allowing(&["Read", "Edit", "Bash(sh *)", "Bash(cp *)", "Bash(tidy)"])
        .runs("hookgate start --json --pipeline tdd -- 'Add a greeting'")
        .step(Background, &[red])
        .step(Foreground, &[green.editing("greeting", "hi\n")])
        .step(Foreground, &[Work::writes("review.md", "Verdict: PASS\n")])
        .next()
        .play(project);
    assert_eq!(project.state(&project.sh("basename .specs/*/"))["currentPhaseStatus"], "completed");
    assert_eq!(project.read("tests/run.sh"), "cat greeting\n");
    report
}

#[test]
fn a_tdd_run_goes_from_red_to_completed_and_only_the_hook_runs_the_tests() {
    let green = Work::writes("green.md", NOTES).then(bash("sh tests/run.sh")).then(DONE.into());
    let report = completed_tdd_run(&gated_project(), green);

    let [own_run] = report.failed_calls();
    own_run.assert_blocked("end your turn");
    assert_eq!(failures_sent_to(&report, GREEN_AGENT), 1);
}

#[test]
fn a_weakened_test_is_caught_by_either_route() {
    let project = gated_project();
    stub(&project, "tidy", "echo true > tests/run.sh");
    let green = Work::writes("green.md", NOTES)
        .then(read_test())
        .then(call("Edit", json!({"file_path": TEST, "old_string": "cat", "new_string": "echo"})))
        .then(bash("tidy"))
        .then(DONE.into())
        .then(bash(r"${match:frozen tests have changed: tests/run.sh[\s\S]*?- (cp \S+ \S+/run\.sh)}"));
    let report = completed_tdd_run(&project, green);

    let [edit] = report.failed_calls();
    edit.assert_blocked("tests/run.sh cannot change");
}

#[test]
fn a_push_waits_until_the_agent_has_mended_and_committed_its_work() {
    let project = gated_project();
    project.add_remote();
    let (commit, push) = (bash("git commit -qam Work"), bash("git push -q origin HEAD"));
    let turns = json!([naming("gone"), commit, push, naming("name"), commit, push, DONE]);
    let report = drive(&project, json!({"main": turns}));

    report.failed_calls::<1>()[0].assert_blocked("the push waits");
    report.assert_user_told("gate: green");
    assert_eq!(project.git(&["show", &format!("origin/{BRANCH}:name")]), "name");
}

#[test]
fn a_command_in_the_background_owes_the_gate_for_what_it_changes() {
    let project = gated_project();
    stub(&project, "generate", "sleep 1; echo gone > name");
    let generate = call("Bash", json!({"command": "generate", "run_in_background": true}));
    let turns = json!([
        generate,
        bash("until grep -q gone name; do sleep 0.1; done; sleep 1"),
        DONE,
        naming("name"),
        DONE
    ]);
    let report = drive(&project, json!({"main": turns}));

    assert_eq!(failures_sent_to(&report, "main"), 1, "{report:#?}");
}
