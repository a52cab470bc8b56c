use serde_json::json;

use crate::driver::Run;
use crate::support::{BRANCH, Project, bash, post};

#[test]
fn a_batch_takes_only_what_its_tasks_declared_or_edited() {
    let project = Project::new();
    project.sh("echo a >gone; echo b >old; git add .; git commit -qm More; echo mine >>README.md");
    let run =
        Run::with_tasks(project, "## Task 1: One\nfiles:\n- README.md\n- gone\n- old -> new\n- `a b.rs`");
    run.next();
    run.project.sh("rm gone; mv old new; for f in 'a b.rs' edited noted stray staged; do echo x >\"$f\"; done; git add staged");
    run.project.hook("hook", post("Write", json!({"file_path": run.project.path("edited")}), json!({})));
    run.answer("files:\n- noted").assert_allowed();
    run.ok("next").assert_stderr("before the run: README.md");
    let committed = run.project.git(&["show", "--format=", "--name-status", "--no-renames"]);
    assert_eq!(committed, "A\ta b.rs\nA\tedited\nD\tgone\nA\tnew\nA\tnoted\nD\told");
    assert_eq!(run.project.git(&["status", "--short", ":!.specs"]), " M README.md\nA  staged\n?? stray");
    let summary = run.reach("done").next()["summary"].to_string();
    assert!(summary.contains("in none of its commits: staged, stray."), "{summary}");
}

#[test]
fn brackets_in_the_name_of_a_file_are_no_pattern() {
    let run = Run::with_tasks(Project::new(), "## Task 1: One\nfiles:\n- [id].rs\n- *.md");
    run.next();
    run.project.sh("touch '[id].rs' i.rs a.md");
    run.answer("Done").assert_allowed();
    run.ok("next").assert_stderr("Committed [id].rs, a.md.");
}

#[test]
fn nothing_to_commit_is_success() {
    let run = Run::with_tasks(Project::new(), "## Task 1: One\nfiles: never.rs");
    assert_eq!(run.reach("phase-6").project.git(&["rev-list", "--count", "HEAD"]), "1");
}

#[test]
fn d24_the_finished_state_is_committed_and_pushed_unless_no_pr() {
    for (option, pushes) in [("--auto", true), ("--no-pr", false)] {
        let project = Project::new();
        project.add_remote();
        let run = Run::start(project, "Add an export", &["--effort", "S", option]);
        run.reach("final-verification").answer("Fine");
        assert_eq!(run.next()["type"] == "exec", pushes);
        let project = &run.reach("done").project;
        let state = project.git(&["show", &format!("HEAD:{}/state.json", run.workspace)]);
        assert!(state.contains(r#""currentPhaseStatus": "completed""#));
        let remote = project.git(&["ls-remote", "origin", BRANCH]);
        assert_eq!(remote.starts_with(&project.git(&["rev-parse", "HEAD"])), pushes);
    }
}

#[test]
fn auto_commit_takes_the_files_that_the_worker_lists() {
    let project = Project::new();
    project.write("../spec.yaml", "worker: {agent: w}\nconfig: {auto_commit: true}");
    let run = Run::start(project, "Add an export", &["--spec", "../spec.yaml"]);
    assert!(run.next()["prompt"].as_str().unwrap().contains("`files:`"));
    run.project.sh("echo a > generated; echo b > stray; echo c > edited");
    run.project.hook("pre-tool", bash("hookgate next")).assert_silent();
    run.project.hook("hook", post("Write", json!({"file_path": run.project.path("edited")}), json!({})));
    run.answer("files:\n- generated").assert_allowed();
    run.answer("Verdict: PASS\nfiles:\n- stray").assert_allowed();
    run.project.hook("pre-tool", bash("hookgate next")).assert_silent();
    run.ok("next").assert_stderr("Committed edited, generated.");
}

#[test]
fn next_warns_while_another_branch_is_checked_out() {
    let run = Run::start(Project::new(), "Add an export", &[]);
    assert_eq!(run.ok("next").stderr, "");
    run.project.git(&["switch", "--quiet", "main"]);
    run.ok("next").assert_stderr(&format!("`git switch {BRANCH}`"));
}
