//! Bringing back the uncommitted edits that a commit hook had set aside when it was ended.
//!
//! The pre-commit framework reverts unstaged edits while it runs, and does not restore them on SIGTERM.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Repository, paths_from};
use crate::sys::files;

/// How much is copied, since the copies are held in memory. Past this, a hook's own patch file is the only
/// way back.
const MOST_BYTES: u64 = 64 << 20;

/// The content of the tracked files that differ from HEAD.
pub(super) struct UsersEdits(Vec<(PathBuf, Vec<u8>)>);

impl UsersEdits {
    pub(super) fn copy(repo: &Repository) -> Result<Self> {
        let mut copies = Vec::new();
        let mut room = MOST_BYTES;
        for name in edited(repo)? {
            let path = repo.work_tree.join(&name);
            if !path.is_symlink()
                && let Ok(content) = files::read_up_to(&path, room)
            {
                room -= content.len() as u64;
                copies.push((name, content));
            }
        }
        Ok(Self(copies))
    }

    /// Writes the copies back. Only files that are as in HEAD again are written, so nothing can be lost by
    /// it.
    pub(super) fn bring_back(self, repo: &Repository) -> Result<()> {
        let still_edited = edited(repo)?;
        for (name, content) in self.0.into_iter().filter(|(name, _)| !still_edited.contains(name)) {
            fs::write(repo.work_tree.join(&name), content)
                .with_context(|| format!("cannot bring back your edits to {}", name.display()))?;
        }
        Ok(())
    }
}

fn edited(repo: &Repository) -> Result<BTreeSet<PathBuf>> {
    if repo.head_commit().is_none() {
        return Ok(BTreeSet::new());
    }
    let diff = ["-c", "diff.relative=false", "diff", "--name-only", "--no-renames", "-z", "HEAD", "--"];
    paths_from(repo.git(diff)).map(BTreeSet::from_iter)
}
