//! The limits, the kill switch, the loop breaker and the check afterwards.

use serde_json::{Value, json};

use crate::client::{Report, background_agent, bash, call, drive, foreground_agent, guarded_project};
use crate::support::Project;

type Spawn = fn(&str) -> Value;

const REPORT: &str = "The design now covers every point that the review raised, with reasons.";
const NO_SLOT: &str = "Parallel agents 4/4";
/// The driver can only time an interrupt, so this leaves a loaded machine room to start the agents.
const INTERRUPT_SECONDS: u64 = 20;

fn project_in(phase: &str) -> Project {
    let project = guarded_project();
    project.run_state("demo", json!({"currentPhase": phase}));
    project
}

/// One turn that makes the call of `turn` several times, in parallel.
fn at_once(times: usize, turn: Value) -> Value {
    json!({"tools": vec![&turn["tools"][0]; times]})
}

fn wait_until(condition: &str) -> String {
    format!("for _ in $(seq 300); do {condition} && break; sleep 0.2; done")
}

/// A turn that is still unanswered when the scenario ends.
fn endless_turn() -> Value {
    json!({"delay": 600, "text": REPORT})
}

/// Plays `scenario` and then six spawns at once. A leaked slot would admit fewer than four of them.
#[track_caller]
fn assert_four_start_after(project: &Project, mut scenario: Value, spawn: Spawn) -> Report {
    // An agent that ended before the last spawn was judged would rightly make room for it.
    let hold = bash(&wait_until(&format!("[ $(hookgate log | grep -c '{NO_SLOT}') -ge 2 ]")));
    scenario["subagents"]["HOLDER"] = vec![hold; 4].into();
    scenario["main"].as_array_mut().unwrap().push(at_once(6, spawn("HOLDER: wait for the others.")));
    let report = drive(project, scenario);
    report.assert_model_told(NO_SLOT, 2);
    report
}

#[test]
fn six_background_spawns_start_four_agents() {
    assert_four_start_after(&project_in("phase-3"), json!({"main": []}), background_agent);
}

#[test]
fn finished_foreground_agents_free_their_slots() {
    let scenario = json!({
        "main": [at_once(4, foreground_agent("FIRST: work."))],
        "subagents": {"FIRST": vec![REPORT; 4]},
    });
    assert_four_start_after(&project_in("phase-3"), scenario, foreground_agent).assert_model_told(REPORT, 4);
}

#[test]
fn a_finished_background_agent_frees_its_slot() {
    let scenario =
        json!({"main": [background_agent("FIRST: work."), "Waiting."], "subagents": {"FIRST": [REPORT]}});
    assert_four_start_after(&project_in("phase-3"), scenario, background_agent).assert_model_told(REPORT, 1);
}

#[test]
fn spawns_denied_by_another_hook_free_their_slots() {
    let project = project_in("phase-3");
    let deny = json!({"type": "command", "command": "! grep -q FIRST || { echo Not today >&2; exit 2; }"});
    let settings = json!({"hooks": {"PreToolUse": [{"matcher": "Agent", "hooks": [deny]}]}});
    project.write(".claude/settings.local.json", settings.to_string());
    let spawns = [background_agent, foreground_agent].map(|spawn| at_once(4, spawn("FIRST: work.")));
    assert_four_start_after(&project, json!({"main": spawns}), background_agent)
        .assert_model_told("Not today", 8);
}

#[test]
fn failed_spawns_free_their_slots() {
    let spawns = [background_agent, foreground_agent].map(|spawn| {
        let mut turn = spawn("Work.");
        turn["tools"][0]["input"]["subagent_type"] = "no-such-type".into();
        at_once(2, turn)
    });
    assert_four_start_after(&project_in("phase-3"), json!({"main": spawns}), background_agent)
        .assert_model_told("'no-such-type' not found", 4);
}

#[test]
fn a_stopped_agent_frees_its_slot() {
    let scenario = json!({
        "main": [
            background_agent("FIRST: work."),
            bash(&wait_until("[ -e started ]")),
            call("TaskStop", json!({"task_id": r"${match:agentId: (\w+)}"})),
        ],
        "subagents": {"FIRST": [bash(&format!("touch started; {}", wait_until("false")))]},
    });
    assert_four_start_after(&project_in("phase-3"), scenario, background_agent)
        .assert_model_told("Successfully stopped task", 1);
}

#[track_caller]
fn assert_interrupt_frees_slots(main: &[Value]) {
    let scenario = json!({
        "prompts": ["Go.", "Go on."],
        "interrupt_after": INTERRUPT_SECONDS,
        "main": main,
        "subagents": {"FIRST": vec![endless_turn(); 4]},
    });
    assert_four_start_after(&project_in("phase-3"), scenario, foreground_agent);
}

