//! The session's work in commits. A gate tests the work tree, which may hold something else by now.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::Duty;
use super::account::Record;
use super::calls::{self, CallEvent};
use crate::git::Repository;
use crate::project::Root;
use crate::sys::moment::Moment;
use crate::sys::paths;
use crate::tree::ContentHash;

/// Each takes a run of git. Any more count as unproved.
const MOST_COMPARED: usize = 100;

impl Duty<'_> {
    /// The session's files of which unpushed commits at `revision` hold a version that is neither in the work
    /// tree nor has passed a gate.
    pub fn unproved_in(&self, root: &Root, revision: &str) -> Result<Vec<String>> {
        let events = calls::read(&self.folder);
        let Some((repo, (first_call, _))) = root.repo.as_ref().zip(events.first()) else {
            return Ok(Vec::new());
        };
        let record = self.account(root.clone()).record().unwrap_or_default();
        let named = named_paths(&events);
        let name_of = |file: &Path| paths::shown(&repo.work_tree.join(file), &root.path);
        let mut files = repo.unpushed_files(revision, first_call.seconds())?;
        files.retain(|file| {
            let name = name_of(file);
            named.contains(&*repo.work_tree.join(file))
                || record.changes.0.contains_key(&name)
                || record.proved.contains_key(&name)
        });
        files.retain(|file| {
            !repo.work_tree.join(file).starts_with(root.path.join(&self.project.config.specs_dir))
        });
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let differing = BTreeSet::from_iter(repo.files_unlike(revision)?);
        let files =
            BTreeSet::from_iter(files).into_iter().filter(|file| differing.contains(file)).enumerate();
        let unproved = files.filter(|(count, file)| {
            *count >= MOST_COMPARED || !has_passed(repo, revision, file, &name_of(file), &record)
        });
        Ok(unproved.map(|(_, file)| name_of(&file)).collect())
    }
}

fn named_paths(events: &[(Moment, CallEvent)]) -> BTreeSet<&Path> {
    let calls = events
        .iter()
        .filter_map(|(_, event)| if let CallEvent::Began(call) = event { Some(call) } else { None });
    calls
        .filter(|call| !call.checks_out)
        .flat_map(|call| call.writes.iter().chain(&call.removes))
        .map(Path::new)
        .collect()
}

fn has_passed(repo: &Repository, revision: &str, file: &Path, name: &str, record: &Record) -> bool {
    let Some(proved) = record.proved.get(name) else { return false };
    match repo.content_at(revision, file).map(|content| ContentHash::of(&content)) {
        Some(content) => {
            [content, content.as_executable()].iter().any(|version| proved.contains(&Some(*version)))
        }
        None => proved.contains(&None),
    }
}
