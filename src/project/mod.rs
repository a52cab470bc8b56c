//! The project that a call concerns: its root, its repository, its config and where its records are kept.

pub mod ground;
pub mod path_set;
pub mod places;
pub mod search;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::search::RootSearch;
use crate::base::digest::Digest;
use crate::config::Config;
use crate::git::Repository;
use crate::sys::env::Env;
use crate::sys::paths;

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
    /// Where the session or the command started: the root, or a folder below it.
    pub start: PathBuf,
    pub root: Root,
    /// The work tree that holds `cwd`, where that is not `root` itself.
    pub other_root: Option<Root>,
    /// The folders from `start` up to the root that keep runs of their own, as claude-forge does where it starts.
    inner_roots: Vec<Root>,
    pub config: Config,
    /// The folder of the ledger and the decision log; `None` without a home.
    pub records: Option<PathBuf>,
    /// What could not be read, and what is off because of it.
    pub warnings: Vec<String>,
}

impl Project {
    /// `cwd` is the payload's, if it has one.
    pub fn locate(env: &Env, cwd: Option<&Path>) -> Result<Self> {
        Self::rooted_by(env, cwd, root_above)
    }

    /// The project that `init` sets up. A folder that is named as the session's thereby becomes one of its own.
    pub fn to_set_up(env: &Env) -> Result<Self> {
        match env.project_dir {
            Some(_) => Self::rooted_by(env, None, |start, _| start.to_owned()),
            None => Self::current(env),
        }
    }

    /// `root_of` is given the folder in which the session or the command started.
    fn rooted_by(env: &Env, cwd: Option<&Path>, root_of: fn(&Path, &Env) -> PathBuf) -> Result<Self> {
        let base = env.cwd.as_deref().unwrap_or(Path::new("/"));
        let given = cwd.or(env.project_dir.as_deref()).or(env.cwd.as_deref());
        let given = given.context("the working directory no longer exists")?;
        let cwd = paths::resolve(base, given);
        let here = Repository::discover(&cwd);
        let start = match &env.project_dir {
            Some(dir) if dir != given => paths::resolve(base, dir),
            _ => cwd.clone(),
        };
        // Most sessions start at the top of their work tree, and need no search.
        let is_top = here.as_ref().is_some_and(|repo| repo.work_tree == start);
        let path = if is_top { start.clone() } else { root_of(&start, env) };
        let (root, other_root) = match here {
            Some(repo) if repo.work_tree == path => (Root { path, repo: Some(repo) }, None),
            _ => (Root::at(path), here.map(|repo| Root { path: repo.work_tree.clone(), repo: Some(repo) })),
        };
        let mut warnings = Vec::new();
        let config = Config::load(env, &root.path, &mut warnings);
        let records = env.state_dir().map(|dir| dir.join(records_name(&root)));
        let inner_roots = folders_between(&start, &root.path)
            .filter(|folder| folder.join(&config.specs_dir).is_dir())
            .map(|folder| Root { path: folder.to_owned(), repo: root.repo.clone() })
            .collect();
        Ok(Self { cwd, start, root, other_root, inner_roots, config, records, warnings })
    }

    /// A project with the default config, which is on no disk.
    #[cfg(test)]
    pub fn in_memory(path: &Path) -> Self {
        Self {
            cwd: path.to_owned(),
            start: path.to_owned(),
            root: Root { path: path.to_owned(), repo: None },
            other_root: None,
            inner_roots: Vec::new(),
            config: Config::default(),
            records: None,
            warnings: Vec::new(),
        }
    }

    /// The project of a command that a person or an agent typed.
    pub fn current(env: &Env) -> Result<Self> {
        Self::locate(env, env.cwd.as_deref())
    }

    pub fn roots(&self) -> impl Iterator<Item = &Root> {
        [&self.root].into_iter().chain(&self.other_root).chain(&self.inner_roots)
    }

    /// The root, and the folders below it in which a config or hooks would start another project for this session.
    pub fn governing_folders(&self) -> impl Iterator<Item = &Path> {
        folders_between(&self.start, &self.root.path).chain([self.root.path.as_path()])
    }

    /// Where gates run: the project's folder, in whichever of its work trees holds `cwd`.
    pub fn gate_root(&self) -> Root {
        self.linked_root()
            .and_then(|linked| linked.repo.clone())
            .map_or(self.root.clone(), |repo| self.root_in(repo))
    }

    /// The project's folder in one of its work trees.
    pub fn root_in(&self, repo: Repository) -> Root {
        let inside = self.root.path.strip_prefix(self.root.tree()).into_iter().flatten();
        Root { path: repo.work_tree.iter().chain(inside).collect(), repo: Some(repo) }
    }

    /// The project's folder in each work tree of its repository, beginning with its own.
    pub fn work_trees(&self) -> Vec<Root> {
        let others = self.root.repo.iter().flat_map(Repository::other_trees).map(|repo| self.root_in(repo));
        [self.root.clone()].into_iter().chain(others).collect()
    }

    /// Where the records were while the project had no repository, if it has one now.
    pub fn records_before_git(&self) -> Option<PathBuf> {
        let without_git =
            self.root.repo.as_ref().map(|_| Root { path: self.root.path.clone(), repo: None })?;
        Some(self.records.as_ref()?.with_file_name(records_name(&without_git)))
    }

    /// The folder that holds the gate's records for one of those work trees.
    pub fn gate_folder(&self, root: &Root) -> Option<PathBuf> {
        let name = format!("gate-v1-{}", Digest::of_bytes(root.path.as_os_str().as_encoded_bytes()));
        Some(self.records.as_ref()?.join(name))
    }

    fn linked_root(&self) -> Option<&Root> {
        let own = self.root.repo.as_ref()?;
        let is_linked =
            |other: &Repository| other.common_dir == own.common_dir && other.work_tree != own.work_tree;
        self.other_root.as_ref().filter(|other| other.repo.as_ref().is_some_and(is_linked))
    }

    /// `path` as messages show it.
    pub fn shown(&self, path: &Path) -> String {
        crate::sys::terminal::one_line(&paths::shown(path, &self.root.path)).into_owned()
    }
}

fn root_above(start: &Path, env: &Env) -> PathBuf {
    let repo = Repository::discover(start);
    if repo.as_ref().is_some_and(|repo| repo.work_tree == start) {
        return start.to_owned();
    }
    let search = RootSearch::from(start, repo.as_ref(), env);
    let likeliest = || match env.project_dir {
        Some(_) => None,
        // A typed command is not told where sessions start.
        None => search.clients_root().or(repo.as_ref().map(|repo| repo.work_tree.as_path())),
    };
    search.own_root().or_else(likeliest).unwrap_or(start).to_owned()
}

/// From `start` upwards, without `root`.
fn folders_between<'a>(start: &'a Path, root: &'a Path) -> impl Iterator<Item = &'a Path> {
    start.ancestors().take_while(move |folder| *folder != root)
}

// Linked work trees share their records, because they share the common git folder.
fn records_name(root: &Root) -> String {
    let key = root.repo.as_ref().map_or(&root.path, |repo| &repo.common_dir);
    let name = key.iter().rfind(|name| *name != ".git").unwrap_or_default().to_string_lossy();
    let name: String = name.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).take(40).collect();
    format!("{name}-{}", Digest::of_bytes(key.as_os_str().as_encoded_bytes()))
}
