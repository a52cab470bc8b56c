//! Looking at the work tree, and giving each uncommitted change its author.
//!
//! A file that is as it was at the last look keeps its author. For any other, the agents' activity since
//! then decides, by the paths that their calls named and by the file's change time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::author::Author;
use super::record::{ChangeRecord, KnownFile};
use super::stamps::{identity, identity_until_edited, name_key};
use super::timeline::{Timeline, When};
use crate::base::digest::Digest;
use crate::git::{ChangeKind, Repository};
use crate::sys::file_info::FileInfo;
use crate::sys::moment::Moment;
use crate::tree::{BY_PRODUCTS, ContentHash};

/// Content is compared so that a file which was only touched, as by a stash, keeps its author.
const MOST_HASHED_FILES: usize = 2000;
const MOST_HASHED_BYTES: u64 = 1 << 20;
/// The sizes of the ignored files whose copies are looked for. Shorter ones are equal by chance.
const TELLING_BYTES: std::ops::Range<u64> = 16..1 << 16;

/// A file that differs from HEAD.
#[derive(Debug)]
pub struct Change {
    /// Relative to the work tree.
    pub path: PathBuf,
    pub kind: ChangeKind,
    pub known: KnownFile,
}

/// Which changes were the user's before the first look.
pub enum Earlier<'a> {
    /// The record has them.
    Recorded,
    All,
    /// Those with these keys, in a run that began without a record.
    Listed(&'a BTreeSet<String>),
}

pub struct Survey<'a> {
    pub repo: &'a Repository,
    /// The folder of the workspaces, relative to the work tree. Nothing in it is anyone's change.
    pub specs: Option<&'a Path>,
    pub timeline: &'a Timeline,
    pub earlier: Earlier<'a>,
}

/// What the last look and the commits since then say.
struct Past<'a> {
    record: &'a ChangeRecord,
    /// The identities of the files that held work of the user's.
    users_files: BTreeSet<Digest>,
    /// What was known of these is in a commit now.
    committed: BTreeSet<PathBuf>,
}

