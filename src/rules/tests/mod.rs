//! `decide` in process, with a fake probe.

mod fakes;
mod slots;

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use self::fakes::{FakeSession, ROOT};
use super::event::{Background, Call, Event, Spawn, Tool};
use super::{Action, Decision, Observation, Scope};
use crate::base::ids::{CallId, RuleName};
use crate::ledger::LedgerEntry;
use crate::pipeline::definition::{BUILTIN, Pipeline};
use crate::pipeline::halt::Halt;
use crate::pipeline::run::Run;

/// A run with two parallel tasks, which is at `phase`.
fn run_at(pipeline: &str, phase: &str, status: &str) -> Run {
    let task = json!({"executionMode": "parallel"});
    let state = json!({"currentPhase": phase, "currentPhaseStatus": status, "tasks": {"1": task, "2": task}});
    Run::in_memory(
        Path::new(ROOT),
        Pipeline::builtin(pipeline).unwrap(),
        serde_json::from_value(state).unwrap(),
    )
}

fn session_at(pipeline: &str, phase: &str) -> FakeSession {
    let mut session = FakeSession::new(vec![run_at(pipeline, phase, "in_progress")]);
    session.facts.project.config.gate.green = vec!["cargo test".to_owned()];
    session.probe.frozen = vec!["tests/a.rs"];
    session
}

fn call(id: &str, tool: Tool) -> Call {
    Call { id: Some(CallId(id.to_owned())), name: "tool".to_owned(), tool, lingers: false, took_ms: None }
}

fn shell(command: &str) -> Event {
    Event::BeforeTool(call("c1", Tool::Shell(command.to_owned())))
}

fn spawn(in_worktree: bool) -> Tool {
    let (description, prompt) = Default::default();
    Tool::Spawn(Spawn { agent_type: "worker".to_owned(), model: None, description, prompt, in_worktree })
}

fn stop() -> Event {
    Event::Stop { background: Background::default() }
}

fn blockers(decision: &Decision) -> Vec<&'static str> {
    decision.verdicts.iter().filter(|verdict| verdict.blocks()).map(|verdict| verdict.rule.name()).collect()
}

#[test]
fn each_command_is_blocked_by_the_rules_that_forbid_it() {
    for (pipeline, phase, command, expected) in [
        ("forge", "phase-1", "echo x >src/a.rs", &["R1"][..]),
        ("forge", "phase-1", "echo x >target/a; echo x >.specs/demo/notes.md", &[]),
        ("forge", "phase-1", "rm target/dev.db", &["R1"]),
        ("forge", "phase-3", "echo x >src/a.rs; git commit -m x", &[]),
        ("forge", "phase-5", "env A=1 git --no-pager commit -am x", &["R2"]),
        ("forge", "phase-5", "git switch main", &["R5", "shared-tree"]),
        ("forge", "phase-5", "echo {} >.specs/demo/state.json", &["self-protection"]),
        ("forge", "phase-5", "timeout 5 hookgate approve", &["self-protection"]),
        ("forge", "phase-5", "hookgate approve --help; echo hookgate approve", &[]),
        ("forge", "phase-5", "cargo test; echo x >tests/a.rs", &[]),
        ("tdd", "green", "cargo test --quiet; echo x >tests/a.rs", &["frozen-tests", "gate-command"]),
        ("tdd", "green", "cargo build; echo x >tests/b.rs", &[]),
    ] {
        assert_eq!(
            blockers(&session_at(pipeline, phase).send(None, shell(command))),
            expected,
            "{phase}: {command}"
        );
    }
}

