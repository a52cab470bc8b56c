//! The engine's edge: locks a run's state, makes one transition, does its chores and saves.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::artifact::Text;
use super::engine::{self, Action, Chore, Due, Engine, PhaseResult, Transition, Usage};
use super::halt::{Halt, Reason};
use super::run::Run;
use super::state_guards::{Refusal, StateGuard};
use super::store::LockedState;
use super::{delivery, patterns};
use crate::env::Env;
use crate::files;
use crate::gate::{Colour, Gate, Reuse};
use crate::ledger::log::{self, Outcome, Record};
use crate::ledger::{Entry, Journal, Ledger, RunChange, SessionChange};
use crate::project::Project;
use crate::rules::RuleId;

/// Where superseded artifacts go, inside the workspace.
const HISTORY: &str = "history";

pub struct Driver<'a> {
    pub run: Run,
    /// What the person or the orchestrator should read.
    pub messages: Vec<String>,
    pub warnings: Vec<String>,
    project: &'a Project,
    env: &'a Env,
    stored: LockedState,
    ledger: Ledger,
}

struct Folder<'a> {
    run: &'a Run,
    project: &'a Project,
}

impl Folder<'_> {
    fn gate(&self) -> Gate<'_> {
        let mut gate = Gate::new(self.project, self.run.root.clone());
        gate.workspace = Some(&self.run.workspace);
        gate.reuse = Reuse::Wanted;
        gate
    }
}

impl engine::Workspace for Folder<'_> {
    fn read(&self, name: &str) -> Text {
        files::read_text_if_present(&self.run.workspace.join(name)).map_err(|error| error.to_string())
    }

    fn gate_fault(&self, colour: Colour) -> Option<String> {
        match self.project.config.gate.is_on().then(|| self.gate().run(colour))? {
            Ok(outcome) => outcome.fault.map(|fault| {
                format!("not {colour}: {}\n{}\n\n{}", fault.cause(), fault.remedy(), fault.evidence())
            }),
            Err(error) => Some(format!("the gate did not run: {error:#}")),
        }
    }

    fn path(&self, name: &str) -> String {
        self.run.workspace.join(name).display().to_string()
    }
}

impl<'a> Driver<'a> {
    pub fn open(mut run: Run, project: &'a Project, env: &'a Env) -> Result<Self> {
        let stored = LockedState::open(&run.workspace)?;
        (run.state, run.halt) = (stored.state.clone(), Halt::read(&run.workspace));
        // Without the ledger, only the hooks' figures are missing.
        let ledger = Journal::read(project, env.now).map(|journal| journal.ledger).unwrap_or_default();
        Ok(Self { run, messages: Vec::new(), warnings: Vec::new(), project, env, stored, ledger })
    }

    /// Makes a transition that a halt forbids.
    pub fn advance<T>(&mut self, transition: impl FnOnce(&mut Engine) -> Transition<T>) -> Result<T> {
        if let Some(halt) = self.run.halt.as_ref().filter(|_| !self.run.state.is_finished()) {
            let gate =
                engine::completion_gate(&self.run.pipeline, &self.run.state).map(|gate| format!("\n{gate}"));
            let message = format!(
                "the run is halted\n{}\n{}{}",
                Halt::BANNER,
                halt.summary(&self.run),
                gate.unwrap_or_default()
            );
            return Err(StateGuard::Halted.refuses(message).into());
        }
        self.change(transition)
    }

    /// Makes any transition. A refused one changes nothing.
    pub fn change<T>(&mut self, transition: impl FnOnce(&mut Engine) -> Transition<T>) -> Result<T> {
        let (run, config) = (&self.run, &self.project.config);
        let mut state = run.state.clone();
        let mut engine = Engine {
            pipeline: &run.pipeline,
            state: &mut state,
            workspace: &Folder { run, project: self.project },
            limits: run.limits(config),
            quality_gate: run.pipeline.quality_gate.unwrap_or(config.quality_gate),
            now: self.env.now,
            chores: Vec::new(),
        };
        let result = transition(&mut engine).inspect_err(|refusal| self.log_refusal(refusal))?;
        let chores = engine.chores;
        (self.run.state, self.stored.state) = (state.clone(), state);
        // Files first: a crash in between then repeats a step, but never reads a stale verdict.
        chores.iter().try_for_each(|chore| self.prepare(chore))?;
        self.stored.save(self.env.now)?;
        self.follow_up(chores);
        Ok(result)
    }

    /// Does the work that is hookgate's own until an action is due.
    pub fn next_action(&mut self) -> Result<Action> {
        loop {
            match self.advance(|engine| engine.due())? {
                Due::Action(action) => return Ok(*action),
                Due::BatchCommit(batch) => {
                    let edited =
                        self.ledger.runs.remove(&self.run.id).map(|record| record.edited).unwrap_or_default();
                    let notes = delivery::commit_batch(&self.run, &self.project.config, &batch, &edited)?;
                    self.messages.extend(notes);
                    self.change(|engine| engine.committed())?;
                    self.record(vec![Entry::Run(self.run.id.clone(), RunChange::Committed)]);
                }
                Due::Push => match delivery::push(&self.run, &self.project.config)? {
                    None => self.change(|engine| engine.pushed())?,
                    Some(obstacle) => self.change(|engine| engine.skip_pull_request(&obstacle))?,
                },
                Due::FinalCommit => {
                    let (text, is_trouble) = delivery::final_commit(&self.run, &self.project.config, false);
                    if is_trouble { &mut self.warnings } else { &mut self.messages }.push(text);
                }
            }
        }
    }