impl Survey<'_> {
    /// Lists the changes, and brings `record` up to `now`.
    pub fn look(&self, record: &mut ChangeRecord, now: Moment) -> Result<Vec<Change>> {
        let (status, head) = (self.repo.status()?, self.repo.head_commit());
        let past = self.past(record, head.as_deref());

        let mut changed: Vec<_> = status.changed.into_iter().collect();
        changed.retain(|(path, _)| self.specs.is_none_or(|specs| !path.starts_with(specs)));
        // New files can be countless, so the tracked ones are hashed first.
        changed.sort_by_key(|(_, kind)| *kind == ChangeKind::New);
        let mut changes = Vec::with_capacity(changed.len());
        for (index, (path, kind)) in changed.into_iter().enumerate() {
            let known = self.examine(&path, kind, &past, index < MOST_HASHED_FILES);
            changes.push(Change { path, kind, known });
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));

        let committed = past.committed;
        self.remember(record, &changes, &committed);
        self.remember_ignored(record, &status.ignored);
        record.since = now;
        record.head = head;
        Ok(changes)
    }

    fn remember(&self, record: &mut ChangeRecord, changes: &[Change], committed: &BTreeSet<PathBuf>) {
        let files = BTreeMap::from_iter(changes.iter().map(|change| (name_key(&change.path), change.known)));
        for (key, known) in std::mem::replace(&mut record.files, files) {
            let path = record.due.get(&key).map(Path::new);
            if record.files.contains_key(&key) || (path.is_none() && known.content.is_none()) {
                continue;
            }
            // An agent may take back its own change.
            if !path.is_some_and(|path| self.is_by_agents(path, record.since)) {
                record.gone.insert(key, known);
            }
        }
        for path in committed {
            record.gone.remove(&name_key(path));
        }
        record.gone.retain(|key, _| !record.files.contains_key(key));
        record.due.retain(|key, _| record.gone.contains_key(key));
        for change in
            changes.iter().filter(|change| matches!(change.known.author, Author::Task | Author::TaskCommand))
        {
            record.due.insert(name_key(&change.path), change.path.to_string_lossy().into_owned());
        }
    }

    fn remember_ignored(&self, record: &mut ChangeRecord, ignored: &[PathBuf]) {
        for (index, path) in ignored.iter().enumerate() {
            let absolute = self.repo.work_tree.join(path);
            let is_new = record.ignored.insert(name_key(path));
            let Some(file) = absolute.symlink_metadata().ok().filter(|_| is_new) else { continue };
            record.ignored_identities.insert(identity(&file));
            let is_worth_reading =
                file.is_file() && TELLING_BYTES.contains(&file.len()) && index < MOST_HASHED_FILES;
            if is_worth_reading && matches!(self.earlier, Earlier::All) {
                record.ignored_contents.extend(ContentHash::of_file(&absolute));
            }
        }
    }

    /// Whether agents made the last change to `path`.
    fn is_by_agents(&self, path: &Path, since: Moment) -> bool {
        let absolute = self.repo.work_tree.join(path);
        let when = self.when(&absolute, absolute.symlink_metadata().ok().as_ref(), since);
        !matches!(self.timeline.author_of(path, when), Author::User | Author::Both)
    }

    /// Whether git ignored this file, or a folder that holds it, here or in the place that it was moved from.
    fn was_ignored(&self, path: &Path, when: When, record: &ChangeRecord) -> bool {
        // A file that has changed was not merely carried along by its folder.
        let depth = if matches!(when, When::Unknown) { usize::MAX } else { 1 };
        let mut moved = path
            .ancestors()
            .take(depth)
            .filter_map(|path| self.repo.work_tree.join(path).symlink_metadata().ok());
        record.has_ignored(path) || moved.any(|file| record.ignored_identities.contains(&identity(&file)))
    }

    fn past<'r>(&self, record: &'r ChangeRecord, head: Option<&str>) -> Past<'r> {
        let is_users = |file: &&KnownFile| matches!(file.author, Author::User | Author::Both);
        let moved = record.head.as_deref().zip(head).filter(|(old, new)| old != new);
        let committed = moved.and_then(|(old, new)| self.repo.files_between(old, new).ok());
        Past {
            record,
            users_files: record.files.values().filter(is_users).filter_map(|file| file.identity).collect(),
            committed: committed.into_iter().flatten().collect(),
        }
    }

    fn examine(&self, path: &Path, kind: ChangeKind, past: &Past, may_hash: bool) -> KnownFile {
        let absolute = self.repo.work_tree.join(path);
        let file = absolute.symlink_metadata().ok();
        let before = past.record.files.get(&name_key(path));
        let inside =
            file.as_ref().filter(|file| file.is_dir()).and_then(|_| self.timeline.author_inside(path));
        let stamp = file.as_ref().map(|file| FileInfo::of(file).stamp());
        if let Some(before) = before.filter(|before| before.stamp == stamp && inside.is_none()) {
            return *before;
        }

        let is_small = file.as_ref().is_some_and(|file| file.len() <= MOST_HASHED_BYTES);
        let content = if may_hash && is_small { ContentHash::of_file(&absolute) } else { None };
        let identity = file.as_ref().map(identity);
        let found = |author, is_background| KnownFile { author, stamp, identity, content, is_background };
        let gone = past.record.gone.get(&name_key(path));
        let is_same =
            |known: &&KnownFile| known.content == content && (content.is_some() || known.stamp == stamp);
        if let Some(same) = before.or(gone).filter(|_| inside.is_none()).filter(is_same) {
            return found(same.author, same.is_background);
        }
        let before = before.or(gone.filter(|_| past.record.due.contains_key(&name_key(path))));
        if self.is_from_before_the_run(path, file.as_ref()) {
            let by_agents = self.timeline.names(path) && matches!(self.earlier, Earlier::Listed(_));
            return found(if by_agents { Author::Both } else { Author::User }, !by_agents);
        }
        if kind == ChangeKind::New && is_by_product(path) && !self.timeline.names(path) {
            return found(Author::User, true);
        }

        let when = self.when(&absolute, file.as_ref(), past.record.since);
        let was_ignored = kind == ChangeKind::New && self.was_ignored(path, when, past.record);
        if was_ignored && matches!(when, When::Unknown) {
            return found(Author::User, false);
        }
        let is_copy = content.is_some_and(|content| past.record.ignored_contents.contains(&content))
            && !self.repo.has_content_of("HEAD", path);
        let mut identities = identity.into_iter().chain(self.timeline.replaced_at(path));
        let is_moved = before.is_none() && identities.any(|identity| past.users_files.contains(&identity));
        let first_author = match before {
            _ if was_ignored || is_copy || is_moved => Some(Author::User),
            Some(before) if !past.committed.contains(path) => Some(before.author),
            _ => self.author_of_birth(kind, file.as_ref(), past),
        };
        let last_author = inside.unwrap_or_else(|| self.timeline.author_of(path, when));
        found(first_author.map_or(last_author, |first| first.followed_by(last_author)), false)
    }

    fn is_from_before_the_run(&self, path: &Path, file: Option<&Metadata>) -> bool {
        match self.earlier {
            Earlier::Recorded => false,
            Earlier::All => true,
            Earlier::Listed(keys) => {
                let mut own_keys = [name_key(path)].into_iter().chain(file.map(identity_until_edited));
                own_keys.any(|key| keys.contains(&key.to_string()))
            }
        }
    }

    /// Who made a new file, which a later change to it does not hide.
    fn author_of_birth(&self, kind: ChangeKind, file: Option<&Metadata>, past: &Past) -> Option<Author> {
        let birth =
            Moment::of_birth(file?).filter(|birth| kind == ChangeKind::New && *birth >= past.record.since)?;
        Some(self.timeline.author_at(When::At(birth))).filter(|author| author.involves_agents())
    }

    fn when(&self, absolute: &Path, file: Option<&Metadata>, since: Moment) -> When {
        let changed = |file: &Metadata| Some(Moment::of_change(file)).filter(|moment| *moment >= since);
        match file {
            Some(file) => changed(file).map_or(When::Unknown, When::At),
            None => {
                let folder = absolute.ancestors().find_map(|folder| folder.symlink_metadata().ok());
                folder.as_ref().and_then(changed).map_or(When::Unknown, When::NoLaterThan)
            }
        }
    }
}

fn is_by_product(path: &Path) -> bool {
    path.iter().any(|part| BY_PRODUCTS.iter().any(|folder| part == *folder))
}
