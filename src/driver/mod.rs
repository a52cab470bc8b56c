//! The engine's I/O: locks a run's state, makes one transition, carries out its follow-ups and saves.

pub mod create;
mod folder;
mod follow_ups;
mod halt;
mod next;

use anyhow::Result;

use self::folder::DiskWorkspace;
pub use self::halt::halt;
use crate::delivery::Delivery;
use crate::ledger::{Journal, Ledger, LedgerEntry, SessionChange, Spent};
use crate::pipeline::engine::{self, Engine, Transition, Usage};
use crate::pipeline::halt::Halt;
use crate::pipeline::run::Run;
use crate::pipeline::state_guards::StateGuard;
use crate::pipeline::store::LockedState;
use crate::project::Project;
use crate::sys::env::Env;

/// One run, held locked while a command makes transitions in it.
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
        run.state = stored.state.clone();
        run.halt = Halt::read(&run.workspace);
        // Without the ledger, only the hooks' figures are missing.
        let ledger = Journal::read(project, env.now).map(|journal| journal.ledger).unwrap_or_default();
        Ok(Self { run, messages: Vec::new(), warnings: Vec::new(), project, env, stored, ledger })
    }

    /// Makes a transition, unless the run is halted.
    pub fn advance<T>(&mut self, transition: impl FnOnce(&mut Engine) -> Transition<T>) -> Result<T> {
        if let Some(halt) = &self.run.halt
            && !self.run.state.is_finished()
        {
            let mut remedy = halt.announcement(&self.run);
            if let Some(gate) = engine::completion_gate(&self.run.pipeline, &self.run.state) {
                remedy = format!("{remedy}\n{gate}");
            }
            return Err(StateGuard::Halted.refuses("the run is halted", remedy).into());
        }
        self.change(transition)
    }

    /// Makes a transition, even in a halted run. A refused one changes nothing.
    pub fn change<T>(&mut self, transition: impl FnOnce(&mut Engine) -> Transition<T>) -> Result<T> {
        let run = &self.run;
        let config = &self.project.config;
        let folder = self.folder();
        let mut state = run.state.clone();
        let mut engine = Engine {
            pipeline: &run.pipeline,
            owner: run.owner,
            state: &mut state,
            workspace: &folder,
            limits: run.limits(config),
            quality_gate: run.pipeline.quality_gate.unwrap_or(config.quality_gate),
            now: self.env.now,
            follow_ups: Vec::new(),
        };
        let result = transition(&mut engine).inspect_err(|refusal| self.log_refusal(refusal))?;
        let follow_ups = engine.follow_ups;
        self.run.state = state.clone();
        self.stored.state = state;
        // Files first: a crash in between then repeats a step, but never reads a stale verdict.
        follow_ups.iter().try_for_each(|follow_up| self.before_saving(follow_up))?;
        self.stored.save(self.env.now)?;
        self.after_saving(follow_ups);
        Ok(result)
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
        if let Some(session) = self.env.session()
            && is_new(&session)
            && !self.run.state.is_finished()
        {
            let attached = SessionChange::Attached {
                run: self.run.id.clone(),
                client: self.env.client.process_id(self.env),
            };
            self.record(LedgerEntry::Session(session, attached));
        }
    }

    fn folder(&self) -> DiskWorkspace<'_> {
        DiskWorkspace { run: &self.run, delivery: self.delivery() }
    }

    fn delivery(&self) -> Delivery<'_> {
        Delivery::new(&self.run, self.project, &self.ledger, self.env)
    }

    fn spent(&self) -> &[Spent] {
        self.ledger.runs.get(&self.run.id).map_or(&[], |record| &record.spent)
    }

    /// Adds an entry to the ledger. A failure is ignored: the hooks report a ledger that cannot be written,
    /// and a run can go on without one.
    pub fn record(&self, entry: LedgerEntry) {
        Journal::record(self.project, self.env.now, vec![entry]).ok();
    }
}
