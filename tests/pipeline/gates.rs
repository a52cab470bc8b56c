//! A configured gate in hookgate's own runs, whether or not a phase names it.

use crate::driver::Run;
use crate::support::{Project, Session};

const PASS: &str = "## Result\nStatus: PASS\n";

fn start(setup: &str, options: &[&str]) -> Run {
    let project = Project::new();
    project.write(".claude/hookgate.toml", "[gate]\ngreen = 'test ! -e broken'");
    project.sh(&format!("{setup}\ngit add -A; git commit -qm Gate"));
    Run::start(project, "Add an export", &[options, &["--no-pr"]].concat())
}

fn of_spec(setup: &str, phases: &str) -> Run {
    start(&format!("{setup}\necho 'phases: [{phases}]' > spec.yaml"), &["--spec", "spec.yaml"])
}

#[test]
fn every_phase_that_may_write_is_gated_once_the_tree_has_changed() {
    for (pipeline, phase) in [
        ("forge", "phase-3"),
        ("forge", "phase-5"),
        ("worker-reviewer", "work"),
        ("worker-reviewer", "review"),
    ] {
        let run = start("", &["--pipeline", pipeline]);
        run.reach(phase);
        let agent = Session::new(&run.project, "s1").spawn("a");
        agent.write("broken", "");
        agent.stop().assert_blocked("not green");
        run.answer(PASS).assert_blocked("not green");
        run.project.sh("rm broken");
        run.reach("done");
    }
}

#[test]
fn a_tree_that_was_broken_before_holds_only_the_phase_that_must_mend_it() {
    let run = of_spec(
        "touch broken",
        "{id: look, read_only: true}, {id: plan}, {id: mend}, {id: check, read_only: true}",
    );
    run.reach("mend").answer(PASS).assert_blocked("mend cannot complete: not green");
    run.project.sh("rm broken");
    run.reach("check").project.sh("touch broken other");
    run.answer(PASS).assert_blocked("the run cannot end: not green");
}

#[test]
fn a_reviewer_can_turn_down_work_that_fails() {
    let run = start("", &["--pipeline", "worker-reviewer"]);
    run.reach("review").project.sh("touch broken");
    run.answer("Verdict: FAIL").assert_allowed();
    assert_eq!(run.next()["phase"], "work");
}

#[test]
fn nothing_is_committed_that_has_broken_since_its_report() {
    let run = start("", &[]);
    run.reach("phase-5").work(|agent| agent.sh("echo a > a.rs"));
    run.project.sh("touch broken");
    assert_eq!([run.next()["name"].clone(), run.next()["name"].clone()], ["commit", "commit"]);
    assert_eq!(run.committed(), "");
    run.project.sh("rm broken");
    run.reach("done");
    assert_eq!(run.committed(), "a.rs");
}

#[test]
fn a_person_can_approve_such_a_commit() {
    let run = start("", &[]);
    run.reach("phase-5").work(|agent| agent.sh("echo a > a.rs"));
    run.project.sh("touch broken");
    assert_eq!(run.next()["name"], "commit");
    run.ok("approve");
    assert_eq!((run.next()["type"].as_str(), &*run.committed()), (Some("spawn_agent"), "a.rs"));
}

#[test]
fn a_persons_allowance_lasts_while_the_content_does() {
    let run = start("", &["--pipeline", "worker-reviewer"]);
    run.reach("work").project.sh("touch broken");
    run.ok("allow gate");
    run.answer(PASS).assert_allowed();
    run.reach("review").project.sh("touch more");
    run.answer("Verdict: PASS").assert_blocked("not green");
    run.project.sh("rm more");
    run.reach("done");
}

#[test]
fn the_phases_between_red_and_green_need_not_be_green() {
    let run = of_spec("", "{id: red, gate: red}, {id: plan}, {id: green, gate: green}");
    run.reach("red").project.sh("mkdir tests; touch tests/new broken");
    run.reach("green").answer(PASS).assert_blocked("not green");
}

#[test]
fn only_the_checks_whose_files_the_run_has_changed_are_due() {
    let checks =
        "mkdir a b; printf '[[gate.check]]\\nrun = \"false\"\\ndir = \"%s\"\\n' a b > .claude/hookgate.toml";
    let run = start(checks, &["--pipeline", "worker-reviewer"]);
    run.reach("review").project.sh("touch b/new");
    assert!(!run.answer("Verdict: PASS").assert_blocked("`false` in b").stderr.contains("in a"));
}
