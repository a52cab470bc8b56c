//! The ledger under races, crashes and long use.

use std::fs;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Barrier;
use std::thread;

use serde_json::{Value, json};

use crate::states::project_with;
use crate::support::{Project, Reply, event, post, spawn, write};

const RACERS: usize = 64;

fn project_in_a_run() -> Project {
    project_with(json!({"currentPhase": "phase-3"}))
}

fn ledger_file(project: &Project) -> PathBuf {
    project.sh(r#"find "$HOME" -name ledger.jsonl"#).into()
}

/// Sends a payload for each racer, each from its own process and all at once.
fn race(project: &Project, payload: impl Fn(usize) -> Value + Sync) -> Vec<Reply> {
    let start = Barrier::new(RACERS);
    let run = |racer| {
        start.wait();
        project.hook("hook", payload(racer))
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..RACERS).map(|racer| scope.spawn(move || run(racer))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn by_agent(number: usize, mut payload: Value) -> Value {
    payload["agent_id"] = format!("agent-{number:04}").into();
    payload["agent_type"] = "general-purpose".into();
    payload
}

fn start(agent: usize) -> Value {
    by_agent(agent, event("SubagentStart", json!({})))
}

fn stop(agent: usize) -> Value {
    let report = "The design now covers every point that the review raised, with reasons.";
    by_agent(agent, event("SubagentStop", json!({"last_assistant_message": report})))
}

#[track_caller]
fn assert_running(project: &Project, agents: usize) {
    project.hook("hook", spawn("Go")).assert_blocked(&format!("Parallel agents {agents}/4"));
}

#[track_caller]
fn assert_race_admits_four(project: &Project) {
    let replies = race(project, |_| spawn("Go"));
    let (admitted, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 0);
    assert_eq!(admitted.len(), 4, "{admitted:#?}");
    for reply in refused {
        reply.assert_blocked("Parallel agents 4/4");
    }
}

#[test]
fn racing_spawns_never_admit_a_fifth_agent() {
    let project = project_in_a_run();
    // Enough rounds for the ledger's creation and a compaction to fall within a race.
    for _ in 0..6 {
        assert_race_admits_four(&project);
        project.hook("hook", event("Interrupt", json!({}))).assert_allowed();
    }
}

#[test]
fn racing_writers_lose_no_entry_across_compactions() {
    let project = project_in_a_run();
    for round in 0..2 {
        for reply in race(&project, |racer| start(round * RACERS + racer)) {
            reply.assert_silent();
        }
    }
    assert_running(&project, 2 * RACERS);
    assert!(project.read(ledger_file(&project)).lines().count() < RACERS, "it was never compacted");

    race(&project, stop);
    assert_running(&project, RACERS);
    race(&project, |racer| stop(RACERS + racer));
    assert_race_admits_four(&project);
}

#[test]
fn a_torn_last_line_costs_only_its_own_entry() {
    let project = project_in_a_run();
    for agent in 0..5 {
        project.hook("hook", start(agent)).assert_silent();
    }
    let file = ledger_file(&project);
    let whole = project.read(&file);
    let last_line = whole.trim_end().rfind('\n').unwrap() + 1;
    for cut in [last_line + 1, last_line.midpoint(whole.len()), whole.len() - 1] {
        project.write(&file, &whole[..cut]);
        assert_running(&project, 4);
        project.hook("hook", start(9)).assert_silent();
        assert_running(&project, 5);
    }
}

#[test]
fn a_writer_killed_before_its_first_snapshot_leaves_a_usable_ledger() {
    let project = project_in_a_run();
    project.hook("hook", start(0)).assert_silent();
    let file = ledger_file(&project);
    fs::write(&file, "").unwrap();
    fs::write(file.with_file_name(".hookgate-a1B2c3"), r#"{"version":1,"ledger":{"sess"#).unwrap();
    assert_race_admits_four(&project);
}

fn start_hook(project: &Project, mut payload: Value) -> Child {
    payload["session_id"] = "s1".into();
    let mut hook = project.command(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    hook
}

#[test]
fn hooks_that_are_killed_in_a_race_cost_only_their_own_entries() {
    let project = project_in_a_run();
    project.hook("hook", start(0)).assert_silent();
    let file = ledger_file(&project);
    let (mut survivors, mut killed) = (vec![0], 0);
    for round in 1..=4 {
        let (agents, before) = (round * RACERS..(round + 1) * RACERS, fs::read(&file).unwrap());
        // Holding the lock queues them all up, so that the kills fall among their writes.
        let lock = fs::File::open(&file).unwrap();
        lock.lock().unwrap();
        let mut hooks: Vec<_> =
            agents.take(16).map(|agent| (agent, start_hook(&project, start(agent)))).collect();
        lock.unlock().unwrap();
        while fs::read(&file).unwrap() == before && hooks[0].1.try_wait().unwrap().is_none() {}
        hooks.iter_mut().skip(1).step_by(2).for_each(|(_, hook)| hook.kill().unwrap());
        for (agent, mut hook) in hooks {
            match hook.wait().unwrap().signal() {
                Some(_) => killed += 1,
                None => survivors.push(agent),
            }
        }
    }
    assert!(killed > 0, "every hook had ended before it was killed");
    project.hook("hook", start(1)).assert_silent();
    let ledger = project.read(&file);
    for agent in survivors {
        assert!(ledger.contains(start(agent)["agent_id"].as_str().unwrap()), "agent {agent} was lost");
    }
    project.hook("hook", event("Interrupt", json!({}))).assert_allowed();
    assert_race_admits_four(&project);
}

#[test]
fn the_log_rotates_once_it_is_full_and_the_ledger_keeps_its_state() {
    let project = project_in_a_run();
    (0..4).for_each(|agent| drop(project.hook("hook", start(agent))));
    assert_running(&project, 4);
    let log = ledger_file(&project).with_file_name("log.jsonl");
    let record: Value = serde_json::from_str(&project.read(&log)).unwrap();
    let logged =
        |rule: &str| project.hookgate(&["log", "--json", "--rule", rule]).json().as_array().unwrap().len();
    for rule in ["oldest", "older"] {
        let mut filler = record.clone();
        filler["rule"] = rule.into();
        filler["message"] = "x".repeat(2 << 20).into();
        project.write(&log, format!("{filler}\n"));
        assert_running(&project, 4);
        assert_running(&project, 4);
        assert_eq!(project.read(&log).lines().count(), 1);
        assert_eq!((logged(rule), logged("parallel-agents")), (1, 2));
    }
    assert_eq!(logged("oldest"), 0);
}

/// The whole life of one agent, in which it edits a file and one of its calls fails.
fn run_agent(project: &Project, agent: usize) {
    let as_call = |mut payload: Value| {
        payload["tool_use_id"] = format!("spawn-{agent:04}").into();
        payload
    };
    let launched = json!({"status": "async_launched", "agentId": start(agent)["agent_id"]});
    let failed =
        json!({"tool_name": "Bash", "tool_input": {"command": format!("cat {agent}")}, "error": "Gone"});
    for payload in [
        as_call(spawn("Go")),
        start(agent),
        as_call(post("Agent", spawn("Go")["tool_input"].take(), launched)),
        by_agent(agent, write(project.path(format!("src/part{agent:04}.rs")))),
        by_agent(agent, event("PostToolUseFailure", failed)),
        stop(agent),
    ] {
        project.hook("hook", payload).assert_allowed();
        project.advance_clock(1);
    }
}

#[test]
fn the_ledger_stays_small_over_many_calls() {
    let project = project_in_a_run();
    (0..150).for_each(|agent| run_agent(&project, agent));
    let bytes = ledger_file(&project).metadata().unwrap().len();
    assert!(bytes < 12 << 10, "the ledger has grown to {bytes} bytes");
    assert_race_admits_four(&project);
}
