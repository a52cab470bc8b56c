//! What a call can destroy for good, and how that is put to the agent.

use std::path::PathBuf;

use super::Facts;

/// Something that a call destroys, and that no commit can bring back.
#[derive(Clone, Debug)]
pub enum Loss {
    IgnoredFile(PathBuf),
    /// Another work tree of the repository, with uncommitted work in it.
    WorkTree(PathBuf),
    /// Commits that only the detached HEAD of this work tree holds.
    DetachedCommits(PathBuf),
    /// A file in `.git` that git cannot make again.
    GitFile(PathBuf),
    Stash,
    /// Commits that only this branch holds, up to the commit `tip`.
    Branch {
        name: String,
        tip: String,
    },
    /// Commits that only the ref with this full name holds, which is no branch.
    Ref(String),
    Objects,
    /// Objects that no ref leads to, from which dropped work can still be recovered.
    UnreachableObjects,
}

impl Loss {
    pub fn describe(&self, facts: &Facts) -> String {
        match self {
            Self::IgnoredFile(path) => format!("the ignored file {}", facts.shown(path)),
            Self::WorkTree(path) => format!("uncommitted work in {}", facts.shown(path)),
            Self::DetachedCommits(path) => format!("commits that only {} holds", facts.shown(path)),
            Self::GitFile(path) => format!("git's file {}", facts.shown(path)),
            Self::Ref(name) => format!("commits that only {name} holds"),
            Self::Stash => "stashed work".to_owned(),
            Self::Branch { name, .. } => format!("the unmerged branch {name}"),
            Self::Objects => "git's objects".to_owned(),
            Self::UnreachableObjects => "git's unreachable objects".to_owned(),
        }
    }

    /// Why it matters, and what can be done instead.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::IgnoredFile(_) => {
                "Git has no copy of an ignored file, and this one is not known to be rebuildable. Work on a copy \
                 in a temporary folder, or write to a new name. To clear build output or caches, name just those."
            }
            Self::WorkTree(_) | Self::DetachedCommits(_) => {
                "Leave that work tree in place. If you need one of your own, add it in a new temporary folder."
            }
            Self::Stash => "Leave the stashes in place. You can read one with `git stash show -p`.",
            Self::Branch { .. } => {
                "No other branch or tag holds its commits. Leave it where it is, and use a new name if you need \
                 a branch."
            }
            Self::Ref(_) => {
                "No other ref holds them. Leave it where it is, and use a new name if you need one."
            }
            Self::GitFile(_) => "Git cannot make that file again. To change a setting, use `git config`.",
            Self::Objects => "They are the repository's history. To save space, run `git gc`.",
            Self::UnreachableObjects => {
                "Dropped commits and stashes can still be recovered from them. A plain `git gc` keeps the recent ones."
            }
        }
    }
}
