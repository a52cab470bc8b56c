//! What a run remembers of the work tree between two looks at it: whose each uncommitted change is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::author::Author;
use super::stamps::name_key;
use crate::base::digest::Digest;
use crate::formats::json::NewerVersion;
use crate::sys::files;
use crate::sys::moment::Moment;
use crate::tree::ContentHash;

const FILE: &str = "changes.json";
const LOCK_FILE: &str = "lock";
const VERSION: u32 = 1;
/// Room for several million changed files.
const MOST_BYTES: u64 = 1 << 30;

/// Files are keyed by a digest of their name, since git lists the names anew at each look.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangeRecord {
    pub version: u32,
    /// When the work tree was last looked at.
    pub since: Moment,
    /// HEAD at that time.
    pub head: Option<String>,
    pub files: BTreeMap<Digest, KnownFile>,
    /// The files and folders that git has ignored at any look.
    pub ignored: BTreeSet<Digest>,
    /// The identities of those, by which they are known after a move.
    pub ignored_identities: BTreeSet<Digest>,
    /// The content of the small files that git ignored at the start, by which a copy is known.
    pub ignored_contents: Vec<ContentHash>,
    /// The changes that have gone from the work tree without a commit, as into a stash, and may come back.
    pub gone: BTreeMap<Digest, KnownFile>,
    /// The names of the files, here or gone, that hold work which a commit is to take.
    pub due: BTreeMap<Digest, String>,
    /// The files that an agent or a commit hook has committed, although they are secret or the user's.
    pub swept_in: BTreeSet<String>,
    /// The reasons for which the push last waited.
    pub shown: Vec<Digest>,
    /// The reasons that a person has accepted.
    pub approved: BTreeSet<Digest>,
}

/// A file that differed from HEAD at the last look.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct KnownFile {
    #[serde(rename = "by")]
    pub author: Author,
    /// `None` for a deleted file.
    pub stamp: Option<Digest>,
    #[serde(rename = "id")]
    pub identity: Option<Digest>,
    /// `None` for a file that was too large to read, or one of too many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<ContentHash>,
    /// Whether it was there before the run, or is a by-product, and so is not worth naming at the end.
    #[serde(rename = "old")]
    pub is_background: bool,
}

/// The right to read and write one run's record, held until it is dropped.
pub struct RecordLock {
    pub folder: PathBuf,
    file: File,
}

impl ChangeRecord {
    /// The files whose changes a commit was to take, and that someone else has stashed or discarded.
    pub fn lost_work(&self) -> impl Iterator<Item = &Path> {
        self.due.iter().filter(|(key, _)| self.gone.contains_key(key)).map(|(_, name)| Path::new(name))
    }

    pub fn has_ignored(&self, path: &Path) -> bool {
        !self.ignored.is_empty() && path.ancestors().any(|path| self.ignored.contains(&name_key(path)))
    }
}

impl RecordLock {
    pub fn take(folder: &Path, patience: std::time::Duration) -> Result<Self> {
        let path = folder.join(LOCK_FILE);
        let lock = || {
            let (file, _) = files::open_record(&path)?;
            files::lock_within(&file, patience).map(|()| file)
        };
        let file = lock().with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(Self { folder: folder.to_owned(), file })
    }

    pub fn next_tick(&self) -> Result<Moment> {
        Ok(Moment::next_tick(&self.file)?)
    }

    /// `None` if there is none, or it is damaged.
    pub fn read(&self) -> Result<Option<ChangeRecord>> {
        let path = self.folder.join(FILE);
        let bytes = match files::read_up_to(&path, MOST_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let record: Option<ChangeRecord> = serde_json::from_slice(&bytes).ok();
        let version = record.as_ref().map_or(VERSION, |record| record.version);
        ensure!(version <= VERSION, NewerVersion(version));
        Ok(record)
    }

    pub fn write(&self, record: &mut ChangeRecord) -> Result<()> {
        let path = self.folder.join(FILE);
        record.version = VERSION;
        files::replace(&path, &serde_json::to_vec(record)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
