//! A run's git work: batch commits, the push before its pull request, and the final commit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::engine::Batch;
use super::run::Run;
use super::state::file_key;
use crate::config::Config;
use crate::git::final_commit::{self, FinalCommit};
use crate::git::{Draft, Repository};
use crate::paths;
use crate::words::some_of;

/// Commits the changed files that the batch's tasks declared or edited. Returns what there is to say.
pub fn commit_batch(
    run: &Run,
    config: &Config,
    batch: &Batch,
    edited: &BTreeSet<String>,
) -> Result<Vec<String>> {
    let Some(repo) = &run.root.repo else { return Ok(Vec::new()) };
    let in_tree = |path: &str| {
        let absolute = paths::resolve_with(&run.root.path, Path::new(path), &|_| None);
        absolute.strip_prefix(&repo.work_tree).ok().map(Path::to_owned).filter(|path| path != Path::new(""))
    };
    let claims: Vec<_> = batch.declared.iter().chain(edited).filter_map(|path| in_tree(path)).collect();
    let is_claimed = |file: &PathBuf| {
        claims.iter().any(|claim| {
            file.starts_with(claim)
                || fast_glob::glob_match(&*claim.to_string_lossy(), &*file.to_string_lossy())
        })
    };
    let was_dirty = |file: &PathBuf| run.state.engine.dirty_at_start.contains(&file_key(file));
    let specs = run.root.path.join(&config.specs_dir);
    let dirty = repo.dirty_files()?.into_iter().filter(|file| !repo.work_tree.join(file).starts_with(&specs));
    let (claimed, unclaimed): (Vec<_>, Vec<_>) = dirty.partition(is_claimed);
    let (held_back, files): (Vec<_>, Vec<_>) = claimed.into_iter().partition(was_dirty);

    let list = |files: &[PathBuf]| some_of(files.iter().map(|file| file.to_string_lossy()), 10);
    let mut notes = Vec::new();
    if !files.is_empty() {
        final_commit::own_branch(repo, run.branch(), config).context("cannot make the batch commit")?;
        Draft::of_head(repo)?.commit(&files, &["--message", &batch.message])?;
        notes.push(format!("Committed {}.", list(&files)));
    }
    if !held_back.is_empty() {
        notes.push(format!(
            "Not committed, because they had uncommitted changes before the run: {}.",
            list(&held_back)
        ));
    }
    let strays: Vec<_> = unclaimed.into_iter().filter(|file| !was_dirty(file)).collect();
    if !strays.is_empty() {
        notes.push(format!("Not committed, because no task declared or edited them: {}.", list(&strays)));
    }
    Ok(notes)
}

/// Pushes the run's branch. Returns the reason if there is nowhere to push it to.
pub fn push(run: &Run, config: &Config) -> Result<Option<String>> {
    let Some(repo): Option<&Repository> = run.root.repo.as_ref() else {
        return Ok(Some(NO_REPOSITORY.to_owned()));
    };
    let branch = final_commit::own_branch(repo, run.branch(), config).context("cannot push")?;
    match final_commit::publish(repo, &branch, &[], false) {
        final_commit::Push::NoRemote => Ok(Some("the repository has no remote".to_owned())),
        final_commit::Push::Failed { remote, cause } => {
            bail!(
                "cannot push {branch} to {remote}: {cause:#}\nPut that right, and run `hookgate next` again."
            )
        }
        _ => Ok(None),
    }
}

const NO_REPOSITORY: &str = "the project is not a git repository";

/// What happened, and whether that is trouble.
pub fn final_commit(run: &Run, config: &Config, dry_run: bool) -> (String, bool) {
    let Some(repo) = &run.root.repo else { return (format!("No final commit: {NO_REPOSITORY}"), false) };
    let push = !run.state.skip_pr;
    let outcome =
        FinalCommit { repo, workspace: &run.workspace, branch: run.branch(), config, push, dry_run }.run();
    (outcome.to_string(), outcome.is_trouble())
}
