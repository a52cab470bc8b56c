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
    assert_eq!(rules(&["--session", "other"]), ["stop"]);
    assert!(rules(&["--run", "another"]).is_empty());
    project.hookgate(&["log", "--stats"]).assert_stdout("blocked=2 override=1");
    assert_eq!(project.sh("grep -rl hunter2 ../home || true"), "");
}
