//! Whether a pass still holds, although tests also depend on what the tree's hash leaves out.

use std::fs;
use std::path::{Path, PathBuf};

use super::calls;
use super::timeline::{Span, Timeline};
use crate::git::Repository;
use crate::project::{Project, Root};
use crate::sys::moment::Moment;
use crate::tree::{self, BY_PRODUCTS};

/// With more ignored files than this, running the tests again is the quicker way to know.
const MOST_LOOKED_AT: usize = 200_000;

/// Whether a call of any session has, since `passed`, run a package manager or changed an ignored file.
pub fn has_spoilt_passes(project: &Project, root: &Root, passed: Moment) -> bool {
    let sessions = super::sessions_folder(project).into_iter().flat_map(|parent| calls::sessions_in(&parent));
    let recent = sessions.filter(|(_, latest)| *latest >= passed);
    let mut spans: Vec<_> =
        recent.flat_map(|(folder, _)| Timeline::since(passed, calls::read(&folder)).0).collect();
    if spans.iter().any(|span| span.call.changes_packages) {
        return true;
    }
    spans.retain(|span| span.acts_in(root.tree()));
    let Some(repo) = tree::repository_of(root) else { return !spans.is_empty() };
    let specs = root.path.join(&project.config.specs_dir);
    let named =
        spans.iter().flat_map(|span| span.call.writes.iter().chain(&span.call.removes)).map(PathBuf::from);
    let named: Vec<_> = named.filter(|path| path.starts_with(root.tree()) && matters(path, &specs)).collect();
    if !named.is_empty() && !repo.ignored(&named).is_ok_and(|ignored| ignored.is_empty()) {
        return true;
    }
    spans.retain(Span::is_vague);
    !spans.is_empty() && has_changed_ignored(repo, &spans, passed, &specs)
}

fn has_changed_ignored(repo: &Repository, spans: &[Span], passed: Moment, specs: &Path) -> bool {
    let is_by_a_call = |time: Moment| time >= passed && spans.iter().any(|span| span.holds(time));
    let Ok(listed) = repo.uncommitted() else { return true };
    // The top's own time shows that a file such as `.env` is gone.
    if super::authors::changed_at(&repo.work_tree).is_some_and(is_by_a_call) {
        return true;
    }
    let mut left = Vec::from_iter(listed.ignored.iter().map(|path| repo.work_tree.join(path)));
    for _ in 0..MOST_LOOKED_AT {
        let Some(path) = left.pop() else { return false };
        let Some(about) = path.symlink_metadata().ok().filter(|_| matters(&path, specs)) else { continue };
        if is_by_a_call(Moment::of_change(&about)) {
            return true;
        }
        // A linked work tree has gates of its own.
        if about.is_dir() && !path.join(".git").is_file() {
            left.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path()));
        }
    }
    true
}

fn matters(path: &Path, specs: &Path) -> bool {
    !path.starts_with(specs) && !BY_PRODUCTS.iter().any(|name| path.ends_with(name))
}
