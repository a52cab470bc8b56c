//! The green gate, outside a run.

use serde_json::json;

use crate::states::{REPORT, agent_start, agent_stop, inside, phase, project_with, stop, typed};
use crate::support::{Project, Reply, Session, bash, event, post};

/// Passes while `code` says `ok`, and counts its runs outside the project.
pub const CHECK: &str =
    "echo run >> \"$HOME/runs\"; grep ok code || { echo 'cat: x: No such file' >&2; exit 1; }";

pub fn gated(command: &str) -> Project {
    let project = Project::new();
    project.hookgate(&["init", "--green", command]).assert_status(0);
    project
}

pub fn edit(project: &Project, agent: Option<&str>, file: &str, content: &str) {
    let mut session = Session::new(project, "s1");
    session.agent = agent.map(str::to_owned);
    session.write(file, content);
}

fn stop_after(project: &Project, content: &str) -> Reply {
    edit(project, None, "code", content);
    project.hook("stop", stop())
}

pub fn runs(project: &Project) -> usize {
    project.read("../home/runs").lines().count()
}

#[test]
fn a_failure_goes_back_to_the_agent_until_it_is_fixed() {
    let project = gated(CHECK);
    let reply = stop_after(&project, "bad");
    reply.assert_blocked("Iteration 2/3").assert_stderr("status 1").assert_stderr("No such file");
    assert!(reply.json().is_object(), "with a blank stdout the client would drop this block");
    assert!(
        project
            .read(reply.stderr.split("Full log: ").nth(1).unwrap().lines().next().unwrap())
            .contains("No such file")
    );
    stop_after(&project, "ok").assert_warned("gate: green");
    stop_after(&project, "bad again").assert_blocked("Iteration 2/3");
    project
        .hookgate(&["log", "--rule", "gate"])
        .assert_stdout("running")
        .assert_stdout("passed")
        .assert_stdout("duration_ms");
}

#[test]
fn the_count_survives_edits_and_notifications_and_ends_with_the_user_told() {
    let project = gated(CHECK);
    stop_after(&project, "1").assert_blocked("Iteration 2/3");
    project.hook("hook", event("UserPromptSubmit", json!({"prompt": "<task-notification>"}))).assert_silent();
    stop_after(&project, "2").assert_blocked("Iteration 3/3 — final attempt");
    let released = stop_after(&project, "3");
    assert!(released.assert_warned("not green after 3 attempts").json().get("hookSpecificOutput").is_none());
    project.hook("stop", stop()).assert_silent();
    project.hook("hook", typed()).assert_silent();
    stop_after(&project, "4").assert_blocked("Iteration 2/3");
}

#[test]
fn content_that_has_passed_is_not_tested_again_and_an_mtime_fools_nothing() {
    let project = gated(CHECK);
    stop_after(&project, "ok").assert_warned("gate: green");
    project.advance_clock(60);
    project.hookgate(&["gate"]).assert_status(0);
    project.sh("git add -A; git commit -qm a; mkdir .specs __pycache__; touch .specs/a __pycache__/a; cp -p code ../old");
    project.hookgate(&["gate"]).assert_status(0);
    assert_eq!(runs(&project), 1);
    project.sh("printf no > code; touch -r ../old code");
    project.hookgate(&["gate"]).assert_blocked("not green");
    stop_after(&project, "ok").assert_warned("gate: green");
    assert_eq!(runs(&project), 2);
}

#[test]
fn a_persons_repair_between_turns_is_seen() {
    let project = gated("test -e ../home/installed");
    stop_after(&project, "x").assert_blocked("not green");
    project.write("../home/installed", "");
    project.hook("hook", typed()).assert_silent();
    stop_after(&project, "y").assert_warned("gate: green");
}

#[test]
fn a_subagent_gets_its_own_failure_and_its_parent_hears_the_end() {
    let project = gated(CHECK);
    edit(&project, Some("a"), "code", "bad");
    project.hook("post-agent", agent_stop("reader", REPORT)).assert_silent();
    for attempt in 2..=3 {
        project.hook("post-agent", agent_stop("a", REPORT)).assert_blocked(&format!("Iteration {attempt}/3"));
    }
    project.hook("post-agent", agent_stop("a", REPORT)).assert_allowed();
    project.hook("pre-tool", bash("ls")).assert_warned("The work of agent a is not green");
}

#[test]
fn a_siblings_half_done_work_is_left_to_the_parent() {
    let project = gated(CHECK);
    for agent in ["a", "b"] {
        project.hook("hook", agent_start(agent)).assert_silent();
        edit(&project, Some(agent), agent, "work");
    }
    project.hook("post-agent", agent_stop("a", REPORT)).assert_silent();
    let waiting =
        event("Stop", json!({"background_tasks": [{"id": "b", "type": "subagent", "status": "running"}]}));
    project.hook("stop", waiting).assert_silent();
    project.hook("hook", inside("b", event("StopFailure", json!({})))).assert_silent();
    project.hook("stop", stop()).assert_blocked("Iteration 2/3");
}

