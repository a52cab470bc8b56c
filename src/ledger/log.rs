//! The decision log: history for people, which no verdict depends on.
//! Commands can hold secrets, so a record names the rule and the effect, never a command line.

use std::io::Write;

use anyhow::{Context, Result};
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::SessionId;
use crate::files;
use crate::pipeline::run::RunId;
use crate::project::Project;
use crate::time::Time;

const VERSION: u32 = 1;
const FILE: &str = "log.jsonl";
const OLDER_FILE: &str = "log.1.jsonl";
const ROTATE_AT_BYTES: u64 = 2 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    /// RFC 3339.
    pub time: String,
    pub session: Option<SessionId>,
    pub run: Option<RunId>,
    /// A rule's id, or the command that a person ran.
    pub rule: String,
    pub outcome: Outcome,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Blocked,
    Warned,
    Noted,
    Override,
}

impl Record {
    pub fn new(now: Time, rule: &str, outcome: Outcome, message: String) -> Self {
        let (time, rule) = (now.to_string(), rule.to_owned());
        Self { version: VERSION, time, session: None, run: None, rule, outcome, message }
    }
}

pub fn append(project: &Project, records: &[Record]) -> Result<()> {
    let Some(folder) = project.records.as_ref().filter(|_| !records.is_empty()) else { return Ok(()) };
    let mut lines = Vec::new();
    for record in records {
        serde_json::to_writer(&mut lines, record)?;
        lines.push(b'\n');
    }
    let path = folder.join(FILE);
    let write = || {
        let (mut file, metadata) = files::open_record(&path, OFlags::WRONLY)?;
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
