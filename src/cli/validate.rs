//! `hookgate validate`: checks artifacts without changing anything.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Map, Value};

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::config::Limits;
use crate::pipeline::artifact::{self, ArtifactCheck};
use crate::pipeline::definition::{BUILTIN, Phase, Pipeline};
use crate::pipeline::discovery;
use crate::pipeline::findings::Severity;
use crate::pipeline::run::Run;
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::terminal::{complain, one_line, say, say_json, warn};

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

/// The check of one artifact, as the command prints it.
#[derive(Serialize)]
struct Validation {
    valid: bool,
    verdict_found: Option<&'static str>,
    findings_count: Map<String, Value>,
    #[serde(flatten)]
    check: ArtifactCheck,
}

/// What the arguments name.
#[derive(Default)]
struct Subjects<'a> {
    files: Vec<&'a Path>,
    workspace: Option<&'a Path>,
    phases: Vec<String>,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let Subjects { files, workspace, mut phases } = Subjects::among(&args.subjects);
    let mut validations = files.iter().map(|file| of_file(file, &project)).collect::<Result<Vec<_>>>()?;
    if files.is_empty() || !phases.is_empty() || workspace.is_some() {
        let run = discovery::chosen(&project, workspace.or(args.run.workspace.as_deref()), env.now)?;
        if phases.is_empty() {
            phases.push(run.state.current_phase.clone());
        }
        for id in &phases {
            validations.extend(of_phase(&run, id, &project)?);
        }
    }
    validations.iter().for_each(Validation::print_faults);
    if args.json {
        say_json(&validations)?;
    } else if validations.is_empty() {
        say("This phase has no artifact to check.");
    } else {
        validations.iter().filter(|validation| validation.valid).for_each(Validation::print_success);
    }
    Ok(if validations.iter().all(|validation| validation.valid) { Exit::Done } else { Exit::Refused })
}

impl<'a> Subjects<'a> {
    fn among(arguments: &'a [PathBuf]) -> Self {
        let mut subjects = Self::default();
        for argument in arguments {
            if argument.is_dir() {
                subjects.workspace.get_or_insert(argument);
            } else if argument.extension().is_some() || argument.exists() {
                subjects.files.push(argument);
            } else {
                subjects.phases.push(argument.to_string_lossy().into_owned());
            }
        }
        subjects
    }
}

fn of_phase(run: &Run, id: &str, project: &Project) -> Result<Vec<Validation>> {
    let phase = run.pipeline.phase(id).with_context(|| format!("{} has no phase {id}", run.pipeline.name))?;
    let files = run.artifacts_of(phase);
    let limits = run.limits(&project.config);
    Ok(files.iter().map(|file| Validation::of(phase, file, &project.shown(file), &limits)).collect())
}

/// Checks one file. Its name says which rules it follows: its own run's, or else those of a built-in
/// pipeline.
fn of_file(file: &Path, project: &Project) -> Result<Validation> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let run = file.parent().and_then(|folder| discovery::named(project, &project.cwd, folder).ok());
    let limits = run.as_ref().map_or(project.config.limits, |run| run.limits(&project.config));
    let mut pipelines = Vec::from_iter(run.map(|run| run.pipeline));
    pipelines.extend(BUILTIN.iter().filter_map(|name| Pipeline::builtin(name).ok()));
    let phase = pipelines
        .iter()
        .find_map(|pipeline| pipeline.producer_of(&name).or(pipeline.producer_of(&name.to_lowercase())))
        .with_context(|| format!("no phase produces a file named {name}"))?;
    Ok(Validation::of(phase, file, &file.display().to_string(), &limits))
}

impl Validation {
    fn of(phase: &Phase, file: &Path, shown: &str, limits: &Limits) -> Self {
        let check = artifact::check(phase, shown, artifact::read(file), limits);
        let counts = Severity::ALL.map(|severity| (severity.word().to_owned(), check.count(severity).into()));
        Self {
            valid: check.errors.is_empty(),
            verdict_found: phase.verdict.zip(check.grade).map(|(scale, grade)| scale.word(grade)),
            findings_count: Map::from_iter(counts),
            check,
        }
    }

    fn print_faults(&self) {
        let ArtifactCheck { file, errors, warnings, .. } = &self.check;
        for error in errors {
            complain(&one_line(&format!(
                "[Guard] 🛑 {}",
                self.check.guard().says(&format!("{file} {error}"))
            )));
        }
        for warning in warnings {
            warn(&format!("{file} {warning}"));
        }
    }

    fn print_success(&self) {
        let counts: Vec<_> =
            self.findings_count.iter().map(|(severity, count)| format!("{count} {severity}")).collect();
        let verdict = self.verdict_found.map(|verdict| format!(": {verdict} ({})", counts.join(", ")));
        say(&one_line(&format!("{} is valid{}", self.check.file, verdict.unwrap_or_default())));
    }
}
