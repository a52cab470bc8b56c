//! What the next batch commit holds, and what it is called.

use super::{Engine, Transition};
use crate::pipeline::definition::Phase;
use crate::pipeline::task_list;
use crate::pipeline::tasks::Task;

/// The work that one batch commit is for.
#[derive(Debug)]
pub struct Batch {
    pub title: BatchTitle,
    /// The files that the tasks and their notes name, as they spell them.
    pub declared: Vec<String>,
    pub is_gated: bool,
}

/// What a batch commit is named after.
#[derive(Debug)]
pub enum BatchTitle {
    Tasks(Vec<String>),
    /// The request's title, for a phase that does the work itself.
    Request(String),
    /// Its files, for a phase that only touches up what an earlier commit holds.
    FollowUp {
        phase: String,
    },
}

impl Engine<'_> {
    pub fn committed(&mut self) -> Transition {
        self.state.needs_batch_commit = false;
        self.state.engine.batch.clear();
        if self.state.engine.push_is_held { self.release_push() } else { Ok(()) }
    }

    pub(super) fn batch(&self) -> Batch {
        let phase = self.committing_phase();
        let mut ids = self.state.engine.batch.clone();
        // claude-forge asks for a commit without saying for which tasks.
        if ids.is_empty() && phase.is_some_and(|phase| phase.tasks.is_some()) {
            ids = self.state.tasks.ids(Task::is_implemented);
        }
        let tasks: Vec<_> = ids.iter().filter_map(|id| self.state.tasks.get(*id)).collect();
        let mut declared: Vec<_> = tasks.iter().flat_map(|task| task.files.clone()).collect();
        let authors = phase.into_iter().flat_map(|phase| self.pipeline.committed_by(phase));
        for name in authors.flat_map(|author| author.artifacts(&ids)) {
            if let Ok(Some(notes)) = self.workspace.read(&name) {
                declared.extend(task_list::files_in(&notes));
            }
        }
        let titles = tasks.iter().map(|task| task.title.clone()).filter(|title| !title.is_empty());
        Batch {
            title: self.batch_title(titles.collect(), phase),
            declared,
            is_gated: self.commits_only_green(),
        }
    }

    fn batch_title(&self, titles: Vec<String>, phase: Option<&Phase>) -> BatchTitle {
        let follows_commit =
            |phase: &&Phase| self.pipeline.split_at(&phase.id).0.iter().any(|earlier| earlier.commits);
        match phase.filter(follows_commit) {
            _ if !titles.is_empty() => BatchTitle::Tasks(titles),
            Some(phase) => BatchTitle::FollowUp { phase: phase.id.clone() },
            None => BatchTitle::Request(self.public_request().title()),
        }
    }

    /// The phase whose work is to be committed. A phase of tasks commits between its batches; any other has
    /// already been left.
    pub(super) fn committing_phase(&self) -> Option<&Phase> {
        let (earlier, from_here) = self.pipeline.split_at(&self.state.current_phase);
        let current = from_here.first().filter(|phase| phase.commits && phase.tasks.is_some());
        current.or_else(|| earlier.iter().rfind(|phase| phase.commits))
    }
}
