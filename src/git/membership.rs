//! Whether git's index has a file, under the disk's own rules for letter case.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Repository, paths_from};
use crate::sys::files;

/// For more files than this, git lists the whole index.
const MOST_NAMED: usize = 100;

impl Repository {
    /// `git init` writes this setting in the repository's own config.
    pub fn ignores_case(&self) -> bool {
        let config =
            files::read_text(&self.common_dir.join("config")).unwrap_or_default().to_ascii_lowercase();
        let mut settings = config.lines().filter_map(|line| line.split_once('='));
        let last = settings.rfind(|(key, _)| key.trim() == "ignorecase");
        last.is_some_and(|(_, value)| matches!(value.trim(), "true" | "yes" | "on" | "1"))
    }

    /// Those of `files`, which lie in this work tree, that the index lacks.
    pub fn untracked_among(&self, mut files: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        let ignores_case = self.ignores_case();
        let key = |path: &Path| {
            if ignores_case { path.to_string_lossy().to_lowercase().into() } else { path.to_owned() }
        };
        let names = files.iter().filter_map(|file| file.strip_prefix(&self.work_tree).ok());
        let named = names.filter(|name| files.len() <= MOST_NAMED && !ignores_case && *name != Path::new(""));
        let listed =
            paths_from(self.git(["--literal-pathspecs", "ls-files", "-z", "--cached", "--"]).args(named))?;
        let tracked: HashSet<PathBuf> = listed.iter().map(|name| key(&self.work_tree.join(name))).collect();
        files.retain(|file| !tracked.contains(&key(file)));
        Ok(files)
    }
}
