//! Proving a block: a forbidden write goes through the configured command, against a scratch run.

use anyhow::{Result, ensure};
use serde_json::json;

use super::Chart;
use super::settings::{Settings, with_project_dir};
use crate::config::PROJECT_FILE;
use crate::files;
use crate::process::{Ending, Process};
use crate::project::Project;
use crate::settings::wiring::PROGRAM;

const CHECK: &str = "proof";
/// Holds the real project's folder while `CLAUDE_PROJECT_DIR` names the scratch one.
const REAL_PROJECT: &str = "HOOKGATE_DOCTOR_PROJECT";

pub fn check(settings: &Settings, project: &Project, chart: &mut Chart) {
    let root = &project.root.path;
    let guard = settings
        .hooks
        .iter()
        .find(|hook| hook.event == "PreToolUse" && super::wiring::sees(hook, Some("Write")));
    let command = match guard.map(|hook| (hook, &hook.shell_line)) {
        Some((hook, _)) if !hook.is_alone => {
            let message = format!("the hook in {} runs more than hookgate, so it was not tried", hook.file);
            return chart.note(CHECK, message, "give hookgate a handler of its own with `hookgate init`");
        }
        Some((_, Some(line))) => Process::new("/bin/sh", root)
            .args(["-c", &with_project_dir(line, &format!("${{{REAL_PROJECT}}}"))]),
        Some((hook, None)) => Process::new(with_project_dir(&hook.words[0], &root.to_string_lossy()), root)
            .args(&hook.words[1..]),
        None if settings.plugins.iter().any(|plugin| plugin == PROGRAM) => {
            Process::new(PROGRAM, root).args(["pre-tool"])
        }
        None => {
            return chart.problem(
                CHECK,
                "no hook sees a Write, so no block could be proved".to_owned(),
                "run `hookgate init`",
            );
        }
    };
    match provoke(command.env(REAL_PROJECT, root)) {
        Ok(()) => chart.otherwise(CHECK, "the configured command blocked a write in a scratch read-only run"),
        Err(error) => chart.problem(
            CHECK,
            format!("a forbidden write was not blocked: {error:#}"),
            "reinstall hookgate, and run `hookgate init`",
        ),
    }
}

/// The payload has no session, which makes it a manual check that records nothing.
fn provoke(command: Process) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let state = json!({"version": 2, "currentPhase": "phase-1", "currentPhaseStatus": "in_progress"});
    files::replace(&folder.join(".specs/doctor/state.json"), state.to_string().as_bytes())?;
    files::replace(&folder.join(PROJECT_FILE), b"specs_dir = '.specs'\nrules.R1 = 'block'\n")?;
    let input = json!({"file_path": folder.join("src/main.rs").to_string_lossy(), "content": ""});
    let payload = json!({"cwd": folder.to_string_lossy(), "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input});
    let output = command
        .env("CLAUDE_PROJECT_DIR", folder)
        .without_env(&["HOOKGATE_NOW"])
        .input(payload.to_string().into_bytes())
        .output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    let is_blocked = output.ending == Ending::Exited(2) && said.contains("R1");
    ensure!(
        is_blocked,
        "the command ended as {:?}, saying \"{}\"",
        output.ending,
        crate::words::clipped(said.trim(), 200)
    );
    Ok(())
}
