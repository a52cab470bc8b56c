//! A run: a workspace, its state and the pipeline it follows.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;

use super::definition::{BUILTIN, Phase, Pipeline, TaskWork};
use super::halt::{HALT_FILE, Halt};
use super::state::{State, Status};
use super::tasks::{ImplStatus, TaskId};
use crate::base::ids::RunId;
use crate::base::time::{DAY, Time};
use crate::config::{Config, Limit, Limits, Source};
use crate::gate::frozen::FROZEN_FILE;
use crate::project::Root;
use crate::sys::{files, paths, terminal};

pub const STATE_FILE: &str = "state.json";
pub const SUMMARY_FILE: &str = "summary.md";
pub const PIPELINE_FILE: &str = "pipeline.json";
/// The files in a workspace that no agent may write.
pub const OWN_FILES: [&str; 4] = [STATE_FILE, PIPELINE_FILE, HALT_FILE, FROZEN_FILE];

/// Who writes the run's `state.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    Hookgate,
    ClaudeForge,
}

/// One request on its way through a pipeline, as read from its workspace.
#[derive(Clone, Debug)]
pub struct Run {
    pub id: RunId,
    pub workspace: PathBuf,
    pub root: Root,
    pub state: State,
    pub pipeline: Pipeline,
    /// Why `pipeline.json` cannot be read. `pipeline` then has no phases.
    pub pipeline_fault: Option<String>,
    pub owner: Owner,
    pub halt: Option<Halt>,
    /// When `state.json` was last written.
    pub modified: Time,
    /// The branch that its work tree is on now.
    pub checked_out: Option<String>,
    /// The default branches of the repository's remotes.
    default_branches: Vec<String>,
}

impl Run {
    /// Reads the run in `workspace`, a resolved path, finished or not.
    pub fn load(root: &Root, workspace: PathBuf) -> Result<Self> {
        let state = read_state(&workspace)?;
        Self::with_state(root, workspace, state)
    }

    /// The run, or an error if its pipeline cannot be read, for whatever needs its phases.
    pub fn intact(self) -> Result<Self> {
        self.pipeline_fault.clone().map_or(Ok(self), |fault| Err(anyhow!(fault)))
    }

    pub fn with_state(root: &Root, workspace: PathBuf, state: State) -> Result<Self> {
        let (pipeline, pipeline_fault, owner) = match read_pipeline(&workspace) {
            Ok(Some(pipeline)) => (pipeline, None, Owner::Hookgate),
            Ok(None) => (Pipeline::builtin(BUILTIN[0])?, None, Owner::ClaudeForge),
            Err(error) => (Pipeline::default(), Some(format!("{error:#}")), Owner::Hookgate),
        };
        let modified = Time::from(workspace.join(STATE_FILE).metadata()?.modified()?);
        let checked_out = root.repo.as_ref().and_then(|repo| repo.branch());
        let known = root.repo.iter().flat_map(|repo| repo.default_branches()).map(|(_, branch)| branch);
        let default_branches = known.chain(state.engine.default_branch.clone()).collect();
        let id = RunId::of(&workspace);
        let halt = Halt::read(&workspace);
        Ok(Self {
            id,
            workspace,
            root: root.clone(),
            state,
            pipeline,
            pipeline_fault,
            owner,
            halt,
            modified,
            checked_out,
            default_branches,
        })
    }

    /// One of hookgate's own runs in `.specs/demo`, which is on no disk.
    #[cfg(test)]
    pub fn in_memory(project: &Path, pipeline: Pipeline, state: State) -> Self {
        let workspace = project.join(".specs/demo");
        Self {
            id: RunId::of(&workspace),
            workspace,
            root: Root { path: project.to_owned(), repo: None },
            state,
            pipeline,
            pipeline_fault: None,
            owner: Owner::Hookgate,
            halt: None,
            modified: Time::default(),
            checked_out: None,
            default_branches: Vec::new(),
        }
    }

    /// The workspace as messages show it.
    pub fn name(&self) -> String {
        terminal::one_line(&paths::shown(&self.workspace, &self.root.path)).into_owned()
    }

    pub fn phase(&self) -> Option<&Phase> {
        self.pipeline.phase(&self.state.current_phase)
    }

