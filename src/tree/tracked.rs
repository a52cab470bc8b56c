//! The names of the tracked files, which change only when git's index does.

use std::path::Path;

use anyhow::Result;

use crate::base::time::Time;
use crate::git::{Repository, stdout_of};
use crate::sys::file_info::FileInfo;
use crate::sys::files;

const MOST_BYTES: u64 = 1 << 30;

/// Each ends in a zero byte. The file `cache` holds them too, followed by the stamp of the index they are from.
pub fn names(repo: &Repository, cache: Option<&Path>, now: Time) -> Result<Vec<u8>> {
    let ask_git = || stdout_of(repo.git(["ls-files", "-z", "--cached"]));
    let index = repo.git_dir.join("index").metadata().ok().map(|index| FileInfo::of(&index));
    let Some((cache, index)) = cache.zip(index.filter(|index| index.is_settled(now))) else {
        return ask_git();
    };
    let stamp = index.stamp().0.to_le_bytes();
    if let Ok(mut names) = files::read_up_to(cache, MOST_BYTES)
        && names.ends_with(&stamp)
    {
        names.truncate(names.len() - stamp.len());
        return Ok(names);
    }
    let names = ask_git()?;
    // The cache only saves time.
    files::create_private_parent(cache)
        .and_then(|()| files::replace(cache, &[&names[..], &stamp].concat()))
        .ok();
    Ok(names)
}
