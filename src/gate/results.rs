//! One work tree's recent results, and the lock that lets one gate run in it at a time.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::lost::Seen;
use super::result::CommandResult;
use crate::base::digest::Digest;
use crate::base::time::Time;
use crate::config::Check;
use crate::sys::files;
use crate::sys::moment::Moment;
use crate::tree::ContentHash;

/// Has a folder for each check and content, with the result and the logs.
const RUNS: &str = "runs";
const RESULT_FILE: &str = "result.json";
/// Has a file for each command, with the tests that it was seen to run.
const SEEN: &str = "seen";
const MOST_PER_CHECK: usize = 4;
const MOST_IN_ALL: usize = 2000;
const MOST_RECORD_BYTES: u64 = 256 << 20;

/// Where the folder cannot be written, as in a sandbox, the hooks' results still count, and no new one is kept.
#[derive(Default)]
pub struct Results {
    /// Another gate had to finish first.
    pub was_busy: bool,
    folder: Option<PathBuf>,
    /// Only its holder writes.
    lock: Option<File>,
}

/// What a check's commands gave on one content.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub results: Vec<CommandResult>,
    /// When they ran.
    pub made: Time,
    /// The end of the last gate that made or reused it.
    pub vouched: Moment,
    pub lost_tests: Vec<String>,
}

/// Names the place of one check's result on one content.
pub struct Slot(String);

impl Slot {
    pub fn of(check: &Check, content: ContentHash) -> Self {
        Self(format!("{}-{}", check.key(), String::from(content)))
    }
}

impl Results {
    /// `None` if another gate holds the lock for longer than `patience`.
    pub fn lock(folder: Option<&Path>, patience: Duration) -> Option<Self> {
        let Some((lock, _)) = folder.and_then(|folder| files::open_record(&folder.join("lock")).ok()) else {
            return Some(Self::read_only(folder));
        };
        let stays_held = |patience| {
            files::lock_within(&lock, patience).is_err_and(|error| error.kind() == ErrorKind::TimedOut)
        };
        let was_busy = stays_held(Duration::ZERO);
        if was_busy && stays_held(patience) {
            return None;
        }
        Some(Self { was_busy, folder: folder.map(Path::to_owned), lock: Some(lock) })
    }

    pub fn read_only(folder: Option<&Path>) -> Self {
        Self { folder: folder.map(Path::to_owned), ..Self::default() }
    }

    /// The file system's time. If it cannot be read, one that every call comes after.
    pub fn moment(&self) -> Moment {
        self.lock.as_ref().and_then(|lock| Moment::just_ahead(lock).ok()).unwrap_or_default()
    }

    pub fn find(&self, slot: &Slot) -> Option<Stored> {
        self.read(&result_file(slot))
    }

    pub fn keep(&self, slot: &Slot, stored: &Stored) {
        self.write(&result_file(slot), stored);
    }

    pub fn forget(&self, slot: &Slot) {
        if let Some(folder) = self.writable_folder() {
            fs::remove_file(folder.join(result_file(slot))).ok();
        }
    }

    /// Saves the output of a check's command, and says where.
    pub fn keep_log(&self, slot: &Slot, index: usize, text: &str) -> Option<PathBuf> {
        let path = self.writable_folder()?.join(format!("{RUNS}/{}/{}.log", slot.0, index + 1));
        files::replace(&path, text.as_bytes()).ok().map(|()| path)
    }

    pub fn seen(&self, result: &CommandResult) -> Option<Seen> {
        self.read(&seen_file(result))
    }

    pub fn keep_seen(&self, result: &CommandResult, seen: &Seen) {
        self.write(&seen_file(result), seen);
    }

    /// Removes all but the latest results.
    pub fn prune(&self) {
        let Some(folder) = self.writable_folder() else { return };
        let entries = fs::read_dir(folder.join(RUNS)).into_iter().flatten().flatten();
        let mut slots: Vec<_> = entries
            .filter_map(|entry| {
                Some((entry.metadata().ok()?.modified().ok()?, entry.file_name().into_string().ok()?))
            })
            .collect();
        slots.sort_by(|a, b| b.cmp(a));
        let mut kept: HashMap<&str, usize> = HashMap::new();
        for (index, (_, name)) in slots.iter().enumerate() {
            let of_check = kept.entry(name.split('-').next().unwrap_or(name)).or_default();
            *of_check += 1;
            if *of_check > MOST_PER_CHECK || index >= MOST_IN_ALL {
                fs::remove_dir_all(folder.join(RUNS).join(name)).ok();
            }
        }
        remove_first_layout(folder);
    }

    fn writable_folder(&self) -> Option<&Path> {
        self.lock.as_ref().and(self.folder.as_deref())
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let bytes = files::read_up_to(&self.folder.as_ref()?.join(name), MOST_RECORD_BYTES).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    /// A record that cannot be written costs only a run of the tests.
    fn write(&self, name: &str, record: &impl Serialize) {
        if let (Some(folder), Ok(bytes)) = (self.writable_folder(), serde_json::to_vec(record)) {
            files::replace(&folder.join(name), &bytes).ok();
        }
    }
}

fn result_file(slot: &Slot) -> String {
    format!("{RUNS}/{}/{RESULT_FILE}", slot.0)
}

fn seen_file(result: &CommandResult) -> String {
    format!("{SEEN}/{}.json", Digest::of_bytes(format!("{}\n{}", result.dir, result.command).as_bytes()))
}

/// Version 0.1.0 kept its results and logs at the top of the folder.
fn remove_first_layout(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name == "results.json" || name == "failures-stand" || name.as_encoded_bytes().ends_with(b".log") {
            fs::remove_file(entry.path()).ok();
        }
    }
}
