//! Turning a payload into facts. Each fact is fetched only if a rule could turn on it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::payload::Payload;
use super::{Hook, scratch};
use crate::env::Env;
use crate::ledger::{Journal, Ledger};
use crate::paths;
use crate::pipeline::discovery::{self, Cache, Runs};
use crate::project::Project;
use crate::rules::event::{Event, Tool};
use crate::rules::{Case, Facts, Step, read_only, steps};
use crate::shell::{self, Effect, Write, WriteKind};

/// One hook call, with all that is needed to judge it.
pub struct Inquiry {
    pub facts: Facts,
    /// As Claude Code spells it.
    pub event_name: String,
    /// `None` if the ledger cannot be used.
    pub(super) journal: Option<Journal>,
    blank_ledger: Ledger,
}

impl Inquiry {
    pub fn of_payload(text: &str, hook: Hook, dry_run: bool, env: &Env) -> Result<Self> {
        const UNUSABLE: &str = "the payload on stdin cannot be used";
        let payload = Payload::parse(text).context(UNUSABLE)?;
        let event_name = payload.event_name(hook).context(UNUSABLE)?.to_owned();
        let (session, agent, cwd) = (payload.session(), payload.agent_id.clone(), payload.cwd());
        let event = payload.into_event(hook).context(UNUSABLE)?;
        let manual = dry_run || session.is_none();

        let mut project = Project::locate(env, cwd.as_deref())?;
        let runs = Runs::find(&project, env.now, if manual { Cache::ReadOnly } else { Cache::Update });
        let mut troubles = std::mem::take(&mut project.troubles);
        troubles.extend(runs.unreadable.iter().map(|run| format!("{}; that run is not guarded", run.error)));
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
            client: env.var("CLAUDE_PID"),
            manual,
            recording: !manual && journal.is_some(),
            project,
            runs,
            effects: Vec::new(),
            steps: Vec::new(),
            scratch: HashSet::new(),
            troubles,
        };
        let mut inquiry = Self { facts, event_name, journal, blank_ledger: Ledger::default() };
        inquiry.examine_call(env);
        Ok(inquiry)
    }

    pub fn ledger(&self) -> &Ledger {
        self.journal.as_ref().map_or(&self.blank_ledger, |journal| &journal.ledger)
    }

    pub fn case(&self) -> Case<'_> {
        Case::new(&self.facts, self.ledger())
    }

    fn examine_call(&mut self, env: &Env) {
        let facts = &mut self.facts;
        let tool = match &facts.event {
            Event::BeforeTool(call) if facts.manual || !facts.runs.unfinished.is_empty() => &call.tool,
            Event::AfterTool(call, _) if may_call_for_final_commit(&call.tool) => &call.tool,
            _ => return,
        };
        facts.effects = effects_of(tool, &facts.project.cwd, env);
        facts.steps =
            steps::requested(tool, &facts.effects).iter().filter_map(|step| look_up(step, facts)).collect();
        if facts.event.upcoming().is_none() {
            return;
        }
        let case = self.case();
        if let Some(run) = read_only::read_only_run(&case) {
            self.facts.scratch = scratch::among(read_only::suspects(&case), run, &self.facts.project, env);
        }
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
    Some(Step { run, verb: request.verb.clone(), phase: request.phase.map(str::to_owned) })
}
