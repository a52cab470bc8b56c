//! Everything that rules may know. It is gathered before they run, so that they need no I/O.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Observation;
use super::event::{Event, Tool};
use super::read_only::Loss;
use super::scope::{self, Scope};
use crate::base::digest::Digest;
use crate::base::ids::{AgentId, RunId, SessionId};
use crate::base::time::Time;
use crate::config::{Config, Limits};
use crate::gate;
use crate::ledger::agents::{Agent, Agents, Link};
use crate::ledger::{Ledger, Session};
use crate::pipeline::discovery::Runs;
use crate::pipeline::run::Run;
use crate::project::Project;
use crate::shell::{Effect, Invocation, Write, WriteKind};
use crate::sys::client::Client;

#[derive(Debug)]
pub struct Facts {
    pub now: Time,
    pub event: Event,
    pub session: Option<SessionId>,
    /// The subagent in which the event happens.
    pub agent: Option<AgentId>,
    pub client: &'static dyn Client,
    /// The client's process id.
    pub client_process: Option<String>,
    /// Whether anyone reads what a hook says at this event, short of a block.
    pub is_heard: bool,
    /// Whether an interrupt ends the agents in the background too.
    pub interrupt_ends_all: bool,
    /// A manual check sees every live run as its own.
    pub manual: bool,
    /// Whether ledger entries will be kept. If not, nothing can be counted.
    pub recording: bool,
    pub project: Project,
    pub runs: Runs,
    /// The session's runs that have finished since it attached to them.
    pub finished: Vec<RunId>,
    /// What the call does. Left empty where no rule could care.
    pub effects: Vec<Effect>,
    /// The steps by which the call drives a run.
    pub steps: Vec<Step>,
    /// Of the paths that the call writes, those that are not the project's content.
    pub scratch: HashSet<PathBuf>,
    /// What the call would destroy for good. It is looked for only in a read-only phase.
    pub losses: Vec<Loss>,
    /// The call without its wording. It is worked out only around failures.
    pub call_digest: Option<Digest>,
    /// The config, ledger and settings files in which the call would weaken hookgate.
    pub own_files_hit: Vec<PathBuf>,
    /// What was seen to change during a call whose effects were unknown.
    pub observed: Vec<Observation>,
    /// Whether a Stop hook has already blocked in this turn.
    pub was_sent_back: bool,
    /// The result of the gate that this event called for.
    pub gate: Option<gate::Outcome>,
    /// The tree's content now, where only a comparison can show what a call changes.
    pub tree: Option<gate::ContentHash>,
    /// The frozen tests of each run that the call would change.
    pub frozen_hit: Vec<(RunId, Vec<String>)>,
    /// What the gate's commands run, if the agent may not.
    pub gate_invocations: Vec<Invocation>,
    /// What could not be read, and what is off because of it.
    pub troubles: Vec<String>,
}

/// One step of a run, made through hookgate, claude-forge's tools or its script.
#[derive(Debug)]
pub struct Step {
    pub run: Run,
    /// In snake case: `phase_start`.
    pub verb: String,
    /// For `task_update`, the task's number.
    pub phase: Option<String>,
    pub by_hookgate: bool,
}

impl Facts {
    pub fn config(&self) -> &Config {
        &self.project.config
    }

    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.effects
            .iter()
            .filter_map(|effect| if let Effect::Write(write) = effect { Some(write) } else { None })
    }

    /// The writes that change or delete a file whose name is known.
    pub fn file_writes(&self) -> impl Iterator<Item = &Write> {
        self.writes().filter(|write| matches!(write.kind, WriteKind::File | WriteKind::Remove))
    }

    /// The call's effects, if it has yet to run.
    pub fn upcoming_effects(&self) -> &[Effect] {
        if self.event.upcoming().is_some() { &self.effects } else { &[] }
    }

    /// The call's steps, if it has yet to run.
    pub fn upcoming_steps(&self) -> &[Step] {
        if self.event.upcoming().is_some() { &self.steps } else { &[] }
    }

    pub fn invocations(&self) -> impl Iterator<Item = &Invocation> {
        self.effects.iter().filter_map(|effect| if let Effect::Run(run) = effect { Some(run) } else { None })
    }

    pub fn has_unknown_effects(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::Unknown(_)))
    }

    /// The run's workspace, spelled so that a session which started below the root finds it too.
    pub fn way_to(&self, run: &Run) -> String {
        if self.project.start == self.project.root.path {
            return run.name();
        }
        crate::sys::terminal::one_line(&run.workspace.to_string_lossy()).into_owned()
    }

    pub fn shown(&self, path: &Path) -> String {
        self.project.shown(path)
    }
}

