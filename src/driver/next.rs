//! `next`: making the commits and pushes that are due, until the orchestrator has something to do.

use anyhow::{Result, ensure};

use super::Driver;
use crate::base::quoting::shell_word;
use crate::delivery::{Hold, NO_REPOSITORY, Push, RunClosure};
use crate::pipeline::engine::{Batch, Due, Engine, NextAction, Transition};
use crate::pipeline::run::Owner;

impl Driver<'_> {
    /// Does the work that is hookgate's own until an action is due.
    pub fn next_action(&mut self) -> Result<NextAction> {
        let renamed = self.delivery().renamed_branch();
        if let Some(name) = renamed
            && self.run.owner == Owner::Hookgate
        {
            self.change(|engine| engine.follow_rename(name))?;
        }
        if !self.run.state.is_finished()
            && self.run.is_on_another_branch()
            && let Some(own) = self.run.branch()
        {
            let way_back = format!("git switch {}", shell_word(own));
            self.warnings.push(format!("the run's branch is not checked out; go back with `{way_back}`"));
        }
        loop {
            let action = match self.advance(|engine| engine.due())? {
                Due::Action(action) => self.finish_if_done(*action)?,
                Due::BatchCommit(batch) => self.commit(&batch)?,
                Due::Push => self.push()?,
                Due::HeldPush => self.unless_held(|engine| engine.release_push())?,
                Due::FinalCommit => self.unless_held(|engine| engine.complete_for_final_commit())?,
            };
            if let Some(action) = action {
                return Ok(action);
            }
        }
    }

    /// Passes `action` on. If it says that the run is done, the final commit is made first, and what that
    /// left out is added to the summary.
    fn finish_if_done(&mut self, mut action: NextAction) -> Result<Option<NextAction>> {
        let NextAction::Done { summary, .. } = &mut action else { return Ok(Some(action)) };
        let mut news = Vec::new();
        let ending = self.delivery().end(&mut |text| news.push(text));
        self.messages.append(&mut news);
        match self.run.required_if_it_commits(ending.map(Some))? {
            Some(RunClosure::Held(hold)) => return self.wait_for(&hold),
            Some(RunClosure::Over(lines)) => summary.extend(lines.iter().flat_map(|line| ["\n", line])),
            None => {}
        }
        Ok(Some(action))
    }

    fn push(&mut self) -> Result<Option<NextAction>> {
        let nowhere =
            if self.run.root.repo.is_some() { "the repository has no remote" } else { NO_REPOSITORY };
        let push = self.delivery().push()?;
        match push {
            Push::Held(hold) => return self.wait_for(&hold),
            Push::NoRemote => self.change(|engine| engine.skip_pull_request(nowhere))?,
            _ => self.change(|engine| engine.pushed())?,
        }
        Ok(None)
    }

    /// Makes the transition `go_on`, or asks a person if the branch may not be pushed as it is.
    fn unless_held(&mut self, go_on: impl FnOnce(&mut Engine) -> Transition) -> Result<Option<NextAction>> {
        let hold = self.delivery().hold()?;
        match hold {
            Some(hold) => self.wait_for(&hold),
            None => self.change(go_on).map(|()| None),
        }
    }

    fn wait_for(&mut self, Hold(reasons): &Hold) -> Result<Option<NextAction>> {
        self.change(|engine| engine.hold_push(reasons)).map(Some)
    }

    fn commit(&mut self, batch: &Batch) -> Result<Option<NextAction>> {
        let hold = if batch.is_gated { self.delivery().hold_commit()? } else { None };
        if let Some(hold) = hold {
            // A run that is over has no phase left in which to wait.
            ensure!(!self.run.state.is_finished(), "the work is not committed. {}", hold.0.join(" "));
            return self.wait_for(&hold);
        }
        let notes = self.delivery().commit_batch(batch)?;
        self.messages.extend(notes);
        self.change(|engine| engine.committed()).map(|()| None)
    }
}
