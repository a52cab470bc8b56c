//! Who owes the gate. `tests/sessions/` plays these routes at random; here are those with a story of their own.

use serde_json::json;

use crate::gate::runs;
use crate::support::{Project, Session, let_clock_tick};

/// Fails while a file in src/ says `bad`, or while the ignored `.env` or `deps/` does.
const CONFIG: &str = r#"[gate]
green = 'echo run >> "$HOME/runs"; ! grep -rs bad src .env deps | grep .'
"#;

pub fn project() -> Project {
    let project = Project::new();
    project.write(".claude/hookgate.toml", CONFIG);
    project.write(".gitignore", ".env\ndeps\n");
    ["src/a", "src/b", "lib/deep/c", "deps/x/y", ".env", "../home/runs"]
        .iter()
        .for_each(|file| project.write(file, ""));
    project.sh("git add -A; git commit -qm Gate");
    project
}

fn broken_project() -> Project {
    let project = project();
    project.write("src/a", "bad");
    project
}

/// A person's own doing, between two calls.
fn by_hand(project: &Project, script: &str) {
    let_clock_tick();
    project.sh(script);
    let_clock_tick();
}

#[test]
fn a_turn_that_leaves_the_tree_as_it_was_is_not_gated() {
    let project = broken_project();
    let session = Session::new(&project, "s1");
    session.opaque(|| ());
    session.bash("echo x > $TMPDIR/a; echo y > deps/new; touch src/b");
    session.write("src/try", "an experiment");
    session.bash("rm src/try");
    session.stop().assert_silent();
    assert_eq!(runs(&project), 0);
}

#[test]
fn what_a_person_does_between_calls_holds_no_agent_and_needs_no_message() {
    for script in ["echo more >> src/b", "rm src/b", "rm -r lib", "echo new > src/new", "chmod +x src/b"] {
        let project = broken_project();
        let session = Session::new(&project, "s1");
        session.opaque(|| ());
        by_hand(&project, script);
        session.opaque(|| ());
        session.stop().assert_silent();
    }
}

#[test]
fn any_kind_of_change_during_a_call_is_gated() {
    for script in [
        "rm src/b",
        "rm -r lib",
        "mv ../moved lib/new",
        "chmod +x src/b",
        "ln -s a src/link",
        "git rm -q src/b",
    ] {
        let project = broken_project();
        project.write("../moved/old", "");
        let session = Session::new(&project, "s1");
        session.opaque(|| _ = project.sh(script));
        assert_eq!(session.stop().status, 2, "{script}");
    }
}

#[test]
fn a_removal_whose_time_is_overwritten_is_told_but_holds_nobody() {
    let project = broken_project();
    let session = Session::new(&project, "s1");
    session.opaque(|| _ = project.sh("rm src/b"));
    by_hand(&project, "touch src/mine");
    session.stop().assert_warned("unproved: no gate has passed the changes to src/b");
}

#[test]
fn a_command_started_with_an_ampersand_counts_until_the_turn_ends() {
    let project = project();
    let session = Session::new(&project, "s1");
    session.call("Bash", json!({"command": "./generate &"}), || ());
    by_hand(&project, "echo bad > src/a");
    session.stop().assert_blocked("not green");
}

#[test]
fn the_user_is_told_once_of_what_an_interrupted_turn_left_unless_it_has_passed_since() {
    for is_proved in [false, true] {
        let project = project();
        let session = Session::new(&project, "s1");
        session.write("src/a", "better");
        if is_proved {
            project.hookgate(&["gate"]).assert_status(0);
        }
        session.prompt().assert_silent();
        assert_eq!(session.stop().assert_allowed().stdout.contains("src/a"), !is_proved);
        session.prompt().assert_silent();
        session.opaque(|| ());
        session.stop().assert_silent();
    }
}

#[test]
fn a_stashed_config_does_not_end_the_duty_silently_but_a_persons_removal_does() {
    let project = project();
    project.sh("git rm -q --cached .claude/hookgate.toml; git commit -qm Untrack");
    let session = Session::new(&project, "s1");
    session.bash("git stash -uq");
    for file in ["src/a", "src/b"] {
        session.write(file, "bad");
        session.stop().assert_warned(file).assert_warned("bring it back");
        session.prompt().assert_silent();
    }
    session.bash("git stash pop -q");
    session.stop().assert_blocked("not green");
    session.bash("git checkout -q src");
    session.stop().assert_warned("gate: green");

    by_hand(&project, "rm .claude/hookgate.toml");
    session.prompt().assert_silent();
    session.write("src/a", "bad");
    session.stop().assert_silent();
}

#[test]
fn where_nothing_can_be_recorded_a_change_is_still_gated_and_a_question_is_not() {
    for (changes, is_cut_short) in [(false, false), (true, false), (true, true)] {
        let project = broken_project();
        [".local", "Library"].iter().for_each(|name| project.write(project.home.join(name), ""));
        let session = Session::new(&project, "s1");
        session.opaque(|| project.write("src/b", if changes { "new" } else { "" }));
        if is_cut_short {
            session.prompt().assert_allowed();
        }
        let reply = session.stop();
        assert_eq!(reply.status == 2, changes && !is_cut_short, "{reply:#?}");
        assert_eq!(reply.stdout.contains("unproved"), is_cut_short, "{reply:#?}");
    }
}

#[test]
fn a_pass_is_reused_unless_a_call_has_changed_what_git_ignores_or_what_is_installed() {
    let named = |command: &'static str| (command, command);
    for ((command, script), is_reused) in [
        (named("cat src/a"), true),
        (named("git commit -qam Work"), true),
        (("make list", "true"), true),
        (named("echo bad > .env"), false),
        (named("rm -r deps"), false),
        (("make setup", "echo bad > deps/x/y"), false),
        (("make clean", "rm .env"), false),
        (("python3 -m pip uninstall -y left-pad", "true"), false),
        (("cd lib && npm --silent ci", "true"), false),
    ] {
        let project = project();
        let session = Session::new(&project, "s1");
        session.write("src/a", "better");
        project.hookgate(&["gate"]).assert_status(0);
        session.call("Bash", json!({"command": command}), || _ = project.sh(script));
        session.stop();
        assert_eq!(runs(&project) == 1, is_reused, "{command}");
    }
}

#[test]
fn a_deleted_test_file_is_named_but_a_moved_one_is_not() {
    let project = project();
    project.sh("mkdir tests; echo one > tests/one.py; echo two > tests/two.py");
    let session = Session::new(&project, "s1");
    session.bash("rm tests/one.py; mv tests/two.py tests/second.py");
    assert!(!session.stop().assert_warned("test files were deleted: tests/one.py").stdout.contains("two"));
}

#[test]
fn a_turn_reads_the_tree_twice_and_once_more_after_its_commands() {
    let project = project();
    project.write(".claude/hookgate.toml", "[gate]\ngreen = ['true', 'true', 'true']");
    project.sh(r#"git config --global trace2.normalTarget "$HOME/trace""#);
    let session = Session::new(&project, "s1");
    for number in 0..5 {
        session.opaque(|| ());
        session.write("src/a", &number.to_string());
    }
    session.stop().assert_warned("gate: green");
    assert_eq!(project.read("../home/trace").matches("--others").count(), 3);
}

#[test]
fn making_a_repository_does_not_shed_the_duty() {
    let project = Project::without_git();
    project.write(".claude/hookgate.toml", CONFIG);
    let session = Session::new(&project, "s1");
    session.write("src/a", "bad");
    session.bash("git init -q");
    session.stop().assert_blocked("not green");
}
