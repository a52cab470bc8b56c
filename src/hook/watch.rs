//! Before-and-after snapshots of a work tree, for calls whose effects cannot be known. A snapshot can be
//! large and lasts for one call, so it is a file of its own rather than a ledger entry.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::losses::claims::{self, Claims};
use super::losses::history::Tips;
use super::losses::ignored;
use crate::base::digest::Digest;
use crate::base::ids::{CallId, RuleName, RunId};
use crate::base::time::{DAY, Time};
use crate::git::{HeadMoves, Repository, Uncommitted};
use crate::project::Root;
use crate::rules::event::{Call, Tool};
use crate::rules::{Facts, Loss, Observation, Watched};
use crate::sys::file_info::FileInfo;
use crate::sys::files;

const FOLDER: &str = "watch-v1";
/// Without git there is no index to consult, so only this many files are compared.
const MOST_WALKED: usize = 20_000;
/// The endings of ignored files that an editor or a database rewrites while it only reads.
const REWRITTEN_ON_READING: [&str; 5] = [".idea/workspace.xml", ".swp", "-wal", "-shm", "-journal"];

#[derive(Serialize, Deserialize)]
struct TreeSnapshot {
    run: RunId,
    root: PathBuf,
    /// The rules that will judge the difference.
    rules: Vec<RuleName>,
    branch: Option<String>,
    head: Option<String>,
    reflog: Option<u64>,
    /// The changed and untracked files, each with its stamp.
    files: Option<BTreeMap<String, Digest>>,
    /// The ignored files that cannot be rebuilt, likewise.
    #[serde(default)]
    precious: BTreeMap<String, Digest>,
    #[serde(default)]
    claims: Claims,
    tips: Option<Tips>,
}

/// Takes the "before" snapshot of each run's tree, for the rules listed with it.
pub fn begin(watched: Vec<Watched>, facts: &Facts) -> Result<()> {
    let Some(path) = facts.event.call().and_then(|call| file_of(call, facts)) else { return Ok(()) };
    let snapshots: Vec<_> = watched.into_iter().map(|watched| TreeSnapshot::take(watched, facts)).collect();
    // Truncating an earlier snapshot instead would make the file system flush it.
    fs::remove_file(&path).ok();
    let (mut file, _) = files::open_record(&path)?;
    Ok(file.write_all(&serde_json::to_vec(&snapshots)?)?)
}

/// What has changed since the "before" snapshot, if this event ends a call that has one.
pub fn finish(facts: &Facts) -> Vec<Observation> {
    let Some(call) = facts.event.ended_call() else { return Vec::new() };
    let Some((bytes, path)) = file_of(call, facts).and_then(|path| Some((files::read(&path).ok()?, path)))
    else {
        return Vec::new();
    };
    let began = path.metadata().and_then(|file| file.modified()).ok();
    if !facts.manual {
        fs::remove_file(path).ok();
    }
    let snapshots: Vec<TreeSnapshot> = serde_json::from_slice(&bytes).unwrap_or_default();
    snapshots.into_iter().map(|snapshot| snapshot.compare(began, facts)).collect()
}

/// Removes the snapshots of calls that were denied, and so never had an "after", and old claims.
pub fn sweep(facts: &Facts) {
    claims::sweep(facts);
    let Some(folder) = facts.project.records.as_ref().map(|records| records.join(FOLDER)) else { return };
    let is_old = |entry: &fs::DirEntry| {
        entry
            .metadata()
            .and_then(|file| file.modified())
            .is_ok_and(|at| facts.now.seconds_since(Time::from(at)) > DAY)
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_old) {
        fs::remove_file(entry.path()).ok();
    }
}

pub(super) fn file_of(call: &Call, facts: &Facts) -> Option<PathBuf> {
    let text = match &call.tool {
        Tool::Shell(command) => command,
        Tool::External | Tool::OtherShell => &call.name,
        _ => return None,
    };
    let name = Digest::of(&(&facts.caller.session, call.id.as_ref().map_or(text, |CallId(id)| id)));
    Some(facts.project.records.as_ref()?.join(FOLDER).join(name.to_string()))
}

impl TreeSnapshot {
    fn take(Watched { run, rules }: Watched, facts: &Facts) -> Self {
        let repo = run.root.repo.as_ref();
        let compares_files = rules.iter().any(|(_, compares_files)| *compares_files);
        let found = compares_files.then(|| uncommitted(&run.root)).flatten();
        let claims = Claims::of(&run, facts);
        if compares_files {
            claims.open();
        }
        let precious =
            found.iter().flat_map(|found| ignored::in_tree(run.root.tree(), &found.ignored, &claims));
        let stamped =
            |path: PathBuf| (path.to_string_lossy().into_owned(), stamp(&run.root.tree().join(path)));
        Self {
            precious: precious.map(stamped).collect(),
            files: found.map(|found| found.dirty.into_iter().map(stamped).collect()),
            claims,
            tips: repo.filter(|_| compares_files).map(Tips::of),
            head: repo.and_then(Repository::head_commit),
            reflog: repo.and_then(Repository::reflog_mark),
            branch: run.checked_out,
            root: run.root.path,
            run: run.id,
            rules: rules.into_iter().map(|(rule, _)| rule.into()).collect(),
        }
    }

