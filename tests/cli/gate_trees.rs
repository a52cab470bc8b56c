//! Gates in unusual work trees, and gates that race or are interrupted.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::gate::{CHECK, edit, gated, runs};
use crate::states::stop;
use crate::support::Project;

#[track_caller]
fn assert_follows(project: &Project, file: &str) {
    project.hookgate(&["init", "--green", &CHECK.replace("code", file)]).assert_status(0);
    edit(project, None, file, "ok");
    project.hook("stop", stop()).assert_warned("gate: green");
    project.hookgate(&["gate"]).assert_status(0);
    assert_eq!(project.read(project.home.join("runs")), "run\n");
    edit(project, None, file, "no");
    project.hook("stop", stop()).assert_blocked("not green");
}

#[test]
fn a_project_without_git_is_gated() {
    assert_follows(&Project::without_git(), "code");
}

#[test]
fn a_project_in_a_subfolder_is_gated_there() {
    let mut project = Project::new();
    project.sh("mkdir app");
    project.dir.push("app");
    assert_follows(&project, "code");
}

#[test]
fn a_change_in_a_submodule_counts() {
    let project = Project::new();
    project
        .sh("git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add \"$PWD/../lib\" lib");
    assert_follows(&project, "lib/code");
}

#[test]
fn a_pass_does_not_outlive_a_change_in_a_project_that_git_ignores() {
    let mut project = Project::new();
    project.sh("mkdir app; echo '*' > .gitignore");
    project.dir.push("app");
    project.write(".claude/hookgate.toml", "[gate]\ngreen = 'grep ok code'");
    project.write("code", "ok");
    project.hookgate(&["gate"]).assert_status(0);
    project.write("code", "no");
    project.hookgate(&["gate"]).assert_blocked("not green");
}

#[test]
fn marking_a_conflict_as_resolved_changes_no_content() {
    let project = gated(CHECK);
    project.sh("echo a > code; git add code; git commit -qm a; git switch -q main
                echo b > code; git add code; git commit -qm b; ! git merge -q -");
    project.hookgate(&["gate"]).assert_blocked("not green");
    project.write("code", "ok");
    project.hookgate(&["gate"]).assert_status(0);
    project.git(&["add", "code"]);
    project.hookgate(&["gate"]).assert_status(0);
    assert_eq!(runs(&project), 2);
}

#[test]
fn a_result_is_not_credited_to_content_that_changed_under_it() {
    let project = gated("mv ../edit code; grep ok code");
    project.sh("echo no > code; echo ok > ../edit");
    project.hookgate(&["gate"]).assert_status(0);
    project.sh("echo no > code");
    project.hookgate(&["gate"]).assert_blocked("not green");
}

#[test]
fn racing_gates_run_the_command_once() {
    let project = gated(&format!("seq 300000; {CHECK}"));
    project.write("code", "ok");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| project.hookgate(&["gate"]).assert_status(0).status);
        }
    });
    assert_eq!(runs(&project), 1);
}

#[test]
fn an_interrupted_gate_ends_its_children() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let project = gated("exec 3<>../alive; sleep 600 & echo started; wait");
        project.sh("mkfifo ../alive");
        let mut gate = project.command(&["gate"]).stdout(Stdio::piped()).spawn().unwrap();
        gate.stdout.as_mut().unwrap().read_exact(&mut [0; 7]).unwrap();
        let mut alive = std::fs::File::open(project.path("../alive")).unwrap();
        kill_process(Pid::from_child(&gate), signal).unwrap();
        assert_eq!(gate.wait().unwrap().signal(), Some(signal.as_raw()));
        // This read ends only when no process is left that holds the FIFO open.
        assert_eq!(alive.read(&mut [0]).unwrap(), 0);
    }
}
