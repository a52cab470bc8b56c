//! post-agent.

use serde_json::{Value, json};

use crate::states::{REPORT, agent_stop, phase, project_with};
use crate::support::{Reply, bash, event, post};

fn finished(response: Value) -> Value {
    post("Agent", json!({"prompt": "Go"}), response)
}

#[test]
fn the_report_is_measured_and_not_its_envelope() {
    let project = project_with(phase("phase-3"));
    let object = |text: &str| json!({"status": "completed", "prompt": REPORT, "content": [{"type": "text", "text": text}]});
    project.hook("post-agent", finished(object("Done."))).assert_warned("WARNING");
    project.hook("post-agent", finished(json!("Done."))).assert_warned("WARNING");
    project.hook("post-agent", finished(object(REPORT))).assert_silent();
    project
        .hook("post-agent", finished(json!({"status": "async_launched", "isAsync": true})))
        .assert_silent();
    project.run_state("demo", json!({"currentPhaseStatus": "pending"}));
    project.hook("post-agent", finished(json!(""))).assert_silent();
}

#[test]
fn a_review_needs_its_verdict() {
    for (id, choices, verdict) in [
        ("phase-3b", "APPROVE, APPROVE_WITH_NOTES, or REVISE", "REVISE"),
        ("phase-6", "PASS or FAIL", "PASS"),
    ] {
        let project = project_with(phase(id));
        project.hook("post-agent", finished(json!(REPORT))).assert_stdout("WARNING").assert_warned(choices);
        project
            .hook("post-agent", finished(json!(format!("{REPORT} **Verdict: {verdict}**"))))
            .assert_silent();
    }
    let redo = post("Agent", json!({"subagent_type": "claude-forge:architect"}), json!(REPORT));
    project_with(phase("phase-3b")).hook("post-agent", redo).assert_silent();
}

#[test]
fn a_background_agents_warning_reaches_the_orchestrator_once() {
    let project = project_with(phase("phase-3"));
    assert_eq!(project.hook("post-agent", agent_stop("a1", "Done.")).assert_allowed().stdout, "");
    let mut sibling = bash("ls");
    sibling["agent_id"] = "a2".into();
    project.hook("pre-tool", sibling).assert_silent();
    let reply = project.hook("hook", event("UserPromptSubmit", json!({"prompt": "<task-notification>"})));
    assert!(reply.json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("WARNING"));
    project.hook("post-agent", finished(json!({"agentId": "a1", "content": "Done."}))).assert_silent();
}

#[test]
fn a_better_second_report_withdraws_the_warning() {
    let project = project_with(phase("phase-3"));
    project.hook("post-agent", agent_stop("a1", "Done.")).assert_allowed();
    project.hook("post-agent", agent_stop("a1", REPORT)).assert_silent();
    project.hook("pre-tool", bash("ls")).assert_silent();
}

#[test]
fn the_warning_comes_once_even_if_an_event_does_not_name_the_agent() {
    let warnings = |reply: Reply| reply.json()["hookSpecificOutput"].to_string().matches("WARNING").count();
    let project = project_with(phase("phase-3"));
    project.hook("post-agent", event("SubagentStop", json!({"last_assistant_message": "Done."})));
    assert_eq!(warnings(project.hook("pre-tool", bash("ls"))), 1);
    project.hook("post-agent", agent_stop("a1", "Done."));
    let bare = post("Agent", json!({"subagent_type": "general-purpose"}), json!("Done."));
    assert_eq!(warnings(project.hook("post-agent", bare)), 1);
    project.hook("pre-tool", bash("ls")).assert_silent();
}
