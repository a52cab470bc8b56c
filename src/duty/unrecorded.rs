//! The least that can be remembered when nothing can be written: a tree's hash as the target of a link in
//! the temporary folder. Such a link takes no room on a full disk, and needs no home folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::digest::Digest;
use crate::base::ids::SessionId;
use crate::sys::files;
use crate::tree::ContentHash;

pub struct Mark {
    this_turn: PathBuf,
    earlier_turn: PathBuf,
}

/// When the tree came to differ from a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unrecorded {
    ThisTurn,
    EarlierTurn,
}

impl Mark {
    pub fn of(temporary: &Path, session: &SessionId, root: &Path) -> Self {
        let this_turn = temporary.join(format!("hookgate-turn-{}", Digest::of(&(session, root))));
        Self { earlier_turn: this_turn.with_extension("earlier"), this_turn }
    }

    pub fn is_set(&self) -> bool {
        self.this_turn.is_symlink()
    }

    pub fn exists(&self) -> bool {
        self.is_set() || self.earlier_turn.is_symlink()
    }

    /// `None` for a tree that cannot be read, which then counts as changed.
    pub fn set(&self, hash: Option<ContentHash>) -> io::Result<()> {
        match files::link(&String::from(hash.unwrap_or_default()), &self.this_turn) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            result => result,
        }
    }

    pub fn compare(&self, now: Option<ContentHash>) -> Option<Unrecorded> {
        let differs =
            |link: &Path| link.read_link().is_ok_and(|hash| now.is_none_or(|now| hash != String::from(now)));
        let turns = [(&self.this_turn, Unrecorded::ThisTurn), (&self.earlier_turn, Unrecorded::EarlierTurn)];
        turns.into_iter().find(|(link, _)| differs(link)).map(|(_, turn)| turn)
    }

    /// The oldest mark is the one that is kept.
    pub fn carry_over(&self) {
        if self.earlier_turn.is_symlink() {
            fs::remove_file(&self.this_turn).ok();
        } else {
            fs::rename(&self.this_turn, &self.earlier_turn).ok();
        }
    }

    pub fn remove(&self) {
        fs::remove_file(&self.this_turn).ok();
        fs::remove_file(&self.earlier_turn).ok();
    }
}
