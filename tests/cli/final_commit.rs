//! The final commit, in real repositories with a bare remote.

use serde_json::{Value, json};

use crate::support::{BRANCH, Project, Reply, post};

const BOTH_FILES: &str = ".specs/demo/state.json\n.specs/demo/summary.md";

/// Writes the files of a run that has just passed post-to-source.
fn finish(project: &Project, name: &str, mut state: Value) {
    state["currentPhase"] = "completed".into();
    state["currentPhaseStatus"] = "completed".into();
    state["completedPhases"] = json!(["setup", "final-summary", "post-to-source"]);
    project.run_state(name, state);
    project.write(format!(".specs/{name}/summary.md"), "# Summary\n");
}

/// A finished run whose branch has one commit of its own, already pushed.
fn published() -> Project {
    let project = Project::new();
    project.add_remote();
    project.sh("echo code >code.rs; git add code.rs; git commit -qm Work; git push -qu origin HEAD");
    finish(&project, "demo", json!({}));
    project
}

fn completion(name: &str) -> Value {
    let command = format!("bash scripts/state-manager.sh phase-complete '.specs/{name}' post-to-source");
    post("Bash", json!({"command": command}), json!({"stdout": "", "stderr": ""}))
}

fn complete(project: &Project) -> Reply {
    project.hook("post-bash", completion("demo"))
}

fn head(project: &Project) -> String {
    project.git(&["rev-parse", "HEAD"])
}

fn on_remote(project: &Project, branch: &str) -> String {
    project.git(&["-C", "../remote.git", "rev-parse", branch])
}

fn changed_since(project: &Project, commit: &str) -> String {
    project.git(&["diff", "--name-only", commit, "HEAD"])
}

fn subjects(project: &Project) -> String {
    project.git(&["log", "--format=%s"])
}

/// Someone else runs `script` on the run's branch, in a clone of their own, and pushes.
fn colleague(project: &Project, script: &str) {
    project
        .sh(&format!("git clone -qb {BRANCH} ../remote.git ../other; cd ../other; {script}; git push -qf"));
}

#[test]
fn only_the_two_files_are_amended_and_only_the_branch_is_pushed() {
    let project = published();
    project.sh(
        "echo staged >staged.rs; git add staged.rs; echo edited >code.rs; echo note >.specs/demo/design.md
                git config push.followTags true; git tag -am Tag v1 main",
    );
    let before = head(&project);

    complete(&project).assert_warned("amended").assert_warned("Pushed to origin");
    assert_eq!(changed_since(&project, &before), BOTH_FILES);
    assert_eq!(subjects(&project), "Work\nStart");
    assert_eq!(on_remote(&project, BRANCH), head(&project));
    assert_eq!(project.git(&["rev-parse", "@{upstream}"]), head(&project));
    assert_eq!(project.git(&["status", "--porcelain"]), " M code.rs\nA  staged.rs\n?? .specs/demo/design.md");
    assert_eq!(project.git(&["ls-remote", "--tags", "origin"]), "");

    let amended = head(&project);
    complete(&project).assert_warned("nothing new").assert_warned("up to date");
    assert_eq!(head(&project), amended);
}

#[test]
fn a_workspace_name_is_not_a_pattern() {
    let project = published();
    finish(&project, "d*", json!({}));
    let before = head(&project);
    project.hook("post-bash", completion("d*")).assert_warned("amended");
    assert_eq!(changed_since(&project, &before), BOTH_FILES.replace("demo", "d*"));
}

#[test]
fn ignored_files_are_left_out_unless_they_are_tracked() {
    for (setup, committed, message) in [
        ("echo state.json >.gitignore", ".specs/demo/summary.md", "git ignores state.json"),
        ("echo .specs/ >.gitignore", "", "git ignores state.json and summary.md"),
        (
            "git add .specs; git commit -qm Run; echo .specs/ >.gitignore; echo more >>.specs/demo/summary.md",
            ".specs/demo/summary.md",
            "amended summary.md into",
        ),
    ] {
        let project = published();
        project.sh(setup);
        let before = head(&project);
        complete(&project).assert_warned(message);
        assert_eq!(changed_since(&project, &before), committed);
    }
}

#[test]
fn someone_elses_commits_survive_whatever_has_been_fetched() {
    let adds = "git commit -q --allow-empty -m Theirs";
    let amends =
        "mkdir -p .specs/demo; echo >.specs/demo/summary.md; git add .; git commit -q --amend -m Work";
    for (theirs, ours) in [
        (adds, "true"),
        (adds, "git fetch -q"),
        (adds, "git pull -q --ff-only; git reset -q --keep HEAD~"),
        (amends, "git fetch -q"),
    ] {
        let project = published();
        colleague(&project, theirs);
        project.sh(ours);
        let before = on_remote(&project, BRANCH);
        complete(&project).assert_warned("The push to origin failed");
        assert_eq!(on_remote(&project, BRANCH), before);
    }
}

