//! What has changed in a work tree, and how its HEAD has moved.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::{Repository, paths_from, porcelain, stdout_of};
use crate::sys::files;

/// How long git may take outside a hook, where a slow answer is better than none.
const STATUS_PATIENCE: Duration = Duration::from_secs(600);

/// All that is in a work tree but not in HEAD. Paths are relative to the work tree.
#[derive(Default)]
pub struct WorkTreeStatus {
    /// A submodule or a nested repository is one entry.
    pub changed: BTreeMap<PathBuf, ChangeKind>,
    /// A folder that a pattern ignores is one entry.
    pub ignored: Vec<PathBuf>,
}

/// How a path differs from HEAD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// HEAD has no such file.
    New,
    Modified,
    /// It is gone from the disk, or only from the index.
    Deleted,
}

impl Repository {
    pub fn status(&self) -> Result<WorkTreeStatus> {
        let git = self.git(porcelain::STATUS).args(["--ignored=matching"]);
        let listing = porcelain::read(git.timeout(STATUS_PATIENCE))?;
        let without_final_slash = |path: PathBuf| path.components().collect::<PathBuf>();
        let mut changed = BTreeMap::new();
        for (path, kind) in listing.changed {
            // A file that was deleted from the index, and is still on disk, is listed twice.
            changed
                .entry(without_final_slash(path))
                .and_modify(|kind| *kind = ChangeKind::Modified)
                .or_insert(kind);
        }
        Ok(WorkTreeStatus {
            changed,
            ignored: listing.ignored.into_iter().map(without_final_slash).collect(),
        })
    }

    pub fn is_ancestor(&self, commit: &str, of: &str) -> bool {
        self.ask(["merge-base", "--is-ancestor", "--end-of-options", commit, of]).is_ok()
    }

    /// The files that any commit in `range`, such as `a..b`, changes. `kinds` is a `--diff-filter`.
    pub fn files_in_commits(&self, range: &str, kinds: &str) -> Result<Vec<PathBuf>> {
        let log =
            ["log", "--first-parent", "--no-merges", "--no-show-signature", "--no-renames", "--format="];
        let filter = format!("--diff-filter={kinds}");
        paths_from(self.git(log).args(["--name-only", "-z", &filter, "--end-of-options", range, "--"]))
    }

    /// The files that are changed by those commits of `revision` which no remote is known to have, and which
    /// were made no earlier than `since`, in seconds.
    pub fn unpushed_files(&self, revision: &str, since: i64) -> Result<Vec<PathBuf>> {
        let log = self.git([
            "log",
            "-z",
            "--format=",
            "--name-only",
            "--no-renames",
            &format!("--max-age={since}"),
        ]);
        paths_from(log.args(["--not", "--remotes", "--not", "--end-of-options", revision, "--"]))
    }

    /// The tracked files that differ between `revision` and the work tree.
    pub fn files_unlike(&self, revision: &str) -> Result<Vec<PathBuf>> {
        paths_from(self.git([
            "diff",
            "-z",
            "--name-only",
            "--no-renames",
            "--end-of-options",
            revision,
            "--",
        ]))
    }

    /// The tracked files that differ between the index and the work tree.
    pub fn unstaged_files(&self) -> Result<Vec<PathBuf>> {
        paths_from(self.git(["diff", "-z", "--name-only", "--no-renames"]))
    }

    /// What checking out `file` from `revision` would give; `None` if that has no such file.
    pub fn content_at(&self, revision: &str, file: &Path) -> Option<Vec<u8>> {
        let object = format!("{revision}:{}", file.display());
        stdout_of(self.git(["cat-file", "--filters", "--end-of-options", &object])).ok()
    }

    /// Whether `commit` has a file, under any name, with the content that `path` has in the work tree.
    pub fn has_content_of(&self, commit: &str, path: &Path) -> bool {
        let Ok(id) = self.ask([Path::new("hash-object"), Path::new("--"), path]) else { return false };
        self.ask(["ls-tree", "-r", "--full-tree", commit])
            .is_ok_and(|tree| tree.contains(&format!(" {id}\t")))
    }

    /// Whether all is committed, and a remote is known to have that commit.
    pub fn is_published(&self) -> bool {
        let holders = self.ask(["for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes"]);
        holders.is_ok_and(|holders| !holders.is_empty())
            && self.dirty_files().is_ok_and(|files| files.is_empty())
    }

    /// The messages of the commits in `range`, and the lines that they add.
    pub fn text_of_commits(&self, range: &str) -> Result<Vec<u8>> {
        let log =
            ["log", "--first-parent", "--no-merges", "--no-show-signature", "--no-color", "--no-ext-diff"];
        let git =
            self.git(log).args(["--format=%w(0,1,1)%B", "--unified=0", "--end-of-options", range, "--"]);
        let log = stdout_of(git.timeout(STATUS_PATIENCE))?;
        // With no context in the patches, only the lines of a message are indented.
        let lines = log.split_inclusive(|byte| *byte == b'\n');
        Ok(lines.filter(|line| matches!(line, [b'+' | b' ', ..])).flatten().copied().collect())
    }

    /// The merge, rebase or the like that is half done, if one is.
    pub fn operation_in_progress(&self) -> Option<&'static str> {
        let markers = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase or `git am`"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
            ("sequencer", "cherry-pick or revert"),
        ];
        markers.into_iter().find(|(marker, _)| self.git_dir.join(marker).exists()).map(|(_, name)| name)
    }

    /// The files that differ from HEAD or are untracked, relative to the work tree. A submodule or
    /// a nested repository is one entry.
    pub fn dirty_files(&self) -> Result<Vec<PathBuf>> {
        Ok(porcelain::read(self.git(porcelain::STATUS))?.changed_paths())
    }

    /// The files that differ between two commits.
    pub fn files_between(&self, old: &str, new: &str) -> Result<Vec<PathBuf>> {
        paths_from(self.git(["diff-tree", "-r", "-z", "--name-only", "--end-of-options", old, new]))
    }

    /// Where HEAD's reflog ends now; `None` if there is no such file.
    pub fn reflog_mark(&self) -> Option<u64> {
        self.git_dir.join("logs/HEAD").metadata().ok().map(|metadata| metadata.len())
    }

    /// The messages that HEAD's reflog has gained since `mark`.
    pub fn reflog_since(&self, mark: u64) -> Result<Vec<String>> {
        let (mut log, _) = files::open(&self.git_dir.join("logs/HEAD"))?;
        let mut added = Vec::new();
        log.seek(SeekFrom::Start(mark))?;
        log.take(files::MAX_FILE_BYTES).read_to_end(&mut added)?;
        Ok(String::from_utf8_lossy(&added)
            .lines()
            .filter_map(|line| Some(line.split_once('\t')?.1.to_owned()))
            .collect())
    }
}
