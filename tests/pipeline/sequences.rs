//! What holds after any sequence of commands.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::driver::{Run, good, outputs};

/// `NOW` is the current phase.
const COMMANDS: &[&str] = &[
    "next",
    "report",
    "report --failed",
    "approve",
    "revise",
    "resume",
    "state phase-start WS NOW",
    "state phase-complete WS NOW",
    "state checkpoint WS NOW",
    "state phase-log WS NOW",
    "state phase-start WS phase-4",
    "state phase-start WS phase-5",
    "state phase-complete WS checkpoint-a",
    "state phase-complete WS phase-7",
    "state set-revision-pending WS NOW",
    "state clear-revision-pending WS NOW",
    "state task-init WS",
    "state task-update WS 1 implStatus completed",
    "state task-update WS 2 implStatus completed",
    "state task-update WS 1 reviewStatus completed_pass",
];
const ARTIFACTS: &[(&str, &str)] = &[
    ("phase-1", "analysis.md"),
    ("phase-2", "investigation.md"),
    ("phase-3", "design.md"),
    ("phase-3b", "review-design.md"),
    ("phase-4", "tasks.md"),
    ("phase-4b", "review-tasks.md"),
    ("phase-5", "impl-1.md"),
    ("phase-5", "impl-2.md"),
    ("phase-6", "review-1.md"),
    ("phase-6", "review-2.md"),
    ("phase-7", "comprehensive-review.md"),
    ("final-summary", "summary.md"),
];

#[derive(Clone, Debug)]
enum Move {
    Command(&'static str),
    /// The agents write, well or badly, and the orchestrator reports.
    Work(fn(&str) -> &'static str),
}

fn rejecting(file: &str) -> &'static str {
    match good(file) {
        "Verdict: APPROVE" => "Verdict: REVISE",
        text if text.contains("PASS") => "## Result\nVerdict: FAIL",
        text => text,
    }
}

fn call_checked(run: &Run, command: &str) -> Value {
    let (old, files) = (run.state(), run.files());
    let line = command.replace("NOW", old["currentPhase"].as_str().unwrap());
    let (reply, new) = (run.call(&line), run.state());
    assert!([0, 1, 2].contains(&reply.status), "{line}: {reply:?}");
    assert!(reply.status == 0 || run.files() == files, "{line} was refused, but changed a file");
    let has_way_on = reply.stderr.lines().any(|line| !line.starts_with("[Guard]"));
    assert!(reply.status != 2 || has_way_on, "{line}: {reply:?}");
    let has =
        |state: &Value, phase: &str| state["completedPhases"].as_array().unwrap().contains(&phase.into());
    let completes = |phase: &str| has(&new, phase) && !has(&old, phase);
    for checkpoint in ["checkpoint-a", "checkpoint-b"].into_iter().filter(|phase| completes(phase)) {
        assert_eq!(old["currentPhaseStatus"], "awaiting_human", "{line}");
        assert!(line == "approve" || line == format!("state phase-complete WS {checkpoint}"), "{line}");
    }
    for (phase, file) in ARTIFACTS.iter().filter(|(phase, _)| completes(phase)) {
        let exists = files.contains_key(&run.project.path(&run.workspace).join(file));
        assert!(exists, "{line} completed {phase} without {file}");
    }
    serde_json::from_str(&reply.stdout).unwrap_or_default()
}

/// Returns whether there was an agent to do it.
fn work(run: &Run, text: fn(&str) -> &'static str) -> bool {
    let action = call_checked(run, "next --json");
    outputs(&action).into_iter().for_each(|file| run.write(file, text(file)));
    call_checked(run, "report");
    action["type"] == "spawn_agent"
}

proptest! {
    #![proptest_config(Config {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 50, ..Config::default()
    })]

    #[test]
    fn no_sequence_gets_round_a_guard(
        from in select(&["phase-1", "phase-3b", "phase-4b", "phase-5", "phase-6"][..]),
        moves in prop::collection::vec(prop_oneof![
            6 => select(COMMANDS).prop_map(Move::Command),
            2 => Just(Move::Work(good)),
            1 => Just(Move::Work(rejecting)),
        ], 10..40),
    ) {
        let run = Run::new(&["--effort", "L"]);
        run.reach(from);
        for step in moves {
            match step {
                Move::Command(command) => drop(call_checked(&run, command)),
                Move::Work(text) => drop(work(&run, text)),
            }
        }
        prop_assert!((0..20).any(|_| !work(&run, rejecting)), "reviews that always reject never stopped the run");
    }
}