    pub fn phase_in_progress(&self) -> Option<&Phase> {
        if self.state.status == Status::InProgress { self.phase() } else { None }
    }

    pub fn is_read_only(&self) -> bool {
        self.phase_in_progress().is_some_and(|phase| phase.read_only)
    }

    /// Its own branch, if it has one.
    pub fn branch(&self) -> Option<&str> {
        self.state.branch.as_deref().filter(|branch| !branch.is_empty())
    }

    /// Whether the run must stay off `branch`: the config lists it, or it is a remote's default.
    pub fn protects(&self, branch: &str, config: &Config) -> bool {
        config.protects(branch) || self.default_branches.iter().any(|default| default == branch)
    }

    /// The branches that the run must stay off, as in `main or master`.
    pub fn protected_branches(&self, config: &Config) -> String {
        let mut names = config.protected_branches.clone();
        for default in &self.default_branches {
            if !config.protects(default) && !names.contains(default) {
                names.push(default.clone());
            }
        }
        names.join(" or ")
    }

    /// Whether what agents change now goes into a commit. What mends a failed commit belongs in it.
    pub fn works_towards_commit(&self) -> bool {
        self.state.needs_batch_commit
            || self.phase_in_progress().is_some_and(|phase| self.pipeline.commits_work_of(phase))
    }

    /// Passes on a failure to keep the record of changes, unless the run commits nothing and can do without.
    pub fn required_if_it_commits<T: Default>(&self, outcome: Result<T>) -> Result<T> {
        if self.pipeline.phases.iter().any(|phase| phase.commits) {
            outcome
        } else {
            Ok(outcome.unwrap_or_default())
        }
    }

    pub fn is_on_another_branch(&self) -> bool {
        self.branch().zip(self.checked_out.as_deref()).is_some_and(|(own, current)| own != current)
    }

    pub fn is_idle(&self, now: Time) -> bool {
        now.seconds_since(self.modified) > DAY
    }

    /// Why the run is not live, if it is not. It then applies only to the sessions that are attached to it.
    pub fn why_not_live(&self, now: Time) -> Option<String> {
        match &self.checked_out {
            Some(current) if self.is_on_another_branch() => Some(format!("{current} is checked out")),
            _ => self.is_idle(now).then(|| "its state has not changed for over 24 hours".to_owned()),
        }
    }

    /// The config's limits, overridden by the spec's.
    pub fn limits(&self, config: &Config) -> Limits {
        let mut limits = config.limits;
        for (&limit, &value) in &self.pipeline.limits {
            limits.set(limit, value, Source::Spec);
        }
        limits
    }

    /// Whether a timeout applies: the pipeline has it by nature, or the config or the spec sets it.
    pub fn has_timeout(&self, timeout: Limit, limits: &Limits) -> bool {
        self.pipeline.timeouts.contains(&timeout) || limits.source(timeout) != Source::Default
    }

    /// The parallel tasks that are under way. claude-forge leaves a running task `pending`, so those
    /// that are due count too.
    pub fn parallel_tasks(&self) -> Vec<TaskId> {
        let Some(work) = self.phase().and_then(|phase| phase.tasks) else { return Vec::new() };
        let state = &self.state;
        let tasks = &state.tasks;
        let mut started = tasks.with_status(ImplStatus::InProgress);
        if started.is_empty()
            && work == TaskWork::Implement
            && state.status == Status::InProgress
            && !state.needs_batch_commit
        {
            return tasks.ready_in_parallel().collect();
        }
        started.retain(|id| tasks.get(*id).is_some_and(|task| task.is_parallel()));
        started
    }

    /// The files that `phase` must produce: one, or one for each task that an agent does.
    pub fn artifacts_of(&self, phase: &Phase) -> Vec<PathBuf> {
        let tasks = self.state.tasks.ids(|task| !task.is_human_gate());
        phase.artifacts(&tasks).into_iter().map(|name| self.workspace.join(name)).collect()
    }
}

fn read_pipeline(workspace: &Path) -> Result<Option<Pipeline>> {
    let path = workspace.join(PIPELINE_FILE);
    let read = || files::read_text_if_present(&path)?.as_deref().map(Pipeline::parse).transpose();
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_state(workspace: &Path) -> Result<State> {
    let path = workspace.join(STATE_FILE);
    let read = || State::parse(&files::read_text(&path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}
