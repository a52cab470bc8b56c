use serde_json::json;

use crate::driver::{Run, TWO_TASKS};
use crate::support::{Project, post};

#[test]
fn d14_effort_chooses_the_phases() {
    for (effort, skipped) in
        [("s", "phase-2 phase-4 phase-4b checkpoint-b phase-6"), ("M", "phase-4b checkpoint-b"), ("L", "")]
    {
        let state = Run::new(&["--effort", effort]).reach("phase-7").state();
        let log = state["phaseLog"].as_array().unwrap().iter().filter(|entry| entry["model"] == "skipped");
        assert_eq!(log.map(|entry| entry["phase"].as_str().unwrap()).collect::<Vec<_>>().join(" "), skipped);
    }
}

#[test]
fn next_repeats_itself_and_writes_nothing_more() {
    let run = Run::new(&[]);
    for phase in ["phase-1", "checkpoint-a", "phase-5", "phase-6", "done"] {
        let first = (run.reach(phase).next(), run.files());
        run.project.advance_clock(5);
        assert_eq!((run.next(), run.files()), first);
    }
}

#[test]
fn d20_only_an_approval_under_auto_passes_the_checkpoint() {
    for (options, verdict, then) in [
        (&["--auto"][..], "Verdict: APPROVE_WITH_NOTES", "phase-4"),
        (&["--auto"], "**Verdict: REVISE**", "phase-3"),
        (&[], "Verdict: APPROVE", "checkpoint-a"),
    ] {
        let run = Run::new(options);
        run.reach("phase-3b").answer(verdict).assert_allowed();
        assert_eq!(run.next()["phase"], then);
    }
}

#[test]
fn d21_a_person_decides_at_the_retry_limit() {
    for (review, verdict, name, command, then) in [
        ("phase-3b", "REVISE", "design-retry-limit", "approve", "phase-4"),
        ("phase-3b", "REVISE", "design-retry-limit", "resume", "phase-3"),
        ("phase-4b", "REVISE", "task-retry-limit", "revise", "phase-4"),
        ("phase-6", "FAIL", "impl-retry-limit-1", "approve", "phase-7"),
        ("phase-6", "FAIL", "impl-retry-limit-1", "resume", "phase-5"),
    ] {
        let run = Run::new(&["--auto", "--effort", "L"]);
        for _ in 0..2 {
            run.reach(review).answer(&format!("Verdict: {verdict}")).assert_allowed();
        }
        assert_eq!(run.next()["name"], name);
        run.refused("report", "3e: ");
        run.refused(&format!("state phase-complete WS {review}"), "3e: ");
        run.ok(command);
        assert_eq!(run.next()["phase"], then, "{name} {command}");
        run.reach("done");
    }
}

#[test]
fn a_revision_reaches_the_author_and_its_review_is_not_read_twice() {
    let run = Run::new(&[]);
    run.reach("phase-3b").answer("Verdict: REVISE");
    assert_eq!(run.state()["revisions"]["designRevisions"], 1);
    assert!(run.next()["input_files"].to_string().contains("review-design.md"));
    run.reach("phase-3b").refused("report", "3a: ");
    run.reach("checkpoint-a").ok("revise Shorter");
    assert!(run.next()["input_files"].to_string().contains("feedback.md"));
    assert!(run.project.read(format!("{}/feedback.md", run.workspace)).contains("Shorter"));
    assert!(run.reach("phase-3b").next()["input_files"].to_string().contains("feedback.md"));
    assert!(!run.reach("phase-4").next()["input_files"].to_string().contains("feedback.md"));
}

#[test]
fn an_orchestrators_own_tasks_keep_the_human_gates() {
    for tasks in [r#"{"1":{"title":"Sign"}}"#, r#"{"2":{"title":"Other"}}"#] {
        let run = Run::with_tasks(Project::without_git(), "## Task 1: Sign\nmode: human_gate\n");
        run.ok("state phase-complete WS phase-4b");
        run.ok("state phase-complete WS checkpoint-b");
        run.ok(&format!("state task-init WS {tasks}"));
        assert_eq!(run.next()["type"], "human_gate", "{tasks}");
    }
}

#[test]
fn d22_the_leading_parallel_tasks_start_together_up_to_the_limit() {
    let mode = |id| if id == 7 { "sequential" } else { "parallel" };
    let tasks: String = (1..=8).map(|id| format!("## Task {id}: T\nmode: {}\n", mode(id))).collect();
    let run = Run::with_tasks(Project::without_git(), &tasks);
    for batch in [json!(["1", "2", "3", "4"]), json!(["5", "6"]), json!(null), json!(null)] {
        assert_eq!(run.next()["parallel_task_ids"], batch);
        run.answer("Done").assert_allowed();
    }
    assert_eq!(run.next()["phase"], "phase-6");
}

#[test]
fn d23_each_failed_task_goes_back_to_its_implementer() {
    let run = Run::with_tasks(Project::without_git(), &format!("{TWO_TASKS}## Task 3: Three"));
    run.reach("phase-6");
    for (id, verdict) in [(1, "PASS"), (2, "FAIL\nThree tests PASS."), (3, "FAIL")] {
        run.write(&format!("review-{id}.md"), &format!("Verdict: {verdict}"));
    }
    run.ok("report");
    for id in ["2", "3"] {
        run.refused("report", "`hookgate next` first");
        assert_eq!(run.next()["id"], id);
        run.answer("Fixed").assert_allowed();
    }
    assert_eq!(run.next()["parallel_task_ids"], json!(["2", "3"]));
    assert_eq!(run.state()["tasks"]["2"]["implRetries"], 1);
}

#[test]
fn d26_the_source_decides_what_is_posted() {
    for (request, kind) in [
        ("https://github.com/o/r/issues/7", "exec"),
        ("https://o.atlassian.net/browse/AB-7", "checkpoint"),
        ("https://linear.app/o/issue/AB-7/title", "checkpoint"),
        ("Add an export", "done"),
    ] {
        let run = Run::start(Project::without_git(), request, &["--effort", "S"]);
        run.reach("final-summary").answer("");
        if kind == "checkpoint" {
            run.refused("state phase-complete WS post-to-source", "3e: ");
            run.ok("state phase-start WS post-to-source");
            run.refused("report", "3e: ");
        }
        let action = run.next();
        assert_eq!(action["type"], kind);
        assert_eq!(action["commands"][3] == request, kind == "exec");
        assert_eq!(run.reach("done").state()["currentPhaseStatus"], "completed");
    }
}

#[test]
fn tokens_and_durations_come_from_the_hooks() {
    let run = Run::new(&[]);
    run.next();
    let response = json!({"status": "completed", "agentId": "a1", "content": [], "totalTokens": 700, "totalDurationMs": 90});
    run.project.hook("post-agent", post("Agent", json!({"prompt": "Analyse"}), response));
    let log = &run.reach("phase-3").state()["phaseLog"];
    assert_eq!([&log[0]["tokens"], &log[0]["duration_ms"], &log[1]["tokens"]], [700, 90, 0]);
}
