//! What the next batch commit holds, and what it is called.

use super::{Engine, Transition};
use crate::pipeline::definition::Phase;
use crate::pipeline::task_list;
use crate::pipeline::tasks::{Task, TaskId};
use crate::words::some_of;

#[derive(Debug)]
pub struct Batch {
    pub message: String,
    /// As the tasks and their notes spell them.
    pub declared: Vec<String>,
}

impl Engine<'_> {
    pub fn committed(&mut self) -> Transition {
        self.state.needs_batch_commit = false;
        self.state.engine.batch.clear();
        Ok(())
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
        let message = match tasks[..] {
            [] => format!("{} ({})", self.request().title(), phase.map_or("", |phase| &phase.id)),
            [task] if !task.title.is_empty() => task.title.clone(),
            _ => message_for_several(&ids, &tasks),
        };
        Batch { message, declared }
    }

    /// A phase of tasks commits between its batches; any other has already been left.
    fn committing_phase(&self) -> Option<&Phase> {
        let (earlier, from_here) = self.pipeline.split_at(&self.state.current_phase);
        let current = from_here.first().filter(|phase| phase.commits && phase.tasks.is_some());
        current.or_else(|| earlier.iter().rfind(|phase| phase.commits))
    }
}

fn message_for_several(ids: &[TaskId], tasks: &[&Task]) -> String {
    let titles: String = tasks.iter().map(|task| format!("\n- {}", task.title)).collect();
    format!("Implement tasks {}\n{titles}", some_of(ids.iter().map(ToString::to_string), 10))
}