/// `status` and the briefing list the rules in force, so no other may block.
#[test]
fn only_a_rule_that_says_it_is_in_force_blocks() {
    let commands =
        "echo x >src/a.rs; git commit -m x; git switch main; cargo test; echo x >tests/a.rs; hookgate pause";
    let events: [fn(&str) -> Event; 3] = [shell, |_| Event::BeforeTool(call("c1", spawn(true))), |_| stop()];
    let mut have_blocked = BTreeSet::new();
    for pipeline in BUILTIN {
        for phase in Pipeline::builtin(pipeline).unwrap().phases {
            for (status, is_halted) in
                [("pending", false), ("in_progress", false), ("in_progress", true), ("awaiting_human", false)]
            {
                for event in events {
                    let mut session = session_at(pipeline, &phase.id);
                    let mut run = run_at(pipeline, &phase.id, status);
                    run.halt = is_halted.then(Halt::default);
                    session.facts.runs.unfinished = vec![run.clone()];

                    let blocked = blockers(&session.send(None, event(commands)));
                    let in_force = session.situation().rules_in_force(&run, Scope::Everything);
                    for rule in blocked {
                        assert!(
                            in_force.iter().any(|other| other.id.name() == rule),
                            "{rule} at {} ({status})",
                            phase.id
                        );
                        have_blocked.insert(rule);
                    }
                }
            }
        }
    }
    let expected = [
        "R1",
        "R2",
        "R5",
        "frozen-tests",
        "gate-command",
        "kill-switch",
        "self-protection",
        "shared-tree",
        "stop",
        "worktree",
    ];
    assert_eq!(have_blocked, BTreeSet::from(expected));
}

#[test]
fn the_probe_is_asked_only_what_could_matter() {
    let asked = |mut session: FakeSession, event| {
        session.send(None, event);
        BTreeSet::from_iter(session.probe.asked.take())
    };
    let in_run = |phase| FakeSession::new(vec![run_at("forge", phase, "in_progress")]);
    assert_eq!(asked(FakeSession::new(Vec::new()), shell("rm -r src")), [].into());
    assert_eq!(asked(in_run("phase-3"), shell("echo x >src/a.rs")), ["analysis"].into());
    assert_eq!(asked(in_run("phase-1"), shell("cat src/a.rs")), ["analysis"].into());
    assert_eq!(asked(in_run("phase-1"), shell("echo x >src/a.rs")), ["analysis", "git"].into());
}

#[test]
fn a_gate_is_asked_for_rather_than_taken_to_pass() {
    let mut session = session_at("tdd", "green");
    assert_eq!(session.send(None, stop()).gate_request.map(|request| request.rule.name()), Some("gate"));
    assert!(session_at("forge", "phase-3").send(None, stop()).gate_request.is_none());
}

#[test]
fn a_grant_lifts_one_block_and_the_check_after_that_call() {
    let mut session = session_at("forge", "phase-1");
    session.ledger.apply(session.facts.now, LedgerEntry::Granted(RuleName("R1".to_owned())));
    let lifted = session.send(None, shell("./tool >src/a.rs"));
    assert!(!lifted.blocks());
    let watching = lifted.actions.iter().find_map(|(_, action)| match action {
        Action::Watch(watched) => Some(Vec::from_iter(watched[0].rules.iter().map(|(rule, _)| rule.name()))),
        _ => None,
    });
    assert_eq!(watching, Some(vec!["R5", "protected-history"]));
    assert_eq!(blockers(&session.send(None, shell("./tool >src/a.rs"))), ["R1"]);
}

#[test]
fn what_a_call_did_is_judged_by_the_rules_that_were_in_force_when_it_began() {
    let mut session = session_at("forge", "phase-3");
    session.probe.observations.push(Observation {
        run: session.facts.runs.unfinished[0].id.clone(),
        rules: ["R1", "R5"].map(|name| RuleName(name.to_owned())).into(),
        branch: None,
        left_branch: false,
        visited: vec!["main".to_owned()],
        committed: true,
        committed_on: Vec::new(),
        changed_with_head: Vec::new(),
        wrote: vec![Path::new(ROOT).join("a.rs")],
        lost: Vec::new(),
    });
    let ended = Event::AfterTool(call("c1", Tool::Shell("./tool".to_owned())), None);
    assert_eq!(blockers(&session.send(None, ended)), ["R5", "R1"]);
}
