//! `next`: starting the phase that is due, and saying what to do in it.

use super::{Batch, Engine, NextAction, Transition, completion_gate};
use crate::pipeline::definition::{BuiltinStep, Phase, TaskWork};
use crate::pipeline::run::SUMMARY_FILE;
use crate::pipeline::state::Status;
use crate::pipeline::state_guards::StateGuard;

/// What must happen next. All but the first are work for hookgate itself, after which it asks again.
#[derive(Debug)]
pub enum Due {
    Action(Box<NextAction>),
    BatchCommit(Batch),
    Push,
    /// The push waits for a person, who may have removed the reason since.
    HeldPush,
    FinalCommit,
}

impl From<NextAction> for Due {
    fn from(action: NextAction) -> Self {
        Self::Action(Box::new(action))
    }
}

impl Engine<'_> {
    /// Moves the run on as far as it goes by itself, and says what must happen next.
    pub fn due(&mut self) -> Transition<Due> {
        loop {
            if self.state.needs_batch_commit && self.state.status != Status::Abandoned {
                return Ok(Due::BatchCommit(self.batch()));
            }
            self.pass_idle_phases(None);
            if self.state.is_finished() {
                return Ok(self.done().into());
            }
            if let Some(due) = self.due_in(self.current()?)? {
                return Ok(due);
            }
        }
    }

    /// What is due in `phase`; `None` if the state has moved on instead.
    fn due_in(&mut self, phase: &Phase) -> Transition<Option<Due>> {
        if self.state.engine.push_is_held {
            return Ok(Some(Due::HeldPush));
        }
        if self.state.status == Status::AwaitingHuman {
            return Ok(Some(self.question(phase).into()));
        }
        if self.state.status == Status::Failed && phase.graph.is_some() {
            let remedy = "Tell the user, who can have it tried again by typing: ! hookgate resume";
            return Err(StateGuard::Halted.refuses("a node has failed", remedy));
        }
        Ok(match phase.step {
            Some(BuiltinStep::PullRequest) if !self.state.branch_pushed => Some(Due::Push),
            Some(BuiltinStep::FinalCommit) => Some(Due::FinalCommit),
            Some(_) => self.start_step(phase).map(Due::from),
            None => self.start_agents(phase)?.map(Due::from),
        })
    }

    fn start_agents(&mut self, phase: &Phase) -> Transition<Option<NextAction>> {
        let assignments = match phase.tasks {
            Some(work) => {
                let tasks = match work {
                    TaskWork::Implement => self.dispatch_tasks(phase)?,
                    TaskWork::Review => self.dispatch_reviews(phase)?,
                };
                tasks.into_iter().map(|id| self.assignment(phase, Some(id))).collect()
            }
            None if self.was_turned_down_at_limit(phase) => {
                self.state.status = Status::AwaitingHuman;
                Vec::new()
            }
            None => vec![self.assignment(phase, None)],
        };
        let action = NextAction::spawn(&phase.id, assignments);
        if action.is_some() {
            self.begin(phase);
        }
        Ok(action)
    }

    fn done(&self) -> NextAction {
        let mut summary = format!("The {} run is {}.", self.pipeline.name, self.state.status);
        if self.state.status == Status::Completed
            && let Some(report) = completion_gate(self.pipeline, self.state)
        {
            summary = format!("{summary}\n{report}");
        }
        let summary_path = self.exists(self.summary_file()).then(|| self.workspace.path(self.summary_file()));
        NextAction::Done { summary, summary_path }
    }

    /// The artifact of the last phase that has one agent.
    pub(super) fn summary_file(&self) -> &str {
        let last = self.pipeline.phases.iter().rfind(|phase| phase.agent.is_some() && phase.tasks.is_none());
        last.and_then(|phase| phase.artifact.as_deref()).unwrap_or(SUMMARY_FILE)
    }
}
