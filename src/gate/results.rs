//! One work tree's recent results, and the lock that lets one gate run in it at a time.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::command::CommandResult;
use crate::base::digest::Digest;
use crate::sys::files;
use crate::tree::ContentHash;

const FILE: &str = "results.json";
/// Stored failures stand only while this file exists, so a hook can void them without the lock.
const FAILURES_STAND: &str = "failures-stand";
const MOST_KEPT: usize = 12;

/// Where the folder cannot be written, as in a sandbox, the hooks' results still count, and no new one is kept.
#[derive(Default)]
pub struct Results {
    /// Another gate had to finish first.
    pub was_busy: bool,
    folder: Option<PathBuf>,
    recent: Vec<Stored>,
    _lock: Option<File>,
}

/// A result, after the content that it holds for. One without a content is kept only for its log.
#[derive(Serialize, Deserialize)]
struct Stored(Option<ContentHash>, CommandResult);

pub fn failures_stand(folder: &Path) -> bool {
    folder.join(FAILURES_STAND).exists()
}

pub fn void_failures(folder: &Path) {
    fs::remove_file(folder.join(FAILURES_STAND)).ok();
}

fn stored_in(folder: &Path) -> Vec<Stored> {
    serde_json::from_slice(&files::read(&folder.join(FILE)).unwrap_or_default()).unwrap_or_default()
}

impl Results {
    /// `None` if another gate holds the lock for longer than `patience`.
    pub fn lock(folder: Option<&Path>, patience: Duration) -> Option<Self> {
        let Some(folder) = folder else { return Some(Self::default()) };
        let Ok((lock, _)) = files::open_record(&folder.join("lock")) else {
            return Some(Self::read_only(folder));
        };
        let stays_held = |patience| {
            files::lock_within(&lock, patience).is_err_and(|error| error.kind() == ErrorKind::TimedOut)
        };
        let was_busy = stays_held(Duration::ZERO);
        if was_busy && stays_held(patience) {
            return None;
        }
        let recent = stored_in(folder);
        let mut results = Self { was_busy, folder: Some(folder.to_owned()), recent, _lock: Some(lock) };
        results.drop_void_failures();
        Some(results)
    }

    fn read_only(folder: &Path) -> Self {
        let mut recent = stored_in(folder);
        recent.retain(|stored| !stored.is_standing_failure() || failures_stand(folder));
        Self { recent, ..Self::default() }
    }

    pub fn find(&self, command: &str, content: ContentHash) -> Option<&CommandResult> {
        let Stored(_, result) = self.recent.iter().rfind(|stored| stored.is_for(command, Some(content)))?;
        // An error is about the machine, which may have been put right since.
        (!result.is_error()).then_some(result)
    }

    pub fn log_path(&self, command: &str, content: ContentHash) -> Option<PathBuf> {
        let name = format!("{}.log", Digest::of(&(command, String::from(content))));
        Some(self.folder.as_ref()?.join(name))
    }

    /// Comes before a command runs, so that a repair made while it runs voids its failure too.
    pub fn expect_result(&mut self) {
        self.drop_void_failures();
        if let Some(folder) = &self.folder {
            self.save(folder);
            files::open_record(&folder.join(FAILURES_STAND)).ok();
        }
    }

    pub fn keep(&mut self, content: Option<ContentHash>, result: &CommandResult) {
        let Some(folder) = &self.folder else { return };
        self.recent.retain(|old| old.1.log != result.log && !old.is_for(&result.command, content));
        self.recent.push(Stored(content, result.clone()));
        let surplus = self.recent.len().saturating_sub(MOST_KEPT);
        for log in self.recent.drain(..surplus).filter_map(|Stored(_, old)| old.log) {
            fs::remove_file(log).ok();
        }
        self.save(folder);
        // With nothing to void, the hooks need not look at any call.
        if !self.recent.iter().any(Stored::is_standing_failure) {
            void_failures(folder);
        }
    }

    fn drop_void_failures(&mut self) {
        if !self.folder.as_deref().is_some_and(failures_stand) {
            for Stored(content, _) in self.recent.iter_mut().filter(|stored| stored.is_standing_failure()) {
                *content = None;
            }
        }
    }

    fn save(&self, folder: &Path) {
        if let Ok(bytes) = serde_json::to_vec(&self.recent) {
            files::replace(&folder.join(FILE), &bytes).ok();
        }
    }
}

impl Stored {
    fn is_for(&self, command: &str, content: Option<ContentHash>) -> bool {
        self.0 == content && self.1.command == command
    }

    fn is_standing_failure(&self) -> bool {
        self.0.is_some() && !self.1.passed()
    }
}
