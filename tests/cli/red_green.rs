//! A `tdd` run: red, frozen tests, and who runs the gate.

use serde_json::json;

use crate::gate::gated;
use crate::states::{REPORT, agent_stop, stop};
use crate::support::{Project, Reply, bash, write};

const SUITE: &str = "sh tests/run.sh";
const REAL_TEST: &str = "grep -q done code";

/// A run whose red phase is in progress.
fn in_red(command: &str) -> Project {
    let project = gated(command);
    project.write("tests/run.sh", "true");
    project.hookgate(&["start", "Add a feature", "--pipeline", "tdd"]).assert_status(0);
    project.hookgate(&["next"]).assert_status(0);
    project
}

fn report(project: &Project) -> Reply {
    let action = project.hookgate(&["next", "--json"]).json();
    project.write(action["output_file"].as_str().unwrap(), "Verdict: PASS\n");
    project.hookgate(&["report"])
}

fn in_green() -> Project {
    let project = in_red(SUITE);
    project.write("tests/run.sh", REAL_TEST);
    project.hook("post-agent", agent_stop("writer", REPORT)).assert_silent();
    report(&project).assert_status(0);
    project.hookgate(&["next"]).assert_stdout("green");
    project
}

#[test]
fn red_needs_changed_tests_that_ran_and_failed() {
    for (test, cause) in [
        ("true", "no test file has changed"),
        ("exit 0", "must fail first"),
        ("no-such-program", "gate error"),
        ("kill -9 $$", "gate error"),
        ("echo 'no tests ran in 0.01s'; exit 5", "zero tests"),
    ] {
        let project = in_red(SUITE);
        project.write("tests/run.sh", test);
        project.hook("post-agent", agent_stop("a", REPORT)).assert_blocked(cause);
        report(&project).assert_blocked("unproved").assert_stderr(cause);
    }
}

#[test]
fn a_failing_linter_is_not_red() {
    let project = in_red(SUITE);
    project.write(".claude/hookgate.toml", format!("[gate]\ngreen = ['false', '{SUITE}']"));
    project.write("tests/run.sh", "exit 0");
    project.hookgate(&["gate", "red"]).assert_blocked("must fail first");
}

#[test]
fn a_run_goes_from_red_to_completed() {
    let project = in_green();
    report(&project).assert_blocked("not green");
    project.write("code", "done");
    project.write("tests/more.sh", "true");
    report(&project).assert_status(0);
    report(&project).assert_status(0);
    assert_eq!(project.hookgate(&["next", "--json"]).json()["type"], "done");
}

#[test]
fn a_weakened_test_is_blocked_or_named_and_can_be_put_back() {
    let project = in_green();
    project.hook("pre-tool", write(project.path("tests/run.sh"))).assert_blocked("frozen");
    project.hook("pre-tool", bash("rm -r tests")).assert_blocked("tests/run.sh");
    project.hook("pre-tool", bash("rm .specs/*/frozen-tests.json")).assert_blocked("self-protection");
    project.hook("pre-tool", write(project.path("tests/new.sh"))).assert_silent();
    project.write("tests/run.sh", "true");
    project.hookgate(&["gate", "red"]).assert_status(2);
    let reply = project.hook("stop", stop());
    let way_back =
        reply.assert_blocked("tests/run.sh").stderr.lines().find_map(|line| line.strip_prefix("- ")).unwrap();
    project.hook("pre-tool", bash(way_back)).assert_silent();
    project.sh(way_back);
    assert_eq!(project.read("tests/run.sh"), REAL_TEST);
}

#[test]
fn tests_inside_a_submodule_are_frozen_one_by_one() {
    let project = gated("sh lib/tests/run.sh");
    project
        .sh("git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add \"$PWD/../lib\" lib");
    project.write("lib/tests/run.sh", "false");
    project.hookgate(&["gate", "red"]).assert_status(0);

    project.hookgate(&["start", "Add a feature", "--pipeline", "tdd"]).assert_status(0);
    project.hookgate(&["next"]).assert_status(0);
    project.write("lib/tests/run.sh", "grep -q done lib/code");
    report(&project).assert_status(0);
    project.hook("pre-tool", write(project.path("lib/tests/run.sh"))).assert_blocked("frozen");
    project.write("lib/tests/run.sh", "true");
    report(&project).assert_blocked("frozen tests have changed: lib/tests/run.sh");
    project.write("lib/tests/run.sh", "grep -q done lib/code");
    project.write("lib/tests/more.sh", "true");
    project.write("lib/code", "done");
    report(&project).assert_status(0);
}

