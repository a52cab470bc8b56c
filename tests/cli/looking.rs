//! `limits` and `log`.

use serde_json::json;

use crate::states::{from, phase, project_with, stop};
use crate::support::{Project, bash};

#[test]
fn limits_show_where_each_value_came_from() {
    let project = Project::new();
    for folder in [".config", "Library/Application Support"] {
        project.write(
            format!("../home/{folder}/hookgate/config.toml"),
            "[guards]\nmax_retries = 1\nmax_iterations = 2",
        );
    }
    project.write(".claude/hookgate.toml", "[guards]\nmax_iterations = 4");
    let reply = project.hookgate(&["limits", "--json", "max_pr_improve_items=80"]);
    let limits = reply.assert_status(0).assert_stderr("clamped to 50").json();
    for (key, value, source) in [
        ("max_iterations", 4, "project"),
        ("max_retries", 1, "user"),
        ("max_dag_nodes", 20, "default"),
        ("max_pr_improve_items", 50, "argument"),
    ] {
        assert_eq!((&limits[key]["value"], &limits[key]["source"]), (&json!(value), &json!(source)), "{key}");
    }
    project.hookgate(&["limits", "max_iteration=1"]).assert_status(64).assert_stderr("max_iterations");
}

#[test]
fn the_log_can_be_filtered_and_holds_no_command_line() {
    let project = project_with(phase("phase-1"));
    project.hook("pre-tool", bash("echo hunter2 > src/x.rs")).assert_status(2);
    project.hook("stop", from("other", stop())).assert_status(2);
    project.hookgate(&["pause"]).assert_status(0);
    let rules = |filter: &[&str]| {
        let records = project.hookgate(&[&["log", "--json"], filter].concat()).json();
        records
            .as_array()
            .unwrap()
            .iter()
            .map(|record| record["rule"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(rules(&["--run", "demo"]), ["R1", "stop", "pause"]);
    assert_eq!(rules(&["--rule", "r1"]), ["R1"]);
    project.hookgate(&["allow", "file-count"]).assert_status(0);
    assert_eq!(rules(&["--rule", "file_count"]), ["file-count"]);
    assert_eq!(rules(&["--session", "other"]), ["stop"]);
    assert!(rules(&["--run", "another"]).is_empty());
    project.hookgate(&["log", "--stats"]).assert_stdout("blocked=2 override=1");
    assert_eq!(project.sh("grep -rl hunter2 ../home || true"), "");
}

#[test]
fn the_log_quotes_neither_the_gates_command_nor_a_broken_file() {
    let project = project_with(phase("final-verification"));
    project.write(".claude/hookgate.toml", "[gate]\ngreen = 'TOKEN=hunter2 false'");
    project.run_state("broken", json!({"tasks": "hunter2"}));
    project.write(".specs/demo/final-verification.md", "All is well.");
    let complete = project.hookgate(&["state", "phase-complete", ".specs/demo", "final-verification"]);
    complete.assert_stderr("hunter2");
    for _ in 0..3 {
        project.hook("stop", stop()).assert_stderr("hunter2");
    }
    let log = project.hookgate(&["log"]);
    log.assert_stdout("attempt=1").assert_stdout("after 3 attempts").assert_stdout("broken/state.json");
    assert!(!log.stdout.contains("hunter2"), "{log:#?}");
}

#[test]
fn status_lists_the_timeout_and_the_gate_where_they_hold() {
    let project = project_with(phase("final-verification"));
    let guards = || project.hookgate(&["status", "--json"]).json()["runs"][0]["guards"].to_string();
    assert!(!guards().contains("timeout") && !guards().contains("gate"));
    project.write(".claude/hookgate.toml", "[guards]\ntimeout_per_node = 60\n[gate]\ngreen = 'true'");
    assert!(guards().contains("timeout") && guards().contains("gate"));
}

#[test]
fn status_marks_a_rule_that_only_warns() {
    let project = project_with(phase("phase-1"));
    project.write(".claude/hookgate.toml", "[rules]\nR1 = 'warn'\n");
    project.hookgate(&["status"]).assert_stdout("R1 (warns), R5,");
}

#[test]
fn explain_judges_a_payload_for_its_own_session() {
    let project = project_with(phase("phase-3"));
    project.hook("pre-tool", from("owner", bash("echo notes > .specs/demo/design.md"))).assert_allowed();
    project.run_state("demo", phase("phase-1"));
    for session in ["owner", "bystander"] {
        let payload = from(session, bash("echo > README.md"));
        let explained = project.raw(&["explain", "--json"], payload.to_string()).json();
        assert_eq!(explained["blocked"], session == "owner");
        assert_eq!(project.hook("pre-tool", payload).status == 2, session == "owner");
    }
}
