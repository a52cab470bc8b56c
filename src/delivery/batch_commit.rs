//! The commit after a phase or a batch of tasks, which holds the agents' work and nothing else.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::author::Author;
use super::left_out::{self, list};
use super::message::Topic;
use super::survey::Change;
use super::tracker::ChangeTracker;
use super::{Delivery, TRY_AGAIN};
use crate::base::words::some_of;
use crate::git::{Draft, Repository};
use crate::pipeline::engine::{Batch, BatchTitle};

/// The files that a batch's tasks list, relative to the work tree.
struct Listed {
    /// Files and folders.
    names: Vec<String>,
    patterns: Vec<String>,
}

impl Listed {
    fn of(batch: &Batch, tracker: &ChangeTracker, repo: &Repository) -> Self {
        // `src/[id].rs` is a name if there is or was such a file, and a pattern only otherwise.
        let is_name = |claim: &String| {
            repo.work_tree.join(claim).exists()
                || tracker.changes.iter().any(|change| change.path.starts_with(claim))
        };
        let (names, patterns) =
            batch.declared.iter().filter_map(|path| tracker.in_tree(path)).partition(is_name);
        Self { names, patterns }
    }

    fn has(&self, file: &Path) -> bool {
        self.names.iter().any(|name| file.starts_with(name))
            || self
                .patterns
                .iter()
                .any(|pattern| fast_glob::glob_match(pattern, file.as_os_str().as_encoded_bytes()))
    }
}

impl Delivery<'_> {
    /// Returns what there is to say.
    pub fn commit_batch(&self, batch: &Batch) -> Result<Vec<String>> {
        let Some(repo) = &self.run.root.repo else { return Ok(Vec::new()) };
        let commit = || {
            let mut tracker = self.tracker(repo)?;
            let listed = Listed::of(batch, &tracker, repo);
            let is_tasks = |change: &Change| change.known.author.is_committed(listed.has(&change.path));
            let committed = self.commit_changes(&mut tracker, repo, batch, &is_tasks)?;
            tracker.reassign(|change| change.known.author.unlisted())?;
            let done = (!committed.is_empty()).then(|| format!("Committed {}.", list(&committed)));
            anyhow::Ok(done.into_iter().chain(left_out::of_agents(&tracker)).collect())
        };
        commit().map_err(|cause| anyhow::anyhow!("cannot make the batch commit: {cause:#}\n{TRY_AGAIN}"))
    }

    /// Gives the files that the commit really holds.
    fn commit_changes(
        &self,
        tracker: &mut ChangeTracker,
        repo: &Repository,
        batch: &Batch,
        is_tasks: &dyn Fn(&Change) -> bool,
    ) -> Result<Vec<PathBuf>> {
        tracker.reassign(|change| if is_tasks(change) { Author::Task } else { change.known.author })?;
        let taken: Vec<_> = (tracker.changes.iter())
            .filter(|change| {
                change.known.author == Author::Task && left_out::obstacle(change, tracker).is_none()
            })
            .map(|change| change.path.clone())
            .collect();
        if taken.is_empty() {
            return Ok(taken);
        }
        self.own_branch(repo)?;
        let draft = Draft::of_head(repo)?;
        let message = self.message(topic_of(&batch.title, &taken), repo, &draft)?;
        let outcome = draft.commit(&taken, &["--cleanup=whitespace", "--message", &message]);
        tracker.look_after_commit()?;
        if outcome.is_err() {
            // A hook that refuses a commit may have reformatted its files, which are the task's work still.
            let taken = BTreeSet::from_iter(taken);
            tracker.reassign(|change| {
                if taken.contains(&change.path) { Author::Task } else { change.known.author }
            })?;
        }
        outcome
    }
}

fn topic_of(title: &BatchTitle, files: &[PathBuf]) -> Topic {
    match title {
        BatchTitle::Tasks(titles) => Topic::of_tasks(titles.clone()),
        BatchTitle::Request(title) => Topic::named(title.clone()),
        BatchTitle::FollowUp { phase } => {
            let names = files.iter().filter_map(|file| file.file_name()).map(|name| name.to_string_lossy());
            Topic::named(format!("Update {} in {phase}", some_of(names, 2)))
        }
    }
}
