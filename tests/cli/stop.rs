//! The stop rule.

use serde_json::json;

use crate::states::{REPORT, agent_stop, from, phase, project_with, stop};
use crate::support::{bash, event, post};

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

#[test]
fn without_the_clients_list_the_ledger_knows_who_still_runs() {
    let project = project_with(phase("phase-3"));
    let launched = post("Agent", json!({}), json!({"status": "async_launched", "agentId": "a"}));
    project.hook("post-agent", launched).assert_silent();
    project.hook("stop", stop()).assert_silent();
    project.hook("hook", agent_stop("a", REPORT)).assert_silent();
    project.hook("stop", stop()).assert_blocked("still active");
}

#[test]
fn a_call_that_the_user_cut_short_is_an_interrupt() {
    let project = project_with(phase("phase-3"));
    let cut = json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "is_interrupt": true});
    project.hook("post-bash", event("PostToolUseFailure", cut)).assert_silent();
    project.hook("stop", stop()).assert_silent();
}

#[test]
fn a_dry_run_sees_the_count_and_leaves_it_alone() {
    let project = project_with(phase("phase-3"));
    let dry_run = || project.raw(&["stop", "--dry-run"], from("s1", stop()).to_string());
    for _ in 0..3 {
        dry_run().assert_status(2);
        project.hook("stop", stop()).assert_status(2);
    }
    dry_run().assert_allowed();
}

#[test]
fn a_gate_that_only_warns_does_not_lift_the_rule() {
    let project = project_with(phase("final-verification"));
    project.write(".claude/hookgate.toml", "[rules]\ngate = 'warn'\n[gate]\ngreen = 'false'");
    project.hook("stop", stop()).assert_blocked("still active");
}