    /// `began` is when the snapshot was stored, by the file system's clock.
    fn compare(self, began: Option<SystemTime>, facts: &Facts) -> Observation {
        let root = Root::at(self.root.clone());
        let repo = root.repo.as_ref();
        let (branch, head) = (repo.and_then(Repository::branch), repo.and_then(Repository::head_commit));
        let left_branch = branch != self.branch;
        let moves = repo.and_then(|repo| repo.head_moves(self.branch.as_deref(), self.reflog));
        let HeadMoves { has_committed, committed_on, visited, .. } = moves.unwrap_or(HeadMoves {
            has_committed: !left_branch && head != self.head,
            ..HeadMoves::default()
        });
        let visited = branch.filter(|_| left_branch).into_iter().chain(visited).collect();
        let found = self.files.as_ref().and_then(|_| uncommitted(&root)).unwrap_or_default();
        if let Some(began) = began.filter(|_| !facts.manual) {
            self.claim_new_files(&root, &found.ignored, began);
        }
        Observation {
            changed_with_head: self.outside_workspaces(self.changed_with_head(repo, head), &root, facts),
            wrote: self.outside_workspaces(self.written(&root, found.dirty), &root, facts),
            lost: self.lost(repo, facts),
            committed: has_committed,
            committed_on,
            visited,
            left_branch,
            branch: self.branch,
            run: self.run,
            rules: self.rules,
        }
    }

    fn claim_new_files(&self, root: &Root, ignored: &[PathBuf], began: SystemTime) {
        for file in ignored::in_tree(root.tree(), ignored, &self.claims) {
            if !self.precious.contains_key(&*file.to_string_lossy()) {
                self.claims.add_appeared(&file, began);
            }
        }
    }

    fn lost(&self, repo: Option<&Repository>, facts: &Facts) -> Vec<Loss> {
        let changes_by_itself = |path: &str| {
            facts.client.rewrites(Path::new(path))
                || REWRITTEN_ON_READING.iter().any(|ending| path.ends_with(ending))
        };
        let watched =
            self.precious.iter().filter(|(path, _)| !changes_by_itself(path) && !path.contains('\u{fffd}'));
        let altered = watched.filter(|(path, old)| stamp(Path::new(path)) != **old);
        let files =
            altered.map(|(path, _)| PathBuf::from(path)).filter(|path| !self.is_in_workspace(path, facts));
        let history = self.tips.iter().zip(repo).flat_map(|(tips, repo)| tips.lost(repo));
        files.map(Loss::IgnoredFile).chain(history).collect()
    }

    fn is_in_workspace(&self, path: &Path, facts: &Facts) -> bool {
        let mut workspaces = facts.runs.unfinished.iter().map(|run| &run.id).chain([&self.run]);
        workspaces.any(|workspace| path.starts_with(&workspace.0))
    }

    fn changed_with_head(&self, repo: Option<&Repository>, head: Option<String>) -> Vec<PathBuf> {
        match (repo, &self.head, &head) {
            (Some(repo), Some(old), Some(new)) if self.files.is_some() && old != new => {
                repo.files_between(old, new).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// The files that have become `dirty`, or were so and have changed again.
    fn written(&self, root: &Root, mut dirty: Vec<PathBuf>) -> Vec<PathBuf> {
        let Some(before) = &self.files else { return Vec::new() };
        dirty.retain(|path| !before.contains_key(&*path.to_string_lossy()));
        let altered = before
            .iter()
            .filter(|(path, old)| stamp(&root.tree().join(path)) != **old && !path.contains('\u{fffd}'));
        dirty.extend(altered.map(|(path, _)| PathBuf::from(path)));
        dirty
    }

    /// Makes paths from the top of the work tree absolute, and leaves out those in a workspace.
    fn outside_workspaces(&self, paths: Vec<PathBuf>, root: &Root, facts: &Facts) -> Vec<PathBuf> {
        let absolute = paths.into_iter().map(|path| root.tree().join(path));
        absolute.filter(|path| !self.is_in_workspace(path, facts)).collect()
    }
}

/// What git reports as changed, untracked or ignored; without git, every file.
fn uncommitted(root: &Root) -> Option<Uncommitted> {
    match &root.repo {
        Some(repo) => repo.uncommitted().ok(),
        None => files::walk(&root.path, MOST_WALKED, |_| false)
            .map(|dirty| Uncommitted { dirty, ignored: Vec::new() }),
    }
}

fn stamp(path: &Path) -> Digest {
    // A folder here is a nested repository, whose times change with its own bookkeeping.
    FileInfo::at(path).ok().filter(|file| !file.is_folder()).map(|file| file.stamp()).unwrap_or_default()
}
