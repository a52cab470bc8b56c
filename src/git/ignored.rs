//! What git ignores in a work tree, found without entering the folders that it ignores.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Repository, porcelain};

/// What a work tree holds that is in no commit. The paths are relative to it.
#[derive(Default)]
pub struct Uncommitted {
    /// The files that differ from HEAD or are untracked.
    pub dirty: Vec<PathBuf>,
    /// The files and folders that match an ignore pattern. A folder stands for all that it holds.
    pub ignored: Vec<PathBuf>,
}

impl Repository {
    pub fn uncommitted(&self) -> Result<Uncommitted> {
        let listing = porcelain::read(self.git(porcelain::STATUS).args(["--ignored=matching"]))?;
        Ok(Uncommitted { dirty: listing.changed_paths(), ignored: listing.ignored })
    }

    /// `paths`, with each folder that git does not ignore replaced by what it holds.
    pub(super) fn narrowed_to_ignored(&self, mut paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        let is_folder = |path: &PathBuf| path.symlink_metadata().is_ok_and(|about| about.is_dir());
        let mut narrowed = Vec::new();
        loop {
            let (mut folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_folder);
            narrowed.extend(files);
            if folders.is_empty() {
                return Ok(narrowed);
            }
            let ignored = self.ignored(&folders)?;
            folders.retain(|folder| !ignored.contains(folder));
            narrowed.extend(ignored);
            paths = folders.iter().flat_map(|folder| entries(folder)).collect();
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
