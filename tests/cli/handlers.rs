//! The handlers that `init` writes, run as each kind of client runs them.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::states::{phase, project_with};
use crate::support::{BINARY, Project, Reply, bash, source_path};

const SETTINGS: &str = ".claude/settings.json";

fn wired() -> Project {
    let project = project_with(phase("phase-1"));
    project.hookgate(&["init"]).assert_status(0);
    project
}

fn groups(project: &Project, file: &str) -> Vec<(String, Value)> {
    let settings: Value = serde_json::from_str(&project.read(file)).unwrap();
    let events = settings["hooks"].as_object().unwrap().iter();
    let each = |(event, groups): (&String, &Value)| {
        groups.as_array().unwrap().iter().map(|group| (event.clone(), group.clone())).collect::<Vec<_>>()
    };
    events.flat_map(each).collect()
}

/// Gives the handler's `field` to a shell, with a write that a read-only phase forbids on stdin.
fn run(project: &Project, group: &Value, field: &str, has_hookgate: bool) -> Reply {
    let payload = project.root.join("payload.json");
    project.write(&payload, bash("echo x > src/x.rs").to_string());
    let mut shell = project.program("/bin/sh");
    shell.args(["-c", group["hooks"][0][field].as_str().unwrap()]).stdin(File::open(payload).unwrap());
    if !has_hookgate {
        shell.env("PATH", "/nowhere");
    }
    shell.output().unwrap().into()
}

#[test]
fn with_hookgate_every_handler_reaches_it_and_the_notice_is_silent() {
    let project = wired();
    for (_, group) in groups(&project, SETTINGS) {
        let reply = run(&project, &group, "command", true);
        if group["matcher"] == "startup|resume" {
            reply.assert_silent();
        } else {
            reply.assert_blocked("read-only");
        }
    }
}

#[test]
fn without_hookgate_only_the_start_of_a_session_says_anything() {
    let project = wired();
    let mut speakers = Vec::new();
    for (event, group) in groups(&project, SETTINGS) {
        let reply = run(&project, &group, "command", false);
        assert_eq!((reply.status, reply.stderr.as_str()), (0, ""), "{event}");
        if !reply.stdout.is_empty() {
            reply.assert_warned("To install it");
            speakers.push((event, group["matcher"].clone()));
        }
    }
    assert_eq!(speakers, [("SessionStart".to_owned(), json!("startup|resume"))]);
}

#[test]
fn copilots_lines_never_fail() {
    let project = wired();
    for (_, group) in groups(&project, SETTINGS) {
        run(&project, &group, "bash", true).assert_silent();
        run(&project, &group, "bash", false).assert_silent();
        assert_eq!(group["hooks"][0]["powershell"], "exit 0");
    }
}

#[test]
fn a_full_path_stays_one_word_and_is_recognised_again() {
    let project = project_with(phase("phase-1"));
    let copy = project.root.join("it's $my; bin/hookgate");
    fs::create_dir(copy.parent().unwrap()).unwrap();
    // A copy made by this process could still be open in another test's child, and then cannot be run.
    assert!(project.program("cp").arg(BINARY).arg(&copy).status().unwrap().success());
    let off_path = |command| {
        Reply::from(
            project.program(&copy).args([command, "--local"]).env("PATH", "/nowhere").output().unwrap(),
        )
    };

    off_path("init").assert_status(0);
    let (_, group) = &groups(&project, ".claude/settings.local.json")[0];
    run(&project, group, "command", false).assert_blocked("read-only");
    off_path("init").assert_stdout("up to date");
    project.hookgate(&["doctor"]).assert_status(0).assert_stdout("✓ proof");
    off_path("uninstall").assert_status(0);
    assert!(!project.path(".claude/settings.local.json").exists());
}

#[test]
fn bare_hookgate_answers_a_payload_and_otherwise_shows_its_help() {
    let project = wired();
    project.raw(&[], bash("echo x > src/x.rs").to_string()).assert_blocked("read-only");
    project.raw(&[], bash("ls").to_string()).assert_allowed();
    project.raw(&[], "{").assert_warned("unchecked");
    project.raw(&[], b"\xff").assert_warned("unchecked");
    for nothing in ["", " \n"] {
        project.raw(&[], nothing).assert_status(64).assert_stderr("doctor");
    }
}

#[test]
fn the_settings_of_0_1_0_guard_until_init_replaces_them() {
    let released = fs::read_to_string(source_path("testdata/settings-0.1.0.json")).unwrap();
    for (file, flags, advice) in [
        (SETTINGS, &[][..], "run `hookgate init` again"),
        (".claude/settings.local.json", &["--local"], "run `hookgate init --local` again"),
        ("../home/.claude/settings.json", &["--user"], "run `hookgate init --user` again"),
    ] {
        let project = project_with(phase("phase-1"));
        project.write(file, &released);
        // A client that drops `args` runs the command alone.
        run(&project, &groups(&project, file)[0].1, "command", true).assert_blocked("read-only");
        project.hookgate(&["doctor"]).assert_status(0).assert_stdout("✓ proof").assert_stdout(advice);

        project.hookgate(&[&["init"], flags].concat()).assert_status(0).assert_stdout("Updated");
        assert_eq!(groups(&project, file), groups(&wired(), SETTINGS));
        project.hookgate(&["doctor"]).assert_status(0).assert_stdout("✓ wiring");
    }
}
