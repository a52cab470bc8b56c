//! Finding the ignored files that are precious: they exist, nothing is known to rebuild them, and no agent
//! made them in this phase.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use super::claims::Claims;
use super::rebuildable;
use crate::secrets::has_secret_name;
use crate::shell::{UNKNOWN_PART, Write, WriteKind};

/// How many entries of a folder that a call removes are looked at, in search of a precious one.
const MOST_SEARCHED: usize = 50_000;
/// How many entries are compared around a call whose effects are unknown. Every such call pays for them.
const MOST_WATCHED: usize = 2_000;

/// A precious file for each of `writes` that hits any. Each write is to an ignored path in the tree beside it.
pub fn hit_by(writes: &[(&Write, &Path)], claims: &Claims) -> Vec<PathBuf> {
    let mut targets = Vec::new();
    for &(write, tree) in writes {
        targets.extend(existing_targets(write).into_iter().map(|path| (path, tree)));
    }
    let first_precious = |target| Walk::new([target], MOST_SEARCHED).find(|file| !claims.cover(file));
    // No build brings back a key that someone has put among its output.
    let is_secret = |path: &&PathBuf| has_secret_name(path) && path.is_file() && !claims.cover(path);
    let mut hit: Vec<_> = targets.iter().map(|(path, _)| path).filter(is_secret).cloned().collect();
    targets.retain(|(path, _)| !hit.contains(path));
    hit.extend(rebuildable::without(targets).into_iter().filter_map(first_precious));
    hit.dedup();
    hit
}

/// The precious files of `tree`, nearest to its top first. `ignored` is what `git status` lists there.
pub fn in_tree(tree: &Path, ignored: &[PathBuf], claims: &Claims) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> =
        ignored.iter().map(|entry| tree.join(entry).components().collect()).collect();
    // Git lists the topmost folder that it ignores, so it need not be asked about these.
    entries.retain(|entry| !(rebuildable::has_output_name(entry) && entry.is_dir()));
    entries.retain(|entry| !rebuildable::is_known_by_name(entry, tree));
    entries.sort_by_cached_key(|entry| entry.components().count());
    entries.truncate(MOST_WATCHED);
    let entries = rebuildable::without(entries.into_iter().map(|entry| (entry, tree)).collect());
    let search = Walk { enters_repositories: false, ..Walk::new(entries, MOST_WATCHED) };
    search.filter(|file| !claims.cover(file)).collect()
}

/// What is on the disk now, of that which `write` changes.
fn existing_targets(write: &Write) -> Vec<PathBuf> {
    let known = write.known_part();
    let Ok(about) = known.symlink_metadata() else { return Vec::new() };
    let unknown = write.path.strip_prefix(known).ok().and_then(|rest| rest.iter().next());
    match (write.kind, unknown) {
        (WriteKind::Folder, _) => Vec::new(),
        (WriteKind::File, None) if about.is_dir() => Vec::new(),
        (_, None) => vec![known.to_owned()],
        // A name that is made up in part, as with a date, is a new one unless it is being deleted.
        (WriteKind::File | WriteKind::Within, Some(_)) if !write.has_unknown_name() => Vec::new(),
        (_, Some(name)) => {
            entries(known).filter(|entry| may_be_named(entry, &name.to_string_lossy())).collect()
        }
    }
}

fn may_be_named(entry: &Path, partly_known: &str) -> bool {
    let name = entry.file_name().unwrap_or_default().to_string_lossy();
    let start = partly_known.split(UNKNOWN_PART).next().unwrap_or_default();
    let end = partly_known.rsplit(UNKNOWN_PART).next().unwrap_or_default();
    name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The files at and below some ignored paths, level by level. What is rebuildable is never entered.
struct Walk {
    waiting: VecDeque<PathBuf>,
    /// How many more entries may be read from folders.
    room: usize,
    enters_repositories: bool,
}

impl Walk {
    fn new(starts: impl IntoIterator<Item = PathBuf>, room: usize) -> Self {
        Self { waiting: starts.into_iter().collect(), room, enters_repositories: true }
    }

    fn enter(&mut self, folder: &Path) {
        if !self.enters_repositories && folder.join(".git").exists() {
            return;
        }
        let mut found: Vec<_> = entries(folder).take(self.room).collect();
        found.sort();
        self.room -= found.len();
        self.waiting.extend(found);
    }
}

impl Iterator for Walk {
    type Item = PathBuf;

    fn next(&mut self) -> Option<PathBuf> {
        while let Some(path) = self.waiting.pop_front() {
            let Ok(kind) = path.symlink_metadata().map(|about| about.file_type()) else { continue };
            if kind.is_dir() {
                if !rebuildable::is_folder_within_ignored(&path) {
                    self.enter(&path);
                }
            } else if (kind.is_file() || kind.is_symlink()) && !rebuildable::is_file(&path) {
                return Some(path);
            }
        }
        None
    }
}
