//! The repository's other work trees that lie in a temporary folder, where R1 otherwise lets anything be written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::claims::Claims;
use super::{history, ignored};
use crate::git::Repository;
use crate::rules::Loss;
use crate::shell::{Write, WriteKind};

/// What `writes`, which are all outside the project, destroy in those that no agent added in this phase.
pub fn lost_by(writes: &[&Write], repo: &Repository, claims: &Claims) -> Vec<Loss> {
    let is_users = |tree: &Repository| !claims.cover(&tree.work_tree.join(".git"));
    let mut entered: BTreeMap<PathBuf, (Repository, Vec<&Write>)> = BTreeMap::new();
    for write in writes {
        if let Some(tree) = holding(&write.path, repo).filter(is_users) {
            entered.entry(tree.work_tree.clone()).or_insert((tree, Vec::new())).1.push(write);
        }
    }
    let by_removal = removed(writes, repo).filter(is_users).filter_map(|tree| lost_with(&tree, repo, claims));
    by_removal.chain(entered.values().flat_map(|(tree, writes)| lost_inside(tree, writes, claims))).collect()
}

/// The work tree of `repo` that has `path` inside it.
pub fn holding(path: &Path, repo: &Repository) -> Option<Repository> {
    Repository::discover(path.parent()?).filter(|tree| tree.common_dir == repo.common_dir)
}

fn removed(writes: &[&Write], repo: &Repository) -> impl Iterator<Item = Repository> {
    let removals: Vec<_> = writes.iter().filter(|write| write.kind == WriteKind::Remove).collect();
    let mut trees = if removals.is_empty() { Vec::new() } else { repo.linked_trees() };
    trees.retain(|tree| removals.iter().any(|write| write.hits(tree)));
    trees.into_iter().filter_map(|tree| Repository::at(&tree))
}

/// What goes with `tree` as a whole.
fn lost_with(tree: &Repository, repo: &Repository, claims: &Claims) -> Option<Loss> {
    let root = &tree.work_tree;
    let found = tree.uncommitted().unwrap_or_default();
    if !found.dirty.is_empty() || !ignored::in_tree(root, &found.ignored, claims).is_empty() {
        return Some(Loss::WorkTree(root.clone()));
    }
    history::is_held_by_head_alone(tree, repo).then(|| Loss::DetachedCommits(root.clone()))
}

fn lost_inside(tree: &Repository, writes: &[&Write], claims: &Claims) -> Vec<Loss> {
    let root = tree.work_tree.as_path();
    let found = tree.uncommitted().unwrap_or_default();
    let is_hit = |path: &Path| writes.iter().any(|write| history::reaches(write, path));

    let ignored: Vec<_> = found.ignored.iter().map(|entry| root.join(entry)).collect();
    let is_ignored = |write: &&&Write| ignored.iter().any(|entry| write.path.starts_with(entry));
    let to_ignored: Vec<_> = writes.iter().filter(is_ignored).map(|write| (*write, root)).collect();
    let mut files = ignored::hit_by(&to_ignored, claims);
    if files.is_empty() {
        // A folder that git does not ignore may hold a file that it does.
        files.extend(ignored::in_tree(root, &found.ignored, claims).into_iter().filter(|file| is_hit(file)));
    }

    let mut dirty = found.dirty.iter().map(|file| root.join(file));
    let loses_work = dirty.any(|file| is_hit(&file) && claims.is_older_than_phase(&file));
    files.into_iter().map(Loss::IgnoredFile).chain(loses_work.then(|| Loss::WorkTree(root.into()))).collect()
}
