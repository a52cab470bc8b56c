//! What is lost from git's own records: objects, stashes and refs that are not merged.
//!
//! A branch, a tag or another ref counts as merged while another ref holds all its commits, or the last fetch has brought them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::claims::Claims;
use super::git_files;
use crate::git::Repository;
use crate::git::refs::{BRANCHES, Refs, STASH};
use crate::rules::Loss;
use crate::shell::{Analysis, Effect, HistoryChange, Repo, Write, WriteKind};
use crate::sys::files;

/// Each ref costs a git process, and a few are enough to name in a block.
const MOST_NAMED: usize = 4;
/// Refs that git keeps for itself, or that a fetch brings back.
const PASSING_REFS: [&str; 4] = ["refs/remotes/", "refs/prefetch/", "refs/bisect/", "refs/rewritten/"];
/// The folders in `.git` whose files are content: objects, large files, and the repositories of submodules.
const STORES: [&str; 3] = ["objects", "lfs/objects", "modules"];

/// What the upcoming call would destroy in `repo` and its submodules, through git or by writing in `.git`.
pub fn lost_by_call(
    repo: &Repository,
    analysis: &Analysis,
    free_writes: &[&Write],
    claims: &Claims,
) -> Vec<Loss> {
    let mut calls = BTreeMap::new();
    for effect in analysis.effects() {
        let concerned = match effect {
            Effect::History { repo: Repo::WorkTree(tree), .. } => Repository::at(tree),
            Effect::Write(write) if write.path.starts_with(&repo.common_dir) => {
                Some(holder(&write.path, repo))
            }
            // The main checkout may lie in a temporary folder.
            Effect::Write(write) if write.hits(&repo.common_dir) && free_writes.contains(&write) => {
                Some(repo.clone())
            }
            _ => None,
        };
        let Some(concerned) = concerned.filter(|it| it.common_dir.starts_with(&repo.common_dir)) else {
            continue;
        };
        let call = calls.entry(concerned.common_dir.clone()).or_insert_with(|| Patches::to(concerned));
        match effect {
            Effect::History { change, .. } => call.by_git.push(change),
            Effect::Write(write) if write.kind != WriteKind::Folder => call.writes.push(write),
            _ => {}
        }
    }
    calls.values().flat_map(|call| call.losses(claims)).collect()
}

/// The repository whose records hold `path`: `repo` itself, or a submodule's inside it.
fn holder(path: &Path, repo: &Repository) -> Repository {
    let modules = repo.common_dir.join("modules");
    let mut folders = path.ancestors().take_while(|folder| folder.starts_with(&modules));
    match folders.find(|folder| folder.join("objects").is_dir() && folder.join("HEAD").is_file()) {
        // Git finds a repository from inside its records too.
        Some(own) => Repository { work_tree: own.into(), git_dir: own.into(), common_dir: own.into() },
        None => repo.clone(),
    }
}

/// All that one call does to one repository. It is judged together, since two branches may hold each
/// other's commits.
struct Patches<'a> {
    repo: Repository,
    by_git: Vec<&'a HistoryChange>,
    writes: Vec<&'a Write>,
}

impl Patches<'_> {
    fn to(repo: Repository) -> Self {
        Self { repo, by_git: Vec::new(), writes: Vec::new() }
    }

    fn losses(&self, claims: &Claims) -> Vec<Loss> {
        let mut losses = Vec::new();
        if self.by_git.contains(&&HistoryChange::Prune) {
            losses.push(Loss::UnreachableObjects);
        }
        if self.writes.iter().any(|write| self.hits_objects(write)) {
            losses.push(Loss::Objects);
        }
        if self.reaches_stashes() && !self.repo.stashes().is_empty() {
            losses.push(Loss::Stash);
        }
        losses.extend(self.lost_refs());
        losses.extend(git_files::hit_by(&self.writes, &self.repo, claims).into_iter().map(Loss::GitFile));
        losses
    }

    fn hits_objects(&self, write: &Write) -> bool {
        let target = write.known_part();
        STORES.map(|store| self.repo.common_dir.join(store)).iter().any(|store| {
            let inside = if reaches(write, store) { store } else { target };
            inside.starts_with(store) && holds_content(inside)
        })
    }

    fn reaches_stashes(&self) -> bool {
        let drops = |change: &&HistoryChange| match change {
            HistoryChange::SetRef { name, target } => name == STASH && target.is_none(),
            change => **change == HistoryChange::DropStashes,
        };
        self.by_git.iter().any(drops) || self.overwrites_ref(STASH) || self.overwrites(&self.repo.stash_log())
    }

    fn overwrites(&self, file: &Path) -> bool {
        self.writes.iter().any(|write| reaches(write, file))
    }

    fn overwrites_ref(&self, name: &str) -> bool {
        if self.writes.is_empty() {
            return false;
        }
        match self.repo.ref_table() {
            Some(table) => {
                let is_in_table =
                    |write: &&Write| write.path.starts_with(&table) && holds_content(&write.path);
                self.overwrites(&table) || self.writes.iter().any(is_in_table)
            }
            None => {
                let gets_packed = self.by_git.contains(&&HistoryChange::PackRefs);
                self.overwrites(&self.repo.file_of_ref(name))
                    || (gets_packed && self.overwrites(&self.repo.packed_refs_file()))
            }
        }
    }

    fn lost_refs(&self) -> Vec<Loss> {
        // Of several changes to one ref, the last counts.
        let mut targets = BTreeMap::new();
        for change in &self.by_git {
            if let HistoryChange::SetRef { name, target } = change {
                targets.insert(name, target.as_deref());
            }
        }
        if self.writes.is_empty() && !targets.keys().any(|name| self.repo.has_ref(name)) {
            return Vec::new();
        }
        let before = self.repo.refs("refs/");
        let mut after = before.clone();
        after.retain(|name, _| !self.overwrites_ref(name));
        for (name, target) in targets {
            match target.map(|revision| self.repo.commit_named(revision)) {
                None => drop(after.remove(name)),
                Some(Some(commit)) => drop(after.insert(name.clone(), commit)),
                // Git refuses a revision that names nothing.
                Some(None) => {}
            }
        }
        unmerged(&self.repo, &before, &after)
    }
}

