//! Which runs apply to a session.

use serde_json::json;

use crate::states::{from, parallel_tasks, phase, project_with, stop};
use crate::support::{Project, bash, event, post, pre, write};

const DAY: u64 = 24 * 60 * 60;

fn attach(project: &Project, session: &str) {
    project.hook("pre-tool", from(session, write(project.path(".specs/demo/notes.md")))).assert_silent();
}

#[test]
fn another_sessions_run_protects_only_the_work_tree() {
    let project = project_with(parallel_tasks());
    attach(&project, "a");
    for _ in 0..4 {
        project.hook("stop", from("b", stop())).assert_silent();
    }
    project.hook("pre-tool", from("b", bash("git commit -m a"))).assert_blocked("R2");
    project.hook("pre-tool", from("b", bash("git switch main"))).assert_blocked("R5");
    project.hook("stop", from("a", stop())).assert_blocked("still active");
    project.run_state("demo", phase("phase-1"));
    project.hook("pre-tool", from("b", write(project.path("src/x.rs")))).assert_silent();
    project.hook("hook", from("a", event("SessionEnd", json!({"reason": "other"})))).assert_silent();
    project.hook("pre-tool", from("b", write(project.path("src/x.rs")))).assert_blocked("R1");
}

#[test]
fn advancing_a_run_attaches_but_looking_at_it_does_not() {
    for (verb, status) in [("pipeline_next_action", 0), ("get", 2)] {
        let project = project_with(phase("phase-3"));
        let call = pre(&format!("mcp__forge-state__{verb}"), json!({"workspace": ".specs/demo"}));
        project.hook("pre-tool", from("a", call)).assert_silent();
        project.hook("stop", from("b", stop())).assert_status(status);
    }
}

#[test]
fn clear_hands_the_run_to_the_new_session() {
    let project = project_with(phase("phase-3"));
    attach(&project, "a");
    project.hook("hook", from("a", event("SessionEnd", json!({"reason": "clear"})))).assert_silent();
    project.hook("hook", from("c", event("SessionStart", json!({"source": "clear"})))).assert_allowed();
    project.hook("stop", from("b", stop())).assert_silent();
    project.hook("stop", from("c", stop())).assert_blocked("still active");
}

#[test]
fn a_run_on_another_branch_binds_only_attached_sessions() {
    let project = project_with(phase("phase-3"));
    attach(&project, "a");
    project.git(&["switch", "-qc", "other"]);
    project.hook("stop", from("b", stop())).assert_silent();
    project.hook("stop", from("a", stop())).assert_blocked("still active");
}

#[test]
fn a_day_of_idleness_ends_attachments_and_makes_a_run_stale() {
    let project = project_with(phase("phase-3"));
    attach(&project, "a");
    project.advance_clock(DAY - 100);
    project.hook("pre-tool", from("a", bash("ls"))).assert_silent();
    project.advance_clock(DAY - 100);
    project.hook("stop", from("a", stop())).assert_blocked("still active");
    project.advance_clock(DAY + 100);
    project.hook("stop", from("a", stop())).assert_silent();
    project.hookgate(&["status"]).assert_stdout("stale");
}

#[test]
fn a_sessions_own_branch_change_does_not_free_it() {
    let project = project_with(phase("phase-1"));
    project.hook("pre-tool", bash("git switch -c escape")).assert_silent();
    project.git(&["switch", "-qc", "escape"]);
    project.hook("pre-tool", write(project.path("src/x.rs"))).assert_blocked("R1");
    project.hook("pre-tool", from("b", write(project.path("src/x.rs")))).assert_silent();
}

#[test]
fn a_newer_run_that_waits_does_not_switch_off_an_older_one() {
    let project = project_with(phase("phase-1"));
    project.advance_clock(60);
    project
        .run_state("newer", json!({"currentPhase": "checkpoint-a", "currentPhaseStatus": "awaiting_human"}));
    project.hook("pre-tool", write(project.path("src/x.rs"))).assert_blocked("R1");
}

