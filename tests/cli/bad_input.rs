//! Broken payloads, files and surroundings: a hook allows or rightly blocks, says why once, and loses nothing.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::states::{REPORT, agent_stop, phase, project_with, stop};
use crate::support::{BINARY, Project, Reply, bash, post, spawn, write};

const HOOKS: [&str; 5] = ["pre-tool", "post-agent", "post-bash", "stop", "hook"];

/// Scripts that put something unusable at `$f`.
const DAMAGE: [&str; 7] = [
    ": > $f",
    r#"printf '{"version": 1, "na' > $f"#,
    r"printf '\377\376\n' > $f",
    "mkdir $f && echo mine > $f/notes",
    "mkfifo $f",
    "ln -s gone/away $f",
    "dd if=/dev/null of=$f bs=1 seek=9000000",
];
const NEWER: &str = r#"echo '{"version": 99, "tasks": 7, "phases": 7, "ledger": 7}' > $f"#;

fn damage(project: &Project, file: impl AsRef<Path>, script: &str) {
    project.sh(&format!("f={}; mkdir -p $(dirname $f); rm -f $f; {script}", file.as_ref().display()));
}

fn every_damage() -> impl Iterator<Item = &'static str> {
    DAMAGE.into_iter().chain([NEWER])
}

/// Calls that no rule objects to.
fn harmless_calls() -> [(&'static str, Value); 5] {
    [
        ("pre-tool", bash("ls")),
        ("post-bash", post("Bash", json!({"command": "ls"}), json!({}))),
        ("post-agent", agent_stop("a1", REPORT)),
        ("hook", json!({"hook_event_name": "SessionStart"})),
        ("hook", json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on."})),
    ]
}

#[track_caller]
fn assert_told_once(project: &Project, needle: &str) {
    let replies = harmless_calls().map(|(hook, call)| project.hook(hook, call).assert_allowed().clone());
    assert_eq!(replies.iter().filter(|reply| reply.stdout.contains(needle)).count(), 1, "{replies:#?}");
}

fn send(project: &Project, mut command: Command, mut payload: Value) -> Reply {
    payload["session_id"] = "s1".into();
    let file = project.root.join("payload.json");
    fs::write(&file, payload.to_string()).unwrap();
    command.stdin(fs::File::open(file).unwrap()).output().unwrap().into()
}

/// `script` sets the scene, and starts the binary as `$0`.
fn shell(project: &Project, script: &str) -> Command {
    let mut command = project.program("sh");
    command.args(["-c", script, BINARY]);
    command
}

fn ledger_of(project: &Project) -> PathBuf {
    project.hookgate(&["allow", "file-count"]).assert_status(0);
    project.sh("find ../home -name ledger.jsonl").into()
}

#[test]
fn a_bad_payload_is_allowed_with_its_cause() {
    let project = project_with(phase("phase-1"));
    let cases: [(&[u8], &str); 9] = [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"{\"tool_na", "EOF"),
        (b"\xff\xfe{}", "not UTF-8"),
        (b"[]", "not a JSON object"),
        (b"{} {}", "trailing"),
        (b"{\"session_id\": 5}", "expected a string"),
        (b"{\"tool_input\": 7}", "an object in tool_input"),
        (
            br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": [1]}}"#,
            "no text",
        ),
    ];
    for hook in HOOKS {
        for (payload, cause) in cases {
            project.raw(&[hook], payload).assert_warned("unchecked").assert_warned(cause);
        }
        send(&project, shell(&project, &format!("exec \"$0\" {hook} <&-")), stop()).assert_warned("empty");
    }
}

#[test]
fn half_an_emoji_leaves_the_guards_on() {
    let project = project_with(phase("phase-1"));
    for (payload, rule) in [
        (bash("echo HALF > src/x.rs"), "R1"),
        (write("src/HALF.rs"), "R1"),
        (json!({"hook_event_name": "Stop", "last_assistant_message": "Done HALF"}), "still active"),
    ] {
        for half in [r"\ud83d", r"\uDE00"] {
            project.raw(&["hook"], payload.to_string().replace("HALF", half)).assert_blocked(rule);
        }
    }
    let prompt = spawn(&format!("HALF {}", crate::states::files(12))).to_string();
    project.raw(&["hook"], prompt.replace("HALF", r"\ud83d")).assert_warned("12 files");
}

#[test]
fn the_verdict_survives_closed_output() {
    let project = project_with(phase("phase-1"));
    for (payload, status) in [(write("src/x.rs"), 2), (stop(), 2), (json!({}), 0)] {
        send(&project, shell(&project, "exec \"$0\" hook >&- 2>&-"), payload.clone()).assert_status(status);
        let (mut command, (_, unread)) = (project.command(&["hook"]), std::io::pipe().unwrap());
        command.stdout(Stdio::from(unread.try_clone().unwrap())).stderr(unread);
        send(&project, command, payload).assert_status(status);
    }
}

#[test]
fn a_run_with_a_broken_state_blocks_nothing_and_can_be_abandoned() {
    for script in DAMAGE {
        let project = project_with(phase("phase-1"));
        damage(&project, ".specs/demo/state.json", script);
        assert_told_once(&project, "state.json");
        project.hook("stop", stop()).assert_silent();
        project.hook("pre-tool", write("src/x.rs")).assert_silent();
        project.hookgate(&["next"]).assert_status(1).assert_stderr("state.json");
        let inode = |name: &str| project.sh(&format!("ls -di .specs/demo/{name} | awk '{{print $1}}'"));
        let before = inode("state.json");
        project.hookgate(&["abandon"]).assert_status(0).assert_stdout("state.json.broken-1");
        assert_eq!(inode("state.json.broken-1"), before);
        assert!(!project.hookgate(&["status"]).stdout.contains("state.json"));
    }
}

#[test]
fn a_newer_state_is_named_as_such_and_left_alone() {
    let project = project_with(phase("phase-1"));
    damage(&project, ".specs/demo/state.json", NEWER);
    let before = project.read(".specs/demo/state.json");
    assert_told_once(&project, "needs a newer hookgate");
    project.hookgate(&["abandon"]).assert_status(1).assert_stderr("needs a newer hookgate");
    assert_eq!(project.read(".specs/demo/state.json"), before);
}

#[test]
fn a_broken_pipeline_leaves_r5_on_and_every_way_out_open() {
    for script in every_damage() {
        let project = project_with(phase("phase-1"));
        damage(&project, ".specs/demo/pipeline.json", script);
        assert_told_once(&project, "only R5");
        project.hook("stop", stop()).assert_silent();
        project.hookgate(&["next"]).assert_status(1).assert_stderr("pipeline.json");
        project
            .hookgate(&["status"])
            .assert_stdout("guards: R5, self-protection\n")
            .assert_stdout("pipeline.json");
        for (command, status) in [("pause", 0), ("resume", 2), ("abandon", 0)] {
            project.hookgate(&[command]).assert_status(0);
            project.hook("pre-tool", bash("git switch main")).assert_status(status);
        }
    }
}

#[test]
fn a_broken_halt_record_halts_until_a_person_resumes() {
    for script in every_damage() {
        let project = project_with(phase("phase-1"));
        damage(&project, ".specs/demo/halt.json", script);
        project.hook("pre-tool", spawn("Look around")).assert_blocked("is halted");
        project.hook("stop", stop()).assert_allowed();
        project.hookgate(&["resume"]).assert_status(0);
        project.hook("pre-tool", spawn("Look around")).assert_silent();
        assert_eq!(project.sh("find .specs -name notes").is_empty(), !script.contains("notes"));
    }
}

#[test]
fn a_broken_record_of_frozen_tests_is_reported() {
    for script in every_damage() {
        let project = Project::new();
        project.write(".claude/hookgate.toml", "[gate]\ngreen = 'true'");
        project.hookgate(&["start", "Add a feature", "--pipeline", "tdd"]).assert_status(0);
        damage(&project, project.sh("echo $(ls -d .specs/*/)frozen-tests.json"), script);
        project.hook("pre-tool", write("tests/a.sh")).assert_warned("frozen-tests.json");
        project.hook("pre-tool", write("tests/a.sh")).assert_silent();
        project.hook("pre-tool", bash("git switch main")).assert_blocked("R5");
        project.hookgate(&["abandon"]).assert_status(0);
    }
}

#[test]
fn a_broken_config_leaves_the_defaults_on() {
    // An empty config is a valid one.
    for script in every_damage().skip(1) {
        let project = project_with(phase("phase-1"));
        damage(&project, ".claude/hookgate.toml", script);
        assert_told_once(&project, "hookgate.toml");
        project.hook("pre-tool", write("src/x.rs")).assert_blocked("R1");
        project.hookgate(&["abandon"]).assert_status(0);
    }
}

/// Checks what must hold however little can be recorded.
#[track_caller]
fn assert_guarded_but_not_stuck(call: impl Fn(Value) -> Reply) {
    call(write("src/x.rs")).assert_blocked("R1");
    call(bash("git switch main")).assert_blocked("R5");
    call(spawn("Look around")).assert_allowed();
    let again = json!({"hook_event_name": "Stop", "stop_hook_active": true});
    assert!((0..4).any(|_| call(again.clone()).status == 0));
}

#[test]
fn a_broken_ledger_or_log_leaves_the_work_tree_guarded() {
    for script in every_damage() {
        let project = project_with(phase("phase-1"));
        let ledger = ledger_of(&project);
        damage(&project, ledger.with_file_name("log.jsonl"), script);
        damage(&project, &ledger, script);
        // A ledger that is empty, or cut short in its first line, is as good as new.
        let replies = [(); 3].map(|()| project.hook("pre-tool", spawn("Look around")));
        let notices = replies.iter().filter(|reply| reply.stdout.contains("ledger")).count();
        assert_eq!(notices, usize::from(!DAMAGE[..2].contains(&script)), "{script}: {replies:#?}");
        assert_guarded_but_not_stuck(|payload| project.hook("hook", payload));
        project.hookgate(&["resume"]).assert_status(0);
        project.hookgate(&["abandon"]).assert_status(0);
    }
}

#[test]
fn broken_surroundings_leave_the_work_tree_guarded() {
    for (scene, notice) in [
        ("unset HOME", Some("HOME is not set")),
        ("HOME=$PWD/README.md", Some("ledger")),
        // As on a full disk, every write fails.
        ("ulimit -f 0", Some("cannot write the ledger")),
        ("PATH=/nowhere", None),
        ("mkdir gone; cd gone; rmdir ../gone", None),
    ] {
        let project = project_with(phase("phase-1"));
        let call = |payload| send(&project, shell(&project, &format!("{scene}; exec \"$0\" hook")), payload);
        match notice {
            Some(notice) => _ = call(spawn("Look around")).assert_warned(notice),
            None => _ = call(spawn("Look around")).assert_silent(),
        }
        call(spawn("Look again")).assert_silent();
        assert_guarded_but_not_stuck(call);
    }
}

#[test]
fn ignored_files_stay_writable_with_no_room_for_temporary_files() {
    let project = project_with(phase("phase-1"));
    project.write(".gitignore", "out/\n");
    for scene in ["ulimit -f 0", "TMPDIR=/nowhere"] {
        send(&project, shell(&project, &format!("{scene}; exec \"$0\" hook")), write("out/a"))
            .assert_allowed();
    }
}

#[test]
fn without_git_the_user_is_told_once_why_an_ignored_file_is_guarded() {
    let project = project_with(phase("phase-1"));
    project.write(".gitignore", "out/\n");
    let call = || send(&project, shell(&project, "PATH=/nowhere; exec \"$0\" hook"), write("out/a"));
    call().assert_blocked("R1").assert_stdout("cannot run git");
    assert_eq!(call().assert_blocked("R1").stdout, "");
}

#[test]
fn a_state_that_cannot_be_written_stays_as_it_was() {
    let project = project_with(phase("phase-1"));
    let before = project.read(".specs/demo/state.json");
    let abandon = shell(&project, "ulimit -f 0; exec \"$0\" abandon");
    send(&project, abandon, json!({})).assert_status(1).assert_stderr("cannot write");
    assert_eq!(project.read(".specs/demo/state.json"), before);
    assert_eq!(project.sh("ls -A .specs/demo"), "state.json");
}

#[test]
fn a_project_may_have_any_name() {
    let names: [&[u8]; 3] = [b"my 'work' $(x)", "проект 日本語".as_bytes(), b"caf\xe9"];
    // APFS refuses names that are not UTF-8.
    for name in names.into_iter().filter(|name| cfg!(target_os = "linux") || str::from_utf8(name).is_ok()) {
        let mut project = project_with(phase("phase-1"));
        let moved = project.root.join(OsStr::from_bytes(name));
        fs::rename(&project.dir, &moved).unwrap();
        project.dir = moved;
        let call = |payload| send(&project, project.command(&["hook"]), payload);
        call(write(".specs/demo/notes.md")).assert_silent();
        assert_guarded_but_not_stuck(call);
        project.hookgate(&["explain", "touch a"]).assert_stdout("Verdict: blocked");
        for command in [&["status", "--json"][..], &["log", "--json"], &["init"], &["lint"], &["pause"]] {
            project.hookgate(command).assert_status(0);
        }
        assert!(project.hookgate(&["doctor", "--json"]).status <= 1);
        call(write("src/x.rs")).assert_silent();
    }
}

#[test]
fn outside_text_cannot_steer_the_terminal() {
    const TEXT: &str = "a\u{1b}[2J\u{9b}\r\u{202e}\n::error::b";
    let project = project_with(json!({"currentPhase": TEXT, "branch": null}));
    project.run_state(TEXT, phase("phase-1"));
    project.write(".claude/settings.json", json!({"hooks": {TEXT: [{"matcher": TEXT}]}}).to_string());
    project.run_state(&format!("stale {TEXT}"), json!({"branch": "other"}));
    let replies = [
        project.hook("pre-tool", write(TEXT)),
        project.hookgate(&["halt", "--workspace", "demo", "--reason", TEXT]),
        project.hookgate(&["explain", &format!("touch '{TEXT}'")]),
        project.hookgate(&["status"]),
        project.hookgate(&["log"]),
        project.hookgate(&["doctor"]),
        project.hookgate(&["lint"]),
        project.hookgate(&["lint", "--format", "github"]),
    ];
    for reply in replies {
        let output = format!("{}\n{}", reply.stdout, reply.stderr);
        assert!(output.contains("[2J"), "{reply:?}");
        assert!(!output.contains(['\u{1b}', '\u{9b}', '\r', '\u{202e}']), "{reply:?}");
        assert!(!output.lines().any(|line| line.trim().starts_with("::error::")), "{reply:?}");
    }
}
