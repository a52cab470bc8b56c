//! hookgate's commits beside the user's git hooks, index and conventions.

use crate::driver::Run;
use crate::support::Reply;

/// A run whose task has changed `a`, ready for its commit, with `script` as this hook.
fn with_hook(setup: &str, name: &str, script: &str) -> Run {
    let run = Run::at_task(setup, "a");
    run.work(|agent| agent.sh("echo a >a"));
    run.project.write(format!(".git/hooks/{name}"), format!("#!/bin/sh\n{script}"));
    run.project.sh("chmod +x .git/hooks/*");
    run
}

/// Runs `next`, whose process id the hooks find in `../pid`, and waits for all that it starts.
fn next_with_pid(run: &Run) -> Reply {
    let script = "echo $$ >../pid; exec hookgate next 9>&1";
    run.project.program("sh").args(["-c", script]).output().unwrap().into()
}

fn subjects(run: &Run) -> String {
    run.project.git(&["log", "--format=%s", "main.."])
}

#[test]
fn edits_that_a_hook_set_aside_come_back_when_hookgate_is_told_to_stop() {
    let hook = "git checkout -q README.md; echo checking; kill $(cat ../pid); sleep 60";
    let run = with_hook("echo mine >README.md", "pre-commit", hook);
    next_with_pid(&run).assert_status(1).assert_stderr("checking");
    assert_eq!(run.project.read("README.md"), "mine\n");
    assert_eq!(run.project.git(&["status", "--short", ":!.specs"]), " M README.md\n?? a");
}

#[test]
fn they_come_back_at_the_next_step_if_hookgate_is_killed_while_it_stops() {
    // The trap waits for the running command, and a `sleep` that is just starting can miss the signal.
    let hook = "[ -e ../once ] && exit; touch ../once; git checkout -q README.md
        trap 'kill -9 $(cat ../pid); exit 1' TERM; kill $(cat ../pid); while :; do sleep 0.05; done";
    let run = with_hook("echo mine >README.md", "pre-commit", hook);
    next_with_pid(&run).assert_status(-1);
    assert_ne!(run.project.read("README.md"), "mine\n");
    next_with_pid(&run).assert_status(0);
    assert_eq!(run.project.read("README.md"), "mine\n");
    assert_eq!(run.project.git(&["status", "--short", ":!.specs"]), " M README.md");
}

#[test]
fn a_stop_after_the_commit_keeps_what_its_hook_reformatted() {
    let run = with_hook("true", "pre-commit", "echo tidy >>a; git add a");
    run.project.write(".git/hooks/post-commit", "#!/bin/sh\nkill $(cat ../pid); sleep 60");
    run.project.sh("chmod +x .git/hooks/*");
    next_with_pid(&run).assert_status(1);
    assert_eq!(run.project.git(&["status", "--short", ":!.specs"]), "");
}

#[test]
fn git_finishes_alone_when_hookgate_is_killed_and_the_index_follows() {
    let hook = "kill -9 $(cat ../pid); sleep 0.2; echo still here; echo tidy >>a; git add a";
    let run = with_hook("true", "pre-commit", hook);
    next_with_pid(&run).assert_status(-1);
    assert_eq!(run.project.git(&["show", "HEAD:a"]), "a\ntidy");
    run.project.sh("rm .git/hooks/pre-commit");
    assert_eq!(run.go()["type"], "done");
    assert_eq!(run.project.git(&["status", "--short", ":!.specs"]), "");
}

#[test]
fn a_hook_that_stops_for_the_terminal_is_not_waited_for() {
    let run = with_hook("true", "pre-commit", "kill -TTIN 0");
    run.call("next").assert_status(1).assert_stderr("stopped to ask something on the terminal");
}

#[test]
fn what_a_refusing_hook_reformatted_is_offered_to_it_again() {
    let run =
        with_hook("true", "pre-commit", "grep -q tidy a || { echo tidy >>a; echo reformatted; false; }");
    run.ok("next").assert_stderr("Committed a.");
    assert_eq!(run.project.git(&["show", "HEAD:a"]), "a\ntidy");
}

#[test]
fn a_hook_that_adds_the_users_files_holds_the_push() {
    let run = with_hook("echo mine >README.md", "pre-commit", "git add -u");
    assert!(run.go()["present_to_user"].to_string().contains("README.md"));
    assert!(!run.is_pushed());
}

#[test]
fn no_commit_is_made_while_the_index_is_locked() {
    let run = with_hook("true", "pre-commit", "true");
    run.project.write(".git/index.lock", "");
    run.call("next").assert_status(1).assert_stderr("index.lock");
    assert_eq!(run.committed(), "");
    run.project.sh("rm .git/index.lock");
    run.next();
    assert_eq!(run.project.git(&["status", "--short", ":!.specs"]), "");
}

#[test]
fn a_split_index_without_checksums_keeps_its_files() {
    let setup =
        "git config core.splitIndex true; git update-index --split-index; git config feature.manyFiles true";
    let run = with_hook(setup, "pre-commit", "true");
    assert_eq!(run.go()["type"], "done");
    assert_eq!(run.project.sh("echo more >>a; git add a; git ls-files ':!.specs'"), "README.md\na");
}

#[test]
fn subjects_follow_the_history_the_hook_or_the_template() {
    let template =
        r#"mkdir .claude; echo 'commit_message = "X-1 {title} ({request})"' >.claude/hookgate.toml"#;
    let history = "git commit -q --allow-empty -m 'fix(a): b'; git branch -f main";
    let conventional = "chore: record the run's summary and state\nfeat: one";
    for (setup, hook, expected) in [
        ("true", "true", "Record the run's summary and state\nOne"),
        (history, "true", conventional),
        ("true", "grep -q '^[a-z]*: ' \"$1\"", conventional),
        (template, "true", "X-1 Record the run's summary and state (Add an export)\nX-1 One (Add an export)"),
    ] {
        let run = with_hook(setup, "commit-msg", hook);
        run.go();
        assert_eq!(subjects(&run), expected);
    }
}
