//! The project that a call concerns: its root, its repository, its config and where its records are kept.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::config::{self, Config};
use crate::digest::Digest;
use crate::env::Env;
use crate::git::Repository;
use crate::paths;

/// Any of these makes a folder a project's root when Claude Code does not say which it is.
const ROOT_MARKERS: [&str; 4] =
    [config::PROJECT_FILE, ".specs", ".claude/settings.json", ".claude/settings.local.json"];

/// A folder that may hold runs, with the work tree it lies in.
#[derive(Clone, Debug)]
pub struct Root {
    pub path: PathBuf,
    pub repo: Option<Repository>,
}

impl Root {
    pub fn at(path: PathBuf) -> Self {
        Self { repo: Repository::discover(&path), path }
    }

    /// The work tree, or without git the folder itself.
    pub fn tree(&self) -> &Path {
        self.repo.as_ref().map_or(&self.path, |repo| &repo.work_tree)
    }
}

#[derive(Debug)]
pub struct Project {
    /// Where the call is made, resolved.
    pub cwd: PathBuf,
    pub root: Root,
    /// The work tree that holds `cwd`, where that is not `root` itself.
    pub other_root: Option<Root>,
    pub config: Config,
    /// The folder of the ledger and the decision log; `None` without a home.
    pub records: Option<PathBuf>,
    /// What could not be read, and what is off because of it.
    pub troubles: Vec<String>,
}

impl Project {
    /// `cwd` is the payload's, if it has one.
    pub fn locate(env: &Env, cwd: Option<&Path>) -> Result<Self> {
        let base = env.cwd.as_deref().unwrap_or(Path::new("/"));
        let given = cwd.or(env.project_dir.as_deref()).or(env.cwd.as_deref());
        let given = given.context("the working directory no longer exists")?;
        let cwd = paths::resolve(base, given);
        let here = Repository::discover(&cwd);
        let path = match &env.project_dir {
            Some(dir) if dir == given => cwd.clone(),
            Some(dir) => paths::resolve(base, dir),
            None => marked_root(env, &cwd, here.as_ref()),
        };
        let (root, other_root) = match here {
            Some(repo) if repo.work_tree == path => (Root { path, repo: Some(repo) }, None),
            _ => (Root::at(path), here.map(|repo| Root { path: repo.work_tree.clone(), repo: Some(repo) })),
        };
        let mut troubles = Vec::new();
        let config = Config::load(env, &root.path, &mut troubles);
        let records = env.state_dir().map(|dir| dir.join(records_name(&root)));
        Ok(Self { cwd, root, other_root, config, records, troubles })
    }

    /// The project of a command that a person or an agent typed.
    pub fn current(env: &Env) -> Result<Self> {
        Self::locate(env, env.cwd.as_deref())
    }

    pub fn roots(&self) -> impl Iterator<Item = &Root> {
        [&self.root].into_iter().chain(&self.other_root)
    }

    /// Where gates run: the project's folder, in whichever of its work trees holds `cwd`.
    pub fn gate_root(&self) -> Root {
        match self.linked_root() {
            Some(linked) => {
                let inside = self.root.path.strip_prefix(self.root.tree()).into_iter().flatten();
                Root { path: linked.path.iter().chain(inside).collect(), repo: linked.repo.clone() }
            }
            None => self.root.clone(),
        }
    }

    /// Tells that work tree from the project's others.
    pub fn gate_tree(&self) -> Digest {
        Digest::of(self.linked_root().unwrap_or(&self.root).tree())
    }

    fn linked_root(&self) -> Option<&Root> {
        let own = self.root.repo.as_ref()?;
        let is_linked =
            |other: &Repository| other.common_dir == own.common_dir && other.work_tree != own.work_tree;
        self.other_root.as_ref().filter(|other| other.repo.as_ref().is_some_and(is_linked))
    }

    /// Whether `path` is part of the project, and not of its runs or of git's records.
    pub fn is_content(&self, path: &Path) -> bool {
        self.roots().any(|root| path.starts_with(root.tree()))
            && !self.roots().any(|root| path.starts_with(root.path.join(&self.config.specs_dir)))
            && !path.iter().any(|part| part == ".git")
    }

    /// `path` as messages show it.
    pub fn shown(&self, path: &Path) -> String {
        crate::terminal::one_line(&paths::shown(path, &self.root.path)).into_owned()
    }
}

/// The nearest marked folder at or above `cwd`, or else the work tree, or without git `cwd` itself.
fn marked_root(env: &Env, cwd: &Path, repo: Option<&Repository>) -> PathBuf {
    let is_marked = |folder: &&Path| ROOT_MARKERS.iter().any(|marker| folder.join(marker).exists());
    let below =
        |top: Option<&Path>| cwd.ancestors().take_while(|folder| Some(*folder) != top).find(is_marked);
    let root = match repo {
        Some(repo) => below(Some(&repo.work_tree)).unwrap_or(&repo.work_tree),
        // The user's own ~/.claude marks no project.
        None => below(env.home.as_ref().map(|home| paths::resolve(cwd, home)).as_deref()).unwrap_or(cwd),
    };
    root.to_owned()
}

// Linked work trees share their records, because they share the common git folder.
fn records_name(root: &Root) -> String {
    let key = root.repo.as_ref().map_or(&root.path, |repo| &repo.common_dir);
    let name = key.iter().rfind(|name| *name != ".git").unwrap_or_default().to_string_lossy();
    let name: String = name.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).take(40).collect();
    format!("{name}-{}", Digest::of_bytes(key.as_os_str().as_bytes()))
}
