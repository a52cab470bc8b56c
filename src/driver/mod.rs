//! The engine's edge: locks a run's state, makes one transition, does its chores and saves.

pub mod create;
mod folder;

use anyhow::{Context, Result};

use self::folder::Folder;
use crate::base::quoting::shell_word;
use crate::delivery::{Activity, Delivery, Ending, Hold, NO_REPOSITORY, Push};
use crate::ledger::log::{self, Outcome, Record};
use crate::ledger::{Entry, Journal, Ledger, RunChange, SessionChange, Spent};
use crate::pipeline::engine::{self, Action, Batch, Chore, Due, Engine, PhaseResult, Transition, Usage};
use crate::pipeline::findings::Finding;
use crate::pipeline::halt::{Halt, Reason};
use crate::pipeline::patterns;
use crate::pipeline::run::{Owner, Run};
use crate::pipeline::state_guards::{Refusal, StateGuard};
use crate::pipeline::store::LockedState;
use crate::project::Project;
use crate::rules::RuleId;
use crate::sys::env::Env;
use crate::sys::files;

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
            let mut way_on = halt.announcement(&self.run);
            if let Some(gate) = engine::completion_gate(&self.run.pipeline, &self.run.state) {
                way_on = format!("{way_on}\n{gate}");
            }
            return Err(StateGuard::Halted.refuses("the run is halted", way_on).into());
        }
        self.change(transition)
    }

    /// Makes any transition. A refused one changes nothing.
    pub fn change<T>(&mut self, transition: impl FnOnce(&mut Engine) -> Transition<T>) -> Result<T> {
        let (run, config) = (&self.run, &self.project.config);
        let (mut state, folder) = (run.state.clone(), self.folder());
        let mut engine = Engine {
            pipeline: &run.pipeline,
            state: &mut state,
            workspace: &folder,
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
        let renamed = self.delivery().renamed_branch().filter(|_| self.run.owner == Owner::Hookgate);
        if let Some(name) = renamed {
            self.change(|engine| engine.follow_rename(name))?;
        }
        if !self.run.state.is_finished()
            && let Some(own) = self.run.branch().filter(|_| self.run.is_on_another_branch())
        {
            let way_back = format!("git switch {}", shell_word(own));
            self.warnings.push(format!("the run's branch is not checked out; go back with `{way_back}`"));
        }
        loop {
            let action = match self.advance(|engine| engine.due())? {
                Due::Action(action) => self.complete(*action)?,
                Due::BatchCommit(batch) => self.commit(&batch).map(|()| None)?,
                Due::Push => self.push()?,
                Due::HeldPush => self.unless_held(|engine| engine.release_push())?,
                Due::FinalCommit => self.unless_held(|engine| engine.complete_for_final_commit())?,
            };
            if let Some(action) = action {
                return Ok(action);
            }
        }
    }

    /// Before a run is said to be done, its final commit is made, and what it left out is added.
    fn complete(&mut self, mut action: Action) -> Result<Option<Action>> {
        let Action::Done { summary, .. } = &mut action else { return Ok(Some(action)) };
        let mut news = Vec::new();
        let ending = self.delivery().end(&mut |text| news.push(text));
        self.messages.append(&mut news);
        match self.run.needs_record(ending.map(Some))? {
            Some(Ending::Held(hold)) => return self.wait_for(&hold),
            Some(Ending::Over(lines)) => summary.extend(lines.iter().flat_map(|line| ["\n", line])),
            None => {}
        }
        Ok(Some(action))
    }

    fn push(&mut self) -> Result<Option<Action>> {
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

    fn unless_held(&mut self, go_on: impl FnOnce(&mut Engine) -> Transition) -> Result<Option<Action>> {
        let hold = self.delivery().hold()?;
        match hold {
            Some(hold) => self.wait_for(&hold),
            None => self.change(go_on).map(|()| None),
        }
    }

    fn wait_for(&mut self, Hold(reasons): &Hold) -> Result<Option<Action>> {
        self.change(|engine| engine.hold_push(reasons)).map(Some)
    }

    /// What the hooks have seen the run's agents spend since the last report.
    pub fn usage(&self) -> Usage {
        let spent = self.spent();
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
            let attached = SessionChange::Attached {
                run: self.run.id.clone(),
                client: self.env.client.process_id(self.env),
            };
            self.record(Entry::Session(session, attached));
        }
    }

    fn folder(&self) -> Folder<'_> {
        Folder { run: &self.run, project: self.project, delivery: self.delivery() }
    }

    fn delivery(&self) -> Delivery<'_> {
        Delivery::new(&self.run, self.project, &self.ledger, self.env)
    }

    fn spent(&self) -> &[Spent] {
        self.ledger.runs.get(&self.run.id).map_or(&[], |record| &record.spent)
    }

    fn commit(&mut self, batch: &Batch) -> Result<()> {
        let notes = self.delivery().commit_batch(batch)?;
        self.messages.extend(notes);
        self.change(|engine| engine.committed())
    }

    /// What changes from here on is the agents' work, unless the hooks show otherwise.
    fn note_dispatch(&self) -> Result<()> {
        let delivery = self.delivery();
        delivery.look()?;
        delivery.note(Activity::Dispatched { for_commit: self.run.works_towards_commit() })
    }

    /// The part of a chore that must succeed before the state is saved.
    fn prepare(&mut self, chore: &Chore) -> Result<()> {
        match chore {
            Chore::Archive(name) => self.folder().archive(name),
            Chore::Write { name, text } => files::replace(&self.run.workspace.join(name), text.as_bytes())
                .with_context(|| format!("cannot write {name}")),
            Chore::MarkTests => self.folder().gate().mark_tests(),
            Chore::Dispatched => self.run.needs_record(self.note_dispatch()),
            Chore::Reported => self.run.needs_record(self.delivery().note(Activity::Reported)),
            Chore::Redact(name) => self.delivery().redact_file(name),
            Chore::ApproveHold => self.delivery().approve_hold(),
            Chore::OweFinalCommit => self.delivery().owe_final_commit(),
            Chore::Halt(reason) => self.halt(reason),
            Chore::Learn { .. }
            | Chore::ForgetUsage
            | Chore::Log { .. }
            | Chore::Warn(_)
            | Chore::Tell(_) => Ok(()),
        }
    }

    fn halt(&mut self, reason: &Reason) -> Result<()> {
        let halt = Halt::describe(&self.run, reason, self.ledger.last_output(&self.run.id), self.env.now);
        halt.write(&self.run.workspace)?;
        self.run.halt = Some(halt);
        Ok(())
    }

    /// The part of the chores that only tells of a saved state.
    fn follow_up(&mut self, chores: Vec<Chore>) {
        let mut records = Vec::new();
        for chore in chores {
            match chore {
                Chore::Tell(text) => self.messages.push(text),
                Chore::Warn(text) => self.warnings.push(text),
                Chore::Learn { agent, findings } => self.learn(&agent, &findings),
                Chore::Halt(reason) => {
                    self.messages.extend(self.run.halt.as_ref().map(|halt| halt.announcement(&self.run)));
                    records.push(self.log_record(
                        RuleId::KillSwitch.name(),
                        Outcome::Halted,
                        reason.to_string(),
                    ));
                }
                Chore::ForgetUsage if !self.spent().is_empty() => {
                    self.record(Entry::Run(self.run.id.clone(), RunChange::UsageLogged));
                }
                Chore::Log { phase, result, usage } => records.push(self.phase_record(phase, result, &usage)),
                _ => {}
            }
        }
        log::append(self.project, &records).ok();
    }

    fn learn(&mut self, agent: &str, findings: &[Finding]) {
        let specs = self.run.root.path.join(&self.project.config.specs_dir);
        if let Err(error) = patterns::learn(&specs, agent, findings, self.env.now) {
            self.warnings.push(format!("the findings were not added: {error:#}"));
        }
    }

    fn phase_record(&self, phase: String, result: PhaseResult, usage: &Usage) -> Record {
        let outcome = match result {
            PhaseResult::Running => Outcome::Running,
            PhaseResult::Passed => Outcome::Passed,
            PhaseResult::Failed => Outcome::Failed,
        };
        let mut record = self.log_record("phase", outcome, phase);
        for (name, value) in [("tokens", usage.tokens), ("duration_ms", usage.duration_ms)] {
            if value > 0 {
                record.metrics.insert(name.to_owned(), value);
            }
        }
        record
    }

    fn log_refusal(&self, Refusal(objections): &Refusal) {
        let records: Vec<_> = objections
            .iter()
            .map(|fault| {
                self.log_record(fault.guard.id(), Outcome::Blocked, fault.cause_for_log().to_owned())
            })
            .collect();
        log::append(self.project, &records).ok();
    }

    fn log_record(&self, rule: &str, outcome: Outcome, message: String) -> Record {
        Record {
            run: Some(self.run.id.clone()),
            session: self.env.session(),
            ..Record::new(self.env.now, rule, outcome, message)
        }
    }

    /// The hooks report a ledger that cannot be written, and a run can go on without one.
    pub fn record(&self, entry: Entry) {
        Journal::record(self.project, self.env.now, vec![entry]).ok();
    }
}
