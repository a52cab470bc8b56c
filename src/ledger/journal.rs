//! The ledger on disk: a line with a snapshot, then a line for each entry since.
//!
//! Readers take no lock. A writer locks, catches up, decides and appends, so that concurrent hooks
//! behave as if they had run one after another.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Ledger, LedgerEntry};
use crate::base::ids::RunId;
use crate::base::time::Time;
use crate::pipeline::run::STATE_FILE;
use crate::project::Project;
use crate::sys::file_info::FileInfo;
use crate::sys::files;

const VERSION: u32 = 1;
const FILE: &str = "ledger.jsonl";
/// Entries are folded into the snapshot once they take this much room, which keeps every read short.
const MOST_ENTRY_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Snapshot<L> {
    version: u32,
    ledger: L,
}

#[derive(Deserialize)]
struct Version {
    version: u32,
}

pub struct Journal {
    pub ledger: Ledger,
    /// Whether some lines could not be read. The next write drops them.
    pub damaged: bool,
    path: PathBuf,
    /// The file as it was read.
    bytes: Vec<u8>,
    now: Time,
}

/// The right to append, held until it is dropped.
pub struct Writer<'a> {
    journal: &'a mut Journal,
    file: File,
    /// Whether others wrote after the journal was first read.
    pub was_behind: bool,
}

impl Journal {
    pub fn read(project: &Project, now: Time) -> Result<Self> {
        let path = project
            .records
            .as_ref()
            .context("there is nowhere to keep the ledger: HOME is not set")?
            .join(FILE);
        let bytes = match files::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes.with_context(|| {
                format!("cannot read the ledger {}, which may be deleted", path.display())
            })?,
        };
        let mut journal = Self { ledger: Ledger::default(), damaged: false, path, bytes, now };
        journal.fold()?;
        Ok(journal)
    }

    /// For commands, whose entries do not depend on what the ledger holds.
    pub fn record(project: &Project, now: Time, entries: Vec<LedgerEntry>) -> Result<()> {
        Self::read(project, now)?.lock()?.append(entries)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Locks the journal and brings it up to date.
    pub fn lock(&mut self) -> Result<Writer<'_>> {
        let (file, bytes) = open_locked(&self.path).with_context(|| self.cannot_write())?;
        let was_behind = bytes != self.bytes;
        if was_behind {
            self.bytes = bytes;
            self.fold()?;
        }
        Ok(Writer { journal: self, file, was_behind })
    }

    fn fold(&mut self) -> Result<()> {
        // A last line without its newline is still being written, or its writer was killed.
        let mut lines =
            self.bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
        self.ledger = Ledger::default();
        self.damaged = false;
        if let Some(line) = lines.next() {
            match serde_json::from_slice::<Snapshot<Ledger>>(line) {
                Ok(Snapshot { version: VERSION, ledger }) => self.ledger = ledger,
                _ => {
                    let version = serde_json::from_slice(line).map_or(VERSION, |Version { version }| version);
                    let path = self.path.display();
                    ensure!(
                        version <= VERSION,
                        "the ledger {path} is in format {version}, of a newer hookgate"
                    );
                    self.damaged = true;
                }
            }
        }
        for line in lines {
            match serde_json::from_slice(line) {
                Ok((at, entry)) => self.ledger.apply(at, entry),
                Err(_) => self.damaged = true,
            }
        }
        self.ledger.expire(self.now);
        Ok(())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write the ledger {}", self.path.display())
    }
}

impl Writer<'_> {
    pub fn ledger(&self) -> &Ledger {
        &self.journal.ledger
    }

    pub fn append(mut self, entries: Vec<LedgerEntry>) -> Result<()> {
        let journal = self.journal;
        let mut lines = Vec::new();
        for entry in entries {
            serde_json::to_writer(&mut lines, &(journal.now, &entry))?;
            lines.push(b'\n');
            journal.ledger.apply(journal.now, entry);
        }
        let entry_bytes = journal.bytes.iter().skip_while(|&&byte| byte != b'\n').count();
        let is_sound = !journal.damaged && journal.bytes.ends_with(b"\n");
        let written = if is_sound && entry_bytes + lines.len() <= MOST_ENTRY_BYTES {
            self.file.write_all(&lines)
        } else {
            journal.ledger.runs.retain(|run, _| may_exist(run));
            let mut snapshot = serde_json::to_vec(&Snapshot { version: VERSION, ledger: &journal.ledger })?;
            snapshot.push(b'\n');
            files::check_size(snapshot.len() as u64, files::MAX_FILE_BYTES)
                .and_then(|()| files::replace(&journal.path, &snapshot))
        };
        written.with_context(|| journal.cannot_write())
    }
}

/// The id of a run whose path is not UTF-8 does not lead back to it.
fn may_exist(run: &RunId) -> bool {
    run.0.contains(char::REPLACEMENT_CHARACTER) || Path::new(&run.0).join(STATE_FILE).exists()
}

fn open_locked(path: &Path) -> io::Result<(File, Vec<u8>)> {
    loop {
        let (file, _) = files::open_record(path)?;
        files::lock(&file)?;
        let metadata = file.metadata()?;
        // While this process waited, another may have compacted the journal into a new file.
        if path.metadata().is_ok_and(|current| FileInfo::of(&current).inode == FileInfo::of(&metadata).inode)
        {
            let mut bytes = vec![0; metadata.len().min(files::MAX_FILE_BYTES) as usize];
            (&file).read_exact(&mut bytes)?;
            return Ok((file, bytes));
        }
    }
}
