//! Payloads as the client, claude-forge's scripts and people send them, and failing open.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::states::{parallel_tasks, phase, project_with, stop};
use crate::support::{Project, bash, source_path, write};

#[test]
fn every_captured_payload_goes_through_cleanly() {
    for (project, may_block) in [(Project::new(), false), (project_with(phase("phase-1")), true)] {
        for file in fs::read_dir(source_path("testdata/payloads")).unwrap() {
            let path = file.unwrap().path();
            let text = fs::read_to_string(&path)
                .unwrap()
                .replace("\"/project", &format!("\"{}", project.dir.display()));
            let reply = project.raw(&["hook"], text);
            let is_guard = may_block && reply.status == 2 && reply.stderr.starts_with("[Guard] 🛑");
            assert!(reply.status == 0 || is_guard, "{path:?}: {reply:?}");
            assert!(
                !reply.stderr.contains("hookgate:") && !reply.stderr.contains("unchecked"),
                "{path:?}: {reply:?}"
            );
            assert!(reply.stdout.is_empty() || reply.json().is_object());
        }
    }
}

#[test]
fn claude_forges_bare_payloads_work_without_git_and_record_nothing() {
    let project = Project::without_git();
    let command = |text: &str| json!({"tool_name": "Bash", "tool_input": {"command": text}}).to_string();
    project.run_state("demo", parallel_tasks());
    project.raw(&["pre-tool"], command("git commit -m a")).assert_blocked("batch-commit");
    project.raw(&["pre-tool"], command("git checkout main")).assert_blocked("main or master");
    project
        .raw(&["pre-tool"], command("git status"))
        .assert_allowed()
        .assert_stderr("allowed: no rule of .specs/demo");
    project.raw(&["post-agent"], r#"{"tool_name": "Agent", "tool_response": "ok"}"#).assert_stdout("WARNING");
    for _ in 0..5 {
        let payload = json!({"session_id": "s1", "hook_event_name": "Stop"});
        project.raw(&["stop", "--dry-run"], payload.to_string()).assert_blocked("still active");
    }
    assert_eq!(fs::read_dir(&project.home).unwrap().count(), 0);
}

#[test]
fn a_usage_error_never_blocks() {
    for args in [&["pre-tool", "--no-such-flag"][..], &["pretool"], &[]] {
        Project::without_git().hookgate(args).assert_status(64);
    }
}

#[test]
fn a_broken_config_leaves_the_defaults_on_and_is_reported_once() {
    let project = project_with(phase("phase-3"));
    project.write(".claude/hookgate.toml", "protected_branches = [\"ma");
    project.hook("pre-tool", bash("git switch main")).assert_blocked("R5").assert_stdout("hookgate.toml:1");
    project.hook("pre-tool", bash("ls")).assert_silent();
    project.write(".claude/hookgate.toml", "protected_branches = 'trunk'\n[guards]\nmax_iteration = 4");
    project
        .hook("pre-tool", bash("git switch trunk"))
        .assert_blocked("R5")
        .assert_stdout("did you mean `max_iterations`");
}

#[test]
fn a_broken_state_costs_only_its_own_run() {
    let project = project_with(phase("phase-1"));
    project.write(".specs/broken/state.json", "{\"version\": 2, \"curr");
    project.hook("pre-tool", bash("ls")).assert_warned(".specs/broken/state.json");
    project.hook("pre-tool", bash("ls")).assert_silent();
    project.hook("pre-tool", write(project.path("src/x.rs"))).assert_blocked("R1");
}

#[test]
fn the_ledger_is_private_and_its_loss_leaves_the_work_tree_guarded() {
    let project = project_with(phase("phase-1"));
    project.hook("stop", stop()).assert_status(2);
    let ledger = project.sh("find ../home -name ledger.jsonl");
    assert_eq!(fs::metadata(project.path(&ledger)).unwrap().permissions().mode() & 0o777, 0o600);

    project.write(&ledger, "{\"version\": 99}\n");
    project
        .hook("pre-tool", write(project.path("src/x.rs")))
        .assert_blocked("R1")
        .assert_stdout("newer hookgate");
    project.hook("pre-tool", bash("ls")).assert_silent();
    assert_eq!(project.read(&ledger), "{\"version\": 99}\n");

    project.write(&ledger, "\0\0garbage\n");
    project.hook("pre-tool", bash("ls")).assert_warned("damaged");
    project.hook("pre-tool", bash("ls")).assert_silent();
}

#[test]
fn explain_shows_effects_runs_and_verdicts_and_records_nothing() {
    let project = project_with(phase("phase-1"));
    (project.hookgate(&["explain", "touch src/a.rs"]).assert_status(0))
        .assert_stdout("write src/a.rs")
        .assert_stdout(".specs/demo (phase-1, in_progress): applies")
        .assert_stdout("Verdict: blocked");
    let payload = json!({"session_id": "s1", "hook_event_name": "Stop"}).to_string();
    assert_eq!(project.raw(&["explain", "--json"], payload).json()["verdicts"][0]["rule"], "stop");
    project.hookgate(&["explain", "r1"]).assert_stdout("read-only phase");
    assert_eq!(fs::read_dir(&project.home).unwrap().count(), 0);
}
