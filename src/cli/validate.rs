//! `hookgate validate`: checks artifacts without changing anything.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Map, Value};

use super::Exit;
use super::target::{self, Workspace};
use crate::config::Limits;
use crate::env::Env;
use crate::files;
use crate::pipeline::artifact::{self, Check};
use crate::pipeline::definition::{BUILTIN, Phase, Pipeline};
use crate::pipeline::discovery;
use crate::pipeline::findings::Severity;
use crate::pipeline::run::Run;
use crate::pipeline::state_guards::StateGuard;
use crate::project::Project;
use crate::terminal::{complain, one_line, say, say_json, warn};

#[derive(clap::Args)]
pub struct Args {
    /// Artifacts, a workspace or a phase's id [default: the current phase's artifacts]
    #[arg(value_name = "FILE|WORKSPACE|PHASE")]
    subjects: Vec<PathBuf>,
    #[command(flatten)]
    run: Workspace,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Outcome {
    valid: bool,
    verdict_found: Option<&'static str>,
    findings_count: Map<String, Value>,
    #[serde(flatten)]
    check: Check,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let (folders, rest): (Vec<_>, Vec<_>) = args.subjects.iter().partition(|subject| subject.is_dir());
    let (files, phases): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|subject| subject.extension().is_some() || subject.exists());
    let mut outcomes = files.iter().map(|file| of_file(file, &project)).collect::<Result<Vec<_>>>()?;
    if files.is_empty() || !phases.is_empty() || !folders.is_empty() {
        let workspace = folders.first().map(|folder| folder.as_path()).or(args.run.workspace.as_deref());
        let run = discovery::chosen(&project, workspace, env.now)?;
        let ids = phases.iter().map(|id| id.to_string_lossy().into_owned());
        for id in ids.chain(phases.is_empty().then(|| run.state.current_phase.clone())) {
            outcomes.extend(of_phase(&run, &id, &project)?);
        }
    }
    if args.json {
        say_json(&outcomes)?;
    } else if outcomes.is_empty() {
        say("This phase has no artifact to check.");
    }
    outcomes.iter().for_each(|outcome| outcome.print(args.json));
    Ok(if outcomes.iter().all(|outcome| outcome.valid) { Exit::Done } else { Exit::Refused })
}

fn of_phase(run: &Run, id: &str, project: &Project) -> Result<Vec<Outcome>> {
    let phase = run.pipeline.phase(id).with_context(|| format!("{} has no phase {id}", run.pipeline.name))?;
    let limits = run.limits(&project.config);
    Ok(run
        .artifacts_of(phase)
        .iter()
        .map(|file| Outcome::of(phase, file, project.shown(file), &limits))
        .collect())
}

/// A file's name says which rules it follows: its own run's, or else those of a built-in pipeline.
fn of_file(file: &Path, project: &Project) -> Result<Outcome> {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let run = file.parent().and_then(|folder| discovery::named(project, &project.cwd, folder).ok());
    let limits = run.as_ref().map_or(project.config.limits, |run| run.limits(&project.config));
    let mut pipelines = run
        .map(|run| run.pipeline)
        .into_iter()
        .chain(BUILTIN.iter().filter_map(|name| Pipeline::builtin(name).ok()));
    let own_name = file.file_name().unwrap_or_default().to_string_lossy();
    let phase = pipelines
        .find_map(|pipeline| pipeline.producer_of(&own_name).or(pipeline.producer_of(&name)).cloned());
    let phase = phase.with_context(|| format!("no phase produces a file named {name}"))?;
    Ok(Outcome::of(&phase, file, file.display().to_string(), &limits))
}

impl Outcome {
    fn of(phase: &Phase, file: &Path, shown: String, limits: &Limits) -> Self {
        let check = artifact::check(
            phase,
            &shown,
            files::read_text_if_present(file).map_err(|error| error.to_string()),
            limits,
        );
        let count =
            |severity: Severity| check.findings.iter().filter(|finding| finding.severity == severity).count();
        Self {
            valid: check.errors.is_empty(),
            verdict_found: phase.verdict.zip(check.grade).map(|(scale, grade)| scale.word(grade)),
            findings_count: Severity::ALL
                .into_iter()
                .map(|severity| (severity.word().to_owned(), count(severity).into()))
                .collect(),
            check,
        }
    }

    fn print(&self, only_faults: bool) {
        let Check { file, missing, errors, warnings, .. } = &self.check;
        let guard = if *missing { StateGuard::ArtifactExists } else { StateGuard::Content };
        errors.iter().for_each(|error| {
            complain(&one_line(&format!("[Guard] 🛑 {}", guard.says(format!("{file} {error}")))))
        });
        warnings.iter().for_each(|warning| warn(&format!("{file} {warning}")));
        if self.valid && !only_faults {
            let counts: Vec<_> =
                self.findings_count.iter().map(|(severity, count)| format!("{count} {severity}")).collect();
            let verdict = self.verdict_found.map(|verdict| format!(": {verdict} ({})", counts.join(", ")));
            say(&one_line(&format!("{file} is valid{}", verdict.unwrap_or_default())));
        }
    }
}