#[test]
fn interrupted_foreground_agents_free_their_slots() {
    assert_interrupt_frees_slots(&[at_once(4, foreground_agent("FIRST: work."))]);
}

#[test]
fn interrupted_background_agents_free_their_slots() {
    assert_interrupt_frees_slots(&[at_once(4, background_agent("FIRST: work.")), endless_turn()]);
}

#[track_caller]
fn assert_api_error_frees_slots(main: &[Value], agents: usize) {
    let scenario = json!({
        "env": {"API_TIMEOUT_MS": "8000", "CLAUDE_CODE_MAX_RETRIES": "0"},
        "main": main,
        "subagents": {"FIRST": vec![endless_turn(); agents]},
    });
    assert_four_start_after(&project_in("phase-3"), scenario, background_agent)
        .assert_model_told("due to an API error", agents);
}

#[test]
fn foreground_agents_that_meet_an_api_error_free_their_slots() {
    assert_api_error_frees_slots(&[at_once(4, foreground_agent("FIRST: work."))], 4);
}

#[test]
fn a_background_agent_that_meets_an_api_error_frees_its_slot() {
    assert_api_error_frees_slots(&[background_agent("FIRST: work."), json!("Waiting.")], 1);
}

#[test]
fn a_halt_reaches_the_running_agent_and_the_user() {
    let project = project_in("phase-3");
    let halt = format!("{}; hookgate halt --reason 'Wrong plan'; touch halted", wait_until("[ -e started ]"));
    let under_way = format!("touch started; {}; touch finished", wait_until("[ -e halted ]"));
    let scenario = json!({
        "main": [background_agent("WORKER: work."), bash(&halt), background_agent("More work.")],
        "subagents": {"WORKER": [bash(&under_way), bash("touch late"), REPORT]},
    });
    drive(&project, scenario)
        .assert_model_told("is halted (Wrong plan) — finish and report now", 1)
        .assert_model_told("Tell the user where the work stands", 1)
        .assert_user_told("[Kill Switch] Activated")
        .assert_user_told("Wrong plan");
    assert!(project.path("finished").exists(), "the call under way was cut");
    assert!(!project.path("late").exists());
}

#[track_caller]
fn assert_hard_timeout_ends_the_agent(main: &[Value]) {
    let project = project_in("phase-3");
    project.write(".claude/hookgate.toml", "[guards]\ntimeout_per_node = 1");
    let mut late = bash("touch late");
    late["delay"] = 3.into();
    let report = drive(&project, json!({"main": main, "subagents": {"WORKER": [late]}}));

    // An agent that was asked for another turn would have been sent the block, and have answered "Done."
    report.assert_model_told("Make no more calls", 0).assert_model_told("Done.", 0);
    report.assert_model_told("[Kill Switch] Activated", 1).assert_user_told("[Kill Switch] Activated");
    assert!(report.turns() > main.len() as u64, "the parent's turn ended too: {report:#?}");
    assert!(!project.path("late").exists());
    assert!(project.read(".specs/demo/halt.json").contains(r#""reason": "timeout""#));
}

#[test]
fn a_hard_timeout_ends_a_foreground_agent_and_its_parent_goes_on() {
    assert_hard_timeout_ends_the_agent(&[foreground_agent("WORKER: work.")]);
}

#[test]
fn a_hard_timeout_ends_a_background_agent_and_its_parent_goes_on() {
    assert_hard_timeout_ends_the_agent(&[background_agent("WORKER: work."), json!("Waiting.")]);
}

#[test]
fn a_loop_gets_advice_and_then_a_block_until_something_changes() {
    let mut main = vec![bash("cat notes.txt"); 5];
    main.extend([bash("echo Ready > notes.txt"), bash("cat notes.txt")]);
    let report = drive(&project_in("phase-3"), json!({"main": main}));

    report.assert_model_told("has failed 2 times", 0).assert_model_told("has failed 3 times", 1);
    report.tool_calls[4].assert_blocked("has failed 4 times alike");
    report.tool_calls[6].assert_ran();
}

#[test]
fn a_hidden_write_is_reported_whether_its_call_succeeds_or_fails() {
    let main = [
        bash(r#"python3 -c 'open("first.txt", "w")'"#),
        bash(r#"python3 -c 'open("second.txt", "w"); exit(1)'"#),
        bash("python3 -c 'print(1)'"),
    ];
    drive(&project_in("phase-1"), json!({"main": main}))
        .assert_model_told("these changed: first.txt", 1)
        .assert_model_told("these changed: second.txt", 1)
        .assert_model_told("these changed", 2);
}

#[test]
fn a_new_session_is_told_what_its_run_forbids() {
    drive(&project_in("phase-1"), json!({"main": ["Hello."]}))
        .assert_model_told("The forge run .specs/demo (phase-1, in_progress) applies to this session", 1)
        .assert_model_told("It forbids: writes outside its workspace", 1);
}
