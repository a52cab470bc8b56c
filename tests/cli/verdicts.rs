//! What `hookgate gate` makes of its checks: their output, their reports, and what it remembers of them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::Project;

/// Starts the stand-in that [`pytest_says`] writes.
pub const PYTEST: &str = "sh bin/pytest";

/// Writes a stand-in for `pytest -v`, with tests such as `+passes -fails ~is_skipped` in tests/test_a.py.
pub fn pytest_says(project: &Project, tests: &str) {
    let tests: Vec<_> = tests.split_whitespace().map(|test| test.split_at(1)).collect();
    let mut lines =
        vec!["=== test session starts ===".to_owned(), format!("collected {} items\n", tests.len())];
    let mut counts = Vec::new();
    for (sign, word) in [("-", "failed"), ("+", "passed"), ("~", "skipped")] {
        let names: Vec<_> = tests.iter().filter(|test| test.0 == sign).map(|test| test.1).collect();
        lines.extend(
            names.iter().map(|name| format!("tests/test_a.py::{name} {} [ 50%]", word.to_uppercase())),
        );
        counts.extend((!names.is_empty()).then(|| format!("{} {word}", names.len())));
    }
    lines.push("=== short test summary info ===".to_owned());
    let failed: Vec<_> = tests.iter().filter(|test| test.0 == "-").collect();
    lines.extend(
        failed.iter().map(|(_, name)| format!("FAILED tests/test_a.py::{name} - assert {name}_holds")),
    );
    lines.push(format!("=== {} in 0.01s ===", counts.join(", ")));
    let status = failed.len().min(1);
    project.write("bin/pytest", format!("cat <<'END'\n{}\nEND\nexit {status}\n", lines.join("\n")));
}

pub fn configured(config: &str) -> Project {
    let project = Project::new();
    project.write(".claude/hookgate.toml", config);
    project
}

pub fn green(commands: &[&str]) -> Project {
    configured(&format!("[gate]\ngreen = {}", json!(commands)))
}

#[test]
fn the_tests_decide_and_not_the_status() {
    let project = green(&[&format!("{PYTEST} || true"), "true"]);
    pytest_says(&project, "+test_x -test_y");
    project
        .hookgate(&["gate"])
        .assert_blocked("has 1 failing test: test_y")
        .assert_stderr("assert test_y_holds");
    pytest_says(&project, "~test_x ~test_y");
    for _ in 0..2 {
        project.hookgate(&["gate"]).assert_blocked("zero tests");
    }
    pytest_says(&project, "+test_x ~test_y");
    project.hookgate(&["gate"]).assert_status(0).assert_stdout("green: 1 test passed, 1 skipped.");
}

#[test]
fn every_check_runs_in_its_folder_and_stops_at_its_first_failure() {
    let project = configured(
        "[[gate.check]]\nrun = ['cat why; false', 'touch never']\ndir = 'a'\n\
         [[gate.check]]\nrun = 'true'\ndir = 'gone'\n\
         [[gate.check]]\nrun = 'cat why; false'\ndir = 'b'",
    );
    project.write("a/why", "a is wrong");
    project.write("b/why", "b is wrong");
    let reply = project.hookgate(&["gate"]);
    reply.assert_blocked("a is wrong").assert_stderr("b is wrong").assert_stderr("no such folder");
    assert!(!project.path("a/never").exists());
}

#[test]
fn a_pass_is_reused_for_a_day_and_a_failure_never() {
    let project = green(&["echo run >> ../runs; test -e ../mended"]);
    let runs_after = |args: &[&str], status| {
        project.hookgate(args).assert_status(status);
        project.read("../runs").lines().count()
    };
    assert_eq!([runs_after(&["gate"], 2), runs_after(&["gate"], 2)], [1, 2]);
    project.write("../mended", "");
    assert_eq!([runs_after(&["gate"], 0), runs_after(&["gate"], 0)], [3, 3]);
    project.advance_clock(24 * 60 * 60);
    assert_eq!(runs_after(&["gate"], 0), 4);
    project.sh("rm ../mended");
    assert_eq!([runs_after(&["gate", "--force"], 2), runs_after(&["gate"], 2)], [5, 6]);
}

#[test]
fn a_pass_is_not_kept_if_its_files_changed_meanwhile() {
    let project = green(&["echo run >> ../runs; echo changed > code"]);
    for _ in 0..2 {
        project.write("code", "first");
        project.hookgate(&["gate"]).assert_status(0);
    }
    assert_eq!(project.read("../runs").lines().count(), 2);
}