#[test]
fn runs_are_found_from_a_linked_work_tree_and_in_it() {
    let project = project_with(phase("phase-1"));
    project.git(&["worktree", "add", "-q", "-b", "agent", ".claude/worktrees/w"]);
    let tree = project.path(".claude/worktrees/w");
    let mut payload = write(tree.join("a.rs"));
    payload["cwd"] = json!(tree);
    project.hook("pre-tool", payload.clone()).assert_blocked("R1");
    project.sh("mv .specs .claude/worktrees/w/");
    project.hook("pre-tool", payload.clone()).assert_silent();
    project.sh("cd .claude/worktrees/w; git switch -q --detach");
    project.hook("pre-tool", payload).assert_blocked("R1");
}

#[test]
fn a_finished_run_that_is_revived_in_place_is_noticed() {
    let project = Project::new();
    for name in ["a", "b", "c", "d"] {
        project.run_state(name, json!({"currentPhaseStatus": "completed"}));
    }
    project.advance_clock(60);
    project.hook("stop", stop()).assert_silent();
    project.hook("stop", stop()).assert_silent();
    project.run_state("c", json!({}));
    project.hook("stop", stop()).assert_blocked(".specs/c");
}

#[test]
fn pause_turns_the_guards_off_until_resume_and_abandon_for_good() {
    let project = project_with(json!({"custom": {"kept": [1]}}));
    let edit = || project.hook("pre-tool", write(project.path("src/x.rs")));
    project.hookgate(&["status"]).assert_stdout("guards: R1, R5");
    project.hookgate(&["pause"]).assert_status(0);
    edit().assert_silent();
    assert_eq!(project.hookgate(&["status", "--json"]).json()["runs"][0]["paused"], true);
    project.hookgate(&["resume", "--workspace", ".specs/demo"]).assert_status(0);
    edit().assert_blocked("R1");
    let mut expected = project.state("demo");
    project.hookgate(&["abandon"]).assert_status(0);
    edit().assert_silent();
    expected["currentPhaseStatus"] = "abandoned".into();
    assert_eq!(project.state("demo"), expected);
    project.hookgate(&["abandon"]).assert_status(1).assert_stderr("no unfinished run");
}

#[test]
fn starting_a_run_through_claude_forge_attaches() {
    let project = project_with(phase("phase-3"));
    let started = post("mcp__forge-state__init", json!({"workspace": ".specs/demo"}), json!([]));
    project.hook("hook", from("a", started)).assert_silent();
    project.hook("stop", from("b", stop())).assert_silent();
}

#[test]
fn after_clear_the_briefing_covers_the_inherited_run() {
    let project = project_with(phase("phase-1"));
    attach(&project, "a");
    project.git(&["switch", "-qc", "other"]);
    project.hook("hook", from("a", event("SessionEnd", json!({"reason": "clear"})))).assert_silent();
    let start = from("c", event("SessionStart", json!({"source": "clear"})));
    project.hook("hook", start).assert_warned("applies to this session").assert_warned("read-only");
}

#[test]
fn the_user_is_told_of_a_run_that_vanishes_unless_it_had_finished() {
    let project = project_with(phase("phase-3"));
    attach(&project, "s1");
    project.git(&["stash", "-u"]);
    project.hook("pre-tool", bash("ls")).assert_warned(".specs/demo is gone from the disk");
    project.hook("pre-tool", bash("ls")).assert_silent();
    project.git(&["stash", "pop"]);
    project.hook("stop", stop()).assert_blocked("still active");

    attach(&project, "s2");
    project.run_state("demo", json!({"currentPhase": "completed", "currentPhaseStatus": "completed"}));
    project.hook("stop", from("s2", stop())).assert_silent();
    project.git(&["stash", "-u"]);
    project.hook("pre-tool", from("s2", bash("ls"))).assert_silent();
}
