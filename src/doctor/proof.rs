//! Proving a block: a forbidden write goes through the configured command, against a scratch run.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use super::files::{OwnHook, with_variable};
use super::settings::Settings;
use super::{Check, Diagnoses};
use crate::claude::settings::wiring::PROGRAM;
use crate::config::PROJECT_FILE;
use crate::project::Project;
use crate::sys::files;
use crate::sys::process::{Ending, Process};

const PROJECT_DIR: &str = "CLAUDE_PROJECT_DIR";
/// Holds the real project's folder while `CLAUDE_PROJECT_DIR` names the scratch one.
const REAL_PROJECT: &str = "HOOKGATE_DOCTOR_PROJECT";

pub fn check(settings: &Settings, project: &Project, diagnoses: &mut Diagnoses) {
    let root = &project.start;
    let hook = settings.hooks().find(|hook| hook.sees("PreToolUse", Some("Write")));
    let command = match hook {
        Some(hook) if hook.is_alone => command_of(hook, root),
        Some(hook) => {
            let message = format!("the hook in {} runs more than hookgate, so it was not tried", hook.file);
            return diagnoses.note(
                Check::Proof,
                message,
                "give hookgate a handler of its own with `hookgate init`",
            );
        }
        None if settings.has_plugin(PROGRAM) => Process::new(PROGRAM, root).args(["pre-tool"]),
        None => {
            let message = "no hook sees a Write, so no block could be proved";
            return diagnoses.problem(Check::Proof, message, super::wiring::how_to_wire(project));
        }
    };
    let command = match settings.variable("PATH") {
        Some(path) => command.env("PATH", path),
        None => command,
    };
    if let Err(error) = provoke(command, project.start != project.root.path) {
        let message = format!("a forbidden write was not blocked: {error:#}");
        let remedy = match hook.filter(|hook| hook.program != PROGRAM) {
            Some(hook) => {
                format!("reinstall hookgate as {}, or correct that path in {}", hook.program, hook.file)
            }
            None => super::wiring::how_to_put_on_path(settings),
        };
        diagnoses.problem(Check::Proof, message, remedy);
    }
    diagnoses.ok_unless_reported(
        Check::Proof,
        "the configured command blocked a write in a scratch read-only run",
    );
}

fn command_of(hook: &OwnHook, root: &Path) -> Process {
    let Some(line) = &hook.shell_line else {
        let program = with_variable(&hook.program, PROJECT_DIR, &root.to_string_lossy());
        return Process::new(program, root).args(&hook.arguments);
    };
    let line = with_variable(line, PROJECT_DIR, &format!("${{{REAL_PROJECT}}}"));
    Process::new("/bin/sh", root).args(["-c", &line]).env(REAL_PROJECT, root)
}

/// The payload has no session, which makes it a manual check that records nothing.
fn provoke(command: Process, is_in_subfolder: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let state = json!({"version": 2, "currentPhase": "phase-1", "currentPhaseStatus": "in_progress"});
    files::replace(&folder.join(".specs/doctor/state.json"), state.to_string().as_bytes())?;
    files::replace(&folder.join(PROJECT_FILE), b"specs_dir = '.specs'\nrules.R1 = 'block'\n")?;
    // From below the root, an older hookgate on the hooks' PATH finds no run.
    let start = if is_in_subfolder { folder.join("src") } else { folder.to_owned() };
    std::fs::create_dir_all(&start)?;
    let payload = json!({
        "cwd": start.to_string_lossy(),
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": folder.join("src/main.rs").to_string_lossy(), "content": ""},
    });
    let output = command
        .env(PROJECT_DIR, start)
        .without_env(&["HOOKGATE_NOW"])
        .input(payload.to_string().into_bytes())
        .output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    let is_blocked = output.ending == Ending::Exited(2) && said.contains("R1");
    ensure!(is_blocked, "the command {}", outcome(output.ending, said.trim()));
    Ok(())
}

fn outcome(ending: Ending, said: &str) -> String {
    let ended = match ending {
        Ending::Exited(status) => format!("exited with status {status}"),
        Ending::Signalled(signal) => format!("was killed by signal {signal}"),
        Ending::TimedOut => "timed out".to_owned(),
    };
    match said {
        "" => format!("{ended} and said nothing"),
        _ => format!("{ended} and said \"{}\"", crate::base::words::clipped(said, 200)),
    }
}
