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
    run.ok("next").assert_stderr("Committed a b.rs, edited, gone, new, noted, old.");
    assert_eq!(last_commit(&run), "A\ta b.rs\nA\tedited\nD\tgone\nA\tnew\nA\tnoted\nD\told");
    assert_eq!(run.project.git(&["status", "--short", ":!.specs"]), " M README.md\nA  staged\n?? stray");
    let summary = run.reach("done").next()["summary"].to_string();
    assert!(summary.contains("no agent was seen to change them: staged, stray."), "{summary}");
}

/// A run after `setup`, whose one task has had the agent run `work`, and is ready to be committed.
fn after_task(setup: &str, files: &str, work: &str) -> Run {
    let project = Project::new();
    project.sh(setup);
    let run = Run::with_tasks(project, &format!("## Task 1: One\nfiles: {files}"));
    run.next();
    run.project.hook("pre-tool", bash("hookgate next")).assert_allowed();
    run.project.hook("pre-tool", bash(work)).assert_allowed();
    run.project.sh(work);
    run.answer("Done").assert_allowed();
    run
}

fn last_commit(run: &Run) -> String {
    run.project.git(&["show", "--format=", "--name-status", "--no-renames"])
}

#[test]
fn a_file_that_was_untracked_and_ignored_stays_out_of_git() {
    let work =
        "echo .env >.gitignore; git rm -q --cached .env; echo secret >.env; git rm -q again; echo b >again";
    let run = after_task("echo a | tee .env >again; git add .; git commit -qm More", "none", work);
    run.next();
    assert_eq!(last_commit(&run), "D\t.env\nA\t.gitignore\nM\tagain");
    assert_eq!(run.project.read(".env"), "secret\n");
    assert_eq!(run.project.git(&["status", "--short", ":!.specs"]), "");
}

#[test]
fn a_moved_folder_is_committed_whole_but_for_the_users_own_changes() {
    let setup = "mkdir old; echo a | tee old/a >old/b; git add .; git commit -qm More; echo mine | tee -a old/b >old/c";
    for work in ["git mv old new", "mv old new"] {
        let run = after_task(setup, "none", work);
        run.ok("next").assert_stderr("work of yours beside the agents': ").assert_stderr("new/c");
        assert_eq!(last_commit(&run), "A\tnew/a\nD\told/a", "{work}");
    }
}

const ENABLE_HOOK: &str = "chmod +x .git/hooks/pre-commit";

#[test]
fn what_a_commit_hook_adds_is_not_taken_back_by_the_next_commit() {
    let run = after_task("true", "a", "echo a >a");
    run.project.write(
        ".git/hooks/pre-commit",
        "#!/bin/sh\necho more | tee made >>README.md; git add made README.md",
    );
    run.project.sh(ENABLE_HOOK);
    run.next();
    assert_eq!(last_commit(&run), "M\tREADME.md\nA\ta\nA\tmade");
    assert_eq!(run.project.git(&["status", "--short", ":!.specs"]), "");
}

#[test]
fn what_mends_a_failed_commit_is_part_of_it() {
    let run = after_task("true", "a", "echo a >a");
    run.project.write(".git/hooks/pre-commit", "#!/bin/sh\ntest -e mended");
    run.project.sh(ENABLE_HOOK);
    run.call("next").assert_stderr("cannot make the batch commit");
    run.project.hook("pre-tool", bash("touch mended")).assert_allowed();
    run.project.sh("touch mended");
    run.ok("next").assert_stderr("Committed a, mended.");
}

#[test]
fn done_says_that_the_final_commit_failed_and_next_tries_it_again() {
    let run = Run::start(Project::new(), "Add an export", &["--effort", "S", "--no-pr"]);
    run.reach("final-summary").answer("Fine").assert_allowed();
    run.project.write(".git/hooks/pre-commit", "#!/bin/sh\necho untidy; false");
    run.project.sh(ENABLE_HOOK);
    let summary = run.next()["summary"].to_string();
    assert!(summary.contains("untidy") && summary.contains("not delivered"), "{summary}");
    run.project.sh("rm .git/hooks/pre-commit");
    assert_eq!(run.next()["summary"], "The forge run is completed.");
    assert_eq!(last_commit(&run), format!("A\t{0}/state.json\nA\t{0}/summary.md", run.workspace));
}

#[test]
fn a_commit_from_before_the_run_is_not_rewritten() {
    let project = Project::new();
    project.sh("git commit -q --allow-empty -m Earlier");
    let before = project.git(&["rev-parse", "HEAD"]);
    let run = Run::start(project, "Add an export", &["--effort", "S", "--no-pr"]);
    assert_eq!(run.reach("done").project.git(&["rev-parse", "HEAD~"]), before);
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
