//! Making a new run: its branch, its workspace and its first state.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::time::Time;
use crate::config::Check;
use crate::delivery::branch::{Base, Branches, Choice, numbered};
use crate::delivery::{Delivery, NO_REPOSITORY};
use crate::formats::json;
use crate::ledger::Ledger;
use crate::pipeline::definition::{Effort, Phase, Pipeline};
use crate::pipeline::redactor::Redactor;
use crate::pipeline::request::{REQUEST_FILE, Request};
use crate::pipeline::run::{PIPELINE_FILE, Run, STATE_FILE};
use crate::pipeline::state::{self, State, Status, Timestamps};
use crate::pipeline::state_guards::StateGuard;
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::{files, paths};
use crate::tree::{ContentHash, Tree};

/// What `hookgate start` was asked to make.
pub struct NewRun {
    pub request: Request,
    pub pipeline: Pipeline,
    pub effort: Effort,
    pub auto_approve: bool,
    pub skip_pr: bool,
    /// The name that the user gave the branch.
    pub branch: Option<String>,
}

/// A run that has just been made, with what the user should know about it.
pub struct Started {
    pub run: Run,
    /// What the run's branch starts from, if it is new.
    pub base: Option<Base>,
    /// The user's uncommitted files, relative to the work tree.
    pub already_changed: Vec<PathBuf>,
}

impl NewRun {
    pub fn create(self, project: &Project, env: &Env) -> Result<Started> {
        let root = &project.root;
        let redactor = Redactor::new(&self.request.text, root, env.home.as_deref());
        let slug = Request { text: redactor.words(&self.request.text), ..self.request.clone() }.slug();
        let choice = self.choose_branch(project, &slug, &redactor)?;

        let mut state = self.first_state(&slug, env.now);
        if let Some((repo, choice)) = root.repo.as_ref().zip(choice.as_ref()) {
            state.branch = Some(choice.name.clone());
            state.use_current_branch = choice.base.is_none();
            state.engine.default_branch = choice.learnt_default.clone();
            state.engine.start_commit = repo.head_commit();
        }
        state.engine.start_contents = contents_of_checks(project);
        let specs = paths::resolve(&root.path, &project.config.specs_dir);
        let day: String = env.now.to_string().chars().take(10).filter(char::is_ascii_digit).collect();
        let workspace = new_folder(&specs, &format!("{day}-{slug}"))
            .with_context(|| format!("cannot make a workspace in {}", specs.display()))?;
        state.workspace = paths::shown(&workspace, &root.path);

        let fill = || {
            self.write(&workspace, &state)
                .with_context(|| format!("cannot write in {}", workspace.display()))?;
            root.repo.iter().zip(&choice).try_for_each(|(repo, choice)| choice.check_out(repo))?;
            let run = Run::load(root, workspace.clone())?;
            let already_changed =
                run.required_if_it_commits(Delivery::new(&run, project, &Ledger::default(), env).begin())?;
            anyhow::Ok((run, already_changed))
        };
        let (run, already_changed) = fill().inspect_err(|_| drop(fs::remove_dir_all(&workspace)))?;
        Ok(Started { run, base: choice.and_then(|choice| choice.base), already_changed })
    }

    /// The run's branch; `None` without git.
    fn choose_branch(&self, project: &Project, slug: &str, redactor: &Redactor) -> Result<Option<Choice>> {
        let wanted = self.branch.as_deref();
        let refuse =
            |cause: &str| StateGuard::Request.refuses(format!("--branch {cause}"), "Leave it out.").into();
        match &project.root.repo {
            _ if wanted.is_some_and(|name| redactor.credentials.redact(name) != name) => {
                Err(refuse("holds a credential"))
            }
            Some(repo) => Branches::of(repo, project).choose(wanted, slug).map(Some),
            None if wanted.is_some() => Err(refuse(&format!("cannot be used: {NO_REPOSITORY}"))),
            None => Ok(None),
        }
    }

    fn first_state(&self, slug: &str, now: Time) -> State {
        let phases = &self.pipeline.phases;
        // A leading phase with nothing to do stands for `start` itself.
        let (set_up, ahead) = phases.split_at(phases.iter().take_while(|phase| phase.is_empty()).count());
        let template = match self.effort {
            Effort::S => "light",
            Effort::M => "standard",
            Effort::L => "full",
        };
        let id = |phase: &Phase| phase.id.clone();
        let checkpoints = phases.iter().filter(|phase| phase.is_checkpoint());
        let now = Some(now.to_string());
        State {
            version: state::VERSION,
            spec_name: slug.to_owned(),
            effort: Some(self.effort.name().to_owned()),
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

    /// Writes the workspace's files. The state comes last, since it is what makes the folder a run.
    fn write(&self, workspace: &Path, state: &State) -> Result<()> {
        files::replace(&workspace.join(REQUEST_FILE), self.request.to_file().as_bytes())?;
        files::replace(&workspace.join(PIPELINE_FILE), &json::for_file(&self.pipeline)?)?;
        Ok(files::replace(&workspace.join(STATE_FILE), &json::for_file(state)?)?)
    }
}

/// A check that is missing here counts as changed, so a tree that cannot be read is no error yet.
fn contents_of_checks(project: &Project) -> BTreeMap<String, ContentHash> {
    let checks = project.config.gate.checks();
    let tree = (!checks.is_empty()).then(|| Tree::of_project(project, &project.root, true).ok()).flatten();
    let of_check = |check: &Check| Some((check.key().to_string(), tree.as_ref()?.hash_of_files(check)));
    checks.iter().filter_map(of_check).collect()
}

fn new_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    fs::create_dir_all(parent)?;
    for path in numbered(name).map(|name| parent.join(name)) {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => return Ok(made.map(|()| path)?),
        }
    }
    anyhow::bail!("too many workspaces are named {name}")
}
