//! The gate as `hookgate status` shows it. Nothing is run.

use serde::Serialize;

use crate::config::{BASELINE_FILE, GitStep, Mode};
use crate::ledger::Ledger;
use crate::project::Project;

#[derive(Serialize)]
pub struct GateOverview {
    /// `on`, `paused`, `warn` or `off`.
    state: &'static str,
    /// Whether `hookgate allow gate` has yet to let a failure through.
    allowed_once: bool,
    checks: Vec<CheckLine>,
    fixes: Vec<String>,
    before: Vec<&'static str>,
    baseline: bool,
}

#[derive(Serialize)]
struct CheckLine {
    run: Vec<String>,
    /// Empty for the project's root.
    dir: String,
}

impl GateOverview {
    pub fn of(project: &Project, ledger: &Ledger) -> Option<Self> {
        let gate = Some(&project.config.gate).filter(|gate| gate.is_on())?;
        let step_name = |step: &GitStep| match step {
            GitStep::Commit => "commit",
            GitStep::Push => "push",
        };
        Some(Self {
            state: match project.config.mode("gate") {
                Mode::Off => "off",
                _ if ledger.gate_is_paused => "paused",
                Mode::Warn => "warn",
                Mode::Block => "on",
            },
            allowed_once: ledger.has_grant("gate"),
            checks: gate
                .checks()
                .into_iter()
                .map(|check| CheckLine { run: check.run, dir: check.dir })
                .collect(),
            fixes: gate.fixes.iter().map(|fix| fix.run.clone()).collect(),
            before: gate.before.iter().map(step_name).collect(),
            baseline: project.root.path.join(BASELINE_FILE).exists(),
        })
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![match self.state {
            "paused" => "Gate: paused until `hookgate resume`".to_owned(),
            "warn" => "Gate: only warns".to_owned(),
            state => format!("Gate: {state}"),
        }];
        lines.extend(self.fixes.iter().map(|run| format!("  fix: {run}")));
        for CheckLine { run, dir } in &self.checks {
            let place = if dir.is_empty() { String::new() } else { format!(" in {dir}") };
            lines.push(format!("  check{place}: {}", run.join(", then ")));
        }
        if !self.before.is_empty() {
            lines.push(format!("  also before: {}", self.before.join(", ")));
        }
        if self.baseline {
            lines.push(format!("  known failures: see {BASELINE_FILE}"));
        }
        if self.allowed_once {
            lines.push("  its next failure is allowed".to_owned());
        }
        lines
    }
}