/// The facts and the ledger, with what follows from the two.
pub struct Case<'a> {
    pub facts: &'a Facts,
    pub ledger: &'a Ledger,
    /// What the ledger knows of the calling session.
    pub session: Option<&'a Session>,
    applying: Vec<(&'a Run, Scope)>,
}

impl<'a> Case<'a> {
    pub fn new(facts: &'a Facts, ledger: &'a Ledger) -> Self {
        let session = facts.session.as_ref().and_then(|id| ledger.sessions.get(id));
        let bound = scope::predecessor(facts, ledger).map(|(_, cleared)| cleared).or(session);
        let scoped = |run| Some((run, scope::of(run, facts, ledger, bound)?));
        Self { facts, ledger, session, applying: facts.runs.unfinished.iter().filter_map(scoped).collect() }
    }

    /// The runs whose every rule applies to this session.
    pub fn own_runs(&self) -> impl Iterator<Item = &'a Run> {
        self.applying.iter().filter(|(_, scope)| *scope == Scope::Everything).map(|(run, _)| *run)
    }

    /// For the limits, which hold outside runs too: each of those runs, or else `None` once.
    pub fn own_runs_or_none(&self) -> impl Iterator<Item = Option<&'a Run>> {
        self.own_runs().map(Some).chain(self.own_runs().next().is_none().then_some(None))
    }

    /// Outside a run the limits only warn, unless the config says otherwise.
    pub fn enforces_limits(&self, run: Option<&Run>) -> bool {
        run.is_some() || self.facts.config().enforce_always
    }

    pub fn scoped_runs(&self) -> impl Iterator<Item = (&'a Run, Scope)> {
        self.applying.iter().copied()
    }

    /// The session's own runs, and the runs of other sessions whose work tree must be protected.
    pub fn all_runs(&self) -> impl Iterator<Item = &'a Run> {
        self.applying.iter().map(|(run, _)| *run)
    }

    pub fn scope(&self, run: &Run) -> Option<Scope> {
        self.applying.iter().find(|(applying, _)| applying.id == run.id).map(|(_, scope)| *scope)
    }

    pub fn agents(&self) -> &'a Agents {
        static NONE: Agents = Agents { spawns: Vec::new(), known: Vec::new() };
        self.session.map_or(&NONE, |session| &session.agents)
    }

    /// The subagent in which the event happens, if the ledger knows it.
    pub fn agent(&self) -> Option<&'a Agent> {
        self.agents().get(self.facts.agent.as_ref()?)
    }

    /// Whether this Stop only waits for subagents. The ledger answers where the client does not.
    pub fn waits_for_agents(&self) -> bool {
        let Event::Stop { background } = &self.facts.event else { return false };
        background.is_busy() || (background.agents.is_none() && self.has_background_agents())
    }

    pub fn has_background_agents(&self) -> bool {
        self.agents().running(self.facts.now).any(|agent| agent.link == Link::Background)
    }

    /// Whether the upcoming call sets an agent to work.
    pub fn starts_agent(&self) -> bool {
        match self.facts.event.upcoming() {
            Some(Tool::Message(to)) => self.agents().get(to).is_some_and(|agent| agent.ended.is_some()),
            tool => matches!(tool, Some(Tool::Spawn(_) | Tool::Workflow)),
        }
    }

    /// The limits in `run`, or outside any.
    pub fn limits(&self, run: Option<&Run>) -> Limits {
        run.map_or(self.facts.config().limits, |run| run.limits(self.facts.config()))
    }
}
