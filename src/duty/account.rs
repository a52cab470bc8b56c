//! A session's files about one work tree, and bringing them up to date with that tree.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::authors::{Witness, changed_at};
use super::calls;
use super::changes::Changes;
use super::timeline::{Span, Timeline};
use crate::base::digest::Digest;
use crate::config::GateConfig;
use crate::project::Root;
use crate::sys::moment::Moment;
use crate::sys::{files, paths};
use crate::tree::{self, ContentHash, Snapshot};

const MOST_BYTES: u64 = 1 << 30;

/// The tree as it was last seen, and what the session had changed in it by then.
pub struct Account<'a> {
    pub root: Root,
    /// When it was made, if it is a linked one.
    pub born: Option<Moment>,
    /// The session's.
    folder: &'a Path,
    name: Digest,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// When the snapshot was taken. There is none between turns, unless something may have gone on changing.
    pub since: Option<Moment>,
    /// A call made the work tree, and so could not name it.
    pub is_new: bool,
    pub changes: Changes,
    /// The branches that calls have switched to or from since the last turn ended.
    pub branches: BTreeSet<String>,
    /// The versions of the session's files that gates have passed.
    pub proved: BTreeMap<String, BTreeSet<Option<ContentHash>>>,
}

impl<'a> Account<'a> {
    pub fn new(folder: &'a Path, root: Root) -> Self {
        let linked = root.repo.as_ref().filter(|repo| repo.git_dir != repo.common_dir);
        let born = linked.and_then(|repo| changed_at(&repo.git_dir.join("commondir")));
        // A work tree that is made again in the same place is another one.
        let name =
            [root.path.as_os_str().as_encoded_bytes(), &born.unwrap_or_default().0.to_le_bytes()].concat();
        Self { name: Digest::of_bytes(&name), root, born, folder }
    }

    /// Whether the tree has been read in this turn.
    pub fn is_watched(&self) -> bool {
        self.file("watched").exists()
    }

    pub fn set_watched(&self, is_watched: bool) -> io::Result<()> {
        let mark = self.file("watched");
        if is_watched { files::open_record(&mark).map(drop) } else { fs::remove_file(mark) }
    }

    pub fn record(&self) -> Option<Record> {
        serde_json::from_slice(&files::read_up_to(&self.file("json"), MOST_BYTES).ok()?).ok()
    }

    /// Adds what has changed from the stored snapshot to `current`, which was taken just after `now`. Gives
    /// the calls that may have changed the tree in that time.
    pub fn compare(
        &self,
        record: &mut Record,
        current: &Snapshot,
        now: Moment,
        gate: &GateConfig,
    ) -> Vec<Span> {
        let mut own = Vec::new();
        if let Some(since) = record.since
            && let Ok(old) = files::read_up_to(&self.file("tree"), MOST_BYTES).map(Snapshot)
        {
            let timeline = Timeline::since(since, calls::read(self.folder));
            let agents = timeline.agents_in(self.root.tree());
            own = timeline.0;
            own.retain(|span| record.is_new || agents.contains(&span.call.agent));
            record.branches.extend(own.iter().flat_map(|span| span.call.branches.clone()));
            let witness = Witness::new(self.root.tree(), since, own.iter().collect(), self.folder);
            let checks = gate.checks();
            let matters = |name: &[u8]| {
                !gate.is_on() || gate.is_fixed(name) || checks.iter().any(|check| check.depends_on(name))
            };
            let mut differences = old.differences(current);
            differences.retain(|difference| matters(difference.name));
            let removed = differences.iter().filter(|difference| difference.new.is_none());
            let removed = Vec::from_iter(removed.map(|difference| self.path_of(difference.name)));
            for difference in differences {
                let cause = witness.cause_of(&self.path_of(difference.name), &removed);
                let name = String::from_utf8_lossy(difference.name);
                record.changes.note(&name, difference.old, difference.new, cause);
            }
        } else {
            follow_all(&mut record.changes, current);
        }
        if !self.is_watched() {
            record.changes.carry_over();
        }
        (record.since, record.is_new) = (Some(now), false);
        own
    }

    /// Takes up a linked work tree that a call has made, as of the commit that it was made at.
    pub fn begin_at_birth(&self, current: &Snapshot) -> Result<()> {
        let Some(repo) = &self.root.repo else { return Ok(()) };
        let mut changed = repo.dirty_files()?;
        if let Some((first, head)) = repo.first_commit().zip(repo.head_commit()) {
            changed.extend(repo.files_between(&first, &head)?);
        }
        let project = self.root.path.strip_prefix(self.root.tree())?;
        let name = |path: &PathBuf| tree::name_in_project(path.as_os_str().as_encoded_bytes(), project);
        let at_birth = current.doubting(&Vec::from_iter(changed.iter().map(name)));
        Ok(self.save(&Record { since: self.born, is_new: true, ..Record::default() }, Some(&at_birth))?)
    }

    /// The record comes first: with an old snapshot, a change is only found again.
    pub fn save(&self, record: &Record, snapshot: Option<&Snapshot>) -> io::Result<()> {
        if record.since.is_none() {
            fs::remove_file(self.file("tree")).ok();
        }
        files::replace(&self.file("json"), &serde_json::to_vec(record)?)?;
        snapshot.map_or(Ok(()), |snapshot| files::replace(&self.file("tree"), &snapshot.0))
    }

    /// `name` is relative to the project's folder, and may begin with `../`.
    fn path_of(&self, name: &[u8]) -> PathBuf {
        let (mut folder, mut name) = (self.root.path.as_path(), name);
        while let Some((parent, rest)) = folder.parent().zip(name.strip_prefix(b"../")) {
            (folder, name) = (parent, rest);
        }
        folder.join(paths::from_bytes(name))
    }

    fn file(&self, kind: &str) -> PathBuf {
        self.folder.join(format!("{}.{kind}", self.name))
    }
}

fn follow_all(changes: &mut Changes, current: &Snapshot) {
    if changes.0.is_empty() {
        return;
    }
    let versions: HashMap<_, _> =
        current.files().map(|(name, version)| (String::from_utf8_lossy(name), version)).collect();
    for name in Vec::from_iter(changes.0.keys().cloned()) {
        changes.follow(&name, versions.get(name.as_str()).copied());
    }
}
