//! A run's last act: its summary and state go into the branch's last commit, which is pushed.

mod outcome;
mod push;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::outcome::{Commit, Report};
pub use self::outcome::{Outcome, Push};
pub use self::push::{publish, remote_without};
use super::Repository;
use super::draft::{Changes, Draft};
use crate::config::Config;
use crate::paths;

const NEW_COMMIT_MESSAGE: &str = "chore: add the run's summary and state";

pub struct FinalCommit<'a> {
    pub repo: &'a Repository,
    pub workspace: &'a Path,
    /// The files in it to commit.
    pub names: &'a [&'a str],
    /// The run's own branch; `None` matches any that is not protected.
    pub branch: Option<&'a str>,
    /// Says which branches are protected.
    pub config: &'a Config,
    /// What HEAD was when the run began, if that is known.
    pub start_commit: Option<&'a str>,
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
        ensure!(
            !changed.is_empty() || ignored.len() < files.len(),
            "git ignores {}",
            self.names.join(" and ")
        );
        let commit = if changed.is_empty() { Commit::UpToDate } else { self.commit(&draft, &changed)? };
        let push = match (self.push, self.dry_run) {
            (false, _) => Push::Off,
            (true, true) => push::rehearse(self.repo, &branch),
            (true, false) => push::publish(self.repo, &branch, &files),
        };
        Ok(Report { branch, changed, ignored, commit, push, dry_run: self.dry_run })
    }

    fn commit(&self, draft: &Draft, changed: &[PathBuf]) -> Result<Commit> {
        let (commit, options): (_, &[&str]) = match self.reason_to_keep_head()? {
            None => (Commit::Amend, &["--amend", "--no-edit", "--allow-empty", "--cleanup=verbatim"]),
            Some(reason) => (Commit::New { reason }, &["--message", NEW_COMMIT_MESSAGE]),
        };
        if !self.dry_run {
            draft.commit(changed, options)?;
        }
        Ok(commit)
    }

    /// Relative to the work tree.
    fn files(&self) -> Result<Vec<PathBuf>> {
        let workspace = paths::resolve(&self.repo.work_tree, self.workspace);
        if let Some(missing) = self.names.iter().find(|name| !workspace.join(name).is_file()) {
            bail!("the run has no {missing}");
        }
        let inside = workspace.strip_prefix(&self.repo.work_tree).ok();
        let inside = inside.context("the run's workspace lies outside the repository")?;
        Ok(self.names.iter().map(|name| inside.join(name)).collect())
    }

    /// Why the last commit is not the run's to rewrite.
    fn reason_to_keep_head(&self) -> Result<Option<String>> {
        if let Some(branch) = self.protected_branch_with_head()? {
            return Ok(Some(format!("{branch} contains the last one")));
        }
        if self.start_commit.is_some_and(|start| self.repo.head_commit().as_deref() == Some(start)) {
            return Ok(Some("the last one is from before the run".to_owned()));
        }
        let author = self.repo.ask(["log", "-1", "--no-show-signature", "--format=<%ae>", "HEAD", "--"])?;
        let user = self.repo.ask(["var", "GIT_AUTHOR_IDENT"]);
        let is_foreign = user.is_ok_and(|user| !user.to_lowercase().contains(&author.to_lowercase()));
        Ok(is_foreign.then(|| "the last one is someone else's".to_owned()))
    }

    /// A protected branch, local or remote-tracking, that contains the last commit.
    fn protected_branch_with_head(&self) -> Result<Option<String>> {
        let refs = self.repo.ask(["for-each-ref", "--contains=HEAD", "--format=%(refname)"])?;
        let found = refs.lines().find_map(|name| match name.strip_prefix("refs/remotes/") {
            Some(tracking) => self.config.protects(tracking.split_once('/')?.1).then_some(tracking),
            None => name.strip_prefix("refs/heads/").filter(|local| self.config.protects(local)),
        });
        Ok(found.map(str::to_owned))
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