#[test]
fn other_patterns_for_tests_do_not_make_the_frozen_ones_look_changed() {
    let project = in_green();
    project.write(".claude/hookgate.toml", format!("[gate]\ngreen = '{SUITE}'\ntests = ['checks']"));
    project.write("code", "done");
    report(&project).assert_status(0);
}

#[test]
fn report_sees_a_repair_that_no_hook_saw() {
    let project = in_red(SUITE);
    project.write("tests/run.sh", "test -e ../home/installed");
    report(&project).assert_status(0);
    report(&project).assert_blocked("not green");
    project.write("../home/installed", "");
    report(&project).assert_status(0);
}

#[test]
fn a_person_can_unfreeze_one_test() {
    let project = in_green();
    project.hookgate(&["allow", "frozen-tests"]).assert_status(0);
    project.hook("pre-tool", write(project.path("tests/run.sh"))).assert_warned("Allowed once");
    project.write("tests/run.sh", "exit 0");
    report(&project).assert_status(0);
}

#[test]
fn the_agent_leaves_the_gates_commands_to_the_hook() {
    for (gate, blocked, allowed) in [
        (
            "cargo test -q 2>&1 | tail -5",
            "cd . && timeout 9 cargo +stable test parser",
            "cargo build | tail -5",
        ),
        ("node --test", "node --test tests/a.js", "node a.js"),
        ("python3 -m pytest tests/", "pytest -x", "python3 a.py"),
        ("python3 -m pytest", "python3 -m pytest -x", "python3 a.py; python3 -m pip install pytest"),
        ("uv run python -m unittest", "python3 -m unittest -v", "python -c 1; uv run black ."),
        ("set -e; cd tests && npm test", "npm test", "set -e; cd tests && npm install"),
        (". tests/run.sh && make check", "make check", "sh tests/run.sh"),
        ("find tests -name '*.t' | xargs prove", "prove tests/a.t", "find tests"),
        ("cargo clippy -- -D warnings", "cargo clippy", "cargo check"),
        (SUITE, "bash tests/run.sh", "cat tests/run.sh"),
        (SUITE, "hookgate gate", "sh other.sh; true"),
    ] {
        let project = in_red(gate);
        project.hook("pre-tool", bash(blocked)).assert_blocked("end your turn");
        project.hook("pre-tool", bash(allowed)).assert_silent();
        project
            .write(".claude/hookgate.toml", format!("[gate]\nagent_may_run = true\ngreen = {}", json!(gate)));
        project.hook("pre-tool", bash(blocked)).assert_silent();
    }
    let outside = gated("cargo test");
    outside.hook("pre-tool", bash("cargo test")).assert_silent();
    outside.write(".claude/hookgate.toml", "[gate]\nagent_may_run = false\ngreen = 'cargo test'");
    outside.hook("pre-tool", bash("cargo test")).assert_blocked("gate-command");
}

#[test]
fn tdd_does_not_start_without_a_gate() {
    Project::new().hookgate(&["start", "Add a feature", "--pipeline", "tdd"]).assert_blocked("init --green");
}

#[test]
fn status_lists_the_rules_for_tests_while_they_block() {
    assert!(!in_red(SUITE).hookgate(&["status"]).stdout.contains("frozen-tests"));
    in_green().hookgate(&["status"]).assert_stdout("frozen-tests").assert_stdout("gate-command");
}

#[test]
fn explain_does_not_pass_a_gate_that_it_has_not_run() {
    let project = gated("touch ../ran; false");
    project.hook("pre-tool", write(project.path("code"))).assert_silent();
    project.write("code", "done");
    let explained = project.raw(&["explain"], stop().to_string());
    let line = explained.stdout.lines().find(|line| line.trim_start().starts_with("gate ")).unwrap();
    assert!(line.contains("not run"), "{line}");
    assert!(!explained.stdout.contains("Verdict: allowed\n"), "{}", explained.stdout);
    assert!(!project.path("../ran").exists());
    project.hook("stop", stop()).assert_status(2);
}

#[test]
fn what_the_gates_script_runs_stays_free() {
    let project = in_red(SUITE);
    project.write("tests/run.sh", "git status; cargo build");
    project.hook("pre-tool", bash("git status; cargo build")).assert_silent();
}
