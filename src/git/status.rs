//! What has changed in a work tree, and how its HEAD has moved.

use std::ffi::OsStr;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Result;
use rustix::fs::OFlags;

use super::{Repository, paths_from, split_paths, stdout_of};
use crate::files;

impl Repository {
    /// The files that differ from HEAD or are untracked, relative to the work tree. A submodule or
    /// a nested repository is one entry.
    pub fn dirty_files(&self) -> Result<Vec<PathBuf>> {
        let status =
            stdout_of(self.git(["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"]))?;
        let paths = split_paths(&status).filter_map(|entry| entry.as_os_str().as_bytes().get(3..));
        Ok(paths.map(|path| OsStr::from_bytes(path).into()).collect())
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
        let (mut log, _) = files::open(&self.git_dir.join("logs/HEAD"), OFlags::RDONLY)?;
        let mut added = Vec::new();
        log.seek(SeekFrom::Start(mark))?;
        log.take(files::MAX_FILE_BYTES).read_to_end(&mut added)?;
        Ok(String::from_utf8_lossy(&added)
            .lines()
            .filter_map(|line| Some(line.split_once('\t')?.1.to_owned()))
            .collect())
    }
}
