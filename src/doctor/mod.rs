//! "Are my guards really on?" Each check gives what it found and, for a problem, the remedy.

mod proof;
mod records;
mod settings;
mod wiring;

use serde::Serialize;

use crate::env::Env;
use crate::project::Project;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Worth knowing, but the guards are on.
    Note,
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub check: &'static str,
    pub status: Health,
    pub message: String,
    pub remedy: Option<String>,
}

pub fn examine(project: &Project, env: &Env) -> Vec<Diagnosis> {
    let mut chart = Chart(Vec::new());
    let settings = settings::read(project, env, &mut chart);
    wiring::check(&settings, project, env, &mut chart);
    records::check(project, env, &mut chart);
    proof::check(&settings, project, &mut chart);
    chart.0
}

struct Chart(Vec<Diagnosis>);

impl Chart {
    fn problem(&mut self, check: &'static str, message: String, remedy: impl Into<String>) {
        self.0.push(Diagnosis { check, status: Health::Problem, message, remedy: Some(remedy.into()) });
    }

    fn note(&mut self, check: &'static str, message: String, remedy: impl Into<String>) {
        self.0.push(Diagnosis { check, status: Health::Note, message, remedy: Some(remedy.into()) });
    }

    /// Says so if `check` has had nothing else to say.
    fn otherwise(&mut self, check: &'static str, message: impl Into<String>) {
        if self.0.iter().all(|diagnosis| diagnosis.check != check) {
            self.0.push(Diagnosis { check, status: Health::Ok, message: message.into(), remedy: None });
        }
    }
}
