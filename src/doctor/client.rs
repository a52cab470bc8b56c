//! Whether the Claude Code on PATH would run the hooks.

use super::settings::Settings;
use super::{Check, Diagnoses};
use crate::claude::protocol::{HOOKLESS_MODES, OLDEST_CLIENT_VERSION};
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::process::Process;

const CLIENT: &str = "claude";
/// The oldest version that is known to load the main checkout's private settings in a linked work tree.
const READS_MAIN_CHECKOUT: &str = "2.1.358";

pub fn check(version: Option<&str>, settings: &Settings, env: &Env, diagnoses: &mut Diagnoses) {
    for name in HOOKLESS_MODES {
        let value = settings.variable(name).map(str::to_owned).or_else(|| env.var(name));
        if value.is_some_and(|value| is_yes(&value)) {
            let message = format!("{name} is set, so Claude Code runs no hooks");
            diagnoses.problem(
                Check::Client,
                message,
                "unset it, in your shell and under `env` in the settings",
            );
        }
    }
    match version {
        Some(version) if numbers(version) < numbers(OLDEST_CLIENT_VERSION) => diagnoses.problem(
            Check::Client,
            format!("Claude Code {version} is too old: hookgate needs {OLDEST_CLIENT_VERSION} or later"),
            "run `claude update`",
        ),
        Some(version) => {
            diagnoses.ok_unless_reported(Check::Client, format!("Claude Code {version} is recent enough"))
        }
        // An editor may bring its own copy.
        None => diagnoses.note(
            Check::Client,
            "`claude --version` gives no version here",
            format!("make sure that the Claude Code you use is {OLDEST_CLIENT_VERSION} or later"),
        ),
    }
}

/// An unknown version is taken for a recent one, as in [`check`].
pub fn reads_main_checkout(version: Option<&str>) -> bool {
    version.is_none_or(|version| numbers(version) >= numbers(READS_MAIN_CHECKOUT))
}

fn is_yes(value: &str) -> bool {
    ["1", "true", "yes", "on"].iter().any(|yes| yes.eq_ignore_ascii_case(value.trim()))
}

/// A wrapper script may print words of its own around the client's `2.1.139 (Claude Code)`.
pub fn installed_version(project: &Project, env: &Env) -> Option<String> {
    if !env.is_on_path(CLIENT) {
        return None;
    }
    let output = Process::new(CLIENT, &project.start).args(["--version"]).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let line = text.lines().find(|line| line.contains("Claude Code")).unwrap_or(&text);
    line.split_whitespace().find(|word| numbers(word).is_some()).map(str::to_owned)
}

/// Of `1.2.3`, or of `1.2.3-beta.4`.
fn numbers(version: &str) -> Option<[u64; 3]> {
    let release = version.split(['-', '+']).next()?;
    let parts: Option<Vec<u64>> = release.split('.').map(|part| part.parse().ok()).collect();
    parts?.try_into().ok()
}
