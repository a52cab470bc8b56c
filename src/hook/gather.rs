//! Turning a payload into facts. Each fact is fetched only if a rule could turn on it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::scratch::{self, Scratch};
use super::{Arguments, Request};
use super::{gating, losses, own_files, watch};
use crate::base::ids::RunId;
use crate::ledger::{Journal, Ledger};
use crate::pipeline::discovery::{self, Cache, Runs};
use crate::pipeline::run::{self, STATE_FILE};
use crate::pipeline::state::State;
use crate::project::Project;
use crate::rules::event::{Event, MOST_ITEMS, Tool};
use crate::rules::{Case, Facts, Step, changes, edited_files, read_only, self_protection, steps};
use crate::shell::{self, Effect, Write, WriteKind};
use crate::sys::env::Env;
use crate::sys::paths;

/// One hook call, with all that is needed to judge it.
pub struct Inquiry {
    pub facts: Facts,
    /// `None` if the ledger cannot be used.
    pub(super) journal: Option<Journal>,
    blank_ledger: Ledger,
}

impl Inquiry {
    pub fn of(request: Request, env: &Env) -> Result<Self> {
        let Request {
            event,
            session,
            agent,
            cwd,
            was_sent_back,
            is_heard,
            interrupt_ends_all,
            dry_run,
            arguments,
        } = request;
        let manual = dry_run || session.is_none();

        let mut project = Project::locate(env, cwd.as_deref())?;
        let runs = Runs::find(&project, env.now, if manual { Cache::ReadOnly } else { Cache::Update });
        let mut troubles = std::mem::take(&mut project.troubles);
        troubles.extend(runs.troubles());
        let journal =
            Journal::read(&project, env.now).map_err(|error| troubles.push(ledger_trouble(&error))).ok();
        if let Some(journal) = journal.as_ref().filter(|journal| journal.damaged) {
            troubles.push(format!(
                "some entries in the ledger {} were damaged, and are skipped",
                journal.path().display()
            ));
        }
        let facts = Facts {
            now: env.now,
            event,
            session,
            agent,
            client: env.client,
            client_process: env.client.process_id(env),
            is_heard,
            interrupt_ends_all,
            manual,
            recording: !manual && journal.is_some(),
            project,
            runs,
            finished: Vec::new(),
            effects: Vec::new(),
            steps: Vec::new(),
            scratch: HashSet::new(),
            losses: Vec::new(),
            call_digest: None,
            own_files_hit: Vec::new(),
            observed: Vec::new(),
            was_sent_back,
            gate: None,
            tree: None,
            frozen_hit: Vec::new(),
            gate_invocations: Vec::new(),
            troubles,
        };
        let mut inquiry = Self { facts, journal, blank_ledger: Ledger::default() };
        inquiry.account_for_attachments();
        inquiry.examine_call(&*arguments, env);
        Ok(inquiry)
    }

    pub fn ledger(&self) -> &Ledger {
        self.journal.as_ref().map_or(&self.blank_ledger, |journal| &journal.ledger)
    }

