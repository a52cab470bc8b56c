//! `hookgate log`: decisions, overrides and guard results, oldest first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::target;
use crate::base::exit::Exit;
use crate::base::words::is_same_name;
use crate::ledger::log::{self, LogRecord, Outcome};
use crate::pipeline::discovery;
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::terminal::{one_line, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    /// Only this run's records
    #[arg(long, visible_alias = "run", value_name = "PATH")]
    workspace: Option<PathBuf>,
    /// Only this rule's records
    #[arg(long)]
    rule: Option<String>,
    /// Only the records of the session whose id starts like this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print totals per run
    #[arg(long)]
    stats: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Totals {
    outcomes: BTreeMap<Outcome, u64>,
    rules: BTreeMap<String, u64>,
    metrics: BTreeMap<String, u64>,
}

impl Totals {
    fn add(&mut self, record: &LogRecord) {
        *self.outcomes.entry(record.outcome).or_default() += 1;
        *self.rules.entry(record.rule.clone()).or_default() += 1;
        for (name, value) in &record.metrics {
            if log::ADDITIVE_METRICS.contains(&name.as_str()) {
                let total = self.metrics.entry(name.clone()).or_default();
                *total = total.saturating_add(*value);
            }
        }
    }
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let records = chosen_records(args, &project)?;
    match (args.stats, args.json) {
        (true, true) => say_json(&totals(&records, &project))?,
        (false, true) => say_json(&records)?,
        _ if records.is_empty() => say("Nothing has been logged that matches."),
        (true, false) => totals(&records, &project).iter().for_each(print_totals),
        (false, false) => {
            say(&records.iter().map(|record| line(record, &project)).collect::<Vec<_>>().join("\n"))
        }
    }
    Ok(Exit::Done)
}

fn chosen_records(args: &Args, project: &Project) -> Result<Vec<LogRecord>> {
    let mut records = log::read(project)?;
    if let Some(given) = &args.workspace {
        // A run that has been deleted can still be named by its folder.
        let wanted =
            discovery::named(project, &project.cwd, given).map_or(given.clone(), |run| run.workspace);
        records.retain(|record| record.run.as_ref().is_some_and(|run| Path::new(&run.0).ends_with(&wanted)));
    }
    if let Some(given) = &args.rule {
        records.retain(|record| is_same_name(&record.rule, given));
    }
    if let Some(start) = &args.session {
        records.retain(|record| record.session.as_ref().is_some_and(|id| id.0.starts_with(start)));
    }
    Ok(records)
}

fn run_name(record: &LogRecord, project: &Project) -> String {
    record.run.as_ref().map_or("(no run)".to_owned(), |run| project.shown(Path::new(&run.0)))
}

fn line(record: &LogRecord, project: &Project) -> String {
    let LogRecord { time, outcome, rule, message, .. } = record;
    let time = time.split(['.', 'Z']).next().unwrap_or(time);
    let line = format!(
        "{time}Z {outcome:<8} {rule:<15} {}  {message}  {}",
        run_name(record, project),
        pairs(&record.metrics)
    );
    one_line(line.trim_end()).into_owned()
}

fn totals(records: &[LogRecord], project: &Project) -> BTreeMap<String, Totals> {
    let mut runs = BTreeMap::<String, Totals>::new();
    for record in records {
        runs.entry(run_name(record, project)).or_default().add(record);
    }
    runs
}

fn print_totals((run, totals): (&String, &Totals)) {
    say(&format!(
        "{run}\n  outcomes: {}\n  rules: {}",
        pairs(&totals.outcomes),
        one_line(&pairs(&totals.rules))
    ));
    if !totals.metrics.is_empty() {
        say(&format!("  totals: {}", pairs(&totals.metrics)));
    }
}

fn pairs(counts: &BTreeMap<impl std::fmt::Display, u64>) -> String {
    counts.iter().map(|(name, count)| format!("{name}={count}")).collect::<Vec<_>>().join(" ")
}
