//! The decision log: history for people, which no verdict depends on.
//! Commands can hold secrets, so a record names the rule and the effect, never a command line.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::ids::{RunId, SessionId};
use crate::base::time::Time;
use crate::project::Project;
use crate::sys::files;

/// The metrics whose sum over a run means something.
pub const ADDITIVE_METRICS: [&str; 2] = ["duration_ms", "tokens"];
const VERSION: u32 = 1;
const FILE: &str = "log.jsonl";
const OLDER_FILE: &str = "log.1.jsonl";
const ROTATE_AT_BYTES: u64 = 2 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogRecord {
    pub version: u32,
    /// RFC 3339.
    pub time: String,
    pub session: Option<SessionId>,
    pub run: Option<RunId>,
    /// A rule's id, or the command that a person ran.
    pub rule: String,
    pub outcome: Outcome,
    pub message: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Blocked,
    Asked,
    Warned,
    Noted,
    Override,
    Halted,
    /// The results of a gate or of a phase's checks.
    Running,
    Passed,
    Failed,
}

impl Outcome {
    pub fn of_check(has_passed: bool) -> Self {
        if has_passed { Self::Passed } else { Self::Failed }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl LogRecord {
    pub fn new(now: Time, rule: &str, outcome: Outcome, message: String) -> Self {
        let (time, rule) = (now.to_string(), rule.to_owned());
        Self {
            version: VERSION,
            time,
            session: None,
            run: None,
            rule,
            outcome,
            message,
            metrics: BTreeMap::new(),
        }
    }
}

pub fn append(project: &Project, records: &[LogRecord]) -> Result<()> {
    let Some(folder) = project.records.as_ref().filter(|_| !records.is_empty()) else { return Ok(()) };
    let mut lines = Vec::new();
    for record in records {
        serde_json::to_writer(&mut lines, record)?;
        lines.push(b'\n');
    }
    let path = folder.join(FILE);
    let write = || {
        let (mut file, metadata) = files::open_record(&path)?;
        file.write_all(&lines)?;
        if metadata.len() > ROTATE_AT_BYTES {
            files::lock(&file)?;
            // Whoever held the lock first has rotated already.
            if path.metadata().is_ok_and(|current| current.len() > ROTATE_AT_BYTES) {
                std::fs::rename(&path, folder.join(OLDER_FILE))?;
            }
        }
        std::io::Result::Ok(())
    };
    write().with_context(|| format!("cannot write the decision log {}", path.display()))
}

/// Oldest first. A line that a crash cut short is passed over.
pub fn read(project: &Project) -> Result<Vec<LogRecord>> {
    let folder = project.records.as_ref().context("there is no decision log: HOME is not set")?;
    let mut records = Vec::new();
    for path in [OLDER_FILE, FILE].map(|name| folder.join(name)) {
        let bytes = match files::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
        };
        records.extend(
            bytes
                .split(|&byte| byte == b'\n')
                .filter_map(|line| serde_json::from_slice::<LogRecord>(line).ok()),
        );
    }
    Ok(records)
}