fn launch(project: &Project, agent: &str) {
    let launched = json!({"status": "async_launched", "isAsync": true, "agentId": agent});
    project.hook("hook", agent_start(agent)).assert_silent();
    project.hook("post-agent", post("Agent", json!({"prompt": "Go"}), launched)).assert_silent();
}

#[test]
fn the_work_of_an_agent_that_never_reaches_the_gate_falls_to_the_main_agent() {
    let notification =
        "<task-notification><task-id>a</task-id><status>completed</status></task-notification>";
    for ending in [
        inside("a", event("StopFailure", json!({}))),
        post("TaskStop", json!({"task_id": "a"}), json!({})),
        event("UserPromptSubmit", json!({"prompt": notification})),
    ] {
        for is_new_turn in [false, true] {
            let project = gated(CHECK);
            launch(&project, "a");
            edit(&project, Some("a"), "code", "bad");
            project.hook("hook", ending.clone()).assert_allowed();
            if is_new_turn {
                project.hook("hook", typed()).assert_silent();
                project.hook("stop", stop()).assert_warned("unproved");
            } else {
                project.hook("stop", stop()).assert_blocked("Iteration 2/3");
                stop_after(&project, "ok").assert_warned("gate: green");
                project.write("code", "a person's mistake");
            }
            project.hook("stop", stop()).assert_silent();
        }
    }
}

#[test]
fn a_prompt_does_not_cancel_a_gate_that_waits_for_background_agents() {
    let project = gated(CHECK);
    launch(&project, "a");
    stop_after(&project, "bad").assert_silent();
    project.hook("hook", typed()).assert_silent();
    project.hook("post-agent", agent_stop("a", REPORT)).assert_silent();
    project.hook("stop", stop()).assert_blocked("Iteration 2/3");
}

#[test]
fn an_agent_without_editing_tools_is_not_told_to_fix_anything() {
    let project = gated(CHECK);
    project.hook("pre-tool", inside("a", bash("make list"))).assert_silent();
    project.write("code", "bad");
    let mut ending = agent_stop("a", REPORT);
    ending["agent_type"] = "Explore".into();
    project.hook("post-agent", ending).assert_silent();
    project.hook("stop", stop()).assert_blocked("Iteration 2/3");
}