    pub fn case(&self) -> Case<'_> {
        Case::new(&self.facts, self.ledger())
    }

    /// A run can vanish unannounced: `git stash -u` takes an untracked workspace with it.
    fn account_for_attachments(&mut self) {
        let session = self.facts.session.as_ref().and_then(|id| self.ledger().sessions.get(id));
        // The last batch commit still needs the ledger's list of edited files.
        let is_done = |state: State| state.is_finished() && !state.needs_batch_commit;
        let is_unseen = |id: &&RunId| self.facts.runs.unfinished.iter().all(|run| run.id != **id);
        let unseen: Vec<_> =
            session.iter().flat_map(|session| &session.attached).filter(is_unseen).cloned().collect();
        for id in unseen {
            let workspace = Path::new(&id.0);
            if workspace.join(STATE_FILE).symlink_metadata().is_err() {
                self.facts.troubles.push(format!(
                    "the run {} is gone from the disk, and is not guarded; if a stash or a reset took it, bring it back",
                    self.facts.shown(workspace)
                ));
            } else if run::read_state(workspace).is_ok_and(is_done) {
                self.facts.finished.push(id);
            }
        }
    }

    fn examine_call(&mut self, arguments: &dyn Arguments, env: &Env) {
        let Some(call) = self.facts.event.call() else { return };
        if self.needs_effects(&call.tool) {
            self.facts.effects = effects_of(&call.tool, &self.facts.project.cwd, env);
            let requests = steps::requested(&call.tool, &self.facts.effects);
            let followed = requests.iter().take(MOST_ITEMS);
            self.facts.steps = followed.filter_map(|request| look_up(request, &self.facts)).collect();
            if requests.len() > MOST_ITEMS {
                self.facts.effects.push(Effect::Unknown(shell::TOO_LARGE.to_owned()));
            }
        }
        if self.follows_failures() {
            self.facts.call_digest = arguments.digest();
        }
        if self.facts.event.upcoming().is_some() && self_protection::is_on(&self.case()) {
            self.facts.own_files_hit = own_files::hit(&self.facts, env, arguments);
            match gating::frozen_hit(&self.case()) {
                Ok(hit) => self.facts.frozen_hit = hit,
                Err(error) => self.facts.troubles.push(format!("{error:#}; no test is frozen")),
            }
            self.facts.gate_invocations = gating::invocations(&self.case(), env);
        }
        if self.is_cut_short() {
            self.facts.troubles.push(format!("this is {}, so part of it is not checked", shell::TOO_LARGE));
        }
        let Scratch { paths, trouble } = self.scratch_files(env);
        self.facts.scratch = paths;
        self.facts.troubles.extend(trouble);
        self.facts.losses = self.losses();
        self.facts.observed = watch::finish(&self.facts);
    }

    fn needs_effects(&self, tool: &Tool) -> bool {
        let facts = &self.facts;
        if facts.event.upcoming().is_some() {
            let is_guarded = facts.config().gate.is_on() || !facts.runs.unfinished.is_empty();
            return is_guarded || facts.manual || facts.agent.is_some();
        }
        self.follows_failures()
            || changes::is_watching(&self.case())
            || matches!(tool, Tool::Edit(_))
            || may_call_for_final_commit(tool)
            || steps::starts_run(tool)
    }

    /// Whether a run applies to a call that was too large to follow to its end.
    fn is_cut_short(&self) -> bool {
        let is_cut = |effect: &Effect| matches!(effect, Effect::Unknown(why) if why == shell::TOO_LARGE);
        self.facts.upcoming_effects().iter().any(is_cut) && self.case().all_runs().next().is_some()
    }

    fn follows_failures(&self) -> bool {
        matches!(self.facts.event, Event::ToolFailed(..))
            || self.case().session.is_some_and(|session| !session.repeats.is_empty())
    }

    fn losses(&self) -> Vec<read_only::Loss> {
        let run = read_only::read_only_run(&self.case()).filter(|_| self.facts.event.upcoming().is_some());
        run.map(|run| losses::of_call(run, &self.facts)).unwrap_or_default()
    }

    /// Git is asked only about the paths that would otherwise draw a block or a warning.
    fn scratch_files(&self, env: &Env) -> Scratch {
        let (case, project) = (self.case(), &self.facts.project);
        if let Some(run) = read_only::read_only_run(&case).filter(|_| self.facts.event.upcoming().is_some()) {
            return scratch::among(read_only::suspects(&case), &run.root, project, env);
        }
        let edited = edited_files::over_the_limit(&case).into_iter();
        let edited: Vec<_> = edited.map(|path| Write { path, kind: WriteKind::File }).collect();
        scratch::among(edited.iter().chain(changes::edits(&case)), &project.root, project, env)
    }
}

pub(super) fn ledger_trouble(error: &anyhow::Error) -> String {
    format!("{error:#}; nothing is counted, but R1, R2 and R5 stay on")
}

fn may_call_for_final_commit(tool: &Tool) -> bool {
    matches!(tool, Tool::Shell(command) if command.contains("phase-complete"))
}

fn effects_of(tool: &Tool, cwd: &Path, env: &Env) -> Vec<Effect> {
    match tool {
        Tool::Edit(path) => {
            vec![Effect::Write(Write { path: paths::resolve(cwd, path), kind: WriteKind::File })]
        }
        Tool::Shell(command) => shell::effects(command, cwd, env),
        _ => Vec::new(),
    }
}

fn look_up(request: &steps::Request, facts: &Facts) -> Option<Step> {
    let run = match (request.workspace, facts.runs.unfinished.as_slice()) {
        (Some(workspace), _) => {
            discovery::named(&facts.project, request.cwd.unwrap_or(&facts.project.cwd), Path::new(workspace))
                .ok()?
        }
        (None, [only]) => only.clone(),
        (None, _) => return None,
    };
    Some(Step {
        run,
        verb: request.verb.clone(),
        phase: request.phase.map(str::to_owned),
        by_hookgate: request.by_hookgate,
    })
}