/// Whether `write` may change or remove `path`.
pub fn reaches(write: &Write, path: &Path) -> bool {
    let is_vague =
        write.kind == WriteKind::Within || (write.kind == WriteKind::Remove && write.has_unknown_name());
    write.hits(path) || (is_vague && path.starts_with(write.known_part()))
}

/// Whether `path` is, or holds, a file that git cannot do without or make again.
fn holds_content(path: &Path) -> bool {
    let is_content = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_leftover = name.starts_with("tmp_") || name.starts_with(".tmp-") || name.ends_with(".lock");
        let is_derived =
            matches!(&*name, "packs" | "commit-graph" | "commit-graph-chain" | "multi-pack-index")
                || [".graph", ".bitmap", ".rev", ".keep"].iter().any(|ending| name.ends_with(ending));
        !is_leftover && !is_derived
    };
    if path.is_dir() {
        // A folder too large to list is not all leftovers.
        files::walk(path, 1000, |_| false).is_none_or(|files| files.iter().any(|file| is_content(file)))
    } else {
        path.exists() && is_content(path)
    }
}

/// The refs of `before` that have commits which no ref of `after` holds.
fn unmerged(repo: &Repository, before: &Refs, after: &Refs) -> Vec<Loss> {
    let fetched = repo.last_fetched();
    let keepers = keepers(after, &fetched);
    let is_lasting = |name: &str| name != STASH && !PASSING_REFS.iter().any(|start| name.starts_with(start));
    let moved: Vec<_> =
        before.iter().filter(|(name, tip)| is_lasting(name) && after.get(*name) != Some(tip)).collect();
    // One question settles it for any number of merged refs.
    let tips: Vec<_> = moved.iter().map(|(_, tip)| tip.as_str()).collect();
    if !repo.any_unmerged(&tips, &keepers) {
        return Vec::new();
    }
    let lost = moved.into_iter().filter(|(_, tip)| repo.any_unmerged(&[tip], &keepers));
    let loss = |(name, tip): (&String, &String)| match name.strip_prefix(BRANCHES) {
        Some(branch) => Loss::Branch { name: branch.to_owned(), tip: tip.clone() },
        None => Loss::Ref(name.clone()),
    };
    lost.take(MOST_NAMED).map(loss).collect()
}

/// Whether the work tree `other` is detached at a commit that neither a ref nor the HEAD of `repo` holds.
pub fn is_held_by_head_alone(other: &Repository, repo: &Repository) -> bool {
    let Some(head) = other.head_commit().filter(|_| other.branch().is_none()) else { return false };
    let elsewhere = [repo.last_fetched(), other.last_fetched(), Vec::from_iter(repo.head_commit())].concat();
    repo.any_unmerged(&[&head], &keepers(&repo.refs("refs/"), &elsewhere))
}

/// The commits whose history is safe.
fn keepers<'a>(refs: &'a Refs, others: &'a [String]) -> Vec<&'a str> {
    let tips = refs.iter().filter(|(name, _)| *name != STASH).map(|(_, tip)| tip);
    tips.chain(others).map(String::as_str).collect()
}

/// The branches and stashes before a call whose effects are unknown.
#[derive(Serialize, Deserialize)]
pub struct Tips {
    branches: Refs,
    stashes: Vec<String>,
}

impl Tips {
    pub fn of(repo: &Repository) -> Self {
        Self { branches: repo.refs(BRANCHES), stashes: repo.stashes() }
    }

    /// What has been lost since.
    pub fn lost(&self, repo: &Repository) -> Vec<Loss> {
        let now = Self::of(repo);
        let mut losses = Vec::new();
        if self.stashes.iter().any(|stash| !now.stashes.contains(stash)) {
            losses.push(Loss::Stash);
        }
        if now.branches != self.branches {
            losses.extend(unmerged(repo, &self.branches, &repo.refs("refs/")));
        }
        losses
    }
}
