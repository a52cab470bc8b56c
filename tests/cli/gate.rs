//! The green gate, outside a run.

use serde_json::json;

use crate::states::{REPORT, agent_start, agent_stop, inside, phase, project_with, stop, typed};
use crate::support::{Project, Reply, bash, event, post, pre, write};

/// Passes while `code` says `ok`, and counts its runs outside the project.
pub const CHECK: &str =
    "echo run >> \"$HOME/runs\"; grep ok code || { echo 'cat: x: No such file' >&2; exit 1; }";

pub fn gated(command: &str) -> Project {
    let project = Project::new();
    project.hookgate(&["init", "--green", command]).assert_status(0);
    project
}

pub fn edit(project: &Project, agent: Option<&str>, file: &str, content: &str) {
    let by = |payload| agent.map_or(serde_json::Value::clone(&payload), |agent| inside(agent, payload));
    project.hook("pre-tool", by(write(project.path(file)))).assert_allowed();
    project.write(file, content);
    project
        .hook("hook", by(post("Write", json!({"file_path": project.path(file)}), json!({}))))
        .assert_allowed();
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
    reply.assert_blocked("attempt 1/3").assert_stderr("status 1").assert_stderr("No such file");
    assert!(reply.json().is_object(), "with a blank stdout the client would drop this block");
    assert!(project.read(reply.stderr.split("Full log: ").nth(1).unwrap().trim()).contains("No such file"));
    stop_after(&project, "ok").assert_silent();
    stop_after(&project, "bad again").assert_blocked("attempt 1/3");
    project
        .hookgate(&["log", "--rule", "gate"])
        .assert_stdout("running")
        .assert_stdout("passed")
        .assert_stdout("duration_ms");
}

#[test]
fn the_count_survives_edits_and_notifications_and_ends_with_the_user_told() {
    let project = gated(CHECK);
    stop_after(&project, "1").assert_blocked("attempt 1/3");
    project.hook("hook", event("UserPromptSubmit", json!({"prompt": "<task-notification>"}))).assert_silent();
    stop_after(&project, "2").assert_blocked("Iteration 3/3 — final attempt");
    let released = stop_after(&project, "3");
    assert!(released.assert_warned("not green after 3 attempts").json().get("hookSpecificOutput").is_none());
    project.hook("stop", stop()).assert_silent();
    project.hook("hook", typed()).assert_silent();
    stop_after(&project, "4").assert_blocked("attempt 1/3");
}

#[test]
fn a_turn_that_changes_nothing_is_not_gated() {
    let project = gated(CHECK);
    project.write(".gitignore", "out/\n");
    for command in ["cat code", "make test", "mkdir out; echo a > out/a", "echo a > $TMPDIR/a"] {
        project.hook("pre-tool", bash(command)).assert_silent();
        project.hook("post-bash", post("Bash", json!({"command": command}), json!({}))).assert_silent();
        project.hook("stop", stop()).assert_silent();
    }
    let mut denied = write(project.path("code"));
    denied["tool_use_id"] = "denied".into();
    project.hook("pre-tool", denied).assert_silent();
    project
        .hook("hook", event("PostToolBatch", json!({"tool_calls": [{"tool_use_id": "denied"}]})))
        .assert_silent();
    project.hook("stop", stop()).assert_silent();

    project.hook("pre-tool", bash("make gen")).assert_silent();
    project.write("code", "generated");
    project.hook("stop", stop()).assert_blocked("not green");
}

#[test]
fn the_same_content_is_never_tested_twice_and_an_mtime_fools_nothing() {
    let project = gated(CHECK);
    stop_after(&project, "ok").assert_silent();
    project.advance_clock(60);
    project.hookgate(&["gate"]).assert_status(0);
    project.sh("git add -A; git commit -qm a; mkdir .specs __pycache__; touch .specs/a __pycache__/a; cp -p code ../old");
    project.hookgate(&["gate"]).assert_status(0);
    assert_eq!(runs(&project), 1);
    project.sh("printf no > code; touch -r ../old code");
    project.hookgate(&["gate"]).assert_blocked("not green");
    stop_after(&project, "no").assert_blocked("not green");
    stop_after(&project, "ok").assert_silent();
    assert_eq!(runs(&project), 2);
}

#[test]
fn a_failure_is_tried_again_after_anything_that_could_repair_it_unseen() {
    let ended = |command| post("Bash", json!({"command": command}), json!({}));
    for repair in [
        bash("npm install"),
        ended("docker compose up -d"),
        bash("echo ok > deps/code"),
        write("deps/code"),
        write("../home/.npmrc"),
        pre("mcp__database__migrate", json!({})),
        event("UserPromptSubmit", json!({"prompt": "<task-notification>"})),
    ] {
        let project = gated(&CHECK.replace("code", "deps/code"));
        project.write(".gitignore", "deps/\n");
        stop_after(&project, "x").assert_blocked("attempt 1/3");
        project.hook("hook", repair.clone()).assert_allowed();
        project.hook("stop", stop()).assert_blocked("attempt 2/3");
        project.write("deps/code", "ok");
        project.hook("hook", repair.clone()).assert_allowed();
        project.hook("stop", stop()).assert_silent();
        assert_eq!(runs(&project), 3, "{repair}");
    }
}

