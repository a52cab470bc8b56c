//! Which paths are not the project's content, and so may be written in a read-only phase.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::env::Env;
use crate::git::Repository;
use crate::paths;

use crate::project::{Project, Root};
use crate::shell::{Write, WriteKind};

pub fn among<'a>(
    writes: impl Iterator<Item = &'a Write>,
    root: &Root,
    project: &Project,
    env: &Env,
) -> HashSet<PathBuf> {
    let trees = [root.tree(), project.root.tree()];
    let (inside, outside): (Vec<_>, Vec<_>) =
        writes.partition(|write| trees.iter().any(|tree| write.path.starts_with(tree)));
    let mut scratch = ignored(&inside, root);
    if !outside.is_empty() {
        let free = FreeFolders::of(env);
        let takes_project = |write: &Write| {
            write.kind == WriteKind::Remove && trees.iter().any(|tree| tree.starts_with(&write.path))
        };
        let harmless = outside.into_iter().filter(|write| free.hold(&write.path) && !takes_project(write));
        scratch.extend(harmless.map(|write| write.path.clone()));
    }
    scratch
}

struct FreeFolders {
    temp: Vec<PathBuf>,
    claude: Option<PathBuf>,
}

impl FreeFolders {
    fn of(env: &Env) -> Self {
        let resolve = |folder: PathBuf| paths::resolve(Path::new("/"), &folder);
        Self {
            temp: env.temp_dirs().into_iter().map(resolve).collect(),
            claude: env.claude_dir().map(resolve),
        }
    }

    fn hold(&self, path: &Path) -> bool {
        let in_claude = self.claude.as_ref().and_then(|claude| path.strip_prefix(claude).ok());
        let parts: Vec<_> = in_claude.into_iter().flatten().filter_map(|part| part.to_str()).collect();
        matches!(parts[..], ["plans" | "agent-memory", ..] | ["projects", _, "memory", ..])
            || self.temp.iter().any(|temp| path.starts_with(temp))
    }
}

/// Asks each repository once about all the paths that it may ignore.
fn ignored(writes: &[&Write], root: &Root) -> HashSet<PathBuf> {
    let mut questions = BTreeMap::<PathBuf, (Repository, Vec<(PathBuf, &Path)>)>::new();
    for write in writes {
        for (repo, probe) in probes(write, root) {
            let (_, asked) = questions.entry(repo.work_tree.clone()).or_insert((repo, Vec::new()));
            asked.push((probe, &write.path));
        }
    }
    let mut ignored = HashSet::new();
    for (repo, asked) in questions.into_values() {
        let project = root.path.join("");
        let mut probes: Vec<_> = asked.iter().map(|(probe, _)| probe.clone()).collect();
        probes.extend((root.path != root.tree() && is_own(&repo, root)).then(|| project.clone()));
        let answers: HashSet<_> = repo.ignored(&probes).unwrap_or_default().into_iter().collect();
        // A repository that ignores the whole project, as one of dotfiles may, says nothing about its files.
        if answers.contains(&project) {
            continue;
        }
        ignored.extend(
            asked.into_iter().filter(|(probe, _)| answers.contains(probe)).map(|(_, path)| path.to_owned()),
        );
    }
    ignored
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
