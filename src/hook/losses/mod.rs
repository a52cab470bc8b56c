//! What a call would destroy that no commit can bring back: ignored files, and git's own records.
//!
//! Nothing here runs unless a call in a read-only phase writes to an ignored path or changes git's records.

pub mod claims;
pub mod history;
pub mod ignored;
mod rebuildable;

use std::path::Path;

use self::claims::Claims;
use crate::git::Repository;
use crate::pipeline::run::Run;
use crate::rules::Facts;
use crate::rules::read_only::Loss;
use crate::shell::{Write, WriteKind};

/// The losses of the upcoming call, among the writes and changes that R1 would otherwise let through.
pub fn of_call(run: &Run, facts: &Facts) -> Vec<Loss> {
    let claims = Claims::of(run, facts);
    let mut losses = Vec::new();
    let mut outside = Vec::new();
    let mut inside = Vec::new();
    for write in facts.writes().filter(|write| facts.scratch.contains(&write.path)) {
        match tree_holding(&write.path, run, facts) {
            Some(tree) => inside.push((write, tree)),
            None => outside.push(write),
        }
    }
    losses.extend(ignored::hit_by(&inside, &claims).into_iter().map(Loss::IgnoredFile));
    if let Some(repo) = &run.root.repo {
        losses.extend(history::lost_by_call(repo, facts));
        losses.extend(removed_work_trees(&outside, repo, &claims));
    }
    losses
}

/// Remembers the scratch paths that the upcoming call creates, so that later calls may change them.
pub fn claim_new_paths(run: &Run, facts: &Facts) {
    let claims = Claims::of(run, facts);
    claims.open();
    let is_worth_claiming = |write: &&Write| {
        let is_in_project = tree_holding(&write.path, run, facts);
        match write.kind {
            WriteKind::Remove => false,
            WriteKind::Within => true,
            // In a temporary folder only work trees are protected, and those are made by writing within.
            WriteKind::File | WriteKind::Folder => is_in_project.is_some_and(|tree| {
                !rebuildable::is_known_by_name(&write.path, tree) && write.path.symlink_metadata().is_err()
            }),
        }
    };
    let writes = facts.writes().filter(|write| facts.scratch.contains(&write.path));
    writes.filter(is_worth_claiming).for_each(|write| claims.add(write.known_part()));
}

fn tree_holding<'a>(path: &Path, run: &'a Run, facts: &'a Facts) -> Option<&'a Path> {
    [run.root.tree(), facts.project.root.tree()].into_iter().find(|tree| path.starts_with(tree))
}

/// The repository's other work trees that lie in a temporary folder, and would go with work still in them.
fn removed_work_trees(writes: &[&Write], repo: &Repository, claims: &Claims) -> Vec<Loss> {
    let removals: Vec<_> = writes.iter().filter(|write| write.kind == WriteKind::Remove).collect();
    if removals.is_empty() {
        return Vec::new();
    }
    let holds_work = |tree: &Path| {
        let Some(Ok(found)) = Repository::at(tree).map(|linked| linked.uncommitted()) else { return false };
        !found.dirty.is_empty() || !ignored::in_tree(tree, &found.ignored, claims).is_empty()
    };
    let mut trees = repo.linked_trees();
    trees.retain(|tree| removals.iter().any(|write| write.hits(tree)));
    trees.retain(|tree| !claims.cover(&tree.join(".git")) && holds_work(tree));
    trees.into_iter().map(Loss::WorkTree).collect()
}
