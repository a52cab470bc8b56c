//! Which paths are not the project's content, and so may be written in a read-only phase.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::git::Repository;
use crate::project::{Project, Root};
use crate::shell::{Write, WriteKind};
use crate::sys::env::Env;
use crate::sys::paths;

#[derive(Default)]
pub struct Scratch {
    pub paths: HashSet<PathBuf>,
    /// Why git could not say what it ignores.
    pub trouble: Option<String>,
}

pub fn among<'a>(
    writes: impl Iterator<Item = &'a Write>,
    root: &Root,
    project: &Project,
    env: &Env,
) -> Scratch {
    let trees = [root.tree(), project.root.tree()];
    let (inside, outside): (Vec<_>, Vec<_>) =
        writes.partition(|write| trees.iter().any(|tree| write.path.starts_with(tree)));
    let mut scratch = Scratch::default();
    for question in questions(&inside, root) {
        match question.ignored(root) {
            Ok(paths) => scratch.paths.extend(paths),
            Err(error) => {
                scratch.trouble = Some(format!("{error:#}; files that git ignores count as the project's"))
            }
        }
    }
    if !outside.is_empty() {
        let free = FreeFolders::of(env);
        let takes_project = |write: &Write| {
            write.kind == WriteKind::Remove && trees.iter().any(|tree| tree.starts_with(&write.path))
        };
        let harmless = outside.into_iter().filter(|write| free.hold(&write.path) && !takes_project(write));
        scratch.paths.extend(harmless.map(|write| write.path.clone()));
    }
    scratch
}

struct FreeFolders<'a> {
    temp: Vec<PathBuf>,
    env: &'a Env,
}

impl<'a> FreeFolders<'a> {
    fn of(env: &'a Env) -> Self {
        let resolve = |folder: PathBuf| paths::resolve(Path::new("/"), &folder);
        Self { temp: env.temp_dirs().into_iter().map(resolve).collect(), env }
    }

    fn hold(&self, path: &Path) -> bool {
        self.temp.iter().any(|temp| path.starts_with(temp)) || self.env.client.keeps_notes_in(path, self.env)
    }
}

/// All that one repository is asked, so that git runs once.
struct Question<'a> {
    repo: Repository,
    /// Each path to ask about, with the written path that it decides.
    probes: Vec<(PathBuf, &'a Path)>,
}

fn questions<'a>(writes: &[&'a Write], root: &Root) -> impl Iterator<Item = Question<'a>> + use<'a> {
    let mut by_tree = BTreeMap::new();
    for write in writes {
        for (repo, probe) in probes(write, root) {
            let question =
                by_tree.entry(repo.work_tree.clone()).or_insert(Question { repo, probes: Vec::new() });
            question.probes.push((probe, &write.path));
        }
    }
    by_tree.into_values()
}

impl Question<'_> {
    fn ignored(self, root: &Root) -> Result<Vec<PathBuf>> {
        let project = root.path.join("");
        let mut asked: Vec<_> = self.probes.iter().map(|(probe, _)| probe.clone()).collect();
        asked.extend((root.path != root.tree() && is_own(&self.repo, root)).then(|| project.clone()));
        let ignored: HashSet<_> = self.repo.ignored(&asked)?.into_iter().collect();
        // A repository that ignores the whole project, as one of dotfiles may, says nothing about its files.
        if ignored.contains(&project) {
            return Ok(Vec::new());
        }
        let decided = self.probes.into_iter().filter(|(probe, _)| ignored.contains(probe));
        Ok(decided.map(|(_, written)| written.to_owned()).collect())
    }
}

/// A path is ignored if its own repository says so, or if it lies in a clone inside an ignored folder.
/// A linked work tree is the project itself, wherever it lies.
fn probes(write: &Write, root: &Root) -> Vec<(Repository, PathBuf)> {
    let is_folder = matches!(write.kind, WriteKind::Folder | WriteKind::Within);
    let mut probe = if is_folder { write.path.join("") } else { write.path.clone() };
    let mut probes = Vec::new();
    if Repository::at(&write.path).is_some_and(|repo| is_own(&repo, root)) {
        return probes;
    }
    while let Some(repo) = probe.parent().and_then(Repository::discover) {
        let (tree, is_last) = (repo.work_tree.clone(), is_own(&repo, root));
        probes.push((repo, std::mem::replace(&mut probe, tree)));
        if is_last {
            break;
        }
    }
    probes
}

fn is_own(repo: &Repository, root: &Root) -> bool {
    root.repo.as_ref().is_some_and(|own| own.common_dir == repo.common_dir)
}
