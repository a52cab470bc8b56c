//! The stop rule.

use serde_json::json;

use crate::states::{phase, project_with, stop};
use crate::support::{bash, event};

#[test]
fn three_blocks_then_the_user_is_told_until_the_run_advances() {
    let project = project_with(phase("phase-3"));
    for _ in 0..3 {
        project
            .hook("stop", stop())
            .assert_blocked("still active")
            .assert_stderr("mcp__forge-state__abandon");
        project.hook("pre-tool", bash("ls")).assert_silent();
        project.advance_clock(5);
        project.run_state("demo", phase("phase-3"));
    }
    let released = project.hook("stop", stop());
    assert!(released.assert_warned("not advancing").json().get("hookSpecificOutput").is_none());
    assert_eq!(project.state("demo")["currentPhaseStatus"], "in_progress");
    project.hook("stop", stop()).assert_silent();
    project.run_state("demo", phase("phase-3b"));
    project.hook("stop", stop()).assert_blocked("phase-3b");
}

#[test]
fn only_an_unfinished_run_that_waits_for_nobody_blocks() {
    for (status, expected) in
        [("pending", 2), ("failed", 2), ("completed", 0), ("abandoned", 0), ("awaiting_human", 0)]
    {
        project_with(json!({"currentPhaseStatus": status})).hook("stop", stop()).assert_status(expected);
    }
}

#[test]
fn waiting_for_agents_costs_no_attempt() {
    let project = project_with(phase("phase-3"));
    let waiting = |kind: &str| {
        event("Stop", json!({"background_tasks": [{"id": "a", "type": kind, "status": "running"}]}))
    };
    for _ in 0..5 {
        project.hook("stop", waiting("subagent")).assert_silent();
    }
    project.hook("stop", waiting("shell")).assert_blocked("still active");
}

#[test]
fn after_an_interrupt_a_question_is_simply_answered() {
    let project = project_with(phase("phase-3"));
    project.hook("hook", event("Interrupt", json!({}))).assert_silent();
    project.hook("stop", stop()).assert_silent();
    project.run_state("demo", phase("phase-4"));
    project.hook("stop", stop()).assert_blocked("still active");
}

#[test]
fn where_nothing_can_be_counted_the_second_stop_is_allowed() {
    let project = project_with(phase("phase-3"));
    project.raw(&["stop"], "{}").assert_blocked("still active");
    project.raw(&["stop"], r#"{"stop_hook_active": true}"#).assert_allowed();
    project.write("../home/.local", "a file where the state folder belongs");
    project.write("../home/Library", "and likewise on macOS");
    project.hook("stop", stop()).assert_blocked("still active");
    project.hook("stop", event("Stop", json!({"stop_hook_active": true}))).assert_allowed();
}
