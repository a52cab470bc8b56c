//! What outlasts a session: its duty passes on through `/clear`, and its folder is swept away in the end.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::digest::Digest;
use crate::sys::files;

/// As long as a client keeps a session for resuming.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Notes that the session with this folder is the one that the client's `process` runs.
pub fn note_process(folder: &Path, process: Option<&str>) {
    let (pointer, name) =
        (pointer(folder, process), folder.file_name().unwrap_or_default().to_string_lossy());
    if pointer.read_link().is_ok_and(|target| target == *name) {
        return;
    }
    fs::remove_file(&pointer).ok();
    files::link(&name, &pointer).ok();
}

/// Gives the session with this folder all that the last one in the same `process` had.
pub fn take_over(folder: &Path, process: Option<&str>) {
    if let Ok(name) = pointer(folder, process).read_link()
        && fs::rename(folder.with_file_name(name), folder).is_ok()
    {
        note_process(folder, process);
    }
}

pub fn sweep(parent: &Path) {
    let is_old = |entry: &fs::DirEntry| {
        let changed = entry.metadata().and_then(|about| about.modified());
        changed.is_ok_and(|changed| changed.elapsed().is_ok_and(|age| age > KEPT_FOR))
    };
    for entry in fs::read_dir(parent).into_iter().flatten().flatten().filter(is_old) {
        fs::remove_dir_all(entry.path()).ok();
    }
}

fn pointer(folder: &Path, process: Option<&str>) -> PathBuf {
    folder.with_file_name(format!("process-{}", Digest::of(&process)))
}
