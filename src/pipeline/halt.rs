//! `halt.json`: while it is in a workspace, that run is halted.

use std::fmt;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::definition::Phase;
use super::findings::{self, Finding};
use super::run::Run;
use super::verdict::{self, Reading};
use crate::base::time::Time;
use crate::base::words;
use crate::formats::json;
use crate::sys::files;
use crate::sys::terminal::one_line;

pub const HALT_FILE: &str = "halt.json";
/// The name under which halts are logged, which is that of the rule that enforces them.
pub const RULE_NAME: &str = "kill-switch";
const VERSION: u32 = 1;
const OUTPUT_KEPT_CHARACTERS: usize = 4000;
/// How many findings the record keeps. The review itself has the rest.
const MOST_ISSUES: usize = 200;

/// Why a run is halted.
#[derive(Clone, Debug)]
pub enum HaltReason {
    MaxIterations,
    /// The test gate failed too often. Its attempts are iterations that `state.json` does not count.
    GateFailed {
        attempts: u64,
    },
    Timeout,
    StuckDetected,
    /// The nodes with these names have failed.
    NodeFailed(String),
    /// `hookgate halt`, with its `--reason`.
    Requested(String),
}

/// The content of `halt.json`: why the run was halted, and where it stood.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Halt {
    pub version: u32,
    pub pipeline: String,
    pub terminated_at: String,
    pub reason: String,
    pub completed_iterations: u64,
    pub last_verdict: Option<String>,
    pub remaining_issues: Vec<Finding>,
    pub worker_last_output: Option<String>,
    pub resumable: bool,
}

impl fmt::Display for HaltReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::MaxIterations | Self::GateFailed { .. } => "max_iterations",
            Self::Timeout => "timeout",
            Self::StuckDetected => "stuck_detected",
            Self::NodeFailed(nodes) => return write!(out, "node_failed: {nodes}"),
            Self::Requested(reason) => reason,
        })
    }
}

impl Halt {
    pub const BANNER: &str = "[Kill Switch] Activated";

    /// The workspace's halt, if it has one. A record that cannot be read still halts its run.
    pub fn read(workspace: &Path) -> Option<Self> {
        let text = files::read_text_if_present(&workspace.join(HALT_FILE)).transpose()?;
        let halt = text.ok().and_then(|text| json::parse(&text).ok());
        Some(
            halt.unwrap_or_else(|| Self { reason: format!("{HALT_FILE} cannot be read"), ..Self::default() }),
        )
    }

    /// Where the run stands, from its state and its latest review. `last_report` is the last worker's.
    pub fn describe(run: &Run, reason: &HaltReason, last_report: Option<&str>, now: Time) -> Self {
        let review = latest(run, |phase| phase.verdict.is_some());
        let mut remaining_issues =
            review.as_ref().map(|review| findings::read(&review.text)).unwrap_or_default();
        remaining_issues.truncate(MOST_ISSUES);
        let last_work = || latest(run, |phase| phase.agent.is_some() && !phase.reviews).map(|work| work.text);
        let output = last_report.map(str::to_owned).or_else(last_work);
        Self {
            version: VERSION,
            pipeline: run.pipeline.name.clone(),
            terminated_at: now.to_string(),
            reason: reason.to_string(),
            completed_iterations: match reason {
                HaltReason::GateFailed { attempts } => *attempts,
                _ => iterations(run).map_or(0, u64::from),
            },
            last_verdict: review.and_then(|review| review.verdict()),
            remaining_issues,
            worker_last_output: output.map(|text| words::clipped(&text, OUTPUT_KEPT_CHARACTERS)),
            resumable: true,
        }
    }

    pub fn write(&self, workspace: &Path) -> Result<()> {
        let path = workspace.join(HALT_FILE);
        files::replace(&path, &serde_json::to_vec_pretty(self)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Removes the record, so that the run can go on.
    pub fn lift(workspace: &Path) -> Result<()> {
        let path = workspace.join(HALT_FILE);
        // A folder of that name is not hookgate's to delete.
        let removed =
            if path.is_dir() { files::set_aside(&path).map(drop) } else { std::fs::remove_file(&path) };
        match removed {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", path.display())),
        }
    }

    /// Whether a check of the work caused it, so that an agent's own word on that work counts for nothing.
    pub fn doubts_the_work(&self) -> bool {
        self.reason == HaltReason::MaxIterations.to_string()
    }

    pub fn announcement(&self, run: &Run) -> String {
        format!("{}\n{}", Self::BANNER, self.summary(run))
    }

    /// The lines under [`Halt::BANNER`].
    pub fn summary(&self, run: &Run) -> String {
        let phases = &run.pipeline.phases;
        let done = phases.iter().filter(|phase| run.state.has_completed(&phase.id)).count();
        let phase = &run.state.current_phase;
        let iterations = self.completed_iterations;
        let lines = [
            format!("├── Reason: {}", words::clipped(&self.reason, 500)),
            format!("├── Pipeline: {}", run.pipeline.name),
            format!("├── Progress: {done}/{} phases, at {phase} after {iterations} iterations", phases.len()),
            format!("├── State kept in: {}/{HALT_FILE}", run.name()),
            "└── To go on, a person runs: hookgate resume".to_owned(),
        ];
        lines.map(|line| one_line(&line).into_owned()).join("\n")
    }
}

/// How often the loop that the run is in has gone round.
fn iterations(run: &Run) -> Option<u32> {
    run.state.retries(run.phase()?.counter.as_ref()?).iter().map(|retries| retries.count).max()
}

struct Artifact<'a> {
    phase: &'a Phase,
    text: String,
}

impl Artifact<'_> {
    fn verdict(&self) -> Option<String> {
        let scale = self.phase.verdict?;
        let Reading::Found(grade) = verdict::read(&self.text, scale) else { return None };
        Some(scale.word(grade).to_owned())
    }
}

/// The most recently written artifact of the phases that are `wanted`.
fn latest(run: &Run, wanted: impl Fn(&Phase) -> bool) -> Option<Artifact<'_>> {
    let mut written = Vec::new();
    for phase in run.pipeline.phases.iter().filter(|phase| wanted(phase)) {
        for path in run.artifacts_of(phase) {
            if let Ok(modified) = path.metadata().and_then(|file| file.modified()) {
                written.push((modified, phase, path));
            }
        }
    }
    let (_, phase, path) = written.into_iter().max_by_key(|(modified, ..)| *modified)?;
    Some(Artifact { phase, text: files::read_text(&path).ok()? })
}
