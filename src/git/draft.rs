//! Committing some files, and nothing else that the user has staged.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Repository, join_paths, split_paths, stdout_of};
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

    /// Commits `files` as they are in the work tree. `how` are the options for `git commit`.
    pub fn commit(&self, files: &[PathBuf], how: &[&str]) -> Result<()> {
        let names = join_paths(files);
        let update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        stdout_of(self.git(&update).input(names.clone()))?;
        let is_same = self.git(&["diff", "--cached", "--quiet"]).output().is_ok_and(|diff| diff.succeeded());
        if !is_same {
            stdout_of(self.git(&["commit", "--quiet"]).args(how).timeout(COMMIT_TIMEOUT))
                .context("git commit failed")?;
        }
        // The commit stands even if the user's index is locked; the files then show as modified.
        let reset =
            self.repo.git(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD"]);
        stdout_of(reset.env("GIT_LITERAL_PATHSPECS", "1").input(names)).ok();
        Ok(())
    }

    fn git(&self, args: &[&str]) -> Process {
        self.repo.git(args).env("GIT_INDEX_FILE", self.folder.path().join("index"))
    }
}
