//! `report` and `state phase-complete` make the same checks before a phase completes.

use crate::driver::Run;
use crate::support::{BRANCH, Project};

/// Asserts that both commands refuse to complete `phase` in the same words, and that each of them
/// completes it after `mend`. `broken` makes a run that has started the phase.
#[track_caller]
fn assert_same_checks(phase: &str, refusal: &str, broken: impl Fn() -> Run, mend: impl Fn(&Run)) {
    let single_step = format!("state phase-complete WS {phase}");
    for command in ["report", &single_step] {
        let run = broken();
        run.refused(command, refusal);
        assert_eq!(run.call("report").stderr, run.call(&single_step).stderr);
        mend(&run);
        run.ok(command);
        assert_ne!(run.state()["currentPhase"], phase, "{command}");
    }
}

#[test]
fn a_missing_artifact_stops_both() {
    let broken = || {
        let run = Run::of_spec("phases: [{id: build}]");
        run.next();
        run
    };
    assert_same_checks("build", "3a: ", broken, |run| run.write("build.md", "Done"));
}

#[test]
fn a_review_without_a_verdict_stops_both() {
    let broken = || {
        let run = Run::of_spec("phases: [{id: build}, {id: judge, verdict: pass_fail}]");
        run.reach("judge").write("judge.md", "I have read it.");
        run
    };
    assert_same_checks("judge", "has no verdict", broken, |run| run.write("judge.md", "Verdict: PASS"));
}

#[test]
fn a_failing_gate_stops_both() {
    let broken = || {
        let project = Project::new();
        project.write(".claude/hookgate.toml", "[gate]\ngreen = 'test -e mended'");
        project.write("../spec.yaml", "phases: [{id: build, gate: green}]");
        let run = Run::start(project, "Add it", &["--spec", "../spec.yaml"]);
        run.reach("build").write("build.md", "Done");
        run
    };
    assert_same_checks("build", "not green", broken, |run| _ = run.project.sh("touch mended"));
}

#[test]
fn a_pull_request_whose_branch_is_not_on_the_remote_stops_both() {
    let broken = || {
        let project = Project::new();
        project.add_remote();
        let run = Run::start(project, "Add an export", &["--effort", "S"]);
        run.reach("pr-creation").project.git(&["push", "--quiet", "--delete", "origin", BRANCH]);
        run
    };
    let push = |run: &Run| _ = run.project.git(&["push", "--quiet", "origin", BRANCH]);
    assert_same_checks("pr-creation", &format!("`git push origin {BRANCH}`"), broken, push);
}
