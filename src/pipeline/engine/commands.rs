//! Phases that are one command, which the orchestrator runs: the pull request, and the comment on the issue.

use super::people::waits_for_person;
use super::{ASK_NEXT, Engine, FollowUp, NextAction, Transition, Unpushed};
use crate::base::quoting::shell_word;
use crate::pipeline::definition::{BuiltinStep, Phase};
use crate::pipeline::state::Status;
use crate::pipeline::state_guards::{StateGuard, Violation};

impl Engine<'_> {
    pub fn pushed(&mut self) -> Transition {
        self.state.branch_pushed = true;
        Ok(())
    }

    pub fn skip_pull_request(&mut self, why: &str) -> Transition {
        self.follow_ups.push(FollowUp::Warn(format!("No pull request: {why}")));
        let phase = self.state.current_phase.clone();
        self.state.skip(&phase);
        Ok(())
    }

    /// Makes the run wait for a person, after the phase's command or the push before it has failed. Only a
    /// person may go on without it.
    pub fn hand_over(&mut self) -> Transition {
        let phase = self.current()?;
        if self.state.engine.push_is_held {
            return Err(waits_for_person(phase).into());
        }
        if self.command_of(phase).is_none() || self.is_skipped(phase) || self.state.needs_batch_commit {
            let cause =
                format!("--failed is for a command or for nodes, and {} is running no command", phase.id);
            let remedy = if phase.graph.is_some() {
                "Give each node's id: `hookgate report --failed ID`"
            } else {
                ASK_NEXT
            };
            return Err(StateGuard::CurrentPhase.refuses(cause, remedy));
        }
        self.state.status = Status::AwaitingHuman;
        Ok(())
    }

    /// Starts a phase that needs no agent, and gives its command. One that has no command waits for a person.
    pub(super) fn start_step(&mut self, phase: &Phase) -> Option<NextAction> {
        if phase.step == Some(BuiltinStep::PostToSource) {
            self.follow_ups.push(FollowUp::Redact(self.summary_file().to_owned()));
        }
        let Some(command) = self.command_of(phase) else {
            self.state.status = Status::AwaitingHuman;
            return None;
        };
        self.begin(phase);
        Some(NextAction::exec(&phase.id, command))
    }

    /// The phase's command, as one program and its arguments.
    pub(super) fn command_of(&self, phase: &Phase) -> Option<Vec<String>> {
        let step = phase.step?;
        let request = self.public_request();
        let owned = |words: &[&str]| words.iter().copied().map(str::to_owned).collect();
        match (step, request.github_issue()) {
            (BuiltinStep::PullRequest, issue) => {
                let body = issue.map_or(request.text.clone(), |url| format!("Closes {url}"));
                Some(owned(&["gh", "pr", "create", "--title", &request.title(), "--body", &body]))
            }
            (BuiltinStep::PostToSource, Some(url)) => {
                let summary = self.workspace.path(self.summary_file());
                Some(owned(&["gh", "issue", "comment", url, "--body-file", &summary]))
            }
            _ => None,
        }
    }

    /// The violation of a pull request whose branch is not on the remote. Only the forge can say that a pull
    /// request is open, but git can say that none could be.
    pub(super) fn push_violation(&self, phase: &Phase) -> Option<Violation> {
        if phase.step != Some(BuiltinStep::PullRequest) {
            return None;
        }
        let Unpushed { branch, remote } = self.workspace.unpushed()?;
        let remedy = format!(
            "Run `git push {} {}`, open the pull request, and report again. To leave it to the user, run \
             `hookgate report --failed`.",
            shell_word(&remote),
            shell_word(&branch)
        );
        Some(
            StateGuard::Gate
                .violation(format!("{} cannot complete: {branch} is not on {remote}", phase.id), remedy),
        )
    }
}