#[test]
fn in_a_run_only_a_phase_with_a_gate_is_gated_and_the_last_failure_halts_it() {
    let project = project_with(phase("phase-3"));
    project.hookgate(&["init", "--green", CHECK]).assert_status(0);
    assert!(!stop_after(&project, "bad").assert_blocked("still active").stderr.contains("gate:"));
    project.run_state("demo", phase("final-verification"));
    project.hook("stop", stop()).assert_blocked("Iteration 2/3");
    project.hook("stop", stop()).assert_blocked("final attempt");
    project.hook("stop", stop()).assert_warned("not green").assert_warned("[Kill Switch] Activated");
    assert!(project.read(".specs/demo/halt.json").contains(r#""completed_iterations": 3"#));
    project.hookgate(&["resume"]).assert_status(0);
    project.hook("stop", stop()).assert_blocked("Iteration 2/3");
}

#[test]
fn a_passing_gate_does_not_let_the_agent_stop_half_way_through_a_run() {
    let project = project_with(phase("final-verification"));
    project.hookgate(&["init", "--green", "true"]).assert_status(0);
    project.hook("stop", stop()).assert_blocked("still active");
}

#[test]
fn the_message_shows_the_failure_within_its_size_and_without_colour() {
    let noisy =
        "seq 200000; printf '\\033[31mpanicked at src/a.rs:7\\033[0m\\n'; seq 200000; echo THE END; exit 101";
    let reply = stop_after(&gated(noisy), "x");
    reply.assert_blocked("\npanicked at src/a.rs:7\n").assert_stderr("\nTHE END");
    assert!(reply.stderr.len() < 8000);
}

#[test]
fn commands_run_in_order_with_no_stdin_and_zero_tests_is_not_green() {
    let project = Project::new();
    let gate = |commands: &[&str]| {
        project.write(".claude/hookgate.toml", format!("[gate]\ngreen = {}", json!(commands)));
        project.hookgate(&["gate"])
    };
    let none = "echo 'test result: ok. 0 passed; 0 failed;'";
    gate(&["cat", "sleep 30 & echo left behind"]).assert_status(0).assert_stdout("left behind");
    gate(&["exit 3", "touch never"]).assert_blocked("status 3");
    assert!(!project.path("never").exists());
    gate(&[none, "true"]).assert_blocked("zero tests");
    gate(&[none, "echo '2 passed in 0.1s'"]).assert_status(0);
}

#[test]
fn a_timeout_kills_the_whole_group_and_is_a_failed_attempt() {
    let project = Project::new();
    project.sh("mkfifo ../alive");
    project.write(".claude/hookgate.toml", "[gate]\ntimeout = 1\ngreen = 'sleep 600 3<>../alive & yes'");
    stop_after(&project, "x").assert_blocked("timed out").assert_stderr("Iteration 2/3");
    // This read ends only when no process is left that holds the FIFO open.
    project.sh("(: > ../alive) & cat ../alive");
}

#[test]
fn a_manual_check_runs_the_gate_and_keeps_nothing() {
    let project = gated("exit 1");
    project.raw(&["stop"], "{}").assert_blocked("not green");
    project.raw(&["stop"], r#"{"stop_hook_active": true}"#).assert_warned("not green");
    assert_eq!(project.sh("ls -A ../home"), "");
}

#[test]
fn init_sets_or_suggests_the_gate() {
    let project = Project::new();
    project.write("Cargo.toml", "");
    project.hookgate(&["init"]).assert_status(0);
    assert!(project.read(".claude/hookgate.toml").contains("# green = \"cargo test\""));
    project.hookgate(&["gate"]).assert_status(1);
    project.hookgate(&["uninstall"]).assert_status(0);
    assert!(!project.path(".claude").exists());

    project.write(".claude/hookgate.toml", "\u{feff}# Mine\r\n[gate] # here\r\ntimeout = 9000\r\n");
    for command in ["old", "say \"a\\b\""] {
        project.hookgate(&["init", "--green", command]).assert_status(0);
    }
    let expected = "\u{feff}# Mine\r\n[gate] # here\r\ngreen = \"say \\\"a\\\\b\\\"\"\r\ntimeout = 9000\r\n";
    assert_eq!(project.read(".claude/hookgate.toml"), expected);
}

#[test]
fn a_failure_is_never_replayed() {
    let project = gated("test -e ../home/tried || { touch ../home/tried; false; }");
    stop_after(&project, "x").assert_blocked("not green");
    project.hook("stop", stop()).assert_warned("gate: green");
}

#[test]
fn npms_placeholder_script_is_not_suggested() {
    for (script, lock, expected) in [
        ("node --test", "package-lock.json", Some("npm test")),
        ("vitest run", "pnpm-lock.yaml", Some("pnpm test")),
        ("echo \"Error: no test specified\" && exit 1", "package-lock.json", None),
        ("echo \"Error: no test specified\" && exit 1", "yarn.lock", None),
    ] {
        let project = Project::new();
        project.write("package.json", json!({"keywords": ["test"], "scripts": {"test": script}}).to_string());
        project.write(lock, "");
        let said = project.hookgate(&["init"]).stdout;
        assert_eq!(said.split("Suggested `").nth(1).and_then(|rest| rest.split('`').next()), expected);
    }
}

#[test]
fn a_person_can_let_one_failure_through_or_pause_the_gate_without_a_run() {
    let project = gated(CHECK);
    project.hookgate(&["status"]).assert_stdout("Gate: on").assert_stdout("grep ok code");
    stop_after(&project, "1").assert_blocked("not green");
    for command in ["allow gate", "pause", "resume", "baseline"] {
        project.hook("pre-tool", bash(&format!("hookgate {command}"))).assert_blocked("for people only");
    }
    project.hookgate(&["allow", "gate"]).assert_status(0);
    project.hook("stop", stop()).assert_warned("Allowed once");
    project.hook("hook", typed()).assert_silent();
    stop_after(&project, "2").assert_blocked("Iteration 2/3");

    project.hookgate(&["pause"]).assert_status(0);
    assert_eq!(project.hookgate(&["status", "--json"]).json()["gate"]["state"], "paused");
    let before = runs(&project);
    stop_after(&project, "3").assert_warned("unproved").assert_warned("paused");
    assert_eq!(runs(&project), before);
    project.hookgate(&["resume"]).assert_status(0);
    stop_after(&project, "4").assert_blocked("Iteration 2/3");
}

#[test]
fn an_edit_that_an_older_release_noted_is_still_gated() {
    let project = gated(CHECK);
    project.hookgate(&["allow", "R1"]).assert_status(0);
    let ledger = project.sh(r#"find "$HOME" -name ledger.jsonl"#);
    let now = hookgate::base::time::Time::parse(&project.now()).unwrap();
    let entry = json!([now, {"session": ["s1", {"shift": {"tree": 1, "edited": true}}]}]);
    project.write(&ledger, format!("{}{entry}\n", project.read(&ledger)));
    project.hook("stop", stop()).assert_blocked("Iteration 2/3");
    project.write("code", "ok");
    project.hook("stop", stop()).assert_warned("gate: green");
    project.hook("stop", stop()).assert_silent();
}
