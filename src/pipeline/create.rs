//! Making a new run: its branch, its workspace and its first state.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::definition::{Effort, Phase, Pipeline};
use super::delivery;
use super::request::{REQUEST_FILE, Request};
use super::run::{PIPELINE_FILE, Run, STATE_FILE};
use super::state::{self, State, Status, Timestamps};
use crate::git::Repository;
use crate::project::Project;
use crate::time::Time;
use crate::{files, json, paths};

pub struct NewRun {
    pub request: Request,
    pub pipeline: Pipeline,
    pub effort: Effort,
    pub auto_approve: bool,
    pub skip_pr: bool,
}

impl NewRun {
    pub fn create(self, project: &Project, now: Time) -> Result<Run> {
        let (root, slug) = (&project.root, self.request.slug());
        let mut state = self.first_state(&slug, now);
        if let Some(repo) = &root.repo {
            let dirty = repo.dirty_files()?.into_iter().flat_map(|file| delivery::file_keys(repo, &file));
            state.engine.dirty_at_start = dirty.collect();
            state.engine.start_commit = repo.head_commit();
            state.branch = repo.branch().filter(|branch| !project.config.protects(branch));
            state.use_current_branch = state.branch.is_some();
        }
        let specs = paths::resolve(&root.path, &project.config.specs_dir);
        let day: String = now.to_string().chars().take(10).filter(char::is_ascii_digit).collect();
        let workspace = new_folder(&specs, &format!("{day}-{slug}"))
            .with_context(|| format!("cannot make a workspace in {}", specs.display()))?;
        state.workspace = paths::shown(&workspace, &root.path);
        if let Err(error) = self.fill(&workspace, state, root.repo.as_ref()) {
            fs::remove_dir_all(&workspace).ok();
            return Err(error);
        }
        Run::load(root, workspace)
    }

    fn first_state(&self, slug: &str, now: Time) -> State {
        let phases = &self.pipeline.phases;
        // A leading phase with nothing to do stands for `start` itself.
        let (set_up, ahead) = phases.split_at(phases.iter().take_while(|phase| phase.is_empty()).count());
        let (effort, template) = match self.effort {
            Effort::S => ("S", "light"),
            Effort::M => ("M", "standard"),
            Effort::L => ("L", "full"),
        };
        let id = |phase: &Phase| phase.id.clone();
        let checkpoints = phases.iter().filter(|phase| phase.is_checkpoint());
        let now = Some(now.to_string());
        State {
            version: state::VERSION,
            spec_name: slug.to_owned(),
            effort: Some(effort.to_owned()),
            flow_template: Some(template.to_owned()),
            auto_approve: self.auto_approve,
            skip_pr: self.skip_pr,
            skipped_phases: phases
                .iter()
                .filter(|phase| phase.skip_at.contains(&self.effort))
                .map(id)
                .collect(),
            current_phase: ahead.first().map(id).unwrap_or_default(),
            status: Status::Pending,
            completed_phases: set_up.iter().map(id).collect(),
            checkpoint_revision_pending: checkpoints.map(|phase| (id(phase), false)).collect(),
            timestamps: Timestamps { created: now.clone(), last_updated: now, phase_started: None },
            ..State::default()
        }
    }

    fn fill(&self, workspace: &Path, mut state: State, repo: Option<&Repository>) -> Result<()> {
        if let Some(repo) = repo.filter(|_| state.branch.is_none()) {
            state.branch = Some(new_branch(repo, &state.spec_name)?);
        }
        self.write(workspace, &state).with_context(|| format!("cannot write in {}", workspace.display()))
    }

    /// The state comes last, since it is what makes the folder a run.
    fn write(&self, workspace: &Path, state: &State) -> Result<()> {
        files::replace(&workspace.join(REQUEST_FILE), self.request.to_file().as_bytes())?;
        files::replace(&workspace.join(PIPELINE_FILE), &json::for_file(&self.pipeline)?)?;
        Ok(files::replace(&workspace.join(STATE_FILE), &json::for_file(state)?)?)
    }
}

/// `name`, `name-2`, `name-3` and so on.
fn variants(name: &str) -> impl Iterator<Item = String> {
    [name.to_owned()].into_iter().chain((2..1000).map(move |number| format!("{name}-{number}")))
}

fn new_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    fs::create_dir_all(parent)?;
    for path in variants(name).map(|name| parent.join(name)) {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => return Ok(made.map(|()| path)?),
        }
    }
    anyhow::bail!("too many workspaces are named {name}")
}

fn new_branch(repo: &Repository, slug: &str) -> Result<String> {
    let is_taken = |name: &str| repo.has_ref(&format!("refs/heads/{name}"));
    // A branch named `feature` leaves no room for a folder of that name.
    let wanted = if is_taken("feature") { format!("feature-{slug}") } else { format!("feature/{slug}") };
    let name = variants(&wanted).find(|name| !is_taken(name)).unwrap_or(wanted.clone());
    repo.ask(["switch", "--quiet", "--no-track", "--create", &name])
        .with_context(|| format!("cannot create the branch {name}"))?;
    Ok(name)
}
