//! Bringing back the uncommitted edits that a commit hook had set aside when it was ended.
//!
//! The pre-commit framework reverts unstaged edits while it runs, and does not restore them on SIGTERM.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Repository, paths_from};
use crate::sys::files;

/// Holds the copies while a hook is being ended, since hookgate may be killed before it has.
const FOLDER: &str = "set-aside-v1";
/// Names the commit that the stored copies differ from. It is written last, once they are complete.
const HEAD_FILE: &str = "head";
/// How much is copied, since the copies are held in memory. Past this, a hook's own patch file is the only
/// way back.
const MOST_BYTES: u64 = 64 << 20;

/// The content of the tracked files that differ from HEAD.
pub(super) struct UsersEdits {
    head: Option<String>,
    copies: Vec<(PathBuf, Vec<u8>)>,
}

impl UsersEdits {
    pub(super) fn copy(repo: &Repository) -> Result<Self> {
        let mut copies = Vec::new();
        let mut room = MOST_BYTES;
        let head = repo.head_commit();
        for name in edited(repo, head.as_deref())? {
            let path = repo.work_tree.join(&name);
            if !path.is_symlink()
                && let Ok(content) = files::read_up_to(&path, room)
            {
                room -= content.len() as u64;
                copies.push((name, content));
            }
        }
        Ok(Self { head, copies })
    }

    pub(super) fn store(&self, repo: &Repository) -> Result<()> {
        let Some(head) = &self.head else { return Ok(()) };
        let folder = repo.private_folder().join(FOLDER);
        fs::remove_dir_all(&folder).ok();
        for (name, content) in &self.copies {
            files::replace(&folder.join("files").join(name), content)?;
        }
        Ok(files::replace(&folder.join(HEAD_FILE), head.as_bytes())?)
    }

    pub(super) fn bring_back(self, repo: &Repository) -> Result<()> {
        self.write_reverted(repo)?;
        fs::remove_dir_all(repo.private_folder().join(FOLDER)).ok();
        Ok(())
    }

    /// Does what a killed hookgate could not. The copies stay, for a file that has been edited since.
    pub(super) fn bring_back_stored(repo: &Repository) -> Result<()> {
        let folder = repo.private_folder().join(FOLDER);
        let Some(head) = files::read_text_if_present(&folder.join(HEAD_FILE))? else { return Ok(()) };
        let mut copies = Vec::new();
        for name in files::walk(&folder.join("files"), usize::MAX, |_| false).unwrap_or_default() {
            let content = files::read_up_to(&folder.join("files").join(&name), MOST_BYTES)?;
            copies.push((name, content));
        }
        Self { head: Some(head), copies }.write_reverted(repo)?;
        Ok(fs::remove_file(folder.join(HEAD_FILE))?)
    }

    /// Only files that are as in the commit again are written, so nothing can be lost by it.
    fn write_reverted(self, repo: &Repository) -> Result<()> {
        let still_edited = edited(repo, self.head.as_deref())?;
        for (name, content) in self.copies.into_iter().filter(|(name, _)| !still_edited.contains(name)) {
            fs::write(repo.work_tree.join(&name), content)
                .with_context(|| format!("cannot bring back your edits to {}", name.display()))?;
        }
        Ok(())
    }
}

/// The tracked files that differ from `commit`.
fn edited(repo: &Repository, commit: Option<&str>) -> Result<BTreeSet<PathBuf>> {
    let Some(commit) = commit else { return Ok(BTreeSet::new()) };
    let diff = ["-c", "diff.relative=false", "diff", "--name-only", "--no-renames", "-z", commit, "--"];
    paths_from(repo.git(diff)).map(BTreeSet::from_iter)
}
