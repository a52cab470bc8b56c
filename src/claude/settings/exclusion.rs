//! Keeps `settings.local.json` out of commits. Once git tracks it, Claude Code distrusts its permission rules
//! as it does the shared file's.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::git::Repository;
use crate::sys::{files, paths};

const LINES: &str = "\n# Added by hookgate init\n**/.claude/settings.local.json\n";

pub fn add(local_settings: &Path) -> Result<()> {
    let Some((repo, file)) = locate(local_settings) else { return Ok(()) };
    let tracked = repo.ask([Path::new("ls-files"), Path::new("--"), &file])?;
    ensure!(tracked.is_empty(), "git tracks it");
    if repo.ignored(&[file])?.is_empty() {
        edit(&repo, |text| text.replace(LINES, "") + LINES)?;
    }
    Ok(())
}

/// A file that still holds the user's own settings stays private, also in another work tree: they share the list.
pub fn remove(local_settings: &Path) -> Result<()> {
    let Some((repo, _)) = locate(local_settings).filter(|(_, file)| !file.exists()) else { return Ok(()) };
    if repo.common_dir.join("worktrees").exists() {
        return Ok(());
    }
    edit(&repo, |text| text.strip_suffix(LINES).map_or_else(|| text.replace(LINES, "\n"), str::to_owned))
}

fn locate(file: &Path) -> Option<(Repository, PathBuf)> {
    let file = paths::resolve(Path::new("/"), file);
    Some((Repository::discover(file.parent()?)?, file))
}

fn edit(repo: &Repository, change: impl FnOnce(&str) -> String) -> Result<()> {
    let list = repo.common_dir.join("info/exclude");
    let old = super::read(&list)?;
    let new = change(&old);
    if new != old {
        files::replace(&list, new.as_bytes())?;
    }
    Ok(())
}
