//! Halting and resuming, and the briefing at the start of a session.

use serde_json::{Value, json};

use crate::states::{REPORT, agent_stop, inside, phase, project_with, stop};
use crate::support::{Project, bash, event, pre, spawn, write};

#[test]
fn a_halted_run_winds_down_until_a_person_resumes_it() {
    let project = project_with(phase("phase-3"));
    let state = project.read(".specs/demo/state.json");
    (project.hookgate(&["halt", "--reason", "wrong approach"]).assert_status(0))
        .assert_stdout("[Kill Switch] Activated")
        .assert_stdout("Reason: wrong approach")
        .assert_stdout(".specs/demo/halt.json");
    project.hook("pre-tool", bash("ls")).assert_warned("[Kill Switch] Activated");
    project.hook("pre-tool", bash("ls")).assert_silent();
    project.hook("pre-tool", spawn("Go")).assert_blocked("halted");
    let advance =
        pre("mcp__forge-state__phase_complete", json!({"workspace": ".specs/demo", "phase": "phase-3"}));
    project.hook("pre-tool", advance).assert_blocked("halted");
    let by_script = |verb: &str| bash(&format!("bash state-manager.sh {verb} .specs/demo phase-3"));
    project.hook("pre-tool", by_script("skip-phase")).assert_blocked("halted");
    project.hook("pre-tool", by_script("get")).assert_silent();
    project
        .hook("pre-tool", inside("a", write(project.path(".specs/demo/design.md"))))
        .assert_warned("finish and report");
    for attempt in 1..=4 {
        let reply = project.hook("pre-tool", inside("a", write(project.path("src/x.rs"))));
        assert_eq!(
            reply.assert_blocked("finish and report").stdout.contains("\"continue\":false"),
            attempt == 4
        );
    }
    project.hook("stop", stop()).assert_silent();
    project.hook("pre-tool", bash("hookgate resume")).assert_blocked("for people only");
    assert_eq!(project.read(".specs/demo/state.json"), state);

    project.hookgate(&["resume"]).assert_status(0);
    project.hook("pre-tool", spawn("Go")).assert_silent();
    project.hook("stop", stop()).assert_blocked("still active");
}

#[test]
fn the_halt_record_keeps_what_is_needed_to_go_on() {
    let project = project_with(json!({"currentPhase": "phase-3", "revisions": {"designRevisions": 3}}));
    project
        .write(".specs/demo/review-design.md", "Verdict: REVISE\n\n- [Critical] No retry — src/net.rs:7\n");
    project.hook("post-agent", agent_stop("a", REPORT)).assert_silent();
    project
        .hook("pre-tool", spawn("Go"))
        .assert_blocked("Max iterations")
        .assert_stdout("[Kill Switch] Activated");
    let halt: Value = serde_json::from_str(&project.read(".specs/demo/halt.json")).unwrap();
    let expected = json!({
        "version": 1,
        "pipeline": "forge",
        "terminated_at": project.now(),
        "reason": "max_iterations",
        "completed_iterations": 3,
        "last_verdict": "REVISE",
        "remaining_issues": [{"severity": "critical", "file": "src/net.rs", "line": 7, "description": "No retry"}],
        "worker_last_output": REPORT,
        "resumable": true,
    });
    assert_eq!(halt, expected);
    project.hook("stop", stop()).assert_silent();
}

#[test]
fn a_manual_check_halts_nothing() {
    let project = project_with(json!({"currentPhase": "phase-3", "revisions": {"designRevisions": 3}}));
    project.raw(&["pre-tool"], spawn("Go").to_string()).assert_blocked("Max iterations");
    assert!(!project.path(".specs/demo/halt.json").exists());
}

#[test]
fn a_new_or_compacted_session_is_told_what_its_run_forbids() {
    for source in ["startup", "compact"] {
        let start = || event("SessionStart", json!({"source": source}));
        let reply = project_with(phase("phase-1")).hook("hook", start());
        assert!(
            reply
                .assert_warned(".specs/demo")
                .assert_warned("read-only")
                .json()
                .get("systemMessage")
                .is_none()
        );
        Project::new().hook("hook", start()).assert_silent();
    }
}
