//! Committing some files, and nothing else that the user has staged.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::index::Selection;
use super::set_aside::UsersEdits;
use super::{Repository, paths_from, porcelain, stdout_of};
use crate::sys::process::{Interrupted, Process, Refused};

/// Some files, sorted into those that differ from HEAD and those that git ignores.
#[derive(Default)]
pub struct Changes {
    pub changed: Vec<PathBuf>,
    pub ignored: Vec<PathBuf>,
}

/// An index of its own that starts as HEAD. What the user has staged stays out of the commit, and their
/// index is not locked while the commit hooks run.
pub struct Draft<'a> {
    repo: &'a Repository,
    folder: tempfile::TempDir,
    /// The commit that the index started as; `None` before the first one.
    head: Option<String>,
}

impl<'a> Draft<'a> {
    pub fn of_head(repo: &'a Repository) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let draft = Self { repo, folder, head: repo.head_commit() };
        stdout_of(draft.git(&["read-tree", draft.head.as_deref().unwrap_or("--empty")]))?;
        Ok(draft)
    }

    pub fn changes(&self, files: &[PathBuf]) -> Result<Changes> {
        let git = self.git(&porcelain::STATUS).env("GIT_LITERAL_PATHSPECS", "1");
        let listing = porcelain::read(git.args(["--ignored", "--"]).args(files))?;
        Ok(Changes { changed: listing.changed_paths(), ignored: listing.ignored })
    }

    /// Commits `files` as `git add` would take them. `how` are the options for `git commit`. Gives the
    /// files that the commit really changed, which its hooks may have added to.
    ///
    /// The user's index gets the files first. However this ends, their next commit then takes nothing back.
    pub fn commit(&self, files: &[PathBuf], how: &[&str]) -> Result<Vec<PathBuf>> {
        match self.try_commit(files, how) {
            // A formatter refuses the commit in which it has mended files, and takes the next one.
            Err(error) if error.is::<Refused>() && self.has_unstaged(files) => self.try_commit(files, how),
            outcome => outcome,
        }
    }

    fn has_unstaged(&self, files: &[PathBuf]) -> bool {
        let unstaged = paths_from(self.git(&["diff", "--name-only", "-z"])).unwrap_or_default();
        unstaged.iter().any(|path| files.contains(path))
    }

    fn try_commit(&self, files: &[PathBuf], how: &[&str]) -> Result<Vec<PathBuf>> {
        let lock = self.repo.lock_for_writing()?;
        let selection = self.select(files)?;
        selection.stage(&|args| self.git(args))?;
        let staged_before = self.repo.stage(&selection)?;
        if self.git(&["diff", "--cached", "--quiet"]).output().is_ok_and(|diff| diff.succeeded()) {
            return Ok(Vec::new());
        }
        self.repo.expect_commit_on(self.head.as_deref())?;
        let outcome = self.run_commit(how, &lock);
        if self.repo.head_commit() == self.head {
            self.repo.restore(&staged_before).ok();
        }
        let committed = self.repo.catch_up_index();
        outcome.context("git commit failed")?;
        committed
    }

    /// Whether the commit-msg hook, if there is one, lets `message` pass.
    pub fn accepts_message(&self, message: &str) -> Result<bool> {
        let hook =
            self.repo.work_tree.join(self.repo.ask(["rev-parse", "--git-path", "hooks/commit-msg"])?);
        if !crate::sys::files::is_executable(&hook) {
            return Ok(true);
        }
        let file = self.folder.path().join("COMMIT_EDITMSG");
        std::fs::write(&file, format!("{message}\n"))?;
        // Through a shell, which like git also runs a script that has no `#!` line.
        let run =
            Process::new("/bin/sh", &self.repo.work_tree).args(["-c", r#""$0" "$1""#]).args([hook, file]);
        match self.run_hooks(run, &self.repo.lock_for_writing()?) {
            Err(error) if error.is::<Refused>() => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    fn run_commit(&self, how: &[&str], lock: &File) -> Result<()> {
        // On top of any other commit, this index would undo that one.
        anyhow::ensure!(self.repo.head_commit() == self.head, "another commit was made meanwhile");
        self.run_hooks(self.git(&["commit", "--quiet"]).args(how), lock)
    }

    fn run_hooks(&self, process: Process, lock: &File) -> Result<()> {
        let edits = UsersEdits::copy(self.repo)?;
        // If the copies cannot be stored, those in memory still serve.
        let outcome = process.run_patiently_with(Some(lock), || drop(edits.store(self.repo)));
        if outcome.as_ref().is_err_and(|error| error.is::<Interrupted>()) {
            edits.bring_back(self.repo)?;
        }
        outcome
    }

    fn select(&self, files: &[PathBuf]) -> Result<Selection> {
        let untracked = self.untracked_on_purpose(files)?;
        let (dropped, taken) = files.iter().cloned().partition(|file| untracked.contains(file));
        Ok(Selection { taken, dropped })
    }

    /// Those that `git rm --cached` has let go and git ignores, such as a file of secrets.
    fn untracked_on_purpose(&self, files: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
        let removals = ["diff", "--cached", "--name-only", "--no-renames", "--diff-filter=D", "-z"];
        let removed = BTreeSet::from_iter(paths_from(self.repo.git(removals))?);
        let is_still_there = |file: &PathBuf| self.repo.work_tree.join(file).symlink_metadata().is_ok();
        let candidates: Vec<_> =
            files.iter().filter(|file| removed.contains(*file) && is_still_there(file)).cloned().collect();
        if candidates.is_empty() {
            return Ok(BTreeSet::new());
        }
        self.repo.ignored(&candidates).map(BTreeSet::from_iter)
    }

    /// Git, acting on the draft's index. That is never split, since git would write over the part shared with
    /// the user's.
    fn git(&self, args: &[&str]) -> Process {
        let git = self.repo.git(["-c", "core.splitIndex=false"]).args(args);
        git.env("GIT_INDEX_FILE", self.folder.path().join("index"))
    }
}
