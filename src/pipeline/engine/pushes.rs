//! A push that waits for a person, and the run's last step.

use super::{Action, Chore, Engine, Transition, Usage};
use crate::pipeline::definition::Step;
use crate::pipeline::state::Status;

const OPTIONS: &[&str] = &["approve", "abandon"];

impl Engine<'_> {
    /// Makes the run wait because of `reasons`, and gives the question.
    pub fn hold_push(&mut self, reasons: &[String]) -> Transition<Action> {
        if self.state.status == Status::Completed {
            self.reopen_last_step();
        }
        let phase = self.current()?;
        self.state.status = Status::AwaitingHuman;
        self.state.engine.push_is_held = true;
        let text = format!(
            "The branch is not pushed yet.\n{}\nOnce you have committed, discarded or mended that, /pipeline goes on. \
             To push the branch as it is, approve.",
            reasons.join("\n")
        );
        Ok(Action::Checkpoint {
            phase: phase.id.clone(),
            name: "push".to_owned(),
            present_to_user: self.with_commands(&text, OPTIONS),
            options: OPTIONS,
            post_method: None,
        })
    }

    /// The push is due again, and will check again.
    pub fn release_push(&mut self) -> Transition {
        self.state.engine.push_is_held = false;
        self.state.status = Status::Pending;
        Ok(())
    }

    pub fn follow_rename(&mut self, branch: String) -> Transition {
        self.state.branch = Some(branch);
        self.state.branch_pushed = false;
        Ok(())
    }

    /// The final commit holds the finished state, so the state is finished first.
    pub fn complete_for_final_commit(&mut self) -> Transition {
        let phase = self.current()?;
        self.redact_tasks();
        self.state.engine.dirty_at_start = None;
        self.chores.push(Chore::OweFinalCommit);
        self.log(&phase.id, &Usage::named("exec"));
        self.advance(phase);
        Ok(())
    }

    /// The state is published, so its tasks hold no credential and no path of this machine.
    pub(super) fn redact_tasks(&mut self) {
        let redactor = self.workspace.redactor();
        for task in self.state.tasks.0.values_mut() {
            task.title = redactor.text(&task.title);
            task.files = task.files.iter().map(|file| redactor.file(file)).collect();
        }
    }

    fn reopen_last_step(&mut self) {
        if let Some(phase) = self.pipeline.phases.iter().rfind(|phase| phase.step == Some(Step::FinalCommit))
        {
            self.state.completed_phases.retain(|id| *id != phase.id);
            self.move_to(&phase.id, Status::Pending);
        }
    }
}
