//! Each `hookgate.toml` that looks as if it guarded this project, but that a session started here does not read.

use std::path::{Path, PathBuf};

use super::{Check, Diagnoses};
use crate::config::PROJECT_FILE;
use crate::git::{self, Repository};
use crate::lint::discovery;
use crate::project::{Project, search};
use crate::sys::env::Env;
use crate::sys::{files, paths};

const FILE_NAME: &str = "hookgate.toml";
/// A config under one of these is a sample, or somebody else's.
#[rustfmt::skip]
const FOREIGN_FOLDERS: &[&str] = &[
    "node_modules", "vendor", "third_party", "testdata", "fixtures", "tests", "examples", "docs",
];

pub fn check(project: &Project, env: &Env, diagnoses: &mut Diagnoses) {
    let own = project.root.path.join(PROJECT_FILE);
    for file in below(project, env).iter().filter(|file| **file != own && sets_anything(file)) {
        report_below(file, project, diagnoses);
    }
    if !sets_anything(&own) {
        report_above(project, env, diagnoses);
    }
}

fn report_below(file: &Path, project: &Project, diagnoses: &mut Diagnoses) {
    let name = project.shown(file);
    let own = project.root.path.join(PROJECT_FILE);
    let move_it = format!("move its settings into {}", project.shown(&own));
    let package = if file.ends_with(PROJECT_FILE) { file.ancestors().nth(2) } else { None };
    let Some(package) = package else {
        return diagnoses.problem(
            Check::Config,
            format!("nothing reads {name}, as it is not in .claude/"),
            move_it,
        );
    };
    if search::has_hooks(package, &crate::claude::ClaudeCode) {
        let message = format!("{name} applies only to sessions that start in {}", project.shown(package));
        diagnoses.note(Check::Config, message, format!("for it to apply here, {move_it}"));
    } else {
        diagnoses.problem(
            Check::Config,
            format!("{name} is not read by a session that starts here"),
            format!("{move_it}, or run `CLAUDE_PROJECT_DIR=. hookgate init` there and start sessions there"),
        );
    }
}

/// For a project with no config of its own, where one further up could be taken to apply.
fn report_above(project: &Project, env: &Env, diagnoses: &mut Diagnoses) {
    let root = &project.root;
    let home = env.home.as_ref().map(|home| paths::resolve(&root.path, home));
    let enclosing = root.path.ancestors().skip(1).take_while(|folder| folder.starts_with(root.tree()));
    for folder in enclosing.filter(|folder| Some(*folder) != home.as_deref()) {
        let file = folder.join(PROJECT_FILE);
        if sets_anything(&file) {
            let message = format!("{} does not apply here, in a project of its own", file.display());
            diagnoses.note(Check::Config, message, format!("copy what you need into {PROJECT_FILE}"));
        }
    }
    let in_home = home.filter(|home| *home != root.path).map(|home| home.join(PROJECT_FILE));
    if let Some((file, user_config)) = in_home.filter(|file| sets_anything(file)).zip(env.user_config()) {
        diagnoses.problem(
            Check::Config,
            format!("{} applies only to sessions that start in the home folder", file.display()),
            format!(
                "move it into this project's .claude/, or to {} for every project",
                user_config.display()
            ),
        );
    }
}

fn below(project: &Project, env: &Env) -> Vec<PathBuf> {
    let root = &project.root;
    let mut found = match &root.repo {
        Some(repo) => known_to_git(repo, &root.path),
        // The projects under a home folder are no packages of it.
        None if env.is_home(&root.path) => Vec::new(),
        None => discovery::files_named(&root.path, FILE_NAME),
    };
    found.retain(|file| file.strip_prefix(&root.path).is_ok_and(|inside| !is_foreign(inside)));
    found.sort();
    found.dedup();
    found
}

/// Tracked or not, but not ignored.
fn known_to_git(repo: &Repository, folder: &Path) -> Vec<PathBuf> {
    let listing = repo
        .git([Path::new("-C"), folder])
        .args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
        .args([format!(":(glob)**/{FILE_NAME}")]);
    // The `git` check reports a failure.
    let listed = git::stdout_of(listing).unwrap_or_default();
    git::split_paths(&listed).map(|path| folder.join(path)).collect()
}

fn is_foreign(path: &Path) -> bool {
    path.iter().any(|part| FOREIGN_FOLDERS.iter().any(|name| part == *name))
}

/// What `init` suggests is all comments.
fn sets_anything(file: &Path) -> bool {
    let text = files::read_text(file).unwrap_or_default();
    text.lines().map(str::trim).any(|line| line.contains('=') && !line.starts_with('#'))
}
