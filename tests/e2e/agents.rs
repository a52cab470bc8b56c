//! The spawn guards, and the warning about an agent's report.

use serde_json::{Value, json};

use crate::client::{background_agent, drive, foreground_agent, guarded_project};

const FULL_REPORT: &str = "The design now covers every point that the review raised, with reasons.";
const NO_VERDICT: &str = "APPROVE, APPROVE_WITH_NOTES, or REVISE";

fn design_revised(times: u32) -> Value {
    json!({"currentPhase": "phase-3", "revisions": {"designRevisions": times}})
}

fn assignment(files: usize) -> Value {
    let paths: Vec<_> = (1..=files).map(|number| format!("src/part{number}.rs")).collect();
    foreground_agent(&format!("WORKER: change {}.", paths.join(", ")))
}

#[test]
fn the_last_iteration_is_announced() {
    let project = guarded_project();
    project.run_state("demo", design_revised(2));
    let scenario =
        json!({"main": [foreground_agent("WORKER: revise.")], "subagents": {"WORKER": [FULL_REPORT]}});
    let report = drive(&project, scenario);

    report.tool_calls[0].assert_ran();
    report.assert_model_told("Iteration 3/3 — final attempt", 1);
}

#[test]
fn no_agent_starts_past_the_last_iteration() {
    let project = guarded_project();
    project.run_state("demo", design_revised(3));
    let report = drive(&project, json!({"main": [foreground_agent("Revise the design.")]}));

    report.tool_calls[0].assert_blocked("Max iterations reached — pipeline stopped");
}

#[test]
fn too_many_files_bring_a_block_and_fewer_a_warning() {
    let project = guarded_project();
    let task = json!({"executionMode": "sequential", "implStatus": "pending"});
    project.run_state("demo", json!({"currentPhase": "phase-5", "tasks": {"1": task}}));
    let scenario = json!({"main": [assignment(16), assignment(12)], "subagents": {"WORKER": [FULL_REPORT]}});
    let report = drive(&project, scenario);

    report.tool_calls[0].assert_blocked("Agent assigned 16 files (> 15) — requires explicit override");
    report.tool_calls[1].assert_ran();
    report.assert_model_told("Agent assigned 12 files (> 10) — consider splitting by layer", 1);
}

#[track_caller]
fn assert_warnings(spawn: fn(&str) -> Value, review: &str, warnings: usize) {
    let project = guarded_project();
    project.run_state("demo", json!({"currentPhase": "phase-3b"}));
    let scenario =
        json!({"main": [spawn("REVIEWER: review the design.")], "subagents": {"REVIEWER": [review]}});
    drive(&project, scenario).assert_model_told("WARNING", warnings).assert_model_told(NO_VERDICT, warnings);
}

#[test]
fn a_foreground_review_without_a_verdict_is_reported_once() {
    assert_warnings(foreground_agent, FULL_REPORT, 1);
}

#[test]
fn a_background_review_without_a_verdict_is_reported_once() {
    assert_warnings(background_agent, FULL_REPORT, 1);
}

#[test]
fn a_background_review_with_a_verdict_is_not_reported() {
    assert_warnings(background_agent, &format!("{FULL_REPORT}\n\nVerdict: APPROVE"), 0);
}
