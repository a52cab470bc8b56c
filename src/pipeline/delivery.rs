//! A run's git work: batch commits, the push before its pull request, and the final commit.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::engine::Batch;
use super::run::{Run, STATE_FILE, SUMMARY_FILE};
use crate::config::Config;
use crate::digest::Digest;
use crate::git::final_commit::{self, FinalCommit, Push};
use crate::git::{Draft, Repository};
use crate::paths;
use crate::words::some_of;

const NO_REPOSITORY: &str = "the project is not a git repository";
pub const LEFT_TO_THE_USER: &str =
    "It is not tried again: to keep the run's summary.md and state.json, commit and push them yourself.";
const TRY_AGAIN: &str = "Put that right, and run `hookgate next` again.";

/// The work tree's changed files, by what a batch commit does with them.
#[derive(Default)]
struct Changed {
    taken: Vec<PathBuf>,
    /// Claimed by a task, but the user had already changed them.
    held_back: Vec<PathBuf>,
    unclaimed: Vec<PathBuf>,
}

/// Commits the changed files that the batch's tasks declared or edited. Returns what there is to say.
pub fn commit_batch(
    run: &Run,
    config: &Config,
    batch: &Batch,
    edited: &BTreeSet<String>,
) -> Result<Vec<String>> {
    let Some(repo) = &run.root.repo else { return Ok(Vec::new()) };
    let claims: Vec<_> =
        batch.declared.iter().chain(edited).filter_map(|path| in_tree(path, run, repo)).collect();
    let Changed { taken, held_back, unclaimed } = sort_changes(run, repo, config, &claims)?;
    if !taken.is_empty() {
        let commit = || {
            final_commit::own_branch(repo, run.branch(), config)?;
            Draft::of_head(repo)?.commit(&taken, &["--message", &batch.message])
        };
        commit().map_err(|cause| anyhow!("cannot make the batch commit: {cause:#}\n{TRY_AGAIN}"))?;
    }
    let notes = [
        ("Committed", taken),
        ("Not committed, because they had uncommitted changes before the run:", held_back),
        ("Not committed, because no task declared or edited them:", unclaimed),
    ];
    let notes = notes.iter().filter(|(_, files)| !files.is_empty());
    Ok(notes.map(|(lead, files)| format!("{lead} {}.", list(files))).collect())
}

/// The changes that were made during the run and are in none of its commits, as a sentence.
pub fn left_behind(run: &Run, config: &Config) -> Option<String> {
    let repo = run.root.repo.as_ref().filter(|_| run.pipeline.phases.iter().any(|phase| phase.commits))?;
    let files = sort_changes(run, repo, config, &[]).ok()?.unclaimed;
    (!files.is_empty())
        .then(|| format!("Changed since the run began, but in none of its commits: {}.", list(&files)))
}

/// What a file is known by: its name, and what stays the same when it is moved. Neither reveals anything.
pub fn file_keys(repo: &Repository, file: &Path) -> Vec<String> {
    let name = Digest::of_bytes(file.as_os_str().as_encoded_bytes());
    let identity = repo.work_tree.join(file).symlink_metadata().ok().map(|file| {
        Digest::of_bytes(format!("{} {}.{}", file.ino(), file.mtime(), file.mtime_nsec()).as_bytes())
    });
    [name].iter().chain(&identity).map(Digest::to_string).collect()
}

fn list(files: &[PathBuf]) -> String {
    some_of(files.iter().map(|file| file.to_string_lossy()), 10)
}

/// `path` as git names it. The whole work tree is too much for a task to claim.
fn in_tree(path: &str, run: &Run, repo: &Repository) -> Option<String> {
    let absolute = paths::resolve_with(&run.root.path, Path::new(path), &|_| None);
    let inside = absolute.strip_prefix(&repo.work_tree).ok()?.to_string_lossy();
    (!inside.is_empty()).then(|| inside.into_owned())
}

fn sort_changes(run: &Run, repo: &Repository, config: &Config, claims: &[String]) -> Result<Changed> {
    let (specs, mut changed) = (run.root.path.join(&config.specs_dir), Changed::default());
    let dirty = repo.dirty_files()?;
    // `src/[id].rs` is a name if there is or was such a file, and a pattern only otherwise.
    let is_name = |claim: &&String| {
        repo.work_tree.join(claim).exists() || dirty.iter().any(|file| file.starts_with(claim))
    };
    let (names, patterns): (Vec<_>, Vec<_>) = claims.iter().partition(is_name);
    for file in dirty.into_iter().filter(|file| !repo.work_tree.join(file).starts_with(&specs)) {
        let is_claimed = names.iter().any(|name| file.starts_with(name))
            || patterns
                .iter()
                .any(|pattern| fast_glob::glob_match(pattern, file.as_os_str().as_encoded_bytes()));
        let was_dirty =
            file_keys(repo, &file).iter().any(|key| run.state.engine.dirty_at_start.contains(key));
        match (is_claimed, was_dirty) {
            (true, false) => changed.taken.push(file),
            (true, true) => changed.held_back.push(file),
            (false, false) => changed.unclaimed.push(file),
            (false, true) => {}
        }
    }
    Ok(changed)
}

pub enum Pushed {
    Yes,
    /// With the reason.
    Nowhere(&'static str),
}

pub fn push(run: &Run, config: &Config) -> Result<Pushed> {
    let Some(repo) = &run.root.repo else { return Ok(Pushed::Nowhere(NO_REPOSITORY)) };
    let failure = |cause: String| {
        anyhow!("{cause}\n{TRY_AGAIN} To leave it to the user, run `hookgate report --failed`.")
    };
    let branch = final_commit::own_branch(repo, run.branch(), config)
        .map_err(|cause| failure(format!("cannot push: {cause:#}")))?;
    match final_commit::publish(repo, &branch, &[]) {
        Push::NoRemote => Ok(Pushed::Nowhere("the repository has no remote")),
        Push::Failed { remote, cause } => {
            Err(failure(format!("cannot push {branch} to {remote}: {cause:#}")))
        }
        _ => Ok(Pushed::Yes),
    }
}

/// What happened, and whether that is trouble.
pub fn final_commit(run: &Run, config: &Config, dry_run: bool) -> (String, bool) {
    let Some(repo) = &run.root.repo else { return (format!("No final commit: {NO_REPOSITORY}"), false) };
    let (workspace, names) = (&run.workspace, &[SUMMARY_FILE, STATE_FILE]);
    let (branch, push) = (run.branch(), !run.state.skip_pr);
    let start_commit = run.state.engine.start_commit.as_deref();
    let outcome = FinalCommit { repo, workspace, names, branch, config, start_commit, push, dry_run }.run();
    (outcome.to_string(), outcome.is_trouble())
}
