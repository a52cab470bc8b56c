//! Before-and-after snapshots for the user's rules. Only the files that they protect are looked at.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::disk_probe::DiskProbe;
use super::listing::{self, Depth};
use super::watch;
use crate::base::digest::Digest;
use crate::config::Trigger;
use crate::git::{HeadMoves, Repository};
use crate::project::Root;
use crate::project::ground::Ground;
use crate::project::path_set::PathSet;
use crate::rules::{Facts, Probe, Seen};
use crate::shell::Repo;
use crate::sys::env::Env;
use crate::sys::file_info::FileInfo;
use crate::sys::{files, paths};

const MOST_BYTES: u64 = 1 << 28;
/// A larger file is compared by its stamp alone.
const MOST_COMPARED_BYTES: u64 = 1 << 22;

#[derive(Serialize, Deserialize)]
struct Snapshot {
    /// Their places in the config.
    rules: Vec<usize>,
    /// The project's folder, and the work tree that it lies in.
    root: PathBuf,
    tree: PathBuf,
    branch: Option<String>,
    head: Option<String>,
    reflog: Option<u64>,
    mark: Mark,
    files: BTreeMap<String, Digest>,
}

/// What tells that a file has changed.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Mark {
    Stamp,
    /// Dearer, but git writes files anew as they were: in a rebase, or a stash and its pop.
    Content,
}

impl Mark {
    fn of(self, path: &Path) -> Option<Digest> {
        let content =
            matches!(self, Self::Content).then(|| files::read_up_to(path, MOST_COMPARED_BYTES).ok());
        match content.flatten() {
            Some(bytes) => Some(Digest::of_bytes(&bytes)),
            None => Some(FileInfo::at(path).ok()?.stamp()),
        }
    }
}

/// It takes one in each work tree in which the call runs a command.
pub fn begin(rules: &[usize], probe: &DiskProbe) -> Result<()> {
    let (facts, ground) = (probe.facts, probe.ground());
    let Some(path) = file_of(facts) else { return Ok(()) };
    let mut roots = vec![facts.project.gate_root()];
    for root in probe.analysis().commands().filter_map(|command| ground.root_of(command.cwd.as_deref()?)) {
        if roots.iter().all(|known| known.path != root.path) {
            roots.push(root.clone());
        }
    }
    let runs_git = probe.analysis().commands().any(|command| command.program == "git" && !command.only_reads);
    let mark = if runs_git { Mark::Content } else { Mark::Stamp };
    let snapshots =
        Vec::from_iter(roots.into_iter().map(|root| Snapshot::take(root, rules, mark, facts, ground)));
    // Truncating an earlier snapshot instead would make the file system flush it.
    fs::remove_file(&path).ok();
    Ok(files::open_record(&path)?.0.write_all(&serde_json::to_vec(&snapshots)?)?)
}

/// What has changed since the "before" snapshots, if this event ends a call that has any.
pub fn finish(facts: &Facts, env: &Env) -> Vec<Seen> {
    let read = |path: PathBuf| Some((files::read_up_to(&path, MOST_BYTES).ok()?, path));
    let Some((bytes, path)) = file_of(facts).and_then(read) else { return Vec::new() };
    if !facts.manual {
        fs::remove_file(path).ok();
    }
    let ground = Ground::of(&facts.project, env);
    let snapshots: Vec<Snapshot> = serde_json::from_slice(&bytes).unwrap_or_default();
    // A work tree that is gone has taken nothing from the project.
    let left =
        snapshots.into_iter().filter(|snapshot| ground.roots.iter().any(|root| root.path == snapshot.root));
    left.map(|snapshot| snapshot.compare(facts, &ground)).collect()
}

impl Snapshot {
    fn take(root: Root, rules: &[usize], mark: Mark, facts: &Facts, ground: &Ground) -> Self {
        let repo = root.repo.as_ref();
        Self {
            files: protected_files(rules, &root.path, mark, facts, ground),
            mark,
            rules: rules.to_vec(),
            tree: root.tree().to_owned(),
            branch: repo.and_then(Repository::branch),
            head: repo.and_then(Repository::head_commit),
            reflog: repo.and_then(Repository::reflog_mark),
            root: root.path,
        }
    }

    fn compare(self, facts: &Facts, ground: &Ground) -> Seen {
        let repo = Repository::at(&self.tree);
        let moves = repo
            .as_ref()
            .and_then(|repo| repo.head_moves(self.branch.as_deref(), self.reflog))
            .unwrap_or_default();
        let checked_out = repo.map(|repo| self.checked_out(&repo, &moves)).unwrap_or_default();
        let (before, now) = (&self.files, protected_files(&self.rules, &self.root, self.mark, facts, ground));
        let paths = |names: &mut dyn Iterator<Item = &String>| {
            names.map(PathBuf::from).filter(|path| !checked_out.contains(path)).collect()
        };
        let is_changed = |name: &&String| before.get(*name).is_some_and(|old| now.get(*name) != Some(old));
        // A listing that was cut short may lack a file that is still there.
        let is_gone =
            |name: &&String| !now.contains_key(*name) && Path::new(name).symlink_metadata().is_err();
        Seen {
            made: paths(&mut now.keys().filter(|name| !before.contains_key(*name))),
            changed: paths(&mut now.keys().filter(is_changed)),
            deleted: paths(&mut before.keys().filter(is_gone)),
            committed_on: moves.committed_on,
            visited: moves.visited,
            source: Repo::WorkTree(self.tree),
            rules: self.rules,
        }
    }

    /// The files that came with a pull or a switch, which nobody wrote here.
    fn checked_out(&self, repo: &Repository, moves: &HeadMoves) -> BTreeSet<PathBuf> {
        let heads = self
            .head
            .clone()
            .zip(repo.head_commit())
            .filter(|(old, new)| old != new && !moves.has_own_commit);
        let files = heads.and_then(|(old, new)| repo.files_between(&old, &new).ok()).unwrap_or_default();
        files.into_iter().map(|file| repo.work_tree.join(file)).collect()
    }
}

/// Each with its mark. Of the project's work trees, only the one with the folder `here` is looked at.
fn protected_files(
    rules: &[usize],
    here: &Path,
    mark: Mark,
    facts: &Facts,
    ground: &Ground,
) -> BTreeMap<String, Digest> {
    let triggers =
        rules.iter().filter_map(|index| facts.config().rules.get(*index)).flat_map(|rule| &rule.triggers);
    let watched = triggers.filter(|(trigger, _)| matches!(trigger, Trigger::Write | Trigger::Delete));
    let sets =
        Vec::from_iter(watched.map(|(_, patterns)| PathSet::new(patterns, ground, &paths::resolve_in)));
    let mut points = Vec::from_iter(sets.iter().flat_map(PathSet::starting_points));
    // `/lib` may have been meant from the project's root, and the system's is no place to watch then.
    let is_also_inside = |point: &Path| point.iter().nth(1).is_some_and(|first| here.join(first).exists());
    points.retain(|point| {
        ground.root_of(point).map_or_else(|| !is_also_inside(point), |root| root.path == here)
    });
    let is_protected = |path: &Path| sets.iter().any(|set| set.may_have(path));
    let marked = |path: PathBuf| Some((path.to_str()?.to_owned(), mark.of(&path)?));
    listing::files_at(points, Depth::OwnFiles, &is_protected).into_iter().filter_map(marked).collect()
}

fn file_of(facts: &Facts) -> Option<PathBuf> {
    Some(watch::file_of(facts.event.call()?, facts)?.with_extension("rules"))
}
