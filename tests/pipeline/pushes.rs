//! What is pushed is what passed.

use crate::driver::Run;
use crate::support::{BRANCH, Project, bash, post};

const GATE: &str = "mkdir .claude; printf '[gate]\\ngreen = \"test ! -e broken\"' >.claude/hookgate.toml";

fn remote_tip(run: &Run) -> String {
    run.project.git(&["-C", "../remote.git", "rev-parse", BRANCH])
}

#[test]
fn an_approval_covers_what_was_shown_and_no_later_change() {
    let run = Run::at_task("true", "a");
    run.work(|agent| agent.program("echo 1 >stray"));
    assert_eq!(run.go()["name"], "push");
    run.project.hook("pre-tool", bash("hookgate approve")).assert_blocked("for people only");
    run.refused("report", "waits for a person");
    run.refused("report --failed", "waits for a person");
    run.ok("resume");
    assert_eq!(run.go()["name"], "push");
    run.ok("approve");

    run.reach("final-summary").work(|agent| agent.sh("echo 2 >late"));
    let (before, held) = (remote_tip(&run), run.go()["present_to_user"].to_string());
    assert!(held.contains("late") && !held.contains("stray"), "{held}");
    assert_eq!(remote_tip(&run), before);
    run.project.sh("rm late");
    assert!(run.go()["summary"].to_string().contains("stray"));
    assert_eq!(remote_tip(&run), run.project.git(&["rev-parse", "HEAD"]));
}

#[test]
fn a_commit_after_the_verification_is_gated_before_either_push() {
    for last_phase in ["final-verification", "final-summary"] {
        let run = Run::at_task(GATE, "a");
        run.work(|agent| agent.sh("echo a >a")).reach(last_phase).work(|_| ());
        run.project.sh("touch broken; git add broken; git commit -qm Oops");
        assert!(run.go()["present_to_user"].to_string().contains("The gate is not green"));
        assert_eq!(run.project.git(&["branch", "--remotes", "--contains"]), "");
        run.project.sh("git rm -q broken; git commit -qm Mend");
        assert_eq!(run.go()["type"], "done");
    }
}

#[test]
fn the_hooks_final_commit_waits_too() {
    let run = Run::at_task("true", "a");
    run.work(|agent| agent.sh("echo a >a")).reach("final-summary").work(|agent| agent.sh("echo 2 >late"));
    let (before, step) = (remote_tip(&run), format!("state phase-complete {} post-to-source", run.workspace));
    run.ok(&step);
    let input = serde_json::json!({"command": format!("hookgate {step}")});
    run.project
        .hook("post-bash", post("Bash", input, ().into()))
        .assert_warned("No push")
        .assert_warned("late");
    assert_eq!(remote_tip(&run), before);
}

#[test]
fn a_run_that_pushes_nothing_does_not_wait() {
    let project = Project::new();
    project.add_remote();
    let run = Run::start(project, "Add it", &["--effort", "S", "--auto", "--no-pr"]);
    run.reach("phase-5").work(|agent| agent.program("echo 1 >stray"));
    let done = run.go();
    assert!(done["summary"].to_string().contains("stray"), "{done:#}");
    assert_eq!(run.next(), done);
}

#[test]
fn with_a_read_only_state_folder_the_hooks_result_counts_for_that_content_alone() {
    let project = Project::new();
    project.write(".claude/hookgate.toml", "[gate]\ngreen = 'test -z \"$SANDBOX\"'");
    project.write("../spec.yaml", "phases:\n  - {id: build, gate: green}\n  - {id: more, gate: green}");
    let run = Run::start(project, "Add it", &["--spec", "../spec.yaml"]);
    run.agent().stop();
    // Root may write anywhere, but nobody can open a folder as a lock file.
    run.project.sh(r#"lock=$(find "$HOME" -name lock); rm "$lock"; mkdir "$lock""#);
    let report = || run.project.command(&["report"]).env("SANDBOX", "1").output().unwrap().status.code();
    run.write("build.md", "Done");
    assert_eq!(report(), Some(0));
    run.write("more.md", "Done");
    run.project.write("code", "new");
    assert_eq!(report(), Some(2));
}