    /// What the hooks have seen the run's agents spend since the last report.
    pub fn usage(&self) -> Usage {
        let spent = self.ledger.runs.get(&self.run.id).map_or(&[][..], |record| &record.spent);
        Usage {
            tokens: spent.iter().fold(0, |sum, agent| sum.saturating_add(agent.tokens)),
            duration_ms: spent.iter().fold(0, |sum, agent| sum.saturating_add(agent.duration_ms)),
            model: spent.iter().rev().find_map(|agent| agent.model.clone()).unwrap_or_default(),
        }
    }

    /// Attaches the Claude Code session that ran this command, if there is one.
    pub fn attach(&self) {
        let is_new = |session: &_| self.ledger.attached_to(&self.run.id).all(|attached| attached != session);
        if let Some(session) = self.env.session().filter(is_new).filter(|_| !self.run.state.is_finished()) {
            let attached = SessionChange::Attached { run: self.run.id.clone(), client: self.env.client() };
            self.record(vec![Entry::Session(session, attached)]);
        }
    }

    fn prepare(&mut self, chore: &Chore) -> Result<()> {
        let workspace = &self.run.workspace;
        match chore {
            Chore::Archive(name) => {
                archive(workspace, name).with_context(|| format!("cannot move {name} to {HISTORY}/"))
            }
            Chore::Write { name, text } => files::replace(&workspace.join(name), text.as_bytes())
                .with_context(|| format!("cannot write {name}")),
            Chore::MarkTests => Folder { run: &self.run, project: self.project }.gate().mark_tests(),
            Chore::Halt(reason) => self.halt(reason),
            _ => Ok(()),
        }
    }

    fn halt(&mut self, reason: &Reason) -> Result<()> {
        let halt = Halt::describe(&self.run, reason, self.ledger.last_output(&self.run.id), self.env.now);
        halt.write(&self.run.workspace)?;
        self.run.halt = Some(halt);
        Ok(())
    }

    fn follow_up(&mut self, chores: Vec<Chore>) {
        let mut records = Vec::new();
        for chore in chores {
            match chore {
                Chore::Tell(text) => self.messages.push(text),
                Chore::Warn(text) => self.warnings.push(text),
                Chore::Learn { agent, findings } => {
                    let specs = self.run.root.path.join(&self.project.config.specs_dir);
                    let learned = patterns::learn(&specs, &agent, &findings, self.env.now);
                    self.warnings
                        .extend(learned.err().map(|error| format!("the findings were not added: {error:#}")));
                }
                Chore::Halt(reason) => {
                    self.messages.extend(
                        self.run
                            .halt
                            .iter()
                            .map(|halt| format!("{}\n{}", Halt::BANNER, halt.summary(&self.run))),
                    );
                    records.push(self.log_record(
                        RuleId::KillSwitch.name(),
                        Outcome::Halted,
                        reason.to_string(),
                    ));
                }
                Chore::ForgetUsage
                    if self.ledger.runs.get(&self.run.id).is_some_and(|record| !record.spent.is_empty()) =>
                {
                    self.record(vec![Entry::Run(self.run.id.clone(), RunChange::UsageLogged)]);
                }
                Chore::Log { phase, result, usage } => {
                    let outcome = match result {
                        PhaseResult::Running => Outcome::Running,
                        PhaseResult::Passed => Outcome::Passed,
                        PhaseResult::Failed => Outcome::Failed,
                    };
                    let metrics = [("tokens", usage.tokens), ("duration_ms", usage.duration_ms)];
                    let metrics: BTreeMap<_, _> = metrics
                        .into_iter()
                        .filter(|(_, n)| *n > 0)
                        .map(|(name, n)| (name.to_owned(), n))
                        .collect();
                    records.push(Record { metrics, ..self.log_record("phase", outcome, phase) });
                }
                Chore::Archive(_) | Chore::Write { .. } | Chore::ForgetUsage | Chore::MarkTests => {}
            }
        }
        log::append(self.project, &records).ok();
    }

    fn log_refusal(&self, Refusal(objections): &Refusal) {
        let records = objections.iter().map(|fault| {
            // A gate's fault goes on to quote its command.
            let ends = |c| c == '\n' || (c == '`' && matches!(fault.guard, StateGuard::Gate));
            let cause = fault.message.split(ends).next().unwrap_or_default().trim_end_matches([':', ' ']);
            self.log_record(fault.guard.id(), Outcome::Blocked, cause.to_owned())
        });
        log::append(self.project, &records.collect::<Vec<_>>()).ok();
    }

    fn log_record(&self, rule: &str, outcome: Outcome, message: String) -> Record {
        Record {
            run: Some(self.run.id.clone()),
            session: self.env.session(),
            ..Record::new(self.env.now, rule, outcome, message)
        }
    }

    /// The hooks report a ledger that cannot be written, and a run can go on without one.
    fn record(&self, entries: Vec<Entry>) {
        Journal::record(self.project, self.env.now, entries).ok();
    }
}

fn archive(workspace: &Path, name: &str) -> std::io::Result<()> {
    let (file, history) = (workspace.join(name), workspace.join(HISTORY));
    if file.symlink_metadata().is_err() {
        return Ok(());
    }
    fs::create_dir_all(&history)?;
    let number = fs::read_dir(&history)?.count() + 1;
    let free = (number..).map(|number| history.join(format!("{number}-{name}"))).find(|path| !path.exists());
    free.map_or(Ok(()), |path| fs::rename(file, path))
}
