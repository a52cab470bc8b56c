//! The gate ahead of an agent's push or commit.

use crate::gate::runs;
use crate::support::{BRANCH, Project, Session};

fn project(settings: &str) -> Project {
    let project = crate::duty::project();
    project.add_remote();
    project.write(".claude/hookgate.toml", project.read(".claude/hookgate.toml") + settings);
    project.sh("git commit -qam Settings --allow-empty; git push -qu origin HEAD");
    project
}

#[test]
fn a_push_waits_for_an_owed_gate_however_it_is_spelt() {
    let project = project("");
    project.git(&["config", "alias.up", "push"]);
    let session = Session::new(&project, "s1");
    session.write("src/a", "bad");
    session.bash("git commit -qam Work");
    for command in
        ["git push", "cd lib && git -C .. push -u origin HEAD 2>&1 | tail -1", "git up", "sh -c 'git push'"]
    {
        session.ask(command).assert_blocked("the push waits").assert_stderr("src/a:bad");
    }
    for command in
        ["git push --dry-run", "git push origin :old", "echo git push", "git -C ../remote.git push"]
    {
        session.ask(command).assert_silent();
    }
    session.write("src/a", "mended");
    session.ask("git push").assert_blocked("a version of src/a");
    session.ask("git commit -am Mend && git push").assert_silent();
    session.bash("git commit -qam Mend");
    session.ask("git push").assert_silent();
}

#[test]
fn the_users_own_work_is_pushed_as_it_is() {
    let project = project("");
    project.sh("echo bad > src/a; git commit -qam Mine");
    Session::new(&project, "s1").ask("git push").assert_silent();
    assert_eq!(runs(&project), 0);
}

#[test]
fn work_that_was_let_go_in_an_earlier_turn_is_pushed_only_if_a_person_allows_it() {
    let project = project("");
    let session = Session::new(&project, "s1");
    session.bash("echo bad > src/a; git commit -qam Work");
    assert_eq!([(); 3].map(|()| session.stop().status), [2, 2, 0]);
    session.prompt().assert_silent();
    session.ask("git push").assert_blocked("! hookgate allow gate");
    project.hookgate(&["allow", "gate"]).assert_status(0);
    session.ask("git push").assert_warned("Allowed once");
}

#[test]
fn one_call_cannot_change_commit_and_push() {
    let project = project("ignore = '*.md'");
    let session = Session::new(&project, "s1");
    session.ask("echo bad > src/a && git commit -am Work && git push").assert_blocked("a call of its own");
    for command in
        ["echo x >> README.md; git commit -am Docs; git push", "git commit -am Work; git push > push.log"]
    {
        session.ask(command).assert_silent();
    }
}

#[test]
fn the_branch_of_another_work_tree_waits_for_that_trees_gate() {
    let project = project("");
    project.git(&["worktree", "add", "-q", "../side"]);
    let session = Session::new(&project, "s1");
    session.write("../side/src/a", "bad");
    session.ask("git push").assert_silent();
    session.ask("git push origin side").assert_blocked("not green");
    session.ask("git merge side && git push").assert_blocked("not green");
    session
        .ask("cd ../side; echo x > src/b; git commit -am Work; git push")
        .assert_blocked("a call of its own");
}

#[test]
fn before_chooses_what_waits_and_no_fix_runs_there() {
    for (before, commit, push) in [("[]", 0, 0), ("'commit'", 2, 0), ("['push', 'Commit']", 2, 2)] {
        let project =
            project(&format!("before = {before}\n[[gate.fix]]\nrun = 'sed -i s/bad/good/ {{files}}'"));
        let session = Session::new(&project, "s1");
        session.write("src/a", "bad");
        assert_eq!(
            [session.ask("git commit -am Work").status, session.ask("git push").status],
            [commit, push]
        );
        assert_eq!(project.read("src/a"), "bad");
    }
}

#[test]
fn a_commit_that_differs_from_the_work_tree_goes_only_if_it_has_passed() {
    let project = project("");
    let session = Session::new(&project, "s1");
    session.opaque(|| _ = project.sh("echo bad > src/a; git commit -qam Work"));
    session.stop().assert_blocked("not green");
    session.opaque(|| project.write("src/a", "mended"));
    session.stop().assert_warned("gate: green");
    session.prompt().assert_silent();
    for command in ["git push", "git add README.md && git commit -m Notes && git push"] {
        session.ask(command).assert_blocked("a version of src/a");
    }
    for command in ["git add src && git commit -m Mend && git push", "git commit -m Mend src/a; git push"] {
        session.ask(command).assert_silent();
    }
    session.bash("git commit -qam Mend");
    session.write("src/a", "more");
    session.ask("git push").assert_silent();
}

#[test]
fn work_that_is_left_on_another_branch_is_neither_pushed_nor_passed_over_in_silence() {
    for is_proved in [false, true] {
        let project = project("");
        let session = Session::new(&project, "s1");
        session.bash("git switch -qc side");
        session.write("src/a", "new");
        session.bash("git commit -qam Work");
        if is_proved {
            session.stop().assert_warned("gate: green");
        }
        session.bash(&format!("git switch -q {BRANCH}"));
        assert_eq!(session.ask("git push origin side").status == 0, is_proved);
        assert_eq!(session.stop().assert_allowed().stdout.contains("on the branch side"), !is_proved);
    }
}

#[test]
fn a_push_from_a_nested_repository_waits_too() {
    let project = project("");
    project.sh("git init -q src/vendor");
    let session = Session::new(&project, "s1");
    session.write("src/vendor/a", "bad");
    session.ask("git -C src/vendor push").assert_blocked("not green");
}
