//! What `init` writes, for everyone who opens the repository.

use serde_json::json;

use crate::client::{self, Report, bash, drive, drive_as, guarded_project, write};
use crate::support::{Project, Reply, source_path};

/// Has git, Python and a shell, but no hookgate.
const TEAMMATES_PATH: &str = "/usr/bin:/bin";

fn in_a_read_only_phase() -> Project {
    let project = guarded_project();
    project.run_state("demo", json!({}));
    project
}

fn both_clients() -> [String; 2] {
    [client::executable(), client::oldest_executable()]
}

#[test]
fn the_oldest_client_blocks_a_write_and_holds_a_stop() {
    let project = in_a_read_only_phase();
    let turns = [write("src/new.rs", "\n"), bash("ls")];
    let report = drive_as(&client::oldest_executable(), &project, &project.dir, json!({"main": turns}));

    report.failed_calls::<1>()[0].assert_blocked("read-only");
    report.assert_model_told("still active", 3);
    assert!(!project.path("src/new.rs").exists());
}

#[test]
fn the_oldest_client_is_gated_and_doctor_accepts_it() {
    let (project, oldest) = (guarded_project(), client::oldest_executable());
    project.hookgate(&["init", "--green", "test ! -e broken"]).assert_status(0);
    client::stub(&project, "claude", &format!("exec '{oldest}' \"$@\""));
    let turns = json!([bash("hookgate doctor"), bash("touch broken"), "Done.", bash("rm broken"), "Done."]);
    let report = drive_as(&oldest, &project, &project.dir, json!({"main": turns}));

    let accepted =
        format!("Claude Code {} is recent enough", hookgate::claude::protocol::OLDEST_CLIENT_VERSION);
    let [] = report.assert_model_told("Iteration 2/3", 1).assert_model_told(&accepted, 1).failed_calls();
}

/// Print mode shows no settings warning, so the client's validator is asked, with the same hooks as a plugin.
#[test]
fn the_oldest_client_knows_every_event() {
    let (project, oldest) = (guarded_project(), client::oldest_executable());
    let validate = |plugin: &str, hooks: String| {
        project.write(format!("{plugin}/.claude-plugin/plugin.json"), r#"{"name": "demo"}"#);
        project.write(format!("{plugin}/hooks/hooks.json"), hooks);
        bash(&format!("'{oldest}' plugin validate {plugin}"))
    };
    let with_interrupt = project.read(source_path("testdata/settings-0.1.0.json"));
    let turns = [validate("new", project.read(".claude/settings.json")), validate("old", with_interrupt)];
    let report = drive_as(&oldest, &project, &project.dir, json!({"main": turns}));

    report.tool_calls[0].assert_ran();
    report.assert_model_told("hooks.Interrupt", 1).failed_calls::<1>();
}

#[test]
fn a_teammate_without_hookgate_is_told_once_and_never_blocked() {
    for claude in both_clients() {
        let project = in_a_read_only_phase();
        let turns = [write("src/new.rs", "\n"), bash("ls")];
        let scenario =
            json!({"main": turns, "env": {"PATH": TEAMMATES_PATH}, "args": ["--include-hook-events"]});
        let report = drive_as(&claude, &project, &project.dir, scenario);

        let [] = report.failed_calls();
        assert_eq!(report.turns(), 3);
        assert_only_the_notice_was_shown(&report);
    }
}

#[track_caller]
fn assert_only_the_notice_was_shown(report: &Report) {
    let responses: Vec<_> =
        report.user_messages.iter().filter(|said| said["subtype"] == "hook_response").collect();
    assert!(responses.len() > 5, "the hooks did not run: {responses:#?}");
    assert!(responses.iter().all(|response| response["exit_code"] == 0), "{responses:#?}");
    let spoken: Vec<_> = responses.iter().filter(|response| response["output"] != "").collect();
    assert!(matches!(spoken[..], [notice] if notice.to_string().contains("To install it")), "{spoken:#?}");
}

#[test]
fn a_session_in_a_subfolder_is_guarded_exactly_when_doctor_says_so() {
    for has_user_hooks in [false, true] {
        let project = in_a_read_only_phase();
        project.write("app/index.js", "");
        if has_user_hooks {
            project.hookgate(&["init", "--user"]).assert_status(0);
        }
        let turns = [bash("hookgate doctor || true"), bash("touch new.js")];
        let report = drive_as(&client::executable(), &project, &project.path("app"), json!({"main": turns}));

        report.assert_model_told("The guards are on", has_user_hooks.into());
        assert_eq!(project.path("app/new.js").exists(), !has_user_hooks);
    }
}

#[test]
fn the_same_hooks_in_two_files_run_once() {
    let project = guarded_project();
    project.hookgate(&["init", "--user"]).assert_status(0);
    client::stub(&project, "hookgate", "echo \"$1\" >> \"$HOME/calls\"");
    drive(&project, json!({"main": [bash("ls")]}));
    assert_eq!(project.read("../home/calls").matches("pre-tool").count(), 1);
}

#[test]
fn copilot_cli_works_with_hookgate_without_it_and_with_a_broken_one() {
    let copilot = client::variable("HOOKGATE_E2E_COPILOT");
    for setting in ["installed", "missing", "broken"] {
        let project = in_a_read_only_phase();
        client::stub(&project, "hookgate", "exit 64");
        let path = match setting {
            "installed" => project.search_path().into_string().unwrap(),
            "missing" => TEAMMATES_PATH.to_owned(),
            _ => client::search_path(&project),
        };
        let turns = json!([{"shell": "touch one"}, {"write": "two", "content": "\n"}, "Finished."]);
        let file = project.root.join("scenario.json");
        project.write(&file, json!({"main": turns, "env": {"PATH": path}}).to_string());
        let mut driver = project.program("python3");
        driver
            .arg(source_path("tools/drive_other.py"))
            .args(["copilot", &copilot])
            .arg(&project.dir)
            .arg(file);
        let report = Reply::from(driver.output().unwrap()).assert_status(0).json();

        assert_eq!(
            (&report["exit_code"], &report["requests"]),
            (&json!(0), &json!({"main": 3})),
            "{report:#}"
        );
        assert!(project.path("one").exists() && project.path("two").exists(), "{setting}: {report:#}");
    }
}
