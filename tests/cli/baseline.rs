//! `hookgate baseline`, and the gate in a project that has one.

use serde_json::json;

use crate::verdicts::{PYTEST, green, pytest_says};

const FILE: &str = ".claude/hookgate-baseline.json";

#[test]
fn only_new_failures_count_and_recording_again_says_what_changed() {
    let project = green(&[PYTEST, "test ! -e spoilt"]);
    pytest_says(&project, "+test_x -test_older -test_old");
    project.hookgate(&["baseline"]).assert_status(0).assert_stdout("added    test_old (tests/test_a.py)");
    let failures = ["test_old", "test_older"].map(|name| json!({"file": "tests/test_a.py", "name": name}));
    let recorded: serde_json::Value = serde_json::from_str(&project.read(FILE)).unwrap();
    assert_eq!(recorded, json!({"version": 1, "checks": [{"run": PYTEST, "failures": failures}]}));
    project.hookgate(&["gate"]).assert_status(0).assert_stdout("1 test passed, 2 known failures");

    project.write("spoilt", "");
    project.hookgate(&["gate"]).assert_blocked("`test ! -e spoilt` exited with status 1");
    project.sh("rm spoilt");
    pytest_says(&project, "-test_x -test_older +test_old");
    assert!(!project.hookgate(&["gate"]).assert_blocked("test_x").stderr.contains("test_older"));

    project.hookgate(&["baseline"]).assert_stdout("added    test_x").assert_stdout("dropped  test_old (");
    pytest_says(&project, "+test_x +test_older +test_old");
    project.hookgate(&["baseline"]).assert_status(0).assert_stdout("No test fails");
    assert!(!project.read(FILE).contains("test_"));
}

#[test]
fn a_refusal_writes_nothing_and_says_what_to_change() {
    for (command, advice) in [
        (format!("{PYTEST} && grep -q good code"), "list the commands separately"),
        (format!("{PYTEST} -x"), "-x"),
        (format!("{PYTEST} | tail -1"), "does not name 1 failing test"),
        ("false".to_owned(), "names no test"),
    ] {
        let project = green(&[&command]);
        pytest_says(&project, "+test_x -test_old");
        let reply = project.hookgate(&["baseline"]);
        assert!(reply.assert_status(1).stderr.rsplit("`: ").next().unwrap().contains(advice), "{reply:#?}");
        assert!(!project.path(FILE).exists());
    }
}

#[test]
fn a_step_that_is_added_later_ends_the_excuse() {
    let project = green(&["sh all.sh"]);
    project.write("all.sh", format!("set -e\n{PYTEST}\n"));
    pytest_says(&project, "+test_x -test_old");
    project.hookgate(&["baseline"]).assert_status(0);
    project.hookgate(&["gate"]).assert_status(0);
    project.write("all.sh", format!("set -e\n{PYTEST}\nfalse\n"));
    project
        .hookgate(&["gate"])
        .assert_blocked("the baseline cannot excuse")
        .assert_stderr("`false` comes after");
}

#[test]
fn a_byte_order_mark_is_let_be_and_an_unreadable_file_excuses_nothing() {
    let project = green(&[PYTEST]);
    project.write(".gitignore", FILE);
    pytest_says(&project, "+test_x -test_old");
    project.hookgate(&["baseline"]).assert_status(0);
    project.write(FILE, format!("\u{feff}{}", project.read(FILE).replace('\n', "\r\n")));
    project.hookgate(&["gate"]).assert_status(0);
    for text in ["<<<<<<< ours", r#"{"version": 2, "checks": []}"#] {
        project.write(FILE, text);
        project
            .hookgate(&["gate"])
            .assert_blocked("test_old")
            .assert_stderr("cannot be read, so it excuses nothing");
    }
}

#[test]
fn a_linked_work_tree_has_the_baseline_of_the_project() {
    let project = green(&[PYTEST]);
    pytest_says(&project, "+test_x -test_old");
    project.sh("git add -A; git commit -qm Tests; git worktree add -q ../side");
    project.hookgate(&["baseline"]).assert_status(0);
    assert!(project.sh("cd ../side && hookgate gate").contains("1 known failure"));
}
