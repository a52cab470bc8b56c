//! What a call would destroy that no commit can bring back: ignored files, and git's own records.
//!
//! Nothing here runs unless a call in a read-only phase writes to an ignored path or changes git's records.

pub mod claims;
mod git_files;
pub mod history;
pub mod ignored;
mod rebuildable;
mod work_trees;

use std::path::Path;

use self::claims::Claims;
use crate::pipeline::run::Run;
use crate::rules::{Facts, Loss};
use crate::secrets::has_secret_name;
use crate::shell::{Analysis, Write, WriteKind};

/// The losses of the upcoming call, by its changes to git's records and by its `free_writes`, which are no content.
pub fn of_call(run: &Run, facts: &Facts, analysis: &Analysis, free_writes: &[&Write]) -> Vec<Loss> {
    let claims = Claims::of(run, facts);
    let mut losses = Vec::new();
    let mut outside = Vec::new();
    let mut inside = Vec::new();
    for write in free_writes.iter().copied() {
        match tree_holding(&write.path, run, facts) {
            Some(tree) => inside.push((write, tree)),
            None => outside.push(write),
        }
    }
    losses.extend(ignored::hit_by(&inside, &claims).into_iter().map(Loss::IgnoredFile));
    if let Some(repo) = &run.root.repo {
        losses.extend(history::lost_by_call(repo, analysis, free_writes, &claims));
        losses.extend(work_trees::lost_by(&outside, repo, &claims));
    }
    losses
}

/// Remembers the ignored and temporary paths that the upcoming call creates, so that later calls may change them.
pub fn claim_new_paths(run: &Run, facts: &Facts, free_writes: &[Write]) {
    let claims = Claims::of(run, facts);
    claims.open();
    let is_worth_claiming = |write: &&Write| match write.kind {
        WriteKind::Remove => false,
        WriteKind::Within => true,
        WriteKind::File | WriteKind::Folder => {
            may_be_protected(&write.path, run, facts) && write.path.symlink_metadata().is_err()
        }
    };
    free_writes.iter().filter(is_worth_claiming).for_each(|write| claims.add(write.known_part()));
}

/// In a temporary folder only what lies in a work tree is.
fn may_be_protected(path: &Path, run: &Run, facts: &Facts) -> bool {
    match tree_holding(path, run, facts) {
        Some(tree) => !rebuildable::is_known_by_name(path, tree) || has_secret_name(path),
        None => run.root.repo.as_ref().is_some_and(|repo| work_trees::holding(path, repo).is_some()),
    }
}

fn tree_holding<'a>(path: &Path, run: &'a Run, facts: &'a Facts) -> Option<&'a Path> {
    [run.root.tree(), facts.project.root.tree()].into_iter().find(|tree| path.starts_with(tree))
}
