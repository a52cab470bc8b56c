//! A client, a probe and a session that exist only in memory.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::digest::Digest;
use crate::base::ids::{AgentId, RunId, SessionId};
use crate::base::time::Time;
use crate::config::{Check, PathClass};
use crate::duty::{Debt, Focus};
use crate::gate::frozen::Hashes;
use crate::ledger::Ledger;
use crate::pipeline::discovery::Runs;
use crate::pipeline::run::Run;
use crate::project::ground::Ground;
use crate::project::path_set::PathSet;
use crate::project::places::Place;
use crate::project::{Project, Root};
use crate::rules::event::{Event, Tool};
use crate::rules::{
    Caller, Decision, Facts, GateResult, Loss, Observation, Probe, RunFate, Seen, Situation, decide,
};
use crate::shell::{self, Analysis, Search, Write, WriteKind};
use crate::sys::client::Client;
use crate::sys::env::Env;
use crate::tree::ContentHash;

/// The project's folder, which no machine has.
pub const ROOT: &str = "/no such project";

#[derive(Debug)]
struct FakeClient;

/// One session, whose events are decided and recorded one after another.
pub struct FakeSession {
    pub facts: Facts,
    pub ledger: Ledger,
    pub probe: FakeProbe,
}

/// Git ignores `target/`, and every file has the same content.
#[derive(Default)]
pub struct FakeProbe {
    pub frozen: Vec<&'static str>,
    pub observations: Vec<Observation>,
    /// The costly questions that were asked during the last decision.
    pub asked: RefCell<Vec<&'static str>>,
    analysis: Analysis,
    ground: OnceCell<Ground>,
}

impl FakeSession {
    pub fn new(runs: Vec<Run>) -> Self {
        let facts = Facts {
            now: Time::default(),
            event: Event::Other,
            caller: Caller {
                session: Some(SessionId("s1".to_owned())),
                is_listening: true,
                ..Caller::default()
            },
            client: &FakeClient,
            manual: false,
            recording: true,
            project: Project::in_memory(Path::new(ROOT)),
            runs: Runs { has_workspaces: !runs.is_empty(), unfinished: runs, unreadable: Vec::new() },
            warnings: Vec::new(),
        };
        Self { facts, ledger: Ledger::default(), probe: FakeProbe::default() }
    }

    /// Decides on an event in the main agent or in `agent`, and applies the decision's entries.
    pub fn send(&mut self, agent: Option<&str>, event: Event) -> Decision {
        self.probe.analysis = match event.call().map(|call| &call.tool) {
            Some(Tool::Shell(command)) => self.probe.analyse(command, Path::new(ROOT)),
            Some(Tool::Edit(path)) => {
                Analysis::of_write(Write { path: Path::new(ROOT).join(path), kind: WriteKind::File })
            }
            _ => Analysis::default(),
        };
        self.probe.asked.take();
        self.facts.event = event;
        self.facts.caller.agent = agent.map(|id| AgentId(id.to_owned()));
        let decision = decide(&self.facts, &self.ledger, &self.probe);
        for entry in &decision.entries {
            self.ledger.apply(self.facts.now, entry.clone());
        }
        decision
    }

    pub fn situation(&self) -> Situation<'_> {
        Situation::new(&self.facts, &self.ledger, &self.probe)
    }
}

impl FakeProbe {
    fn note(&self, question: &'static str) {
        self.asked.borrow_mut().push(question);
    }
}

impl Probe for FakeProbe {
    fn analysis(&self) -> &Analysis {
        self.note("analysis");
        &self.analysis
    }

    fn analyse(&self, command: &str, cwd: &Path) -> Analysis {
        let env = Env { cwd: None, home: None, client: &FakeClient, project_dir: None, now: Time::default() };
        shell::analyse(command, cwd, &env)
    }

    fn call_digest(&self) -> Option<Digest> {
        self.note("call digest");
        Some(Digest::default())
    }

    fn text_after_edit(&self, _: &str) -> Option<String> {
        None
    }

    fn places(&self, writes: &[&Write], root: &Root) -> Vec<Place> {
        let place = |write: &&Write| match self.place_by_path(write, root) {
            Place::Content => {
                self.note("git");
                if write.path.starts_with(root.path.join("target")) { Place::Ignored } else { Place::Content }
            }
            place => place,
        };
        writes.iter().map(place).collect()
    }

