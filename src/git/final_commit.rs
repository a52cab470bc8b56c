//! A run's last act: its summary and state go into the branch's last commit, which is pushed.

mod outcome;
mod push;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::outcome::{Commit, Report};
pub use self::outcome::{Outcome, Push};
pub use self::push::publish;
use super::Repository;
use super::draft::{Changes, Draft};
use crate::config::Config;
use crate::paths;

const SUMMARY: &str = "summary.md";
const STATE: &str = "state.json";
const NEW_COMMIT_MESSAGE: &str = "chore: add the run's summary and state";

pub struct FinalCommit<'a> {
    pub repo: &'a Repository,
    pub workspace: &'a Path,
    /// The run's own branch; `None` matches any that is not protected.
    pub branch: Option<&'a str>,
    /// Says which branches are protected.
    pub config: &'a Config,
    pub push: bool,
    /// Change nothing, and contact no remote.
    pub dry_run: bool,
}

impl FinalCommit<'_> {
    pub fn run(&self) -> Outcome {
        Outcome(self.commit_and_push())
    }

    fn commit_and_push(&self) -> Result<Report> {
        let branch = own_branch(self.repo, self.branch, self.config)?;
        ensure!(self.repo.head_commit().is_some(), "{branch} has no commit yet");
        let files = self.files()?;
        let draft = Draft::of_head(self.repo)?;
        let Changes { changed, ignored } = draft.changes(&files)?;
        let commit = match (changed.is_empty(), self.protected_branch_with_head()?) {
            (true, _) if ignored.len() == files.len() => bail!("git ignores {SUMMARY} and {STATE}"),
            (true, _) => Commit::UpToDate,
            (false, None) => Commit::Amend,
            (false, Some(shared_with)) => Commit::New { shared_with },
        };
        if !self.dry_run && commit != Commit::UpToDate {
            let how: &[&str] = match commit {
                Commit::Amend => &["--amend", "--no-edit", "--allow-empty", "--cleanup=verbatim"],
                _ => &["--message", NEW_COMMIT_MESSAGE],
            };
            draft.commit(&changed, how)?;
        }
        let push =
            if self.push { push::publish(self.repo, &branch, &files, self.dry_run) } else { Push::Off };
        Ok(Report { branch, changed, ignored, commit, push, dry_run: self.dry_run })
    }

    /// The two files, relative to the work tree.
    fn files(&self) -> Result<[PathBuf; 2]> {
        let workspace = paths::resolve(&self.repo.work_tree, self.workspace);
        ensure!(workspace.join(SUMMARY).is_file(), "the run has no {SUMMARY}");
        let inside = workspace.strip_prefix(&self.repo.work_tree).ok();
        let inside = inside.context("the run's workspace lies outside the repository")?;
        Ok([SUMMARY, STATE].map(|name| inside.join(name)))
    }

    /// A protected branch, local or remote-tracking, that contains the last commit.
    fn protected_branch_with_head(&self) -> Result<Option<String>> {
        let refs = self.repo.ask(["for-each-ref", "--contains=HEAD", "--format=%(refname)"])?;
        let found = refs.lines().find_map(|name| match name.strip_prefix("refs/remotes/") {
            Some(tracking) => self.is_protected(tracking.split_once('/')?.1).then_some(tracking),
            None => name.strip_prefix("refs/heads/").filter(|local| self.is_protected(local)),
        });
        Ok(found.map(str::to_owned))
    }

    fn is_protected(&self, branch: &str) -> bool {
        self.config.protects(branch)
    }
}

fn operation_in_progress(repo: &Repository) -> Option<&'static str> {
    let markers = [
        ("rebase-merge", "rebase"),
        ("rebase-apply", "rebase or `git am`"),
        ("MERGE_HEAD", "merge"),
        ("CHERRY_PICK_HEAD", "cherry-pick"),
        ("REVERT_HEAD", "revert"),
        ("sequencer", "cherry-pick or revert"),
    ];
    markers.into_iter().find(|(marker, _)| repo.git_dir.join(marker).exists()).map(|(_, name)| name)
}

/// The branch that is checked out, if a run whose branch is `own` may commit on it now.
pub fn own_branch(repo: &Repository, own: Option<&str>, config: &Config) -> Result<String> {
    if let Some(operation) = operation_in_progress(repo) {
        bail!("a {operation} is in progress");
    }
    let branch = repo.branch().context("HEAD is detached")?;
    ensure!(!config.protects(&branch), "{branch} is a protected branch");
    if let Some(own) = own {
        ensure!(own == branch, "the run's branch is {own}, but {branch} is checked out");
    }
    Ok(branch)
}