#[test]
fn old_results_and_those_of_the_first_layout_are_cleared_away() {
    let project = green(&["true"]);
    project.hookgate(&["gate"]).assert_status(0);
    let folder = project.sh("find ../home -name 'gate-v1-*'").trim().to_owned();
    project.write(format!("{folder}/results.json"), r#"[[null,{"command":"true","ending":{"exited":0}}]]"#);
    for content in 0..6 {
        project.write("code", content.to_string());
        project.hookgate(&["gate"]).assert_status(0);
    }
    assert!(!project.path(format!("{folder}/results.json")).exists());
    assert_eq!(project.sh(&format!("ls {folder}/runs")).lines().count(), 4);
}

#[test]
fn only_the_reports_of_this_run_count() {
    let project = configured("[[gate.check]]\nrun = 'sh run.sh'\nreports = 'out/**/*.xml'");
    let report =
        |inside| format!("<testsuite><testcase classname='A' name='adds'>{inside}</testcase></testsuite>");
    project.write(".gitignore", "out\n");
    project.write("out/stale.xml", report("<failure message='long ago'/>"));
    project.write("run.sh", "true");
    project.hookgate(&["gate"]).assert_blocked("wrote no report that matches out/**/*.xml");

    project.write("run.sh", "mkdir -p out/unit; cp -p report out/unit/a.xml");
    project.write("report", report(""));
    for _ in 0..2 {
        project.hookgate(&["gate", "--force"]).assert_status(0).assert_stdout("1 test passed");
    }
    project.write("report", report("<failure message='41 is not 42'/>"));
    project.hookgate(&["gate"]).assert_blocked("adds").assert_stderr("41 is not 42");
    project.write("report", "<testsuite><testcase");
    project.hookgate(&["gate"]).assert_blocked("out/unit/a.xml, which cannot be read");
}

#[test]
fn a_lost_test_is_reported_until_it_has_come_with_a_pass() {
    let project = green(&[PYTEST]);
    let is_reported = |tests| {
        pytest_says(&project, tests);
        project.hookgate(&["gate"]).stderr.contains("test_y (tests/test_a.py) no longer runs")
    };
    assert!(!is_reported("+test_x -test_y"));
    assert!(is_reported("-test_x"));
    assert!(is_reported("+test_x"));
    assert!(is_reported("+test_x"), "a reused pass brings its losses along");
    assert!(!is_reported("+test_x +test_z"));
}

#[test]
fn the_tests_of_another_branch_are_not_missed() {
    let project = green(&[PYTEST]);
    pytest_says(&project, "+test_x");
    project.sh("git add -A; git commit -qm One; git switch -qc more");
    pytest_says(&project, "+test_x +test_y");
    project.sh("git commit -qam Two");
    project.hookgate(&["gate"]).assert_status(0);
    project.sh("git switch -q -");
    assert_eq!(project.hookgate(&["gate"]).assert_status(0).stderr, "");
}

#[test]
fn a_runner_that_a_test_starts_fails_nothing_behind_a_script() {
    let project = green(&["sh test.sh"]);
    pytest_says(&project, "-test_inner");
    project.write("bin/mocha", format!("#!/bin/sh\n{PYTEST}\necho '  1 passing (4ms)'\n"));
    fs::set_permissions(project.path("bin/mocha"), fs::Permissions::from_mode(0o755)).unwrap();
    project.write("test.sh", "mkdir -p build\nbin/mocha\n");
    project.hookgate(&["gate"]).assert_status(0).assert_stdout("green: 1 test passed.");
    project.write("test.sh", format!("{PYTEST}\nbin/mocha\n"));
    project.hookgate(&["gate"]).assert_blocked("test_inner");
}

#[test]
fn a_file_without_tests_is_no_pass_for_node() {
    let project = green(&["cat said"]);
    project.write("said", "✔ a.test.js (28.8ms)\nℹ tests 1\nℹ pass 1\nℹ fail 0\nℹ duration_ms 39.5\n");
    project.write("a.test.js", "const test = require('node:test');\n");
    project.hookgate(&["gate"]).assert_blocked("zero tests");
    project.write("a.test.js", "require('node:assert').ok(true);\n");
    project.hookgate(&["gate"]).assert_status(0);
}
