//! Keeping the user's index in step with the commits that hookgate makes beside it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::set_aside::UsersEdits;
use super::{Repository, join_paths, paths_from, stdout_of};
use crate::sys::files;
use crate::sys::process::{Process, Refused};

/// The lock held by the git process that commits or pushes, which may outlive hookgate.
const LOCK_FILE: &str = "git.lock";
/// Names the commit on top of which one is being made, until the index has caught up with it.
const EXPECTED_FILE: &str = "committing-on";
/// How long to wait for a git that an earlier, killed hookgate left running.
const EARLIER_GIT_PATIENCE: Duration = Duration::from_secs(90);
/// How long to wait for the index, which editors and prompts lock for a moment at a time.
const INDEX_PATIENCE: Duration = Duration::from_secs(2);

/// The files of one commit.
pub(super) struct Selection {
    /// Added, changed or removed, as they are on disk.
    pub taken: Vec<PathBuf>,
    /// Removed, although they are on disk.
    pub dropped: Vec<PathBuf>,
}

/// How some files stood in the index, as input for `git update-index --index-info`.
pub(super) struct IndexEntries(Vec<u8>);

impl Selection {
    /// Puts the files in the index that `git` acts on.
    pub(super) fn stage(&self, git: &dyn Fn(&[&str]) -> Process) -> Result<()> {
        let update = |how: &[&str], files: &[PathBuf]| {
            if files.is_empty() {
                return Ok(());
            }
            change_index(|| git(&["update-index"]).args(how).args(["-z", "--stdin"]).input(join_paths(files)))
        };
        update(&["--add", "--remove", "--replace"], &self.taken)?;
        update(&["--force-remove"], &self.dropped)
    }
}

impl Repository {
    /// Where hookgate keeps what belongs to this work tree. It is never committed, and a sandbox that
    /// lets a command commit lets it write here.
    pub fn private_folder(&self) -> PathBuf {
        self.git_dir.join("hookgate")
    }

    /// Waits for the commit or push of a hookgate that was killed, and finishes what that left undone.
    pub fn finish_interrupted(&self) -> Result<()> {
        let _lock = self.lock_for_writing()?;
        UsersEdits::bring_back_stored(self)?;
        self.catch_up_index().map(drop)
    }

    pub(super) fn lock_for_writing(&self) -> Result<File> {
        let path = self.private_folder().join(LOCK_FILE);
        let (lock, _) =
            files::open_record(&path).with_context(|| format!("cannot write {}", path.display()))?;
        files::lock_within(&lock, EARLIER_GIT_PATIENCE)
            .context("an earlier commit or push is still running")?;
        Ok(lock)
    }

    /// Stages `selection` in the user's index, and gives what was there before.
    pub(super) fn stage(&self, selection: &Selection) -> Result<IndexEntries> {
        let before = self.index_entries(selection.taken.iter().chain(&selection.dropped))?;
        selection.stage(&|args| self.git_on_index(args))?;
        Ok(before)
    }

    pub(super) fn restore(&self, IndexEntries(entries): &IndexEntries) -> Result<()> {
        change_index(|| self.git_on_index(&["update-index", "-z", "--index-info"]).input(entries.clone()))
    }

    /// Git, for changing the user's index. A split index is split anew here, where that is safe, so that the
    /// user's next command need not do it.
    fn git_on_index(&self, args: &[&str]) -> Process {
        self.git(["-c", "splitIndex.maxPercentChange=0"]).args(args)
    }

    fn index_entries<'a>(&self, files: impl Iterator<Item = &'a PathBuf>) -> Result<IndexEntries> {
        let names: BTreeSet<&[u8]> = files.map(|file| file.as_os_str().as_encoded_bytes()).collect();
        // Mode 0 removes an entry. The id beside it is not used, but must be well formed.
        let any_id = self.ask(["hash-object", "--stdin"])?;
        let mut entries = Vec::new();
        for name in &names {
            entries.extend([b"0 ", any_id.as_bytes(), b"\t", name, b"\0"].concat());
        }
        for entry in stdout_of(self.git(["ls-files", "--stage", "-z"]))?.split_inclusive(|byte| *byte == 0) {
            let name = memchr::memchr(b'\t', entry).map(|tab| &entry[tab + 1..entry.len() - 1]);
            if name.is_some_and(|name| names.contains(name)) {
                entries.extend(entry);
            }
        }
        Ok(IndexEntries(entries))
    }

    /// Notes that a commit is about to follow `head`, so that the index catches up even after a crash.
    pub(super) fn expect_commit_on(&self, head: Option<&str>) -> Result<()> {
        let path = self.private_folder().join(EXPECTED_FILE);
        files::replace(&path, head.unwrap_or_default().as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Gives the index what the expected commit holds, since its hooks may have changed or added files.
    /// Returns the files that it changed.
    pub(super) fn catch_up_index(&self) -> Result<Vec<PathBuf>> {
        let marker = self.private_folder().join(EXPECTED_FILE);
        let Some(before) = files::read_text_if_present(&marker)? else { return Ok(Vec::new()) };
        let committed = self.committed_since(&before)?;
        if !committed.is_empty() {
            let reset = ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD"];
            change_index(|| {
                self.git_on_index(&reset).env("GIT_LITERAL_PATHSPECS", "1").input(join_paths(&committed))
            })
            .context("the commit is made, but the index could not follow it")?;
        }
        fs::remove_file(marker)?;
        Ok(committed)
    }

    /// The files that HEAD changes, if it follows or amends `before`. That is empty for a first commit.
    fn committed_since(&self, before: &str) -> Result<Vec<PathBuf>> {
        let Some(head) = self.head_commit().filter(|head| head != before) else { return Ok(Vec::new()) };
        let parents = |commit: &str| self.ask(["rev-parse", &format!("{commit}^@")]).ok();
        let is_next =
            parents(&head).is_some_and(|of_head| of_head == before || Some(of_head) == parents(before));
        match before {
            _ if !is_next => Ok(Vec::new()),
            "" => paths_from(self.git(["ls-tree", "-r", "-z", "--name-only", &head])),
            _ => self.files_between(before, &head),
        }
    }
}

/// Runs a git command that locks an index, again and again while another program holds that lock.
fn change_index(git: impl Fn() -> Process) -> Result<()> {
    let began = Instant::now();
    let is_locked = |error: &anyhow::Error| {
        error.downcast_ref().is_some_and(|Refused(words)| words.contains("index.lock"))
    };
    loop {
        match git().run_patiently(None) {
            Err(error) if is_locked(&error) && began.elapsed() < INDEX_PATIENCE => {
                std::thread::sleep(INDEX_PATIENCE / 20);
            }
            outcome => return outcome,
        }
    }
}
