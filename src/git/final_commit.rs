//! A run's last act: its summary and state go into the branch's last commit, which is pushed.

mod outcome;
mod push;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub use self::outcome::Outcome;
use self::outcome::{Commit, Push, Report};
use super::{Repository, split_paths, stdout_of};
use crate::config::Config;
use crate::paths;
use crate::process::Process;

const SUMMARY: &str = "summary.md";
const STATE: &str = "state.json";
const NEW_COMMIT_MESSAGE: &str = "chore: add the run's summary and state";
/// The user's commit hooks run too. With the push, this stays within the time that post-bash is given.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(40);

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
        let branch = self.own_branch()?;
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
            draft.commit(&changed, &commit)?;
        }
        let push =
            if self.push { push::publish(self.repo, &branch, &files, self.dry_run) } else { Push::Off };
        Ok(Report { branch, changed, ignored, commit, push, dry_run: self.dry_run })
    }

    fn own_branch(&self) -> Result<String> {
        if let Some(operation) = operation_in_progress(self.repo) {
            bail!("a {operation} is in progress");
        }
        let branch = self.repo.branch().context("HEAD is detached")?;
        ensure!(!self.is_protected(&branch), "{branch} is a protected branch");
        if let Some(own) = self.branch {
            ensure!(own == branch, "the run's branch is {own}, but {branch} is checked out");
        }
        ensure!(self.repo.head_commit().is_some(), "{branch} has no commit yet");
        Ok(branch)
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

#[derive(Default)]
struct Changes {
    changed: Vec<PathBuf>,
    ignored: Vec<PathBuf>,
}

/// An index of its own that starts as HEAD. What the user has staged stays out of the commit, and a
/// commit that fails or is killed leaves neither files nor a lock in the user's index.
struct Draft<'a> {
    repo: &'a Repository,
    folder: tempfile::TempDir,
}

impl<'a> Draft<'a> {
    fn of_head(repo: &'a Repository) -> Result<Self> {
        let draft = Self { repo, folder: tempfile::tempdir().context("cannot make a temporary folder")? };
        stdout_of(draft.git(&["read-tree", "HEAD"]))?;
        Ok(draft)
    }

    fn changes(&self, files: &[PathBuf]) -> Result<Changes> {
        let status = self.git(&["status", "--porcelain", "-z", "--untracked-files=all", "--ignored"]);
        let status = stdout_of(only(status, files))?;
        let mut changes = Changes::default();
        for entry in split_paths(&status) {
            let Some((code, path)) = entry.as_os_str().as_bytes().split_at_checked(3) else { continue };
            let list = if code == b"!! " { &mut changes.ignored } else { &mut changes.changed };
            list.push(OsStr::from_bytes(path).into());
        }
        Ok(changes)
    }

    fn commit(&self, files: &[PathBuf], kind: &Commit) -> Result<()> {
        let how: &[&str] = match kind {
            Commit::Amend => &["--amend", "--no-edit", "--allow-empty", "--cleanup=verbatim"],
            _ => &["--message", NEW_COMMIT_MESSAGE],
        };
        // Tracked files in an ignored folder need --force; the files that git ignores are not among these.
        stdout_of(only(self.git(&["add", "--force"]), files))?;
        stdout_of(self.git(&["commit", "--quiet"]).args(how).timeout(COMMIT_TIMEOUT))
            .context("git commit failed")?;
        // The commit stands even if the user's index is locked; the two files then show as modified.
        stdout_of(only(self.repo.git(["reset", "--quiet", "HEAD"]), files)).ok();
        Ok(())
    }

    fn git(&self, args: &[&str]) -> Process {
        self.repo.git(args).env("GIT_INDEX_FILE", self.folder.path().join("index"))
    }
}

/// Limits a git command to `files`, whose names are not patterns.
fn only(git: Process, files: &[PathBuf]) -> Process {
    git.env("GIT_LITERAL_PATHSPECS", "1").args(["--"]).args(files)
}
