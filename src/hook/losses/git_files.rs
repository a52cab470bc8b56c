//! The files in `.git`, other than objects and refs, that git cannot make again.

use std::fs;
use std::path::{Path, PathBuf};

use super::claims::Claims;
use super::history::reaches;
use crate::git::Repository;
use crate::shell::{Write, WriteKind};

/// What the main work tree and each linked one has for itself.
const OF_A_WORK_TREE: [&str; 5] = ["HEAD", "index", "config.worktree", "gitdir", "commondir"];
const SHARED: [&str; 2] = ["config", "shallow"];
/// Git has no command that adds a line to these, so only their removal counts.
const EDITED_BY_HAND: [&str; 2] = ["info/exclude", "info/attributes"];

/// Those that `writes` delete or overwrite.
pub fn hit_by(writes: &[&Write], repo: &Repository, claims: &Claims) -> Vec<PathBuf> {
    if writes.is_empty() {
        return Vec::new();
    }
    let common = &repo.common_dir;
    let of_trees = tree_records(repo, claims).flat_map(|record| OF_A_WORK_TREE.map(|name| record.join(name)));
    let mut hit: Vec<_> = of_trees.chain(SHARED.map(|name| common.join(name))).chain(hooks(common)).collect();
    hit.retain(|file| writes.iter().any(|write| reaches(write, file)));
    let is_removed =
        |file: &PathBuf| writes.iter().any(|write| write.kind == WriteKind::Remove && reaches(write, file));
    hit.extend(EDITED_BY_HAND.map(|name| common.join(name)).into_iter().filter(is_removed));
    hit.retain(|file| file.symlink_metadata().is_ok());
    hit
}

/// The git folder of each work tree, unless that tree is gone or an agent's own.
fn tree_records(repo: &Repository, claims: &Claims) -> impl Iterator<Item = PathBuf> {
    let linked = repo.linked_trees().into_iter().filter(|tree| !claims.cover(&tree.join(".git")));
    linked.filter_map(|tree| Some(Repository::at(&tree)?.git_dir)).chain([repo.common_dir.clone()])
}

fn hooks(common_dir: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(common_dir.join("hooks")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|hook| hook.extension().is_none_or(|ending| ending != "sample"))
}
