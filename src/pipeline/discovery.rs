//! Finding a project's unfinished runs. Any finished run can be revived by a rewrite that nobody
//! announces, so each workspace costs one `stat`, and no more.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::finished_cache::FinishedCache;
use super::run::{self, Run, STATE_FILE};
use crate::base::time::Time;
use crate::base::words;
use crate::project::{Project, Root};
use crate::sys::file_info::OpenFolder;
use crate::sys::paths;

/// With fewer workspaces, reading them all is quicker than reading the cache.
const CACHE_FROM: usize = 3;

#[derive(Debug, Default)]
pub struct Runs {
    pub unfinished: Vec<Run>,
    pub unreadable: Vec<Unreadable>,
    /// Whether there is any workspace, of a finished run too.
    pub has_workspaces: bool,
}

#[derive(Debug)]
pub struct Unreadable {
    pub workspace: PathBuf,
    pub error: String,
}

/// Whether a search may leave anything on disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cache {
    Update,
    ReadOnly,
}

impl Runs {
    pub fn find(project: &Project, now: Time, cache: Cache) -> Self {
        let mut runs = Self::default();
        for root in project.roots() {
            let specs = specs_of(project, root);
            if let Err(error) = runs.scan(project, root, &specs, now, cache) {
                let error = format!("cannot list {}: {error}", specs.display());
                runs.unreadable.push(Unreadable { workspace: specs, error });
            }
        }
        runs.unfinished.sort_by(|a, b| a.id.cmp(&b.id));
        runs.unfinished.dedup_by(|a, b| a.id == b.id);
        runs
    }

    /// What cannot be read, and what is off because of it.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let in_part = self.unfinished.iter().filter_map(|run| run.pipeline_fault.as_ref());
        (self.unreadable.iter().map(|run| format!("{}; that run is not guarded", run.error)))
            .chain(in_part.map(|fault| format!("{fault}; only R5 and self-protection guard that run")))
    }

    fn scan(
        &mut self,
        project: &Project,
        root: &Root,
        specs: &Path,
        now: Time,
        mode: Cache,
    ) -> io::Result<()> {
        let folder = match OpenFolder::at(specs) {
            Err(error) if is_missing(&error) => return Ok(()),
            folder => folder?,
        };
        let entries = folder.entries()?;
        self.has_workspaces |= !entries.is_empty();
        let records = if entries.len() >= CACHE_FROM { project.records.as_deref() } else { None };
        let mut cache = FinishedCache::open(records, specs);
        let mut state_path = Vec::new();
        for entry in &entries {
            let name = entry.name();
            state_path.clear();
            state_path.extend([name, b"/", STATE_FILE.as_bytes()].into_iter().flatten());
            let stat = folder.info(&state_path);
            match &stat {
                Err(error) if is_missing(error) => continue,
                Ok(stat) if cache.knows(stat) => continue,
                _ => {}
            }
            let workspace = specs.join(paths::from_bytes(name));
            match load_unfinished(root, &workspace) {
                Ok(Some(run)) => self.unfinished.push(run),
                Ok(None) => stat.iter().for_each(|stat| cache.learn(stat, now)),
                Err(error) => self.unreadable.push(Unreadable { workspace, error: format!("{error:#}") }),
            }
        }
        if mode == Cache::Update {
            cache.save();
        }
        Ok(())
    }
}

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn specs_of(project: &Project, root: &Root) -> PathBuf {
    root.path.join(&project.config.specs_dir)
}

fn load_unfinished(root: &Root, workspace: &Path) -> Result<Option<Run>> {
    let state = run::read_state(workspace)?;
    if state.is_finished() {
        return Ok(None);
    }
    Run::with_state(root, paths::resolve(&root.path, workspace), state).map(Some)
}

/// The workspace that `given` names: a path from `cwd` or from a root, or a folder's name.
fn workspace_named(project: &Project, cwd: &Path, given: &Path) -> Result<PathBuf> {
    let bases = [cwd.to_owned()]
        .into_iter()
        .chain(project.roots().flat_map(|root| [root.path.clone(), specs_of(project, root)]));
    bases
        .map(|base| paths::resolve(&base, given))
        .find(|workspace| workspace.join(STATE_FILE).symlink_metadata().is_ok())
        .ok_or_else(|| anyhow!("{} is not a workspace: it has no {STATE_FILE}", given.display()))
}

pub fn named(project: &Project, cwd: &Path, given: &Path) -> Result<Run> {
    load(project, workspace_named(project, cwd, given)?)?.intact()
}

/// The run in `workspace`, even if its pipeline cannot be read.
pub fn load(project: &Project, workspace: PathBuf) -> Result<Run> {
    let holds =
        |root: &&Root| workspace.parent() == Some(&paths::resolve(&root.path, &specs_of(project, root)));
    let root = project.roots().find(holds).cloned().unwrap_or_else(|| {
        let depth = project.config.specs_dir.components().count() + 1;
        Root::at(workspace.ancestors().nth(depth).unwrap_or(&workspace).to_owned())
    });
    Run::load(&root, workspace)
}

/// The run that a command acts on: the one named, or else the only unfinished one.
pub fn chosen(project: &Project, given: Option<&Path>, now: Time) -> Result<Run> {
    load(project, chosen_workspace(project, given, now)?)?.intact()
}

/// The workspace of that run, whatever can be read in it.
pub fn chosen_workspace(project: &Project, given: Option<&Path>, now: Time) -> Result<PathBuf> {
    if let Some(given) = given {
        return workspace_named(project, &project.cwd, given);
    }
    let mut runs = Runs::find(project, now, Cache::ReadOnly);
    match (runs.unfinished.len(), runs.unreadable.as_slice()) {
        (1, _) => Ok(runs.unfinished.remove(0).workspace),
        (0, [only]) if only.workspace.join(STATE_FILE).symlink_metadata().is_ok() => {
            Ok(only.workspace.clone())
        }
        (0, [first, ..]) => bail!("{}", first.error),
        (0, []) => bail!("there is no unfinished run under {}", project.config.specs_dir.display()),
        _ => {
            let names = words::some_of(runs.unfinished.iter().map(Run::name), 10);
            bail!("several runs are unfinished; choose one with --workspace: {names}")
        }
    }
}

/// Like [`chosen`], but when every run is finished, the one that finished last.
pub fn chosen_or_latest(project: &Project, given: Option<&Path>, now: Time) -> Result<Run> {
    let chosen = chosen(project, given, now);
    if chosen.is_ok() || given.is_some() {
        return chosen;
    }
    let runs = Runs::find(project, now, Cache::ReadOnly);
    match last_written(&specs_of(project, &project.root)) {
        Some(latest) if runs.unfinished.is_empty() && runs.unreadable.is_empty() => {
            named(project, &project.cwd, &latest)
        }
        _ => chosen,
    }
}

fn last_written(specs: &Path) -> Option<PathBuf> {
    let written =
        |workspace: &Path| workspace.join(STATE_FILE).metadata().and_then(|state| state.modified()).ok();
    let workspaces = std::fs::read_dir(specs).ok()?.flatten().map(|entry| entry.path());
    let (_, latest) = workspaces.filter_map(|workspace| Some((written(&workspace)?, workspace))).max()?;
    Some(latest)
}
