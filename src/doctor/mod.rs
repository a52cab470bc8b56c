//! "Are my guards really on?", for a session that starts in the current folder.
//! Each check gives what it found and, for a problem, the remedy.

mod client;
mod files;
mod forge;
mod git;
mod plugins;
mod proof;
mod records;
mod settings;
mod unread_configs;
mod wiring;

use serde::Serialize;

use self::settings::Settings;
use crate::lint::IsSubcommand;
use crate::project::Project;
use crate::sys::env::Env;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Worth knowing, but the guards are on.
    Note,
    Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Settings,
    Client,
    Git,
    ClaudeForge,
    Binary,
    Wiring,
    Config,
    Ledger,
    Runs,
    Proof,
}

impl std::fmt::Display for Check {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// One thing that a check found.
#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub check: Check,
    pub status: Health,
    pub message: String,
    pub remedy: Option<String>,
}

/// Runs every check, in the order in which the results are shown.
pub fn examine(project: &Project, env: &Env, is_subcommand: IsSubcommand) -> Vec<Diagnosis> {
    let mut diagnoses = Diagnoses(Vec::new());
    let version = client::installed_version(project, env);
    let files = files::load_all(project, version.as_deref(), env, is_subcommand, &mut diagnoses);
    let settings = Settings::of(files, &mut diagnoses);
    client::check(version.as_deref(), &settings, env, &mut diagnoses);
    git::check(project, &mut diagnoses);
    forge::check(&settings, env, &mut diagnoses);
    plugins::check(&settings, env, &mut diagnoses);
    wiring::check(&settings, project, env, &mut diagnoses);
    unread_configs::check(project, env, &mut diagnoses);
    records::check(project, env, &mut diagnoses);
    proof::check(&settings, project, &mut diagnoses);
    diagnoses.0
}

/// The diagnoses so far.
struct Diagnoses(Vec<Diagnosis>);

impl Diagnoses {
    fn problem(&mut self, check: Check, message: impl Into<String>, remedy: impl Into<String>) {
        self.add(check, Health::Problem, message.into(), Some(remedy.into()));
    }

    fn note(&mut self, check: Check, message: impl Into<String>, remedy: impl Into<String>) {
        self.add(check, Health::Note, message.into(), Some(remedy.into()));
    }

    /// Records that all is well, unless `check` has already found something.
    fn ok_unless_reported(&mut self, check: Check, message: impl Into<String>) {
        if self.0.iter().all(|diagnosis| diagnosis.check != check) {
            self.add(check, Health::Ok, message.into(), None);
        }
    }

    fn add(&mut self, check: Check, status: Health, message: String, remedy: Option<String>) {
        self.0.push(Diagnosis { check, status, message, remedy });
    }
}
