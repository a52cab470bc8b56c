//! The two timeouts.

use serde_json::json;

use crate::states::{agent_start, from, inside, phase, project_with, stop, typed};
use crate::support::{Project, bash, event, post, pre, spawn};

fn project_with_limit(setting: &str) -> Project {
    let project = project_with(phase("phase-3"));
    project.write(".claude/hookgate.toml", format!("[guards]\n{setting}"));
    project
}

#[test]
fn an_agent_is_warned_then_told_to_wrap_up_then_stopped() {
    let project = project_with_limit("timeout_per_node = 300");
    project.hook("hook", agent_start("a")).assert_silent();
    let after = |seconds, payload| {
        project.advance_clock(seconds);
        project.hook("pre-tool", inside("a", payload))
    };
    after(239, bash("ls")).assert_silent();
    after(1, bash("ls")).assert_warned("[Guard] ⚠ Timeout 80% (240s/300s) — consider early termination");
    after(1, bash("ls")).assert_silent();
    after(59, bash("ls")).assert_warned("wrap up");
    after(1, spawn("Go")).assert_blocked("start no new agents");
    let forced = after(299, bash("ls"));
    assert_eq!(
        forced.assert_blocked("[Guard] 🛑 Hard timeout (600s) — force stop").json()["continue"],
        false
    );
    assert!(project.read(".specs/demo/halt.json").contains("\"timeout\""));
    after(0, pre("SubagentHandback", json!({}))).assert_allowed();
    project.hook("pre-tool", bash("ls")).assert_warned("[Kill Switch] Activated");
    project.hookgate(&["resume"]).assert_status(0);
    after(10, bash("ls")).assert_silent();
}

#[test]
fn the_hard_cap_comes_before_twice_the_timeout() {
    let project = project_with_limit("timeout_pipeline = 1200");
    project.hook("hook", typed()).assert_silent();
    project.advance_clock(1800);
    project.hook("pre-tool", bash("ls")).assert_blocked("Hard timeout (1800s)");
}

#[test]
fn a_forge_run_has_no_timeout_by_default() {
    let project = project_with(phase("phase-3"));
    project.hook("hook", agent_start("a")).assert_silent();
    project.advance_clock(7200);
    project.hook("pre-tool", inside("a", bash("ls"))).assert_silent();
}

#[test]
fn waiting_for_a_person_does_not_count() {
    let waits = [
        stop(),
        event("Interrupt", json!({})),
        event("PermissionRequest", json!({})),
        event("SessionEnd", json!({})),
        pre("AskUserQuestion", json!({})),
    ];
    for wait in waits {
        let project = project_with_limit("timeout_pipeline = 100");
        project.hook("hook", typed()).assert_silent();
        project.advance_clock(70);
        project.hook("pre-tool", bash("ls")).assert_silent();
        project.hook("hook", wait);
        project.advance_clock(5000);
        project.hook("pre-tool", bash("ls")).assert_silent();
        project.advance_clock(10);
        project.hook("pre-tool", bash("ls")).assert_warned("(80s/100s)");
    }
}

#[test]
fn a_checkpoint_and_a_killed_client_do_not_count_either() {
    let project = project_with_limit("timeout_pipeline = 100");
    project.hook("hook", typed()).assert_silent();
    project.advance_clock(5000);
    project.hook("hook", event("SessionStart", json!({"source": "resume"}))).assert_allowed();
    project
        .run_state("demo", json!({"currentPhase": "checkpoint-a", "currentPhaseStatus": "awaiting_human"}));
    project.hook("pre-tool", bash("ls")).assert_silent();
    project.advance_clock(5000);
    project.run_state("demo", phase("phase-4"));
    project.hook("pre-tool", bash("ls")).assert_silent();
}

#[test]
fn a_checkpoint_that_no_hook_saw_begin_does_not_count() {
    for is_seen_late in [true, false] {
        let project = project_with_limit("timeout_pipeline = 100");
        project.write(
            "spec.yaml",
            "name: demo\nphases:\n  - {id: ask, checkpoint: true}\n  - {id: work, agent: a}",
        );
        project.hookgate(&["abandon"]).assert_status(0);
        project.hookgate(&["start", "--spec", "spec.yaml", "Do the work"]).assert_status(0);
        project.hook("hook", typed()).assert_silent();
        project.hookgate(&["next"]).assert_status(0);
        project.advance_clock(5000);
        if is_seen_late {
            project.hook("pre-tool", bash("ls")).assert_silent();
        }
        project.hookgate(&["approve"]).assert_status(0);
        project.hook("pre-tool", bash("ls")).assert_silent();
    }
}

