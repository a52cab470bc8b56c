//! One work tree's recent results, and the lock that lets one gate run in it at a time.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::OFlags;

use super::ContentHash;
use super::command::CommandResult;
use crate::digest::Digest;
use crate::files;

const FILE: &str = "results.json";
const MOST_KEPT: usize = 12;

/// Where the folder cannot be written, gates still run, and nothing is remembered.
#[derive(Default)]
pub struct Results {
    held: Option<(PathBuf, File)>,
    /// A result without a content is kept only for its log.
    recent: Vec<(Option<ContentHash>, CommandResult)>,
}

impl Results {
    /// `None` if another gate holds the lock for longer than `patience`.
    pub fn lock(folder: Option<&Path>, patience: Duration) -> Option<Self> {
        let opened = folder.and_then(|folder| {
            Some((folder, files::open_record(&folder.join("lock"), OFlags::WRONLY).ok()?.0))
        });
        let Some((folder, lock)) = opened else { return Some(Self::default()) };
        if files::lock_within(&lock, patience).is_err_and(|error| error.kind() == ErrorKind::TimedOut) {
            return None;
        }
        let recent =
            files::read(&folder.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Some(Self { held: Some((folder.to_owned(), lock)), recent: recent.unwrap_or_default() })
    }

    pub fn find(&self, command: &str, content: ContentHash) -> Option<CommandResult> {
        let found = self
            .recent
            .iter()
            .rfind(|(tested, result)| *tested == Some(content) && result.command == command);
        // An error is about the machine, which may have been put right since.
        found.map(|(_, result)| result.clone()).filter(|result| !result.is_error())
    }

    pub fn log_path(&self, command: &str, content: ContentHash) -> Option<PathBuf> {
        self.held
            .as_ref()
            .map(|(folder, _)| folder.join(format!("{}.log", Digest::of(&(command, String::from(content))))))
    }

    pub fn keep(&mut self, content: Option<ContentHash>, result: &CommandResult) {
        let Some((folder, _)) = &self.held else { return };
        self.recent.retain(|(tested, old)| {
            old.log != result.log && (*tested, &old.command) != (content, &result.command)
        });
        self.recent.push((content, result.clone()));
        for log in
            self.recent.drain(..self.recent.len().saturating_sub(MOST_KEPT)).filter_map(|(_, old)| old.log)
        {
            fs::remove_file(log).ok();
        }
        if let Ok(bytes) = serde_json::to_vec(&self.recent) {
            files::replace(&folder.join(FILE), &bytes).ok();
        }
    }
}
