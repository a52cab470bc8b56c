//! A `tdd` run: red, frozen tests, and who runs the gate.

use serde_json::json;

use crate::gate::gated;
use crate::states::{REPORT, agent_stop, stop};
use crate::support::{Project, Reply, bash, write};
use crate::verdicts::{PYTEST, pytest_says};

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
    project.hook("post-agent", agent_stop("writer", REPORT)).assert_allowed();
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
        ("if then", "syntax error"),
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

const OLD_TEST: &str = "def test_old():\n    assert False\n";

/// A run in red, with an old failure in a file that git has or has not got.
fn in_red_beside_an_old_failure(is_committed: bool) -> Project {
    let project = gated(PYTEST);
    project.write("tests/test_a.py", OLD_TEST);
    pytest_says(&project, "-test_old +test_fine");
    project.hookgate(&["baseline"]).assert_status(0);
    if is_committed {
        project.sh("git add -A; git commit -qm Tests");
    }
    project.hookgate(&["start", "Add a feature", "--pipeline", "tdd"]).assert_status(0);
    project.hookgate(&["next"]).assert_status(0);
    project.write("tests/test_a.py", format!("{OLD_TEST}\ndef test_new():\n    assert done()\n"));
    project
}

#[test]
fn the_new_test_itself_must_fail_and_then_run_and_pass() {
    for is_committed in [true, false] {
        let project = in_red_beside_an_old_failure(is_committed);
        pytest_says(&project, "-test_old +test_fine +test_new");
        report(&project).assert_blocked("in no test that this phase added or changed");
        pytest_says(&project, "-test_old +test_fine -test_new");
        report(&project).assert_status(0);
        pytest_says(&project, "-test_old +test_fine");
        report(&project).assert_blocked("does not run and pass what proved red: test_new");
        pytest_says(&project, "-test_old +test_fine -test_new");
        project.hookgate(&["baseline"]).assert_status(0);
        report(&project).assert_blocked("1 failing test: test_new");
        pytest_says(&project, "-test_old +test_fine +test_new");
        report(&project).assert_status(0);
    }
}

#[test]
fn a_red_test_whose_file_is_thawed_is_no_longer_required() {
    let project = in_red_beside_an_old_failure(true);
    pytest_says(&project, "-test_old +test_fine -test_new");
    report(&project).assert_status(0);
    project.hookgate(&["next"]).assert_status(0);
    project.hookgate(&["allow", "frozen-tests"]).assert_status(0);
    project.hook("pre-tool", write(project.path("tests/test_a.py"))).assert_warned("Allowed once");
    pytest_says(&project, "-test_old +test_fine");
    report(&project).assert_status(0);
}

#[test]
fn a_test_that_only_the_red_command_runs_must_pass_too() {
    let project = in_red_beside_an_old_failure(true);
    project.write(".claude/hookgate.toml", format!("[gate]\ngreen = 'true'\nred = '{PYTEST}'"));
    pytest_says(&project, "-test_old -test_new");
    report(&project).assert_status(0);
    report(&project).assert_blocked("what proved red: test_new");
    pytest_says(&project, "-test_old +test_new");
    report(&project).assert_status(0);
}

#[test]
fn what_the_suite_writes_is_no_written_test_and_is_not_frozen() {
    let project =
        in_red("echo $$ > tests/last-run; grep -q done code && echo $$ > tests/last-pass; sh tests/run.sh");
    project.sh("echo 0 > tests/last-run");
    for _ in 0..2 {
        report(&project).assert_blocked("no test file has changed");
    }
    project.write("tests/last-pass", "0");
    project.write("tests/run.sh", REAL_TEST);
    report(&project).assert_status(0);
    project.hookgate(&["next"]).assert_status(0);
    project.write("code", "done");
    project.hookgate(&["gate"]).assert_status(0);
    report(&project).assert_status(0);
}

#[test]
fn red_runs_the_checks_that_depend_on_the_written_tests() {
    let project = in_red(SUITE);
    let checks =
        "[[gate.check]]\nrun = 'false'\ndir = 'a'\n[[gate.check]]\nrun = 'sh tests/run.sh'\ndir = 'b'";
    project.write(".claude/hookgate.toml", checks);
    project.write("a/code", "");
    project.write("b/tests/run.sh", "true");
    report(&project).assert_blocked("`sh tests/run.sh` in b has no failing test");
    project.write("b/tests/run.sh", "false");
    report(&project).assert_status(0);
}

#[test]
fn a_record_without_red_tests_still_freezes_and_lets_green_pass() {
    let project = in_green();
    let file = project.sh("ls .specs/*/frozen-tests.json");
    let record: serde_json::Value = serde_json::from_str(&project.read(file.trim())).unwrap();
    project.write(
        file.trim(),
        json!({"version": 1, "before": record["before"], "frozen": record["frozen"]}).to_string(),
    );
    project.write("tests/run.sh", "true");
    report(&project).assert_blocked("frozen tests have changed");
    project.write("tests/run.sh", REAL_TEST);
    project.write("code", "done");
    report(&project).assert_status(0);
}
