//! Committing some files, and nothing else that the user has staged.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Repository, join_paths, paths_from, split_paths, stdout_of};
use crate::process::Process;

/// The user's commit hooks run too. With the push, this stays within the time that post-bash is given.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Changes {
    pub changed: Vec<PathBuf>,
    pub ignored: Vec<PathBuf>,
}

/// An index of its own that starts as HEAD. What the user has staged stays out of the commit, and a
/// commit that fails or is killed leaves neither files nor a lock in the user's index.
pub struct Draft<'a> {
    repo: &'a Repository,
    folder: tempfile::TempDir,
}

impl<'a> Draft<'a> {
    pub fn of_head(repo: &'a Repository) -> Result<Self> {
        let draft = Self { repo, folder: tempfile::tempdir().context("cannot make a temporary folder")? };
        let start = if repo.head_commit().is_some() { "HEAD" } else { "--empty" };
        stdout_of(draft.git(&["read-tree", start]))?;
        Ok(draft)
    }

    pub fn changes(&self, files: &[PathBuf]) -> Result<Changes> {
        let status = self.git(&["status", "--porcelain", "-z", "--untracked-files=all", "--ignored", "--"]);
        let status = stdout_of(status.env("GIT_LITERAL_PATHSPECS", "1").args(files))?;
        let mut changes = Changes::default();
        for entry in split_paths(&status) {
            let Some((code, path)) = entry.as_os_str().as_bytes().split_at_checked(3) else { continue };
            let list = if code == b"!! " { &mut changes.ignored } else { &mut changes.changed };
            list.push(OsStr::from_bytes(path).into());
        }
        Ok(changes)
    }

    /// Commits `files` as `git add` would take them. `how` are the options for `git commit`.
    pub fn commit(&self, files: &[PathBuf], how: &[&str]) -> Result<()> {
        let (before, untracked) = (self.repo.head_commit(), self.untracked_on_purpose(files)?);
        let (dropped, kept): (Vec<_>, Vec<_>) =
            files.iter().cloned().partition(|file| untracked.contains(file));
        self.update(&["--add", "--remove", "--replace"], &kept)?;
        self.update(&["--force-remove"], &dropped)?;
        let is_same = self.git(&["diff", "--cached", "--quiet"]).output().is_ok_and(|diff| diff.succeeded());
        if !is_same {
            stdout_of(self.git(&["commit", "--quiet"]).args(how).timeout(COMMIT_TIMEOUT))
                .context("git commit failed")?;
        }
        self.refresh_users_index(files, before.as_deref());
        Ok(())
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

    fn update(&self, how: &[&str], files: &[PathBuf]) -> Result<()> {
        if !files.is_empty() {
            stdout_of(
                self.git(&["update-index"]).args(how).args(["-z", "--stdin"]).input(join_paths(files)),
            )?;
        }
        Ok(())
    }

    /// Also for what a commit hook has added, or the user's next commit would take it back. The commit
    /// stands even if their index is locked; the files then show as modified.
    fn refresh_users_index(&self, files: &[PathBuf], before: Option<&str>) {
        let committed = match before {
            Some(before) => self.repo.files_between(before, "HEAD"),
            None => paths_from(self.git(&["ls-files", "-z"])),
        };
        let names = join_paths([files, &committed.unwrap_or_default()].concat());
        let reset =
            self.repo.git(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD"]);
        stdout_of(reset.env("GIT_LITERAL_PATHSPECS", "1").input(names)).ok();
    }

    fn git(&self, args: &[&str]) -> Process {
        self.repo.git(args).env("GIT_INDEX_FILE", self.folder.path().join("index"))
    }
}