#[test]
fn a_persons_repair_between_turns_is_seen() {
    let project = gated("test -e ../home/installed");
    stop_after(&project, "x").assert_blocked("not green");
    project.write("../home/installed", "");
    project.hook("hook", typed()).assert_silent();
    stop_after(&project, "x").assert_silent();
}

#[test]
fn a_failure_stands_while_the_agent_only_looks() {
    let project = gated(CHECK);
    stop_after(&project, "bad").assert_blocked("attempt 1/3");
    for command in ["cat code | head", "git status; ls", "echo bad > code"] {
        project.hook("pre-tool", bash(command)).assert_silent();
        project.hook("post-bash", post("Bash", json!({"command": command}), json!({}))).assert_silent();
    }
    project.hook("pre-tool", pre("Read", json!({"file_path": "code"}))).assert_silent();
    project.hook("stop", stop()).assert_blocked("attempt 2/3");
    assert_eq!(runs(&project), 1);
}

#[test]
fn a_stop_reads_the_tree_once_before_the_command_and_once_after() {
    let project = gated(CHECK);
    project.hook("pre-tool", bash("make gen")).assert_silent();
    project.write("code", "ok");
    project.write("../stop.json", json!({"session_id": "s1", "hook_event_name": "Stop"}).to_string());
    project.sh(r#"GIT_TRACE="$HOME/trace" hookgate stop < ../stop.json"#);
    assert_eq!(runs(&project), 1);
    assert_eq!(project.read("../home/trace").matches("ls-files -z --cached").count(), 2);
}

#[test]
fn a_subagent_gets_its_own_failure_and_its_parent_hears_the_end() {
    let project = gated(CHECK);
    edit(&project, Some("a"), "code", "bad");
    project.hook("post-agent", agent_stop("reader", REPORT)).assert_silent();
    for attempt in 1..=2 {
        project.hook("post-agent", agent_stop("a", REPORT)).assert_blocked(&format!("attempt {attempt}/3"));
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
    project.hook("stop", stop()).assert_blocked("attempt 1/3");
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
            } else {
                project.hook("stop", stop()).assert_blocked("attempt 1/3");
                stop_after(&project, "ok").assert_silent();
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
    project.hook("stop", stop()).assert_blocked("attempt 1/3");
}

#[test]
fn an_unknown_command_answers_only_for_what_changed_while_it_ran() {
    // Each letter is an event: a call begins or ends, or the tree changes.
    for (story, in_background, is_gated) in [
        ("bec", false, false),
        ("bbeec", false, false),
        ("becbe", false, false),
        ("bce", false, true),
        ("bbece", false, true),
        ("bcebe", false, true),
        ("bec", true, true),
    ] {
        let project = gated(CHECK);
        let input = json!({"command": "make gen", "run_in_background": in_background});
        for step in story.chars() {
            match step {
                'b' => _ = project.hook("pre-tool", pre("Bash", input.clone())).assert_silent(),
                'e' => _ = project.hook("post-bash", post("Bash", input.clone(), json!({}))).assert_silent(),
                _ => project.write("code", "bad"),
            }
        }
        assert_eq!(project.hook("stop", stop()).status == 2, is_gated, "{story}");
    }
}

#[test]
fn an_agent_without_editing_tools_is_not_told_to_fix_anything() {
    let project = gated(CHECK);
    project.hook("pre-tool", inside("a", bash("make list"))).assert_silent();
    project.write("code", "bad");
    let mut ending = agent_stop("a", REPORT);
    ending["agent_type"] = "Explore".into();
    project.hook("post-agent", ending).assert_silent();
    project.hook("stop", stop()).assert_blocked("attempt 1/3");
}

#[test]
fn the_gate_runs_in_the_work_tree_of_the_agent() {
    let project = gated(CHECK);
    project.write("code", "ok");
    project.git(&["worktree", "add", "-q", ".claude/worktrees/w"]);
    let in_tree = |mut payload: serde_json::Value| {
        payload["cwd"] = json!(project.path(".claude/worktrees/w"));
        payload
    };
    edit(&project, Some("elsewhere"), "other", "work");
    project
        .hook("pre-tool", in_tree(inside("a", write(project.path(".claude/worktrees/w/code")))))
        .assert_silent();
    project.hook("post-agent", in_tree(agent_stop("a", REPORT))).assert_blocked("not green");
}

#[test]
fn in_a_run_only_a_phase_with_a_gate_is_gated_and_the_last_failure_halts_it() {
    let project = project_with(phase("phase-3"));
    project.hookgate(&["init", "--green", CHECK]).assert_status(0);
    assert!(!stop_after(&project, "bad").assert_blocked("still active").stderr.contains("gate:"));
    project.run_state("demo", phase("final-verification"));
    project.hook("stop", stop()).assert_blocked("attempt 1/3");
    project.hook("stop", stop()).assert_blocked("attempt 2/3");
    project.hook("stop", stop()).assert_warned("not green").assert_warned("[Kill Switch] Activated");
    assert!(project.read(".specs/demo/halt.json").contains(r#""completed_iterations": 3"#));
    project.hookgate(&["resume"]).assert_status(0);
    project.hook("stop", stop()).assert_blocked("attempt 1/3");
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
    stop_after(&project, "x").assert_blocked("timed out").assert_stderr("attempt 1/3");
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
fn init_sets_or_suggests_the_gate_and_outlasts_it() {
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
    assert_eq!(project.read(".claude/settings.json").matches("\"timeout\": 9060").count(), 3);
}