#[test]
fn a_run_that_no_hook_saw_start_is_timed_from_its_start() {
    let project = Project::new();
    project.hookgate(&["start", "--pipeline", "worker-reviewer", "Do the work"]).assert_status(0);
    project.advance_clock(720);
    project.hook("pre-tool", bash("ls")).assert_warned("(720s/900s)");
}

/// A run with nothing in the config, whose agent `a` has just started.
fn agent_at_work(options: &[&str]) -> Project {
    let project = Project::new();
    project.write("dag.yaml", "nodes: [{id: a}]");
    project.hookgate(&[&["start", "Do the work"], options].concat()).assert_status(0);
    project.hookgate(&["next"]).assert_status(0);
    project.hook("hook", typed()).assert_allowed();
    project.hook("hook", agent_start("a")).assert_silent();
    project
}

#[test]
fn by_default_a_dag_times_each_node_and_not_the_run() {
    let project = agent_at_work(&["--spec", "dag.yaml"]);
    let after = |seconds| {
        project.advance_clock(seconds);
        project.hook("pre-tool", inside("a", bash("ls")))
    };
    after(239).assert_silent();
    after(1).assert_warned("Timeout 80% (240s/300s)");
    project.advance_clock(7200);
    project.hook("pre-tool", bash("ls")).assert_silent();
    after(0).assert_blocked("Hard timeout (600s)");
}

#[test]
fn by_default_a_worker_and_reviewer_are_timed_as_a_whole() {
    let project = agent_at_work(&["--pipeline", "worker-reviewer"]);
    let after = |seconds| {
        project.advance_clock(seconds);
        project.hook("pre-tool", inside("a", bash("ls")))
    };
    after(719).assert_silent();
    after(1).assert_warned("Timeout 80% (720s/900s)");
    after(180).assert_warned("wrap up");
    after(900).assert_blocked("Hard timeout (1800s)");
}

#[test]
fn an_agent_goes_on_waiting_for_a_permission_while_its_parent_stops() {
    for options in [["--spec", "dag.yaml"], ["--pipeline", "worker-reviewer"]] {
        let project = agent_at_work(&options);
        project.hook("hook", inside("a", event("PermissionRequest", json!({})))).assert_silent();
        let listed = json!({"background_tasks": [{"id": "a", "type": "subagent", "status": "running"}]});
        project.hook("stop", event("Stop", listed)).assert_silent();
        project.advance_clock(5000);
        project.hook("hook", inside("a", post("Read", json!({}), json!({})))).assert_silent();
        project.hook("pre-tool", inside("a", bash("ls"))).assert_silent();
        project.advance_clock(1800);
        project.hook("pre-tool", inside("a", bash("ls"))).assert_blocked("Hard timeout");
    }
}

#[test]
fn a_run_that_may_start_no_agent_may_stop() {
    let project = project_with_limit("timeout_pipeline = 100");
    project.hook("hook", typed()).assert_silent();
    project.advance_clock(100);
    project.hook("pre-tool", spawn("Go")).assert_blocked("start no new agents");
    project.hook("stop", stop()).assert_warned("! hookgate resume");
    project.hook("stop", stop()).assert_silent();
    project.hookgate(&["resume"]).assert_status(0);
    project.hook("stop", stop()).assert_blocked("still active");
}

#[test]
fn the_time_since_another_session_died_does_not_count() {
    let project = agent_at_work(&["--pipeline", "worker-reviewer"]);
    project.advance_clock(700);
    project.hook("pre-tool", bash("hookgate next")).assert_silent();
    project.advance_clock(7200);
    project.hook("pre-tool", from("s2", bash("hookgate next"))).assert_silent();
    project.advance_clock(20);
    project.hook("pre-tool", from("s2", bash("ls"))).assert_warned("(720s/900s)");
}
