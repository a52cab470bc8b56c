//! A run's activity file: when its agents were at work, and which files their calls named.
//!
//! Hooks only append to it, so their cost does not grow with the run. Times come from the file system's
//! own clock, since they are compared with the change times of files.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stamps::identity;
use crate::base::digest::Digest;
use crate::base::ids::{AgentId, CallId};
use crate::git::Repository;
use crate::sys::files;
use crate::sys::moment::Moment;

pub(super) const FILE: &str = "activity.jsonl";
const MOST_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// `next` has handed work to agents.
    Dispatched {
        for_commit: bool,
    },
    /// `report` has taken their result.
    Reported,
    AgentStarted(AgentId),
    AgentStopped(AgentId),
    CallBegan(CallNote),
    CallEnded(CallNote),
    /// The call has returned, but its command goes on in the background.
    CallLingers(Option<CallId>),
    /// These calls have returned or were denied.
    CallsOver(Vec<CallId>),
    /// The background commands of these calls have ended.
    CommandsEnded(Vec<CallId>),
    /// The main agent has no call running.
    TurnOver,
    /// The client has ended, so nothing of it is running.
    SessionOver,
}

/// One tool call that may change the work tree.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CallNote {
    pub id: Option<CallId>,
    pub agent: Option<AgentId>,
    /// Whether the run is in a phase whose work hookgate commits.
    pub for_commit: bool,
    /// Whether it may change more than `writes`, or make a commit.
    pub is_opaque: bool,
    /// Files, or folders with all that is in them, relative to the work tree.
    pub writes: Vec<String>,
}

/// One line of the file: an activity, with what the repository looked like then.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    pub at: Moment,
    pub activity: Activity,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// The identity of each file that a call is about to replace, by which a moved file is still known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<(String, Digest)>,
}

impl Activity {
    /// Whether an edit just before it must be told from one just after it. Calls are too frequent for that.
    fn is_boundary(&self) -> bool {
        matches!(
            self,
            Self::Dispatched { .. } | Self::Reported | Self::AgentStarted(_) | Self::AgentStopped(_)
        )
    }
}

pub(super) fn append(folder: &Path, repo: &Repository, activity: Activity) -> io::Result<()> {
    let (mut file, _) = files::open_record(&folder.join(FILE))?;
    let at = if activity.is_boundary() { Moment::next_tick(&file)? } else { Moment::of_touching(&file)? };
    let head = match &activity {
        Activity::CallBegan(call) | Activity::CallEnded(call) if call.is_opaque => repo.head_commit(),
        _ => None,
    };
    let mut replaced = Vec::new();
    if let Activity::CallBegan(call) = &activity {
        for name in &call.writes {
            let found = repo.work_tree.join(name).symlink_metadata();
            replaced.extend(found.map(|file| (name.clone(), identity(&file))));
        }
    }
    // The newline comes first, so that a line which a crash cut short spoils no other.
    let mut bytes = vec![b'\n'];
    serde_json::to_writer(&mut bytes, &Line { at, activity, head, replaced })?;
    file.write_all(&bytes)
}

pub(super) fn read(folder: &Path) -> io::Result<Vec<Line>> {
    let bytes = match files::read_up_to(&folder.join(FILE), MOST_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        bytes => bytes?,
    };
    Ok(bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
}
