//! All that a rule is given: the facts, the ledger and the probe, with what follows from them.

use super::event::{Event, Tool};
use super::steps::{self, RunStep};
use super::tracking::scope::{self, Scope};
use super::{Facts, Probe, Rule};
use crate::config::{Config, Limits, Mode};
use crate::ledger::agents::{Agent, Agents, Link};
use crate::ledger::{Ledger, Session};
use crate::pipeline::run::Run;
use crate::project::places::Place;
use crate::shell::{Analysis, Command, Effect, Repo, Write, WriteKind};

pub struct Situation<'a> {
    pub facts: &'a Facts,
    pub ledger: &'a Ledger,
    pub probe: &'a dyn Probe,
    /// What the ledger knows of the calling session.
    pub session: Option<&'a Session>,
    /// The steps by which the call drives a run. For a shell command, only before it runs.
    pub steps: Vec<RunStep>,
    applying: Vec<(&'a Run, Scope)>,
}

impl<'a> Situation<'a> {
    pub fn new(facts: &'a Facts, ledger: &'a Ledger, probe: &'a dyn Probe) -> Self {
        let session = facts.caller.session.as_ref().and_then(|id| ledger.sessions.get(id));
        let mut situation = Self { facts, ledger, probe, session, steps: Vec::new(), applying: Vec::new() };
        if situation.may_drive_a_run() {
            situation.steps = steps::of_call(&situation);
        }
        let scoped = |run| Some((run, scope::of(run, &situation)?));
        situation.applying = facts.runs.unfinished.iter().filter_map(scoped).collect();
        situation
    }

    fn may_drive_a_run(&self) -> bool {
        let is_shell = self.facts.event.call().is_some_and(|call| matches!(call.tool, Tool::Shell(_)));
        !self.facts.runs.unfinished.is_empty() && (self.is_before_call() || !is_shell)
    }

    pub fn config(&self) -> &'a Config {
        self.facts.config()
    }

    pub fn is_before_call(&self) -> bool {
        self.facts.event.upcoming().is_some()
    }

    pub fn analysis(&self) -> &'a Analysis {
        self.probe.analysis()
    }

    pub fn commands(&self) -> impl Iterator<Item = &'a Command> + use<'a> {
        self.analysis().commands()
    }

    pub fn writes(&self) -> impl Iterator<Item = &'a Write> + use<'a> {
        self.analysis().effects().filter_map(|effect| match effect {
            Effect::Write(write) => Some(write),
            _ => None,
        })
    }

    /// The writes that change or delete a file whose name is known.
    pub fn file_writes(&self) -> impl Iterator<Item = &'a Write> + use<'a> {
        self.writes().filter(|write| matches!(write.kind, WriteKind::File | WriteKind::Remove))
    }

    /// Those of them that are in the work tree which the call is made in. Some may be ignored by git.
    pub fn work_tree_writes(&self) -> Vec<&'a Write> {
        let root = self.facts.project.gate_root();
        self.file_writes().filter(|write| self.probe.place_by_path(write, &root) == Place::Content).collect()
    }

    /// Those of `writes` that git does not ignore. This may start git.
    pub fn unignored<'w>(&self, writes: &[&'w Write]) -> Vec<&'w Write> {
        let places = self.probe.places(writes, &self.facts.project.gate_root());
        writes
            .iter()
            .zip(places)
            .filter(|(_, place)| *place != Place::Ignored)
            .map(|(write, _)| *write)
            .collect()
    }

    /// The commands that make this write. `None` stands for an editing tool, or a redirection on its own.
    pub fn causes_of(&self, write: &Write) -> impl Iterator<Item = Option<&'a Command>> {
        let is_it = move |effect: &Effect| matches!(effect, Effect::Write(other) if other == write);
        self.analysis().caused().filter(move |(_, effect)| is_it(effect)).map(|(cause, _)| cause)
    }

    pub fn has_unknown_effects(&self) -> bool {
        self.analysis().effects().any(|effect| matches!(effect, Effect::Unknown(_)))
    }

    /// Whether `repo` is a work tree of the project's repository, be it one that the call itself adds.
    pub fn is_of_project(&self, repo: &Repo) -> bool {
        matches!(repo, Repo::WorkTree(tree) if self.probe.root_in(self.analysis().older_tree(tree)).is_some())
    }

    /// The call's steps, if it has yet to run.
    pub fn upcoming_steps(&self) -> &[RunStep] {
        if self.is_before_call() { &self.steps } else { &[] }
    }

    /// The runs whose every rule applies to this session.
    pub fn own_runs(&self) -> impl Iterator<Item = &'a Run> {
        self.scoped_runs().filter(|(_, scope)| *scope == Scope::Everything).map(|(run, _)| run)
    }

    /// For the limits, which hold outside runs too: each of those runs, or else `None` once.
    pub fn own_runs_or_none(&self) -> impl Iterator<Item = Option<&'a Run>> {
        let outside = self.own_runs().next().is_none().then_some(None);
        self.own_runs().map(Some).chain(outside)
    }

    /// The session's own runs, and the runs of other sessions whose work tree must be protected.
    pub fn all_runs(&self) -> impl Iterator<Item = &'a Run> {
        self.scoped_runs().map(|(run, _)| run)
    }

    pub fn scoped_runs(&self) -> impl Iterator<Item = (&'a Run, Scope)> {
        self.applying.iter().copied()
    }

    pub fn scope(&self, run: &Run) -> Option<Scope> {
        self.scoped_runs().find(|(applying, _)| applying.id == run.id).map(|(_, scope)| scope)
    }

    /// The runs for whose sake `rule` binds this session now.
    pub fn runs_under(&self, rule: &Rule) -> impl Iterator<Item = &'a Run> {
        self.scoped_runs().filter(|(run, scope)| self.binds(rule, run, *scope)).map(|(run, _)| run)
    }

    /// The rules that `run` has on for a session with this `scope`.
    pub fn rules_in_force(&self, run: &Run, scope: Scope) -> Vec<&'static Rule> {
        super::all().filter(|rule| self.binds(rule, run, scope)).collect()
    }

    fn binds(&self, rule: &Rule, run: &Run, scope: Scope) -> bool {
        let reaches_session = scope.narrowed_for(run) == Scope::Everything || rule.binds_other_sessions;
        reaches_session && rule.mode(self.config()) != Mode::Off && (rule.in_force)(run, self)
    }

    /// Outside a run the limits only warn, unless the config says otherwise.
    pub fn enforces_limits(&self, run: Option<&Run>) -> bool {
        run.is_some() || self.config().enforce_always
    }

    /// The limits in `run`, or outside any.
    pub fn limits(&self, run: Option<&Run>) -> Limits {
        run.map_or(self.config().limits, |run| run.limits(self.config()))
    }

    /// Whether a person has let one call through that `rule` would block.
    pub fn has_grant(&self, rule: &Rule) -> bool {
        self.ledger.has_grant(rule.id.name())
    }

    pub fn agents(&self) -> &'a Agents {
        static NONE: Agents = Agents { spawns: Vec::new(), known: Vec::new() };
        self.session.map_or(&NONE, |session| &session.agents)
    }

    /// The subagent in which the event happens, if the ledger knows it.
    pub fn agent(&self) -> Option<&'a Agent> {
        self.agents().get(self.facts.caller.agent.as_ref()?)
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
}