#[test]
fn a_remote_that_refuses_a_forced_push_gets_an_added_commit() {
    let project = published();
    project.git(&["-C", "../remote.git", "config", "receive.denyNonFastForwards", "true"]);
    let before = head(&project);
    complete(&project).assert_warned("refuses a forced push").assert_warned("Pushed to origin");
    assert_eq!(project.git(&["rev-parse", "HEAD~"]), before);
    assert_eq!(changed_since(&project, &before), BOTH_FILES);
    assert_eq!(on_remote(&project, BRANCH), head(&project));
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_branch_deleted_on_the_remote_is_not_brought_back() {
    let project = published();
    project.git(&["-C", "../remote.git", "branch", "-D", BRANCH]);
    complete(&project).assert_warned("deleted");
    assert_eq!(project.git(&["ls-remote", "origin", BRANCH]), "");
}

#[test]
fn a_failed_push_is_tried_again() {
    let project = published();
    project.sh("mv ../remote.git ../away.git");
    complete(&project).assert_warned("The push to origin failed");
    let amended = head(&project);

    project.sh("mv ../away.git ../remote.git");
    complete(&project).assert_warned("Pushed to origin");
    assert_eq!([head(&project), on_remote(&project, BRANCH)], [amended.as_str(); 2]);
}

#[test]
fn a_commit_that_a_protected_branch_contains_is_not_rewritten() {
    for (setup, holder) in [("git branch -f main", "main"), ("git push -q origin HEAD:main", "origin/main")] {
        let project = published();
        project.sh(setup);
        let before = head(&project);
        complete(&project).assert_warned(&format!("in a new commit on {BRANCH}, since {holder} contains"));
        assert_eq!(project.git(&["rev-parse", "HEAD~"]), before);
        assert_eq!(on_remote(&project, BRANCH), head(&project));
    }
}

#[test]
fn someone_elses_commit_is_not_rewritten() {
    let project = published();
    colleague(&project, "git commit -q --allow-empty -m Theirs --author 'Other <other@example.com>'");
    project.sh("git pull -q");
    let before = head(&project);
    complete(&project).assert_warned("someone else's").assert_warned("Pushed to origin");
    assert_eq!(project.git(&["rev-parse", "HEAD~"]), before);
}

#[test]
fn a_branch_that_tracks_main_is_pushed_under_its_own_name() {
    let project = Project::new();
    project.add_remote();
    project.sh("git branch -qu origin/main; git config push.default upstream");
    finish(&project, "demo", json!({}));
    let main = on_remote(&project, "main");

    complete(&project).assert_warned("Pushed to origin");
    assert_eq!(on_remote(&project, "main"), main);
    assert_eq!(on_remote(&project, BRANCH), head(&project));
}

#[test]
fn nothing_is_committed_in_the_wrong_place_or_at_the_wrong_time() {
    let side = "git switch -qc side main; echo other >code.rs; git add code.rs; git commit -qm Side; git switch -q -";
    for (branch, setup, cause) in [
        (None, "git switch -q main", "main is a protected branch"),
        (Some("main"), "git switch -q main", "main is a protected branch"),
        (Some(BRANCH), "git switch -qc other", "other is checked out"),
        (None, "git switch -q --detach", "HEAD is detached"),
        (None, &format!("{side}; git merge side || true"), "a merge is in progress"),
        (None, &format!("{side}; git rebase side || true"), "a rebase is in progress"),
        (None, "rm .specs/demo/summary.md", "no summary.md"),
    ] {
        let project = published();
        finish(&project, "demo", json!({"branch": branch}));
        project.sh(setup);
        let snapshot = || project.sh("git show-ref --head; git ls-remote origin; git status --porcelain");
        let before = snapshot();
        complete(&project).assert_warned(cause);
        assert_eq!(snapshot(), before);
    }
}

#[test]
fn a_commit_hook_that_refuses_is_obeyed_and_quoted() {
    let project = published();
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'found a secret'\nexit 1\n");
    project.sh("chmod +x .git/hooks/pre-commit");
    let before = head(&project);

    complete(&project).assert_warned("No final commit").assert_warned("found a secret");
    assert_eq!(head(&project), before);
    assert_eq!(project.git(&["status", "--porcelain"]), "?? .specs/");
}

#[test]
fn a_run_without_a_pull_request_is_not_pushed() {
    let project = published();
    finish(&project, "demo", json!({"skipPr": true}));
    let before = head(&project);

    complete(&project).assert_warned("No push");
    assert_eq!(changed_since(&project, &before), BOTH_FILES);
    assert_eq!(on_remote(&project, BRANCH), before);
}

#[test]
fn a_missing_remote_is_reported_as_such() {
    let project = published();
    project.git(&["remote", "remove", "origin"]);
    complete(&project).assert_warned("amended").assert_warned("no remote");
}

#[test]
fn a_manual_check_changes_nothing() {
    let project = published();
    let before = head(&project);
    let reply = project.raw(&["post-bash"], completion("demo").to_string());

    reply.assert_allowed().assert_stderr("would amend");
    assert_eq!([head(&project), on_remote(&project, BRANCH)], [before.as_str(); 2]);
    assert_eq!(project.git(&["status", "--porcelain"]), "?? .specs/");
}

#[test]
fn a_completed_run_confirms_it_without_listing_its_phases() {
    let project = published();
    project.run_state("demo", json!({"currentPhase": "completed", "currentPhaseStatus": "completed"}));
    complete(&project).assert_allowed();
    assert_eq!(project.git(&["ls-tree", "-r", "--name-only", "HEAD", ".specs"]), BOTH_FILES);
}
