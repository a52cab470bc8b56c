//! `hookgate baseline`: record the tests that fail today, so that only new failures count.

use anyhow::{Result, bail, ensure};

use super::target;
use crate::base::exit::Exit;
use crate::base::words::counted;
use crate::config::{BASELINE_FILE, PROJECT_FILE};
use crate::gate::Gate;
use crate::gate::baseline::Baseline;
use crate::sys::env::Env;
use crate::sys::terminal::{one_line, say, warn};

pub fn run(env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let mut gate = Gate::new(&project, project.gate_root());
    ensure!(
        !gate.checks.is_empty(),
        "no gate is configured; set gate.green in {PROJECT_FILE}, or run `hookgate init --green CMD`"
    );
    gate.echo = Some(super::gate::echo);
    let old = gate.baseline().unwrap_or_else(|error| {
        warn(&format!("{error:#}"));
        Baseline::default()
    });
    let new = match gate.todays_failures()? {
        Ok(new) => new,
        Err(reasons) => {
            bail!("no baseline was recorded, since it could hide a new failure:\n- {}", reasons.join("\n- "))
        }
    };
    new.write(&project.root.path)?;
    for test in new.missing_from(&old) {
        say(&format!("added    {}", one_line(&test)));
    }
    for test in old.missing_from(&new) {
        say(&format!("dropped  {}", one_line(&test)));
    }
    let message = match new.count() {
        0 => format!("No test fails, so {BASELINE_FILE} excuses none."),
        count => format!(
            "Recorded {} in {BASELINE_FILE}. Commit it; from now on only new failures count.",
            counted(count, "failing test")
        ),
    };
    target::announce_override(&project, env, "baseline", None, message);
    Ok(Exit::Done)
}
