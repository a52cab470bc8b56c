//! Inferring an interrupt from a typed prompt with no Stop before it.

use std::fs::File;

use serde_json::{Value, json};

use crate::gate::{edit, gated};
use crate::states::{agent_start, from, inside, phase, project_with, stop, typed};
use crate::support::{Project, Reply, bash, event, post, spawn};

const NO_SLOT: &str = "Parallel agents 4/4";

fn in_a_turn() -> Project {
    let project = project_with(phase("phase-3"));
    project.hook("hook", typed()).assert_silent();
    project
}

/// Its call does not return until it has ended.
fn start_in_foreground(project: &Project, agent: &str) {
    project.hook("pre-tool", spawn("Go")).assert_allowed();
    project.hook("hook", agent_start(agent)).assert_allowed();
}

fn start_in_background(project: &Project, agent: &str) {
    let launched = post("Agent", json!({}), json!({"status": "async_launched", "agentId": agent}));
    project.hook("post-agent", launched).assert_allowed();
}

/// Takes them all, and counts them.
fn free_slots(project: &Project) -> usize {
    let is_admitted = |_: &usize| !project.hook("pre-tool", spawn("Go")).stderr.contains(NO_SLOT);
    (0..9).take_while(is_admitted).count()
}

fn hook_in_client(project: &Project, entry_point: &str, payload: Value) -> Reply {
    let file = project.root.join("payload.json");
    project.write(&file, from("s1", payload).to_string());
    let mut hook = project.command(&["hook"]);
    hook.env("CLAUDE_CODE_ENTRYPOINT", entry_point).stdin(File::open(file).unwrap());
    hook.output().unwrap().into()
}

#[test]
fn foreground_agents_lose_their_slots_and_background_agents_only_outside_the_terminal() {
    for (entry_point, free) in [("cli", 3), ("sdk-cli", 4)] {
        let project = in_a_turn();
        start_in_background(&project, "back");
        start_in_foreground(&project, "fore");
        assert_eq!(free_slots(&project), 2);
        hook_in_client(&project, entry_point, typed()).assert_silent();
        assert_eq!(free_slots(&project), free, "{entry_point}");
    }
}

#[test]
fn the_agent_of_a_background_agent_keeps_its_slot() {
    let project = in_a_turn();
    start_in_background(&project, "parent");
    project.hook("pre-tool", inside("parent", spawn("Go"))).assert_allowed();
    project.hook("hook", agent_start("child")).assert_allowed();
    project.hook("hook", typed()).assert_silent();
    assert_eq!(free_slots(&project), 2);
}

#[test]
fn after_a_stop_a_prompt_ends_no_agent_in_any_client() {
    let project = in_a_turn();
    start_in_background(&project, "back");
    project.hook("stop", stop()).assert_silent();
    hook_in_client(&project, "sdk-cli", typed()).assert_silent();
    assert_eq!(free_slots(&project), 3);
}

#[test]
fn a_question_is_simply_answered_until_the_run_advances() {
    let project = in_a_turn();
    // The agent is sent back, so its turn goes on.
    project.hook("stop", stop()).assert_blocked("still active");
    project.hook("hook", typed()).assert_silent();
    project.hook("stop", stop()).assert_silent();
    project.run_state("demo", phase("phase-4"));
    project.hook("hook", typed()).assert_silent();
    project.hook("stop", stop()).assert_blocked("still active");
}

#[test]
fn nothing_else_is_taken_for_an_interrupt() {
    let notification =
        event("UserPromptSubmit", json!({"prompt": "<task-notification></task-notification>"}));
    for events in [
        vec![notification],
        vec![from("s2", typed())],
        vec![inside("a", typed())],
        vec![event("StopFailure", json!({})), typed()],
        vec![event("SessionStart", json!({"source": "resume"})), typed()],
    ] {
        let project = in_a_turn();
        for payload in &events {
            project.hook("hook", payload.clone()).assert_allowed();
        }
        assert_eq!(project.hook("stop", stop()).status, 2, "{events:?}");
    }
}

#[test]
fn the_time_after_an_interrupt_does_not_count() {
    for next in [typed(), event("SessionEnd", json!({})), event("SessionStart", json!({"source": "compact"}))]
    {
        let project = project_with(phase("phase-3"));
        project.write(".claude/hookgate.toml", "[guards]\ntimeout_pipeline = 100");
        project.hook("hook", typed()).assert_silent();
        project.advance_clock(70);
        project.hook("pre-tool", bash("ls")).assert_silent();
        project.advance_clock(5000);
        project.hook("hook", next).assert_allowed();
        project.hook("pre-tool", bash("ls")).assert_silent();
        project.advance_clock(10);
        project.hook("pre-tool", bash("ls")).assert_warned("(80s/100s)");
    }
}

#[test]
fn a_question_is_not_gated_for_the_work_of_an_interrupted_agent() {
    let project = gated("false");
    start_in_foreground(&project, "fore");
    edit(&project, Some("fore"), "code", "half done");
    project.hook("hook", typed()).assert_allowed();
    project.hook("stop", stop()).assert_allowed();
}

#[test]
fn with_no_run_and_no_agent_a_turn_writes_nothing() {
    let project = Project::new();
    for payload in [typed(), bash("ls"), stop()] {
        project.hook("hook", payload).assert_silent();
    }
    assert_eq!(project.sh("find \"$HOME\" -name ledger.jsonl"), "");
}
