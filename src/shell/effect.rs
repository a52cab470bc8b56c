//! What a command will do, and where. Rules see only these types, never the command's text.

use std::fmt;
use std::path::{Path, PathBuf};

/// Stands for the part of a file name or an argument that cannot be known, as in `report-….md`.
pub const UNKNOWN_PART: char = '…';
/// The reason of the unknown effect that stands for whatever lies past a limit.
pub const TOO_LARGE: &str = "a command too large to follow";

/// One thing that a call does, in the vocabulary that all rules share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Write(Write),
    /// A new commit becomes HEAD. `verb` is the git subcommand that makes it.
    Commit {
        repo: Repo,
        verb: String,
        /// The branch that gets it; `None` if HEAD is detached, or that is not known.
        branch: Option<String>,
        /// Whether it only pulls the branch's own upstream, and so adds no work to it.
        pulls_upstream: bool,
    },
    /// A ref on a remote is set or deleted. A push of several has an effect for each.
    Push {
        repo: Repo,
        /// The branch on the remote; `None` for a tag or another ref, and if it is not known.
        branch: Option<String>,
        /// The revision that is sent; `None` for a deletion.
        source: Option<String>,
        /// Also with a lease, and for a deletion.
        is_forced: bool,
    },
    /// Uncommitted work that the command does not name file by file leaves the work tree, or the branch changes
    /// under it.
    Discard {
        repo: Repo,
    },
    /// HEAD moves onto `branch`, or is detached at its tip. A remote's name is taken off, and `-` or
    /// `@{-1}` is looked up.
    Switch {
        repo: Repo,
        branch: String,
        /// Whether it is a plain switch to an existing branch, which git refuses if edits would be lost.
        /// One that forces, discards, merges, creates, detaches or is part of a rebase is not.
        keeps_edits: bool,
    },
    /// Git changes its own records in a way that can lose commits.
    History {
        repo: Repo,
        change: HistoryChange,
    },
    /// Something may happen that the text does not show. The reason names a program or a construct,
    /// never an argument, since it may be logged.
    Unknown(String),
}

/// A change to a file or a folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Write {
    /// Absolute, with `..` and links resolved as the operation would: `rm link` is the link itself.
    pub path: PathBuf,
    pub kind: WriteKind,
}

/// How a path changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WriteKind {
    /// The file is created, or its content or metadata changes.
    File,
    /// The folder is created.
    Folder,
    /// The path is deleted or moved away, with everything below it.
    Remove,
    /// Some files below this folder change, but which is not known: `git merge`, `tar x`, `cargo fmt`.
    Within,
}

/// A change to git's records that can lose commits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum HistoryChange {
    /// The ref with this full name is pointed at the revision `target`, or without one is deleted.
    SetRef { name: String, target: Option<String> },
    /// Some or all of the stashes are dropped.
    DropStashes,
    /// Objects that no ref leads to are deleted before their usual time.
    Prune,
    /// Refs move from their own files into `packed-refs`.
    PackRefs,
}

impl fmt::Display for HistoryChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SetRef { name, target: Some(target) } => write!(out, "point {name} at {target}"),
            Self::SetRef { name, target: None } => write!(out, "delete {name}"),
            Self::DropStashes => write!(out, "drop stashes"),
            Self::Prune => write!(out, "prune objects"),
            Self::PackRefs => write!(out, "pack refs"),
        }
    }
}

/// The repository that a git command acts on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Repo {
    /// The root of the work tree whose HEAD is meant. It exists, or the command makes it first.
    WorkTree(PathBuf),
    /// Git runs in this folder, and no repository holds it.
    NoneAt(PathBuf),
    Unknown,
}

impl Write {
    /// The path up to the first name that is not fully known.
    pub fn known_part(&self) -> &Path {
        let is_known = |path: &&Path| !path.to_string_lossy().contains(UNKNOWN_PART);
        self.path.ancestors().find(is_known).unwrap_or(&self.path)
    }

    /// Whether nothing at all is known of the last name, as for the matches of a search.
    pub fn has_unknown_name(&self) -> bool {
        self.path.file_name().is_some_and(|name| name.to_string_lossy().chars().eq([UNKNOWN_PART]))
    }

    /// Whether this changes `file`, or removes a folder that holds it.
    pub fn hits(&self, file: &Path) -> bool {
        self.path == file || (self.kind == WriteKind::Remove && file.starts_with(&self.path))
    }
}
