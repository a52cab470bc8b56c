//! Where a path lies, as users' rules see it. Every work tree of the repository is the project.

use std::path::{Path, PathBuf};

use super::{Project, Root};
use crate::sys::env::Env;
use crate::sys::paths;

#[derive(Debug, Default)]
pub struct Ground {
    /// The project's folder in each work tree. One that lies inside another comes before it.
    pub roots: Vec<Root>,
    /// Resolved, as are the temporary folders.
    pub home: Option<PathBuf>,
    pub temp_folders: Vec<PathBuf>,
    /// Whether git says that the disk takes `A` and `a` for the same name.
    pub ignores_case: bool,
}

impl Ground {
    pub fn of(project: &Project, env: &Env) -> Self {
        let mut roots = project.work_trees();
        roots.sort_by_key(|root| std::cmp::Reverse(root.path.as_os_str().len()));
        let resolve = |folder: &PathBuf| paths::resolve(Path::new("/"), folder);
        Self {
            roots,
            home: env.home.as_ref().map(resolve),
            temp_folders: env.temp_dirs().iter().map(resolve).collect(),
            ignores_case: project.root.repo.as_ref().is_some_and(|repo| repo.ignores_case()),
        }
    }

    /// The one that holds `path`.
    pub fn root_of(&self, path: &Path) -> Option<&Root> {
        self.roots.iter().find(|root| paths::holds(&root.path, path))
    }

    /// `path` from the project's root; `None` outside the project.
    pub fn name_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.strip_prefix(&self.root_of(path)?.path).ok()
    }

    /// Git's own folder is not, wherever it lies.
    pub fn is_outside(&self, path: &Path) -> bool {
        let mut repos = self.roots.iter().filter_map(|root| root.repo.as_ref());
        self.root_of(path).is_none()
            && !paths::is_device(path)
            && !repos.any(|repo| path.starts_with(&repo.common_dir))
    }

    /// A folder that holds the project is not, since the project would go with it.
    pub fn is_temporary(&self, path: &Path) -> bool {
        self.is_outside(path)
            && self.temp_folders.iter().any(|folder| path.starts_with(folder))
            && !self.roots.iter().any(|root| root.path.starts_with(path))
    }
}
