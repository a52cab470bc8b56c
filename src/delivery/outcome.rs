//! What the final commit did, in words for the user and the model.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Error, Result};

use super::push::{Hold, Push};
use crate::sys::process::Interrupted;

/// Git passes on all that the user's hooks print. Their last words say the most.
const MAX_CAUSE_CHARS: usize = 1500;

/// An error means that nothing was committed or pushed.
#[derive(Debug)]
pub struct DeliveryResult(pub(super) Result<Delivered>);

#[derive(Debug)]
pub(super) struct Delivered {
    pub branch: String,
    pub changed: Vec<PathBuf>,
    pub ignored: Vec<PathBuf>,
    pub commit: Commit,
    pub push: Push,
    pub dry_run: bool,
}

#[derive(Debug)]
pub(super) enum Commit {
    Amend,
    /// With the reason, where the last commit would otherwise have been amended.
    New {
        reason: Option<String>,
    },
    UpToDate,
}

impl DeliveryResult {
    /// Whether a step was refused or failed, which leaves something for a person to do.
    pub fn is_incomplete(&self) -> bool {
        matches!(self.0, Err(_) | Ok(Delivered { push: Push::Failed { .. } | Push::Held(_), .. }))
    }

    pub(super) fn into_hold(self) -> Option<Hold> {
        match self.0 {
            Ok(Delivered { push: Push::Held(hold), .. }) => Some(hold),
            _ => None,
        }
    }

    /// An error if hookgate was told to stop meanwhile, since it must then do no more.
    pub(super) fn unless_interrupted(self) -> Result<Self> {
        match self.0 {
            Err(cause) | Ok(Delivered { push: Push::Failed { cause, .. }, .. })
                if cause.is::<Interrupted>() =>
            {
                Err(cause.context("the run is not delivered, and `hookgate next` tries again"))
            }
            other => Ok(Self(other)),
        }
    }
}

impl fmt::Display for DeliveryResult {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(report) => write!(out, "Final commit: {}. {}.", report.commit_text(), report.push_text()),
            Err(cause) => write!(out, "No final commit: {}.", brief(cause)),
        }
    }
}

impl Delivered {
    fn commit_text(&self) -> String {
        let Self { branch, dry_run, .. } = self;
        let files = names(&self.changed);
        let (amended, put) = if *dry_run { ("would amend", "would put") } else { ("amended", "put") };
        let done = match &self.commit {
            Commit::Amend => format!("{amended} {files} into the last commit on {branch}"),
            Commit::New { reason: None } => format!("{put} {files} in a new commit on {branch}"),
            Commit::New { reason: Some(reason) } => {
                format!("{put} {files} in a new commit on {branch}, since {reason}")
            }
            Commit::UpToDate => format!("nothing new to commit on {branch}"),
        };
        if self.ignored.is_empty() { done } else { format!("{done} (git ignores {})", names(&self.ignored)) }
    }

    fn push_text(&self) -> String {
        match &self.push {
            Push::Off => "No push, since the run opens no pull request".to_owned(),
            Push::NoRemote => "No push, since the branch has no remote".to_owned(),
            Push::Held(Hold(reasons)) => {
                format!("No push.\n{}\n`hookgate next` asks the user", reasons.join("\n"))
            }
            Push::Sent { remote } if self.dry_run => format!("Would push to {remote}"),
            Push::Sent { remote } => format!("Pushed to {remote}"),
            Push::UpToDate { remote } => format!("The branch is up to date on {remote}"),
            Push::Failed { remote, cause } => format!("The push to {remote} failed: {}", brief(cause)),
        }
    }
}

fn names(files: &[PathBuf]) -> String {
    let names: Vec<_> = files.iter().filter_map(|file| file.file_name()?.to_str()).collect();
    names.join(" and ")
}

/// The cause on one line, without a full stop.
fn brief(cause: &Error) -> String {
    let line = format!("{cause:#}").split_whitespace().collect::<Vec<_>>().join(" ");
    let line: String = line.chars().skip(line.chars().count().saturating_sub(MAX_CAUSE_CHARS)).collect();
    crate::sys::terminal::one_line(line.trim_end_matches(['.', ':'])).into_owned()
}
