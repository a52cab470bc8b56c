//! The branch that a run is put on.

use serde_json::json;

use crate::driver::Run;
use crate::support::{Project, bash};

/// A project on `trunk`, which is the remote's default branch.
fn on_trunk(then: &str) -> Project {
    let project = Project::new();
    project.add_remote();
    project.sh("git switch -qc trunk; git push -qu origin trunk; git -C ../remote.git symbolic-ref HEAD refs/heads/trunk");
    project.sh(then);
    project
}

fn branch_of(project: Project, request: &str) -> String {
    Run::start(project, request, &[]).project.git(&["branch", "--show-current"])
}

#[test]
fn the_default_branch_is_left_and_guarded_whether_the_clone_or_only_the_remote_knows_it() {
    for setup in
        ["git remote set-head origin trunk; rm -r ../remote.git", "true", "git remote set-head origin main"]
    {
        let run = Run::start(on_trunk(setup), "Add it", &[]);
        assert_eq!(run.state()["branch"], "feature/add-it");
        run.project.hook("pre-tool", bash("git switch trunk")).assert_blocked("main or master or trunk");
    }
}

#[test]
fn a_remote_that_does_not_answer_leaves_any_branch_that_it_has_in_doubt() {
    let hangs = "git config remote.origin.url 'ext::sleep 60'; git config protocol.ext.allow always";
    assert_eq!(branch_of(on_trunk(hangs), "Add it"), "feature/add-it");
    assert_eq!(branch_of(on_trunk("rm -r ../remote.git; git switch -qc mine"), "Add it"), "mine");
}

#[test]
fn a_branch_that_has_since_become_the_default_is_not_pushed_to_and_can_be_renamed() {
    let run =
        Run::start(on_trunk("git switch -qc next; git push -q origin next"), "Add it", &["--effort", "S"]);
    run.project.sh("git -C ../remote.git symbolic-ref HEAD refs/heads/next");
    run.reach("final-verification").answer("Fine");
    run.call("next").assert_status(1).assert_stderr("next is its default branch");
    run.project.sh("git branch -m other");
    assert_eq!(run.go()["summary"], "The forge run is completed.");
    assert!(run.is_pushed());
}

#[test]
fn a_branch_that_was_cut_from_another_remote_goes_to_origin() {
    let setup = "git clone -q --bare . ../up.git; git remote add upstream ../up.git; git fetch -q upstream";
    let project = on_trunk(&format!("{setup}; git switch -qc topic upstream/trunk"));
    let run = Run::start(project, "Add it", &["--effort", "S", "--auto"]);
    run.reach("phase-5").go();
    assert!(run.is_pushed());
    assert_eq!(run.project.git(&["ls-remote", "upstream", "topic"]), "");
}

#[test]
fn another_runs_branch_is_left_even_if_its_workspace_is_gone() {
    for then in ["true", "hookgate abandon", "rm -r .specs"] {
        let first = Run::start(Project::new(), "Add it", &[]);
        first.project.sh(then);
        let started = first.project.hookgate(&["start", "Replace the logo"]);
        started.assert_stdout("on feature/replace-the-logo, a new branch based on feature/demo");
        started.assert_stdout(&format!("feature/demo is the branch of {}", first.workspace));
    }
}

#[test]
fn the_branch_option_takes_a_new_name_or_the_current_one() {
    let project = on_trunk("git branch spike; git switch -qc mine");
    for (name, why) in [
        ("main", "protected"),
        ("trunk", "default branch"),
        ("spike", "already exists"),
        ("origin/x", "not a name"),
        ("a..b", "not a name"),
        ("@{-1}", "not a name"),
    ] {
        project.hookgate(&["start", "--branch", name, "Add it"]).assert_blocked(why);
    }
    assert!(!project.path(".specs").exists());
    project.hookgate(&["start", "--branch", "mine", "Add it"]).assert_stdout("on mine, the branch that was");
    project.hookgate(&["start", "--branch", "mine", "Add it"]).assert_blocked("is the branch of .specs/");
    project
        .hookgate(&["start", "--branch", "jo/it", "Add it"])
        .assert_stdout("on jo/it, a new branch based on mine");
}

#[test]
fn a_made_up_name_keeps_the_requests_own_words() {
    for (request, name) in [
        ("Don't crash on résumé_v2.pdf 🎉️", "feature/dont-crash-on-résumé-v2-pdf"),
        ("निर्यात जोड़ें", "feature/निर्यात-जोड़ें"),
        ("エクスポートを追加", "feature/エクスポートを追加"),
        (
            "Add an export of all the invoices that customers received",
            "feature/add-an-export-of-all-the-invoices-that-customers",
        ),
    ] {
        let project = Project::new();
        project.git(&["switch", "--quiet", "main"]);
        assert_eq!(branch_of(project, request), name);
    }
}

#[test]
fn start_names_the_changed_files_and_keeps_them_out_of_the_state() {
    let project = Project::new();
    project.sh("echo more >>README.md; mkdir data; cd data; touch $(seq 300)");
    let started = project.hookgate(&["start", "--json", "Add it"]).json();
    assert_eq!(
        [&started["already_changed"][0], &started["already_changed_count"]],
        [&json!("README.md"), &json!(301)]
    );
    assert!(project.read(format!("{}/state.json", started["workspace"].as_str().unwrap())).len() < 2000);
}
