//! `next`: starting the phase that is due, and saying what to do in it.

use super::action::{Action, Assignment, PostMethod};
use super::{Chore, Engine, Transition, Usage, completion_gate};
use crate::pipeline::definition::{Counter, Phase, Step, TaskWork};
use crate::pipeline::request::{Source, Tracker};
use crate::pipeline::state::Status;
use crate::pipeline::state_guards::StateGuard;
use crate::pipeline::tasks::TaskId;
use crate::words::shell_word;

/// What must happen next. All but the first are work for hookgate itself, after which it asks again.
#[derive(Debug)]
pub enum Due {
    Action(Box<Action>),
    BatchCommit(Batch),
    Push,
    /// The state already says that the run is completed.
    FinalCommit,
}

#[derive(Debug)]
pub struct Batch {
    pub message: String,
    /// As the tasks and their notes spell them.
    pub declared: Vec<String>,
}

impl Engine<'_> {
    pub fn due(&mut self) -> Transition<Due> {
        loop {
            if self.state.needs_batch_commit && self.state.status != Status::Abandoned {
                return Ok(Due::BatchCommit(self.batch()));
            }
            self.pass_idle_phases(None);
            if self.state.is_finished() {
                return Ok(Due::Action(Box::new(self.done())));
            }
            let phase = self.current()?;
            let action = match phase.step {
                _ if self.state.status == Status::AwaitingHuman => Some(self.question(phase)),
                Some(Step::PullRequest) if !self.state.branch_pushed => return Ok(Due::Push),
                Some(Step::FinalCommit) => {
                    self.log(phase, &Usage::named("exec"));
                    self.advance(phase);
                    return Ok(Due::FinalCommit);
                }
                _ if self.state.status == Status::Failed && phase.graph.is_some() => {
                    return Err(StateGuard::Halted
                        .refuses("a node has failed; a person can retry it with `hookgate resume`"));
                }
                _ => self.start(phase)?,
            };
            if let Some(action) = action {
                return Ok(Due::Action(Box::new(action)));
            }
        }
    }

    pub fn committed(&mut self) -> Transition {
        self.state.needs_batch_commit = false;
        self.state.engine.batch.clear();
        Ok(())
    }

    pub fn pushed(&mut self) -> Transition {
        self.state.branch_pushed = true;
        Ok(())
    }

    pub fn skip_pull_request(&mut self, why: &str) -> Transition {
        self.chores.push(Chore::Warn(format!("No pull request: {why}")));
        let phase = self.state.current_phase.clone();
        self.state.skip(&phase);
        Ok(())
    }

    /// `None` if the state has moved on instead.
    fn start(&mut self, phase: &Phase) -> Transition<Option<Action>> {
        let tasks = match (phase.step, phase.tasks) {
            (Some(step), _) => return Ok(self.start_step(phase, step)),
            (_, Some(TaskWork::Implement)) => self.dispatch_tasks(phase)?.into_iter().map(Some).collect(),
            (_, Some(TaskWork::Review)) => self.dispatch_reviews(phase)?.into_iter().map(Some).collect(),
            _ if self.was_turned_down_at_limit(phase) => {
                self.state.status = Status::AwaitingHuman;
                Vec::new()
            }
            _ => vec![None],
        };
        let mut all: Vec<Assignment> =
            tasks.into_iter().map(|task: Option<TaskId>| self.assignment(phase, task)).collect();
        let Some(first) = all.first().cloned() else { return Ok(None) };
        self.begin(phase);
        if all.len() == 1 {
            all.clear();
        }
        let parallel_task_ids = all.iter().filter_map(|task| task.id.clone()).collect();
        Ok(Some(Action::SpawnAgent {
            phase: phase.id.clone(),
            first,
            parallel_task_ids,
            parallel_tasks: all,
        }))
    }

    fn start_step(&mut self, phase: &Phase, step: Step) -> Option<Action> {
        let request = self.request();
        let commands = match (step, &request.source) {
            (Step::PullRequest, source) => {
                let body = match source {
                    Some(Source { tracker: Tracker::GitHub, url, .. }) => format!("Closes {url}"),
                    _ => request.text.clone(),
                };
                ["gh", "pr", "create", "--title", &request.title(), "--body", &body]
                    .map(str::to_owned)
                    .to_vec()
            }
            (Step::PostToSource, Some(Source { tracker: Tracker::GitHub, url, .. })) => {
                ["gh", "issue", "comment", url, "--body-file", &self.workspace.path(self.summary_file())]
                    .map(str::to_owned)
                    .to_vec()
            }
            _ => {
                self.state.status = Status::AwaitingHuman;
                return None;
            }
        };
        self.begin(phase);
        let shell = commands.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ");
        Some(Action::Exec { phase: phase.id.clone(), commands, shell })
    }

    /// What a run that awaits a person asks of them.
    fn question(&self, phase: &Phase) -> Action {
        let workspace = shell_word(self.workspace.path("").trim_end_matches('/'));
        let ask = |what: String, options: &[&str]| {
            let commands =
                options.iter().map(|option| format!("\n  ! hookgate {option} --workspace {workspace}"));
            format!("{what} Type one of:{}\nThen go on with: /pipeline", commands.collect::<String>())
        };
        let checkpoint =
            |name: String, what: String, options: &[&'static str], post_method| Action::Checkpoint {
                phase: phase.id.clone(),
                name,
                present_to_user: ask(what, options),
                options: options.to_vec(),
                post_method,
            };
        if let Some((id, task)) = self.state.human_gate() {
            let options = vec!["approve", "abandon"];
            let present_to_user =
                ask(format!("Task {id} needs a person: {}. Approve when it is done.", task.title), &options);
            return Action::HumanGate {
                phase: phase.id.clone(),
                name: id.to_string(),
                present_to_user,
                options,
            };
        }
        if let (Some(Step::PostToSource), Some(source)) = (phase.step, self.request().source) {
            let body_source = self.workspace.path(self.summary_file());
            let instruction =
                format!("If the user asks for it, post {body_source} as a comment on {}.", source.url);
            let what = format!(
                "Post {body_source} to {}, or have Claude do it. Approve when it is posted, or to skip it.",
                source.url
            );
            return checkpoint(
                phase.id.clone(),
                what,
                &["approve", "abandon"],
                Some(PostMethod { body_source, instruction }),
            );
        }
        if let Some(retries) = self.exhausted(phase).first() {
            let name = match &phase.counter {
                Some(Counter::Design) => "design-retry-limit".to_owned(),
                Some(Counter::PerTask) => retries.name.replace("task ", "impl-retry-limit-"),
                _ => "task-retry-limit".to_owned(),
            };
            let what = format!(
                "{} has sent back {} {} times. Approving accepts the work as it is.",
                phase.id, retries.name, retries.count
            );
            return checkpoint(name, what, &["approve", "abandon"], None);
        }
        let subject = phase.back_to.as_deref().and_then(|id| self.pipeline.phase(id)?.artifact.as_deref());
        let what = subject
            .map_or("Go on?".to_owned(), |file| format!("Please review {}.", self.workspace.path(file)));
        let options: &[_] =
            if subject.is_some() { &["approve", "revise", "abandon"] } else { &["approve", "abandon"] };
        checkpoint(phase.id.clone(), format!("{}: {what}", phase.id), options, None)
    }

    fn done(&self) -> Action {
        let summary = format!("The {} run is {}.", self.pipeline.name, self.state.status);
        let gate =
            completion_gate(self.pipeline, self.state).filter(|_| self.state.status == Status::Completed);
        Action::Done {
            summary: gate.map_or(summary.clone(), |gate| format!("{summary}\n{gate}")),
            summary_path: self.exists(self.summary_file()).then(|| self.workspace.path(self.summary_file())),
        }
    }

    /// The artifact of the last phase that has one agent.
    fn summary_file(&self) -> &str {
        let last =
            self.pipeline.phases.iter().rev().find(|phase| phase.agent.is_some() && phase.tasks.is_none());
        last.and_then(|phase| phase.artifact.as_deref()).unwrap_or("summary.md")
    }
}
