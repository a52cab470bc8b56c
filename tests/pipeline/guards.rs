use hookgate::pipeline::definition::{BUILTIN, Pipeline};
use serde_json::json;

use crate::driver::Run;
use crate::support::{Project, bash, source_path, spawn};

#[test]
fn each_state_guard_refuses_and_changes_nothing() {
    let run = Run::new(&["--effort", "L"]);
    for (phase, command, refusal) in [
        ("phase-1", "report", "3a: "),
        ("phase-1", "state phase-complete WS phase-1", "3a: "),
        ("phase-1", "state phase-complete WS phase-2", "current-phase: "),
        ("phase-1", "state phase-start WS phase-3", "current-phase: "),
        ("phase-1", "state checkpoint WS phase-1", "3e: "),
        ("phase-1", "approve", "3e: "),
        ("phase-1", "state phase-start WS phase-9", "current-phase: "),
        ("phase-1", "report --failed", "current-phase: "),
        ("phase-1", "report --failed 1", "current-phase: "),
        ("phase-2", "state phase-complete WS phase-1", "current-phase: "),
        ("checkpoint-a", "report", "3e: "),
        ("checkpoint-a", "state phase-start WS checkpoint-a", "3e: "),
        ("checkpoint-b", "state task-init WS", "3g: "),
        ("phase-5", "state task-init WS", "current-phase: "),
        ("phase-6", "state task-update WS 1 reviewStatus completed_pass", "3b: "),
        ("phase-6", "state task-update WS 1 reviewStatus completed_pass_with_notes", "3b: "),
    ] {
        run.reach(phase).refused(command, refusal);
    }
    for review in ["Verdict: FAIL", "Verdict: MAYBE", ""] {
        run.write("review-1.md", review);
        run.refused("state task-update WS 1 reviewStatus completed_pass", "3b: ");
    }
    run.write("review-1.md", "Verdict: PASS");
    run.ok("state task-update WS 1 reviewStatus completed_pass");
}

#[test]
fn a_checkpoint_needs_awaiting_human_and_no_pending_revision() {
    let run = Run::new(&[]);
    run.reach("phase-3b").answer("Verdict: APPROVE");
    run.refused("state phase-complete WS checkpoint-a", "3e: ");
    run.ok("state checkpoint WS checkpoint-a");
    run.ok("state set-revision-pending WS checkpoint-a");
    run.refused("state phase-complete WS checkpoint-a", "3j: ");
    run.refused("approve", "3j: ");
    run.ok("state clear-revision-pending WS checkpoint-a");
    run.ok("state phase-complete WS checkpoint-a");
    assert_eq!(run.next()["phase"], "phase-4");
}

