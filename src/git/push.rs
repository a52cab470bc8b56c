//! Pushing a branch without losing anyone's commits, and never to the remote's default branch.
//!
//! A bare `--force-with-lease` trusts the remote-tracking ref, so any fetch renews it over someone
//! else's work. Here the lease names one commit, and only an earlier version of an amended one.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Repository;
use crate::sys::process::Refused;

/// How long the remote may take to list its refs. No hook of the user's runs meanwhile.
const LISTING_PATIENCE: Duration = Duration::from_secs(60);

/// A branch, and the remote that it is pushed to.
pub struct PushTarget<'a> {
    pub remote: String,
    repo: &'a Repository,
    branch: &'a str,
    reference: String,
}

/// Whether a push sent the commit, or found it there already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sent {
    Now,
    Already,
}

/// The error when the remote would not let an amended commit replace `tip`.
#[derive(Debug)]
pub struct ForceRefused {
    pub tip: String,
}

impl fmt::Display for ForceRefused {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the remote refuses a forced push")
    }
}

impl<'a> PushTarget<'a> {
    /// Where `branch` is pushed to; `None` if it has no remote.
    pub fn of(repo: &'a Repository, branch: &'a str) -> Option<Self> {
        let remote = repo.push_remote(branch)?;
        Some(Self { remote, repo, branch, reference: format!("refs/heads/{branch}") })
    }

    /// Whether the remote answers that it has no such branch.
    pub fn is_missing(&self) -> bool {
        self.repo.ask_remote(&self.remote, self.branch, LISTING_PATIENCE).is_ok_and(|refs| refs.tip.is_none())
    }

    /// Pushes `commit` under the branch's own name, whatever its upstream is: that may well be
    /// `origin/main`. It may replace a commit from which it differs only in the files that were `amended`.
    pub fn push(&self, commit: &str, amended: &[PathBuf]) -> Result<Sent> {
        let refs = self.repo.ask_remote(&self.remote, self.branch, LISTING_PATIENCE)?;
        ensure!(
            refs.default_branch.as_deref() != Some(self.branch),
            "{} is its default branch; to give the run another, rename it with `git branch -m NAME`",
            self.branch
        );
        let sent = if refs.tip.as_deref() == Some(commit) {
            Sent::Already
        } else {
            self.update(refs.tip, commit, amended)?;
            Sent::Now
        };
        // The push stands even where the config cannot be written, as in a sandbox.
        self.track(commit).ok();
        Ok(sent)
    }

    fn update(&self, tip: Option<String>, commit: &str, amended: &[PathBuf]) -> Result<()> {
        let replaced = tip.clone().filter(|tip| !self.repo.is_ancestor(tip, commit));
        if let Some(replaced) = &replaced {
            ensure!(
                self.was_amended_into(replaced, commit, amended)?,
                "the branch there has commits that this one lacks; merge or rebase onto them, then push"
            );
        }
        ensure!(
            tip.is_some() || !self.repo.has_ref(&self.tracking_ref()),
            "the branch has been deleted there"
        );

        let lease = format!("--force-with-lease={}:{}", self.reference, tip.unwrap_or_default());
        let refspec = format!("{commit}:{}", self.reference);
        let push =
            self.repo.git(["push", "--quiet", "--no-follow-tags", &lease, "--", &self.remote, &refspec]);
        let Err(error) = push.run_patiently(Some(&self.repo.lock_for_writing()?)) else { return Ok(()) };
        let is_by_remote =
            error.downcast_ref().is_some_and(|Refused(words)| words.contains("[remote rejected]"));
        match replaced {
            Some(tip) if is_by_remote => Err(error.context(ForceRefused { tip })),
            _ => Err(error),
        }
    }

    /// Does what `--set-upstream` would. `gh` finds the branch by its remote-tracking ref, which git does
    /// not make in a shallow clone.
    fn track(&self, commit: &str) -> Result<()> {
        self.repo.ask(["update-ref", &self.tracking_ref(), commit])?;
        let key = |name: &str| format!("branch.{}.{name}", self.branch);
        self.repo.ask(["config", &key("remote"), &self.remote])?;
        self.repo.ask(["config", "--replace-all", &key("merge"), &self.reference]).map(drop)
    }

    fn tracking_ref(&self) -> String {
        format!("refs/remotes/{}/{}", self.remote, self.branch)
    }

    /// Whether `old` was once this branch's tip, and `new` differs from it in nothing but `files`.
    fn was_amended_into(&self, old: &str, new: &str, files: &[PathBuf]) -> Result<bool> {
        let former_tips = self.repo.ask(["rev-list", "--walk-reflogs", &self.reference, "--"])?;
        if files.is_empty() || !former_tips.lines().any(|tip| tip == old) {
            return Ok(false);
        }
        let parents = |commit: &str| self.repo.ask(["rev-parse", &format!("{commit}^@")]);
        let differing = self.repo.files_between(old, new)?;
        Ok(parents(old)? == parents(new)? && differing.iter().all(|path| files.contains(path)))
    }
}
