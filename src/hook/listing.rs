//! Finding the files that the user's rules are about: below a folder, or in one of git's classes.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::config::PathClass;
use crate::git::Repository;

/// The entries that one listing looks at.
const MOST_ENTRIES: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Everything,
    /// Less what tools keep, and other work trees. Any build changes the one, and other agents the other.
    OwnFiles,
}

/// The `wanted` files at or below `points`. Git's own folder is left out, unless a point lies in it.
pub fn files_at(mut points: Vec<PathBuf>, depth: Depth, wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    points.sort();
    points.dedup();
    let (mut found, mut folders, mut entered) = (Vec::new(), Vec::new(), HashSet::new());
    for point in points {
        match point.symlink_metadata() {
            Ok(about) if about.is_dir() => folders.push((point, true)),
            Ok(_) if wanted(&point) => found.push(point),
            _ => {}
        }
    }
    let mut room = MOST_ENTRIES;
    while let Some((folder, is_point)) = folders.pop() {
        let entries = Vec::from_iter(fs::read_dir(&folder).into_iter().flatten().flatten().take(room));
        room -= entries.len();
        let is_left_out = depth == Depth::OwnFiles && !is_point && entries.iter().any(marks_foreign_folder);
        if is_left_out || !entered.insert(folder) {
            continue;
        }
        for entry in entries.iter().filter(|entry| entry.file_name() != ".git") {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let path = entry.path();
            if !is_folder && wanted(&path) {
                found.push(path);
            } else if is_folder && (depth == Depth::Everything || !is_tools(&path)) {
                folders.push((path, false));
            }
        }
    }
    found
}

/// Those of `files` that git ignores, or that its index lacks. Each repository is asked once.
pub fn in_class(class: PathClass, files: &[PathBuf]) -> anyhow::Result<HashSet<PathBuf>> {
    let (mut found, mut by_tree) = (HashSet::new(), BTreeMap::<PathBuf, (Repository, Vec<PathBuf>)>::new());
    for file in files {
        match file.parent().and_then(Repository::discover) {
            Some(repo) => {
                by_tree.entry(repo.work_tree.clone()).or_insert((repo, Vec::new())).1.push(file.clone())
            }
            None => found.extend((class == PathClass::Untracked).then(|| file.clone())),
        }
    }
    for (repo, files) in by_tree.into_values() {
        found.extend(if class == PathClass::Ignored {
            repo.ignored(&files)?
        } else {
            repo.untracked_among(files)?
        });
    }
    Ok(found)
}

/// The outermost folder of installed packages that `file` lies in.
pub fn packages_around(file: &Path) -> Option<&Path> {
    file.ancestors()
        .filter(|folder| folder.ends_with("node_modules") || folder.ends_with("site-packages"))
        .last()
}

fn is_tools(folder: &Path) -> bool {
    ["node_modules", "__pycache__"].iter().any(|name| folder.ends_with(name))
}

fn marks_foreign_folder(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    let is_linked_tree = || {
        Repository::at(entry.path().parent().unwrap_or(Path::new("/")))
            .is_some_and(|repo| repo.git_dir != repo.common_dir)
    };
    name == "CACHEDIR.TAG" || name == "pyvenv.cfg" || (name == ".git" && is_linked_tree())
}