    fn place_by_path(&self, write: &Write, root: &Root) -> Place {
        match write.path.strip_prefix(&root.path) {
            Ok(inside) if inside.starts_with(".specs") => Place::Workspace,
            Ok(_) => Place::Content,
            Err(_) => Place::Outside,
        }
    }

    fn losses(&self, _: &Run, free_writes: &[&Write]) -> Vec<Loss> {
        let databases = free_writes.iter().filter(|write| write.path.ends_with("dev.db"));
        databases.map(|write| Loss::IgnoredFile(write.path.clone())).collect()
    }

    fn observations(&self) -> &[Observation] {
        &self.observations
    }

    fn seen_for_rules(&self) -> &[Seen] {
        &[]
    }

    fn argument_texts(&self) -> Vec<String> {
        Vec::new()
    }

    fn replaced_text(&self) -> Option<(String, String)> {
        None
    }

    fn ground(&self) -> &Ground {
        self.ground.get_or_init(|| Ground {
            roots: vec![Root { path: ROOT.into(), repo: None }],
            ..Ground::default()
        })
    }

    fn path_set(&self, patterns: &[String]) -> PathSet<'_> {
        PathSet::new(patterns, self.ground(), &|folder, path| folder.join(path))
    }

    fn files_below(&self, _: &Path, _: &PathSet) -> Vec<PathBuf> {
        self.note("listing");
        Vec::new()
    }

    fn in_class(&self, _: PathClass, files: &[PathBuf]) -> HashSet<PathBuf> {
        self.note("git");
        files.iter().filter(|file| file.starts_with(Path::new(ROOT).join("target"))).cloned().collect()
    }

    fn picks(&self, _: &Search, _: &Path, files: Vec<PathBuf>) -> Vec<PathBuf> {
        files
    }

    fn branch_of(&self, _: &Root) -> Option<String> {
        None
    }

    fn default_branches(&self) -> Vec<String> {
        Vec::new()
    }

    fn is_folder(&self, _: &Path) -> bool {
        false
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn exists(&self, _: &Path) -> bool {
        true
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn content_hash(&self, _: &Path) -> Option<ContentHash> {
        Some(ContentHash::default())
    }

    fn user_config(&self) -> Option<PathBuf> {
        None
    }

    fn user_settings(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn run_named(&self, _: &Path, _: &Path) -> Option<Run> {
        None
    }

    fn fate_of(&self, _: &RunId) -> RunFate {
        RunFate::Gone
    }

    fn frozen_tests(&self, _: &Run) -> Hashes {
        self.frozen.iter().map(|name| ((*name).to_owned(), ContentHash::default())).collect()
    }

    fn is_followed(&self) -> bool {
        false
    }

    fn debts(&self, _: Focus) -> &[Debt] {
        self.note("tree");
        &[]
    }

    fn has_passed(&self, _: &Root, _: &Check) -> bool {
        false
    }

    fn root_in(&self, _: &Path) -> Option<Root> {
        None
    }

    fn unproved_in(&self, _: &Root, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn unstaged(&self, _: &Root) -> Vec<String> {
        Vec::new()
    }

    fn gate_result(&self) -> GateResult<'_> {
        GateResult::NotRun
    }

    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Client for FakeClient {
    fn session_folder(&self, _: &Env) -> Option<PathBuf> {
        None
    }

    fn session(&self, _: &Env) -> Option<SessionId> {
        None
    }

    fn process_id(&self, _: &Env) -> Option<String> {
        None
    }

    fn settings_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn user_settings_files(&self, _: &Env) -> Vec<PathBuf> {
        Vec::new()
    }

    fn wires_hookgate(&self, _: &Path) -> bool {
        false
    }

    fn weakens(&self, _: &str, _: &str) -> bool {
        false
    }

    fn names_off_switch(&self, _: &str) -> bool {
        false
    }

    fn keeps_notes_in(&self, _: &Path, _: &Env) -> bool {
        false
    }

    fn rewrites(&self, _: &Path) -> bool {
        false
    }

    fn shell_tool(&self) -> &'static str {
        "shell"
    }

    fn only_reads(&self, _: &str) -> bool {
        false
    }

    fn default_agent_type(&self) -> &'static str {
        "worker"
    }

    fn models(&self) -> &'static [&'static str] {
        &["small", "large"]
    }
}
