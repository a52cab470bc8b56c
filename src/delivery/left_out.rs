//! The changes that are in no commit, and why.

use std::collections::BTreeMap;
use std::path::Path;

use super::author::Author;
use super::survey::Change;
use super::tracker::ChangeTracker;
use crate::base::words::some_of;
use crate::git::{ChangeKind, Repository};
use crate::sys::terminal::one_line;

const MOST_LISTED: usize = 20;

/// Why a change that agents had a hand in is not committed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Secret,
    Credential,
    NestedRepository,
    SharedWithUser,
    Unlisted,
    NoCommitFollowed,
    Gone,
}

impl Reason {
    pub fn of(change: &Change, tracker: &ChangeTracker) -> Option<Self> {
        let by_author = match change.known.author.unlisted() {
            Author::User => return None,
            Author::Both => Self::SharedWithUser,
            Author::Unclear => Self::Unlisted,
            _ => Self::NoCommitFollowed,
        };
        Some(obstacle(change, tracker).unwrap_or(by_author))
    }

    pub fn sentence(self, files: &[&Path]) -> String {
        let why = match self {
            Self::Secret => "as they seem to hold secrets",
            Self::Credential => "as they were given a credential",
            Self::NestedRepository => "as they are repositories of their own, with work that no remote has",
            Self::SharedWithUser => "as they hold work of yours beside the agents'",
            Self::Unlisted => "as they changed while agents worked, but no task lists them",
            Self::NoCommitFollowed => "as no commit has followed the agents' change",
            Self::Gone => "as the agents' changes to them were stashed or discarded",
        };
        format!("Not committed, {why}: {}.", list(files))
    }
}

/// What keeps a file out of hookgate's commits, whoever changed it.
pub fn obstacle(change: &Change, tracker: &ChangeTracker) -> Option<Reason> {
    let path = tracker.repo.work_tree.join(&change.path);
    if path.symlink_metadata().is_ok_and(|file| file.is_dir()) {
        // Others could not check out a submodule at a commit that only this machine has.
        let is_whole = Repository::at(&path).is_none_or(|nested| nested.is_published());
        (change.kind == ChangeKind::New || !is_whole).then_some(Reason::NestedRepository)
    } else if tracker.is_secret(change) {
        Some(Reason::Secret)
    } else {
        tracker.gains_credential(change).then_some(Reason::Credential)
    }
}

/// A sentence for each reason, with its files.
pub fn sentences<'a>(files: impl Iterator<Item = (Reason, &'a Path)>) -> Vec<String> {
    let mut by_reason: BTreeMap<Reason, Vec<&Path>> = BTreeMap::new();
    for (reason, file) in files {
        by_reason.entry(reason).or_default().push(file);
    }
    by_reason.into_iter().map(|(reason, files)| reason.sentence(&files)).collect()
}

/// On the agents' changes.
pub fn of_agents(tracker: &ChangeTracker) -> Vec<String> {
    let here =
        tracker.changes.iter().filter_map(|change| Some((Reason::of(change, tracker)?, &*change.path)));
    sentences(here.chain(tracker.record.lost_work().map(|path| (Reason::Gone, path))))
}

/// On what others have changed since the run began.
pub fn of_others(tracker: &ChangeTracker) -> Option<String> {
    let is_news = |change: &&Change| !change.known.author.involves_agents() && !change.known.is_background;
    let files: Vec<_> = tracker.changes.iter().filter(is_news).map(|change| &change.path).collect();
    (!files.is_empty())
        .then(|| format!("Not committed, as no agent was seen to change them: {}.", list(&files)))
}

pub fn list(files: &[impl AsRef<Path>]) -> String {
    some_of(files.iter().map(|file| one_line(&file.as_ref().to_string_lossy()).into_owned()), MOST_LISTED)
}
