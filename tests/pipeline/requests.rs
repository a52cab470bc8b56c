use crate::driver::Run;
use crate::support::{BRANCH, Project};

#[test]
fn no_run_starts_on_an_invalid_request() {
    let (project, long) = (Project::without_git(), "x".repeat(60_001));
    for request in [
        "",
        " fix  ",
        "https://example.com/a",
        "https://github.com/o/r/pull/1",
        "http://github.com/o/r/issues/1",
        &long,
    ] {
        project.hookgate(&["start", request]).assert_blocked("init: ");
    }
    project.hookgate(&["start", "Add an export", "--effort", "XS"]).assert_status(64);
    assert!(!project.path(".specs").exists());
    project.hookgate(&["start", "https://example.com/a is down; mend the link"]).assert_status(0);
}

#[test]
fn only_a_protected_branch_is_left_for_a_new_one() {
    let mut project = Project::new();
    for (from, to) in [(BRANCH, BRANCH), ("main", "feature/add-it"), ("main", "feature/add-it-2")] {
        project.git(&["switch", from]);
        let run = Run::start(project, "Add it!", &[]);
        assert_eq!(run.state()["branch"], to);
        assert_eq!(run.project.git(&["branch", "--show-current"]), to);
        project = run.project;
    }
}
