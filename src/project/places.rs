//! The one answer to "what kind of place is this path?"

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Project, Root};
use crate::git::Repository;
use crate::sys::env::Env;
use crate::sys::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the workspace of an unfinished run.
    Workspace,
    /// Elsewhere in `specs_dir`, as the workspace of a finished run is.
    Specs,
    /// Inside the repository's `.git`. That folder itself is content, since removing it is no bookkeeping.
    Git,
    /// In the work tree, but ignored by git.
    Ignored,
    /// A device or, outside the work tree, a folder for scratch files or for the client's notes.
    Temporary,
    /// Any other path in the work tree.
    Content,
    Outside,
}

/// A resolved path that need not exist, and what is done to it.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub path: &'a Path,
    pub action: PathAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PathAction {
    WriteFile,
    MakeFolder,
    /// Some files below this folder change.
    WriteInside,
    /// It goes, with all that is below it.
    Remove,
}

pub struct Classifier<'a> {
    project: &'a Project,
    env: &'a Env,
    /// The work tree that counts beside the project's own: that of a run, or the one that the call is made in.
    root: &'a Root,
    workspaces: Vec<&'a Path>,
    temp_folders: OnceCell<Vec<PathBuf>>,
}

impl<'a> Classifier<'a> {
    pub fn new(project: &'a Project, env: &'a Env, root: &'a Root, workspaces: Vec<&'a Path>) -> Self {
        Self { project, env, root, workspaces, temp_folders: OnceCell::new() }
    }

    /// The place as far as the path shows it. Git is not asked, so an ignored file is not told from others.
    pub fn place_by_path(&self, target: Target) -> Place {
        let path = target.path;
        let is_in_specs = |root: &Root| path.starts_with(root.path.join(&self.project.config.specs_dir));
        if self.workspaces.iter().any(|workspace| path.starts_with(workspace)) {
            Place::Workspace
        } else if paths::is_device(path) {
            Place::Temporary
        } else if self.is_inside_git(target) {
            Place::Git
        } else if !self.trees().any(|tree| path.starts_with(tree)) {
            if self.is_temporary(target) { Place::Temporary } else { Place::Outside }
        } else if self.project.roots().any(is_in_specs) {
            Place::Specs
        } else {
            Place::Content
        }
    }

    /// The place of each target, for which each repository is asked once what it ignores.
    pub fn places(&self, targets: &[Target]) -> Result<Vec<Place>> {
        let mut places: Vec<_> = targets.iter().map(|target| self.place_by_path(*target)).collect();
        let mut by_tree: BTreeMap<PathBuf, IgnoreQuery> = BTreeMap::new();
        for (index, target) in targets.iter().enumerate() {
            if !matches!(places[index], Place::Content | Place::Specs) {
                continue;
            }
            for (repo, path) in self.paths_to_ask_about(*target) {
                let query =
                    by_tree.entry(repo.work_tree.clone()).or_insert(IgnoreQuery { repo, paths: Vec::new() });
                query.paths.push((path, index));
            }
        }
        for query in by_tree.into_values() {
            for index in self.ignored_in(query)? {
                places[index] = Place::Ignored;
            }
        }
        Ok(places)
    }

    fn trees(&self) -> impl Iterator<Item = &Path> {
        [self.root.tree(), self.project.root.tree()].into_iter()
    }

    fn is_inside_git(&self, target: Target) -> bool {
        let changed_folder =
            if target.action == PathAction::WriteInside { Some(target.path) } else { target.path.parent() };
        let mut repos = self.project.roots().filter_map(|root| root.repo.as_ref());
        changed_folder.is_some_and(|folder| repos.any(|repo| folder.starts_with(&repo.common_dir)))
    }

    fn is_temporary(&self, Target { path, action }: Target) -> bool {
        let resolve = |folder: PathBuf| paths::resolve(Path::new("/"), &folder);
        let temp_folders =
            self.temp_folders.get_or_init(|| self.env.temp_dirs().into_iter().map(resolve).collect());
        let takes_project = action == PathAction::Remove && self.trees().any(|tree| tree.starts_with(path));
        let is_in_temp = temp_folders.iter().any(|folder| path.starts_with(folder));
        !takes_project && (is_in_temp || self.env.client.keeps_notes_in(path, self.env))
    }

    /// A path is ignored if its own repository says so, or if it lies in a clone inside an ignored folder.
    /// A linked work tree is the project itself, wherever it lies.
    fn paths_to_ask_about(&self, target: Target) -> Vec<(Repository, PathBuf)> {
        let mut asked = Vec::new();
        if Repository::at(target.path).is_some_and(|repo| self.is_own(&repo)) {
            return asked;
        }
        let is_folder = matches!(target.action, PathAction::MakeFolder | PathAction::WriteInside);
        let mut path = if is_folder { target.path.join("") } else { target.path.to_owned() };
        while let Some(repo) = path.parent().and_then(Repository::discover) {
            let is_last = self.is_own(&repo);
            let tree = repo.work_tree.clone();
            asked.push((repo, path));
            if is_last {
                break;
            }
            path = tree;
        }
        asked
    }

    /// The indices of the targets that the query's repository ignores.
    fn ignored_in(&self, query: IgnoreQuery) -> Result<Vec<usize>> {
        let project = self.root.path.join("");
        let mut asked: Vec<_> = query.paths.iter().map(|(path, _)| path.clone()).collect();
        if self.root.path != self.root.tree() && self.is_own(&query.repo) {
            asked.push(project.clone());
        }
        let ignored: HashSet<_> = query.repo.ignored(&asked)?.into_iter().collect();
        // A repository that ignores the whole project, as one of dotfiles may, says nothing about its files.
        if ignored.contains(&project) {
            return Ok(Vec::new());
        }
        Ok(query
            .paths
            .into_iter()
            .filter(|(path, _)| ignored.contains(path))
            .map(|(_, index)| index)
            .collect())
    }

    fn is_own(&self, repo: &Repository) -> bool {
        self.root.repo.as_ref().is_some_and(|own| own.common_dir == repo.common_dir)
    }
}

/// All that one repository is asked.
struct IgnoreQuery {
    repo: Repository,
    /// Each path to ask about, with the index of the target that it decides.
    paths: Vec<(PathBuf, usize)>,
}
