//! Before-and-after pictures of a work tree, for calls whose effects cannot be known. A picture can be
//! large and lasts for one call, so it is a file of its own rather than a ledger entry.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::files;
use crate::git::Repository;
use crate::ledger::CallId;
use crate::pipeline::run::{Run, RunId};
use crate::project::Root;
use crate::rules::event::{Call, Tool};
use crate::rules::{Facts, Observation, RuleId};
use crate::time::{DAY, Time};

const FOLDER: &str = "watch-v1";
/// Without git there is no index to consult, so only this many files are compared.
const MOST_WALKED: usize = 20_000;
/// The reflog messages of the commands that R2 forbids.
const COMMITTING: [&str; 7] = ["commit", "merge", "cherry-pick", "revert", "am", "rebase", "pull"];

#[derive(Serialize, Deserialize)]
struct Picture {
    run: RunId,
    root: PathBuf,
    rules: Vec<RuleId>,
    branch: Option<String>,
    head: Option<String>,
    reflog: Option<u64>,
    /// The files that git does not vouch for, each with its size and times.
    files: Option<BTreeMap<String, Digest>>,
}

/// Takes the "before" picture of each run's tree, for the rules listed with it.
pub fn begin(watched: Vec<(Run, Vec<RuleId>)>, facts: &Facts) -> Result<()> {
    let Some(path) = facts.event.call().and_then(|call| file_of(call, facts)) else { return Ok(()) };
    let pictures: Vec<_> = watched.into_iter().map(|(run, rules)| Picture::take(run, rules)).collect();
    // Truncating an earlier picture instead would make the file system flush it.
    fs::remove_file(&path).ok();
    let (mut file, _) = files::open_record(&path, OFlags::WRONLY)?;
    Ok(file.write_all(&serde_json::to_vec(&pictures)?)?)
}

/// What has changed since the "before" picture, if this event ends a call that has one.
pub fn finish(facts: &Facts) -> Vec<Observation> {
    let Some(call) = facts.event.ended_call() else { return Vec::new() };
    let Some((bytes, path)) = file_of(call, facts).and_then(|path| Some((files::read(&path).ok()?, path)))
    else {
        return Vec::new();
    };
    if !facts.manual {
        fs::remove_file(path).ok();
    }
    let pictures: Vec<Picture> = serde_json::from_slice(&bytes).unwrap_or_default();
    pictures.into_iter().map(|picture| picture.compare(facts)).collect()
}

/// Removes the pictures of calls that were denied, and so never had an "after".
pub fn sweep(facts: &Facts) {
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

fn file_of(call: &Call, facts: &Facts) -> Option<PathBuf> {
    let Tool::Shell(command) = &call.tool else { return None };
    let name = Digest::of(&(&facts.session, call.id.as_ref().map_or(command, |CallId(id)| id)));
    Some(facts.project.records.as_ref()?.join(FOLDER).join(name.to_string()))
}

impl Picture {
    fn take(run: Run, rules: Vec<RuleId>) -> Self {
        let repo = run.root.repo.as_ref();
        let files = rules.contains(&RuleId::ReadOnly).then(|| unvouched(&run.root)).flatten();
        let stamped =
            |path: PathBuf| (path.to_string_lossy().into_owned(), stamp(&run.root.tree().join(path)));
        Self {
            files: files.map(|files| files.into_iter().map(stamped).collect()),
            head: repo.and_then(Repository::head_commit),
            reflog: repo.and_then(Repository::reflog_mark),
            branch: run.checked_out,
            root: run.root.path,
            run: run.id,
            rules,
        }
    }

    fn compare(self, facts: &Facts) -> Observation {
        let root = Root::at(self.root.clone());
        let repo = root.repo.as_ref();
        let (branch, head) = (repo.and_then(Repository::branch), repo.and_then(Repository::head_commit));
        let moves = repo.and_then(|repo| repo.reflog_since(self.reflog.unwrap_or(0)).ok());
        let left_branch = branch != self.branch;
        let committed = match &moves {
            Some(moves) => moves.iter().any(|message| makes_commit(message)),
            None => !left_branch && head != self.head,
        };
        let visited = moves.iter().flatten().filter_map(|message| destination(message));
        let mut visited = branch.as_deref().filter(|_| left_branch).into_iter().chain(visited);
        let forbids = |rule| self.rules.contains(&rule);
        Observation {
            wrote: self.written(&root, head.as_deref(), facts),
            committed: committed && forbids(RuleId::ParallelCommit),
            visited_protected: visited
                .find(|name| forbids(RuleId::ProtectedBranch) && facts.config().protects(name))
                .map(str::to_owned),
            left_branch,
            branch: self.branch,
            run: self.run,
        }
    }

    fn written(&self, root: &Root, head: Option<&str>, facts: &Facts) -> Vec<PathBuf> {
        let Some(before) = &self.files else { return Vec::new() };
        let mut suspects = unvouched(root).unwrap_or_default();
        if let (Some(repo), Some(old), Some(new)) =
            (&root.repo, &self.head, head.filter(|_| head != self.head.as_deref()))
        {
            suspects.extend(repo.files_between(old, new).unwrap_or_default());
        }
        suspects.retain(|path| !before.contains_key(&*path.to_string_lossy()));
        let altered = before
            .iter()
            .filter(|(path, old)| stamp(&root.tree().join(path)) != **old && !path.contains('\u{fffd}'));
        suspects.extend(altered.map(|(path, _)| PathBuf::from(path)));
        let is_exempt = |path: &PathBuf| {
            let workspaces = facts.runs.unfinished.iter().map(|run| &run.id).chain([&self.run]);
            workspaces.into_iter().any(|workspace| path.starts_with(&workspace.0))
        };
        let mut written: Vec<_> =
            suspects.iter().map(|path| root.tree().join(path)).filter(|path| !is_exempt(path)).collect();
        written.sort();
        written.dedup();
        written
    }
}

fn makes_commit(reflog_message: &str) -> bool {
    let (action, outcome) = reflog_message.split_once(": ").unwrap_or((reflog_message, ""));
    let only_moves = outcome.eq_ignore_ascii_case("fast-forward")
        || ["(start)", "(finish)", "(abort)"].iter().any(|step| action.ends_with(step));
    action.split(' ').next().is_some_and(|verb| COMMITTING.contains(&verb)) && !only_moves
}

/// The branch that a reflog message says HEAD went to.
fn destination(reflog_message: &str) -> Option<&str> {
    let (from, to) = reflog_message.strip_prefix("checkout: moving from ")?.split_once(" to ")?;
    (from != to).then(|| to.trim_start_matches("origin/"))
}

/// What git reports as changed or untracked; without git, every file.
fn unvouched(root: &Root) -> Option<Vec<PathBuf>> {
    match &root.repo {
        Some(repo) => repo.dirty_files().ok(),
        None => files::walk(&root.path, MOST_WALKED, |_| false),
    }
}

fn stamp(path: &Path) -> Digest {
    // A folder here is a nested repository, whose times change with its own bookkeeping.
    let file = path.symlink_metadata().ok().filter(|file| !file.is_dir());
    Digest::of(&file.map(|file| (file.ino(), file.mode(), file.len(), file.mtime(), file.mtime_nsec())))
}
