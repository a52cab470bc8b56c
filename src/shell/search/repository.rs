//! The files that git would pick, and those that ignore files keep a search from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::patterns::Patterns;
use crate::git::{self, Repository};
use crate::sys::files;

/// A git command that lists the files whose content the real one shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GitSelection {
    pub cwd: PathBuf,
    /// They make git print paths from the root, each ended by NUL and perhaps after its `--numstat` counts.
    pub args: Vec<String>,
}

impl GitSelection {
    pub fn keep_selected(&self, files: &mut Vec<PathBuf>) {
        if !files.is_empty() {
            let selected = self.selected().unwrap_or_default();
            files.retain(|file| selected.contains(file));
        }
    }

    fn selected(&self) -> Option<BTreeSet<PathBuf>> {
        let repository = Repository::discover(&self.cwd)?;
        // Left to itself, `git diff` may write the index.
        let settings = ["-c", "diff.autoRefreshIndex=false", "-c", "diff.relative=false"];
        let git = repository.git(settings).args(["-C"]).args([&self.cwd]).args(&self.args);
        let answer = git::stdout_of(git).ok()?;
        let answer = String::from_utf8_lossy(&answer);
        let entries = answer.split('\0').filter(|entry| !entry.starts_with("0\t0\t"));
        let names = entries.filter_map(|entry| entry.rsplit(['\t', '\n']).next());
        Some(names.map(|name| repository.work_tree.join(name)).collect())
    }
}

/// Drops the files that ripgrep ignores on a walk from `folder`. Of a file that is asked for, only the folder
/// counts.
pub fn drop_ignored(folder: &Path, files: &mut Vec<PathBuf>, is_asked_for: impl Fn(&Path) -> bool) {
    if files.is_empty() {
        return;
    }
    let subject = |file: &Path| file.parent().filter(|_| is_asked_for(file)).unwrap_or(file).to_owned();
    let subjects: Vec<_> = files.iter().map(|file| subject(file)).chain([folder.to_owned()]).collect();
    let mut ignored = ignored_by_git(folder, &subjects).unwrap_or_default();
    ignored.extend(subjects.into_iter().filter(|path| is_in_ignore_file(path)));
    // A folder that is named is searched even if it is ignored.
    if !ignored.contains(folder) {
        files.retain(|file| !ignored.contains(&subject(file)));
    }
}

/// Unlike git, a search also ignores a tracked file that a pattern matches.
fn ignored_by_git(folder: &Path, paths: &[PathBuf]) -> Option<BTreeSet<PathBuf>> {
    let repository = Repository::discover(folder)?;
    let below_root = paths.iter().filter(|path| **path != repository.work_tree);
    let git = repository.git(["check-ignore", "--no-index", "--stdin", "-z"]);
    let output = git.input(git::join_paths(below_root)).output().ok()?;
    Some(git::split_paths(&output.stdout).map(Path::to_owned).collect())
}

fn is_in_ignore_file(path: &Path) -> bool {
    path.ancestors().skip(1).any(|folder| {
        let texts =
            [".ignore", ".rgignore"].map(|name| files::read_text(&folder.join(name)).unwrap_or_default());
        let lines = texts.iter().flat_map(|text| text.lines());
        let patterns = Patterns::new(lines.filter(|line| !line.is_empty() && !line.starts_with('#')));
        path.strip_prefix(folder).is_ok_and(|below| patterns.matches(below.as_os_str().as_encoded_bytes()))
    })
}