#[test]
fn tasks_must_exist_and_leave_their_notes() {
    let run = Run::with_tasks(Project::without_git(), "## Task 1: One");
    run.refused("state phase-start WS phase-5", "3c: ");
    run.refused(r#"state task-init WS {"1":{"depends_on":[2]},"2":{"depends_on":[1]}}"#, "3c: ");
    run.ok("state task-init WS");
    run.ok("state phase-start WS phase-5");
    run.ok("state task-update WS 1 implStatus completed");
    run.refused("state phase-complete WS phase-5", "3a: ");
    assert_eq!(run.ok("next --json").assert_stderr("3a: impl-1.md").json()["phase"], "phase-5");
}

#[test]
fn warnings_name_their_guard_and_let_the_step_through() {
    let run = Run::new(&[]);
    run.write("analysis.md", "## A");
    run.ok("state phase-complete WS phase-1").assert_stderr("3f: ").assert_stderr("3i: ");
    run.ok("state task-update WS 9 implStatus completed").assert_stderr("3h: ");
    run.ok("state phase-start WS phase-2").assert_silent();
    run.ok("state phase-log WS phase-2 10 20 opus").assert_silent();
    run.ok("state phase-log WS phase-2").assert_stderr("3d: ");
    run.write("investigation.md", "## A");
    run.ok("state phase-complete WS phase-2").assert_silent();
}

#[test]
fn an_agent_cannot_pass_a_checkpoint_by_any_verb() {
    let run = Run::new(&[]);
    run.reach("checkpoint-a");
    let ask = |command: &str| run.project.hook("pre-tool", bash(&command.replace("WS", &run.workspace)));
    for command in [
        "hookgate approve",
        "hookgate revise",
        "hookgate resume",
        "hookgate state phase-complete WS checkpoint-a",
        "hookgate state phase-complete -- WS checkpoint-a",
        "hookgate state phase-complete WS/ -- checkpoint-a",
        "cd WS && hookgate state phase-complete . checkpoint-a",
        "sh -c 'hookgate state phase-complete WS $(cat phase)'",
    ] {
        assert_eq!(ask(command).status, 2, "{command}");
    }
    ask("hookgate next --json").assert_allowed();
}

#[test]
fn a_human_gate_waits_for_a_person() {
    let run =
        Run::with_tasks(Project::without_git(), "## Task 1: Get a key\nmode: human_gate\n## Task 2: Use it");
    let gate = run.next();
    assert_eq!((&gate["type"], &gate["name"]), (&json!("human_gate"), &json!("1")));
    run.refused("report", "3e: ");
    run.refused("state phase-complete WS phase-5", "3e: ");
    let command = format!("hookgate state task-update {} 1 implStatus completed", run.workspace);
    run.project.hook("pre-tool", bash(&command)).assert_blocked("3e: ");
    run.ok("approve");
    assert_eq!(run.next()["id"], "2");
    run.reach("done");
}

#[test]
fn a_missing_artifact_is_named_with_the_way_to_get_it() {
    let run = Run::new(&[]);
    let file = run.next()["output_file"].as_str().unwrap().to_owned();
    run.refused("report", &format!("\nHave the agent write {file}, and try again; `hookgate next`"));

    let nodes = Run::of_spec("nodes: [{id: a}]");
    nodes.next();
    nodes.refused("report", "`hookgate report --failed 1`");
}

#[test]
fn the_engine_tests_no_phase_name() {
    let phases: Vec<_> = BUILTIN.iter().flat_map(|name| Pipeline::builtin(name).unwrap().phases).collect();
    for entry in std::fs::read_dir(source_path("src/pipeline/engine")).unwrap() {
        let path = entry.unwrap().path();
        let source = std::fs::read_to_string(&path).unwrap();
        for phase in &phases {
            assert!(!source.contains(&format!("\"{}\"", phase.id)), "{} names {}", path.display(), phase.id);
        }
    }
}

#[test]
fn a_read_only_phase_allows_the_way_back_to_the_runs_branch() {
    let project = Project::new();
    project.git(&["switch", "-C", "main"]);
    let run = Run::start(project, "Add an export", &[]);
    run.next();
    let judge = |command: &str| run.project.hook("pre-tool", bash(command));
    judge("hookgate next").assert_allowed();
    run.project.git(&["branch", "other"]);
    run.project.git(&["switch", "main"]);
    let back = format!("git switch {}", run.state()["branch"].as_str().unwrap());
    for command in [&back, "git checkout -q -", &format!("{back} && git status")] {
        judge(command).assert_allowed();
    }
    for rest in ["--discard-changes", "&& git reset --hard", "&& cargo fmt", "> notes.txt"] {
        judge(&format!("{back} {rest}")).assert_blocked("R1");
    }
    judge("git switch other").assert_blocked("R1");
}

#[test]
fn a_session_is_not_told_to_wait_for_another_sessions_agents() {
    let run = Run::new(&[]);
    run.next();
    let start_agent = |session: &str| {
        let mut payloads = [bash("hookgate next"), spawn("Go")];
        payloads.iter_mut().for_each(|payload| payload["session_id"] = json!(session));
        payloads.map(|payload| run.project.hook("pre-tool", payload))[1].clone()
    };
    for _ in 0..4 {
        start_agent("killed").assert_allowed();
    }
    start_agent("killed").assert_blocked("you will be notified");
    start_agent("new").assert_blocked("within ten minutes");
    run.project.advance_clock(600);
    start_agent("new").assert_allowed();
}
