//! One call of a hook, with its facts, its ledger and its probe.

use anyhow::Result;

use super::disk_probe::{DiskProbe, Memo};
use super::{HookRequest, rule_watch, watch};
use crate::ledger::{Journal, Ledger};
use crate::pipeline::discovery::{Cache, Runs};
use crate::project::Project;
use crate::rules::{self, Decision, Facts, Situation};
use crate::sys::env::Env;

pub struct HookCall<'a> {
    pub facts: Facts,
    /// `None` if the ledger cannot be used.
    pub(super) journal: Option<Journal>,
    pub(super) memo: Memo<'a>,
    blank_ledger: Ledger,
}

impl<'a> HookCall<'a> {
    pub fn new(
        HookRequest { event, caller, cwd, dry_run, arguments }: HookRequest<'a>,
        env: &'a Env,
    ) -> Result<Self> {
        let manual = dry_run || caller.session.is_none();
        let mut project = Project::locate(env, cwd.as_deref())?;
        let runs = Runs::find(&project, env.now, if manual { Cache::ReadOnly } else { Cache::Update });

        let mut warnings = std::mem::take(&mut project.warnings);
        warnings.extend(rules::switch_warnings(&project.config));
        warnings.extend(runs.warnings());
        let journal =
            Journal::read(&project, env.now).map_err(|error| warnings.push(ledger_warning(&error))).ok();
        if let Some(journal) = journal.as_ref().filter(|journal| journal.damaged) {
            let path = journal.path().display();
            warnings.push(format!("some entries in the ledger {path} were damaged, and are skipped"));
        }

        let recording = !manual && journal.is_some();
        let facts = Facts {
            now: env.now,
            event,
            caller,
            client: env.client,
            manual,
            recording,
            project,
            runs,
            warnings,
        };
        let mut memo = Memo::new(env, arguments, watch::finish(&facts));
        if facts.event.ended_call().is_some() && !facts.config().rules.is_empty() {
            memo.seen_for_rules = rule_watch::finish(&facts, env);
        }
        Ok(Self { facts, journal, memo, blank_ledger: Ledger::default() })
    }

    pub fn ledger(&self) -> &Ledger {
        self.journal.as_ref().map_or(&self.blank_ledger, |journal| &journal.ledger)
    }

    /// Nothing is recorded or done, and no gate is run.
    pub fn decide(&self) -> Decision {
        rules::decide(&self.facts, self.ledger(), &self.probe())
    }

    /// Asks about the call as a rule would.
    pub fn inspect<T>(&self, ask: impl FnOnce(&Situation) -> T) -> T {
        ask(&Situation::new(&self.facts, self.ledger(), &self.probe()))
    }

    pub(super) fn probe(&self) -> DiskProbe<'_> {
        DiskProbe { facts: &self.facts, memo: &self.memo }
    }
}

pub(super) fn ledger_warning(error: &anyhow::Error) -> String {
    format!("{error:#}; nothing is counted, but {} stay on", rules::NEED_NO_LEDGER)
}
