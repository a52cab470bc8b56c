//! The test files that a red phase has written, with the text that they had when it began.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::frozen::{FrozenTests, Hashes};
use super::red::WrittenFile;
use super::test_source;
use crate::git::{Repository, split_paths, stdout_of};
use crate::project::Root;
use crate::sys::{files, paths};
use crate::tree::ContentHash;

/// Holds copies of the test code that git did not have when red began.
const COPIES: &str = "frozen-tests";

/// Records `tests` as they stand before red.
pub fn mark(root: &Root, tests: Hashes, workspace: &Path) -> Result<()> {
    let commit = root.repo.as_ref().and_then(Repository::head_commit);
    let in_git = root.repo.as_ref().and_then(|repo| committed_as_they_are(repo).ok()).unwrap_or_default();
    for name in tests.keys().filter(|name| test_source::is_code(name)) {
        let path = root.path.join(name);
        if !in_git.contains(&path) {
            // Without the copy, every test in the file counts as new once the file is touched.
            files::read(&path).and_then(|content| files::replace(&copy_of(name, workspace), &content)).ok();
        }
    }
    FrozenTests::starting_from(tests, commit).write(workspace)
}

/// Those of `tests` that are new or different. With no record of how red began, HEAD stands for that.
pub fn files(root: &Root, tests: &Hashes, marked: Option<(&FrozenTests, &Path)>) -> Result<Vec<WrittenFile>> {
    let names = match marked {
        Some((record, _)) => record.written_since(tests),
        None => uncommitted(root, tests)?,
    };
    let read = |name: String| {
        if !test_source::is_code(&name) {
            return WrittenFile { name, old: String::new(), new: String::new() };
        }
        let old = match marked {
            Some((record, workspace)) => marked_text(&name, root, record, workspace),
            None => committed_text(&root.path.join(&name), "HEAD"),
        };
        let new = text_of(&root.path.join(&name));
        WrittenFile { name, old: old.unwrap_or_default(), new: new.unwrap_or_default() }
    };
    Ok(names.into_iter().map(read).collect())
}

fn marked_text(name: &str, root: &Root, record: &FrozenTests, workspace: &Path) -> Option<String> {
    let hash = record.before.get(name)?;
    let copy = copy_of(name, workspace);
    if ContentHash::of_file(&copy) == Some(*hash) {
        return text_of(&copy);
    }
    committed_text(&root.path.join(name), record.commit.as_deref().unwrap_or("HEAD"))
}

fn text_of(path: &Path) -> Option<String> {
    files::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn committed_text(path: &Path, commit: &str) -> Option<String> {
    let repo = Repository::discover(path.parent()?)?;
    let object = format!("{commit}:{}", path.strip_prefix(&repo.work_tree).ok()?.to_str()?);
    let bytes = stdout_of(repo.git(["cat-file", "blob", "--end-of-options", &object])).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The ending keeps test runners from collecting it.
fn copy_of(name: &str, workspace: &Path) -> PathBuf {
    workspace.join(COPIES).join(format!("{name}.before"))
}

/// The files that HEAD has with their present content, as full paths.
fn committed_as_they_are(repo: &Repository) -> Result<HashSet<PathBuf>> {
    let listing = stdout_of(repo.git(["ls-tree", "-r", "-z", "--name-only", "HEAD"]))?;
    let mut committed: HashSet<_> = split_paths(&listing).map(|file| repo.work_tree.join(file)).collect();
    for file in repo.dirty_files()? {
        committed.remove(&repo.work_tree.join(file));
    }
    Ok(committed)
}

fn uncommitted(root: &Root, tests: &Hashes) -> Result<Vec<String>> {
    let Some(repo) = &root.repo else { return Ok(tests.keys().cloned().collect()) };
    let dirty = dirty_files(repo)?.into_iter().map(|file| paths::shown(&file, &root.path));
    Ok(dirty.filter(|name| tests.contains_key(name)).collect())
}

/// As full paths, and those in a submodule one by one.
fn dirty_files(repo: &Repository) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in repo.dirty_files()?.into_iter().map(|file| repo.work_tree.join(file)) {
        match Repository::at(&path) {
            Some(nested) if !path.is_symlink() => found.extend(dirty_files(&nested)?),
            _ => found.push(path),
        }
    }
    Ok(found)
}
