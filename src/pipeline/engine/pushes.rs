//! A push or a commit that waits for a person, and the run's last step.

use super::{Engine, FollowUp, NextAction, Transition, Usage};
use crate::pipeline::definition::BuiltinStep;
use crate::pipeline::state::Status;

const OPTIONS: &[&str] = &["approve", "abandon"];

impl Engine<'_> {
    /// Makes the run wait because of `reasons`, and gives the question.
    pub fn hold_push(&mut self, reasons: &[String]) -> Transition<NextAction> {
        if self.state.status == Status::Completed {
            self.reopen_last_step();
        }
        let phase = self.current()?;
        self.state.status = Status::AwaitingHuman;
        self.state.engine.push_is_held = true;
        let (name, lead, way_on) = if self.state.needs_batch_commit {
            ("commit", "The work is not committed yet.", "mended that, /pipeline goes on. To commit the work")
        } else {
            (
                "push",
                "The branch is not pushed yet.",
                "committed, discarded or mended that, /pipeline goes on. To push the branch",
            )
        };
        let text = format!("{lead}\n{}\nOnce you have {way_on} as it is, approve.", reasons.join("\n"));
        Ok(NextAction::Checkpoint {
            phase: phase.id.clone(),
            name: name.to_owned(),
            present_to_user: self.with_commands(&text, OPTIONS),
            options: OPTIONS,
            post_method: None,
        })
    }

    /// Ends the wait, so that the push is due again and will check again.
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

    /// Completes the last phase ahead of the final commit, which must hold the finished state.
    pub fn complete_for_final_commit(&mut self) -> Transition {
        let phase = self.current()?;
        self.pass_gate_of(phase, false)?;
        self.redact_tasks();
        self.state.engine.dirty_at_start = None;
        self.follow_ups.push(FollowUp::OweFinalCommit);
        self.log(&phase.id, &Usage::named("exec"));
        self.advance(phase);
        Ok(())
    }

    /// Takes credentials and local paths out of the tasks, because the state is published.
    pub(super) fn redact_tasks(&mut self) {
        let redactor = self.workspace.redactor();
        for task in self.state.tasks.0.values_mut() {
            task.title = redactor.text(&task.title);
            task.files = task.files.iter().map(|file| redactor.file(file)).collect();
        }
    }

    fn reopen_last_step(&mut self) {
        if let Some(phase) =
            self.pipeline.phases.iter().rfind(|phase| phase.step == Some(BuiltinStep::FinalCommit))
        {
            self.state.completed_phases.retain(|id| *id != phase.id);
            self.move_to(&phase.id, Status::Pending);
        }
    }
}
