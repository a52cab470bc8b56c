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

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub check: Check,
    pub status: Health,
    pub message: String,
    pub remedy: Option<String>,
}

pub fn examine(project: &Project, env: &Env) -> Vec<Diagnosis> {
    let mut chart = Chart(Vec::new());
    let version = client::installed_version(project, env);
    let files = files::load_all(project, version.as_deref(), env, &mut chart);
    let settings = Settings::of(files, &mut chart);
    client::check(version.as_deref(), &settings, env, &mut chart);
    git::check(project, &mut chart);
    forge::check(&settings, env, &mut chart);
    plugins::check(&settings, env, &mut chart);
    wiring::check(&settings, project, env, &mut chart);
    unread_configs::check(project, env, &mut chart);
    records::check(project, env, &mut chart);
    proof::check(&settings, project, &mut chart);
    chart.0
}

struct Chart(Vec<Diagnosis>);

impl Chart {
    fn problem(&mut self, check: Check, message: impl Into<String>, remedy: impl Into<String>) {
        self.add(check, Health::Problem, message.into(), Some(remedy.into()));
    }

    fn note(&mut self, check: Check, message: impl Into<String>, remedy: impl Into<String>) {
        self.add(check, Health::Note, message.into(), Some(remedy.into()));
    }

    /// Says so if `check` has had nothing else to say.
    fn otherwise(&mut self, check: Check, message: impl Into<String>) {
        if self.0.iter().all(|diagnosis| diagnosis.check != check) {
            self.add(check, Health::Ok, message.into(), None);
        }
    }

    fn add(&mut self, check: Check, status: Health, message: String, remedy: Option<String>) {
        self.0.push(Diagnosis { check, status, message, remedy });
    }
}
