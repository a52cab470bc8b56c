//! hookgate's own files: the config, the ledger and the runs.

use super::{Check, Diagnoses};
use crate::base::quoting::shell_word;
use crate::config::Mode;
use crate::ledger::{Journal, Ledger};
use crate::pipeline::discovery::{Cache, Runs};
use crate::pipeline::run::Run;
use crate::project::Project;
use crate::rules;
use crate::sys::env::Env;

pub fn check(project: &Project, env: &Env, diagnoses: &mut Diagnoses) {
    for warning in rules::config_warnings(project) {
        diagnoses.problem(Check::Config, warning, "correct the file; until then the default applies");
    }
    for rule in rules::all().filter(|rule| rule.mode(&project.config) != Mode::Block) {
        diagnoses.note(
            Check::Config,
            format!("{} does not block", rule.id),
            "remove its line under [rules] to turn it on",
        );
    }
    diagnoses.ok_unless_reported(Check::Config, "it is valid, and every rule is on");
    let ledger = ledger(project, env, diagnoses);
    runs(project, &ledger, env, diagnoses);
}

fn ledger(project: &Project, env: &Env, diagnoses: &mut Diagnoses) -> Ledger {
    let written = Journal::read(project, env.now).and_then(|mut journal| {
        journal.lock()?.append(Vec::new())?;
        Ok(journal)
    });
    match written {
        Ok(journal) => {
            diagnoses.ok_unless_reported(Check::Ledger, format!("{} is writable", journal.path().display()));
            journal.ledger
        }
        Err(error) => {
            let remedy = "make its folder writable, or point XDG_STATE_HOME at one that is; until then nothing is counted";
            diagnoses.problem(Check::Ledger, format!("{error:#}"), remedy);
            Ledger::default()
        }
    }
}

fn runs(project: &Project, ledger: &Ledger, env: &Env, diagnoses: &mut Diagnoses) {
    let runs = Runs::find(project, env.now, Cache::ReadOnly);
    for broken in &runs.unreadable {
        diagnoses.problem(
            Check::Runs,
            &broken.error,
            format!("repair it, or move {} away; that run is not guarded", project.shown(&broken.workspace)),
        );
    }
    for run in &runs.unfinished {
        unfinished_run(run, ledger, env, diagnoses);
    }
    diagnoses.ok_unless_reported(
        Check::Runs,
        format!("{} unfinished, none stale or unreadable", runs.unfinished.len()),
    );
}

fn unfinished_run(run: &Run, ledger: &Ledger, env: &Env, diagnoses: &mut Diagnoses) {
    let name = run.name();
    let command = |verb| format!("run `hookgate {verb} --workspace {}`", shell_word(&name));
    if let Some(fault) = &run.pipeline_fault {
        let remedy =
            format!("repair it, or {}; only R5 and self-protection guard that run", command("abandon"));
        diagnoses.problem(Check::Runs, fault, remedy);
    } else if ledger.is_paused(&run.id) {
        diagnoses.note(Check::Runs, format!("{name} is paused"), command("resume"));
    } else if let Some(why) = run.why_not_live(env.now)
        && ledger.attached_to(&run.id).next().is_none()
    {
        diagnoses.note(
            Check::Runs,
            format!("{name} is stale: {why}"),
            format!("continue it, or {}", command("abandon")),
        );
    }
}
