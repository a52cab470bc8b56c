//! A session's list of calls: when each ran that may have changed a file.
//!
//! Hooks only append to it, so a call's cost does not grow with the session. It is read when a tree has changed.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::ids::{AgentId, CallId};
use crate::sys::files;
use crate::sys::moment::Moment;

pub const FILE: &str = "calls.jsonl";
const MOST_BYTES: u64 = 256 << 20;

/// `None` stands for the main agent.
pub type Author = Option<AgentId>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallEvent {
    Began(CallNote),
    /// A person is asked whether this agent's latest call may run.
    Asked(Author),
    Returned {
        id: Option<CallId>,
        succeeded: bool,
        /// Its command goes on in the background.
        lingers: bool,
        took_ms: Option<u64>,
    },
    /// These calls have returned or were denied.
    Over(Vec<CallId>),
    /// The background commands of these calls have ended.
    CommandsEnded(Vec<CallId>),
    AgentOver(AgentId),
    /// Only the commands that the client knows to be in the background are still running.
    TurnOver,
    /// Nothing of the session is running, in the background either.
    AllOver,
}

/// One call that may change a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CallNote {
    pub id: Option<CallId>,
    pub agent: Author,
    pub reach: Reach,
    /// The work trees that it acts in.
    pub trees: Vec<String>,
    /// The files that it is known to write, and the files and folders that it is known to remove.
    pub writes: Vec<String>,
    pub removes: Vec<String>,
    /// Whether the client reports its return, so that one which is merely over was denied.
    pub reports_return: bool,
    /// Whether it starts a command with `&`, whose end nobody reports.
    pub detaches: bool,
    pub changes_packages: bool,
    /// Whether it has git put stored content in the work tree, which the agent need not have written.
    pub checks_out: bool,
    /// If it switches branches: those that it visits, and the one that it leaves.
    pub branches: Vec<String>,
}

/// How well a call's effects are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// An editing tool, which writes one file.
    Edit,
    /// A command whose text names all that it should change.
    Named,
    #[default]
    Anything,
}

pub fn append(folder: &Path, event: &CallEvent) -> io::Result<()> {
    let (mut file, _) = files::open_record(&folder.join(FILE))?;
    let at = match event {
        CallEvent::Began(_) => Moment::of_touching(&file)?,
        _ => Moment::just_ahead(&file)?,
    };
    // The newline comes first, so that a line which a crash cut short spoils no other.
    let mut bytes = vec![b'\n'];
    serde_json::to_writer(&mut bytes, &(at, event))?;
    file.write_all(&bytes)
}

pub fn read(folder: &Path) -> Vec<(Moment, CallEvent)> {
    let bytes = files::read_up_to(&folder.join(FILE), MOST_BYTES).unwrap_or_default();
    bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

/// The folders in `parent` of all sessions, each with the time of its latest line.
pub fn sessions_in(parent: &Path) -> impl Iterator<Item = (PathBuf, Moment)> + use<> {
    let is_folder = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
    let folders =
        fs::read_dir(parent).into_iter().flatten().flatten().filter(is_folder).map(|entry| entry.path());
    folders
        .filter_map(|folder| Some((folder.clone(), Moment::of_change(&folder.join(FILE).metadata().ok()?))))
}
