//! Looking at the work trees when an agent stops or pushes, to find what the session owes.

use std::collections::BTreeSet;
use std::fs::File;

use anyhow::Result;

use super::account::{Account, Record};
use super::calls::Author;
use super::changes::Changes;
use super::timeline::Span;
use super::{Duty, Unrecorded};
use crate::base::ids::AgentId;
use crate::git::Repository;
use crate::project::Root;
use crate::sys::moment::Moment;
use crate::tree::{Snapshot, Tree};

/// What a session owes the gate in one work tree.
#[derive(Debug)]
pub struct Debt {
    pub root: Root,
    pub changes: Changes,
    /// Set if the tree has changed, but no record says which files, or by whom.
    pub unrecorded: Option<Unrecorded>,
    /// The agents that have a call running in it.
    pub busy: Vec<Author>,
    /// The branch that it has checked out.
    pub branch: Option<String>,
    /// The other branches that calls have been on in this turn.
    pub left_branches: BTreeSet<String>,
}

/// Which work trees to read.
#[derive(Clone, Copy)]
pub enum Focus<'a> {
    /// Those in which this subagent may have changed something.
    Agent(&'a AgentId),
    /// Those with changes that the user does not know to be unproved.
    Untold,
    /// Those with any unproved change.
    All,
}

impl Debt {
    /// For a check without a session, in which nobody knows who changed what.
    pub fn of_everything(root: Root) -> Self {
        Self {
            root,
            changes: Changes::default(),
            unrecorded: Some(Unrecorded::ThisTurn),
            busy: Vec::new(),
            branch: None,
            left_branches: BTreeSet::new(),
        }
    }
}

impl Duty<'_> {
    /// Reads the trees in which something may be owed. One that cannot be read is an error in its place.
    pub fn look(&self, focus: Focus) -> Vec<Result<(Debt, Tree)>> {
        let lock = self.lock_to_look();
        if lock.is_some() {
            self.take_up_new_trees().ok();
        }
        let mut found = Vec::new();
        for account in self.accounts() {
            let record = account.record().unwrap_or_default();
            if self.mark(&account.root).exists() || self.is_in_focus(&account, &record, focus) {
                found.push(self.look_at(&account, record, lock.as_ref()));
            }
        }
        found
    }

    /// Reads one tree after hookgate itself has changed files in it.
    pub fn look_again(&self, root: &Root) -> Result<Tree> {
        let (lock, account) = (self.lock_to_look(), self.account(root.clone()));
        Ok(self.look_at(&account, account.record().unwrap_or_default(), lock.as_ref())?.1)
    }

    fn is_in_focus(&self, account: &Account, record: &Record, focus: Focus) -> bool {
        let mut changes = record.changes.0.values();
        match focus {
            Focus::Agent(agent) => {
                let agent = Some(agent.clone());
                let has_worked_since =
                    |since| self.timeline(since).agents_in(account.root.tree()).contains(&agent);
                record.is_new
                    || changes.any(|change| change.is_by(&agent))
                    || record.since.is_some_and(has_worked_since)
            }
            Focus::Untold => record.since.is_some() || changes.any(|change| !change.is_told),
            Focus::All => record.since.is_some() || changes.len() > 0,
        }
    }

    /// With the `lock`, what is found is kept, so that a later change to a file does not hide whose it was.
    fn look_at(&self, account: &Account, mut record: Record, lock: Option<&File>) -> Result<(Debt, Tree)> {
        let now = lock.and_then(|lock| Moment::of_touching(lock).ok());
        let tree = self.read(&account.root)?;
        let current = Snapshot::of(&tree);
        let has_snapshot = record.since.is_some();
        let spans =
            account.compare(&mut record, &current, now.unwrap_or_default(), &self.project.config.gate);
        if now.is_some() && has_snapshot {
            // If this fails, the same changes are found again.
            account.save(&record, Some(&current)).ok();
        }
        let mark = self.mark(&account.root);
        let unrecorded = mark.exists().then(|| mark.compare(Some(tree.hash()))).flatten();
        let branch = account.root.repo.as_ref().and_then(Repository::branch);
        let busy = spans.iter().filter(|span| span.is_open()).map(|span| span.call.agent.clone()).collect();
        let mut left_branches = record.branches;
        left_branches.retain(|left| Some(left) != branch.as_ref());
        let root = account.root.clone();
        Ok((Debt { root, changes: record.changes, unrecorded, busy, branch, left_branches }, tree))
    }

    /// One call can make a work tree and write in it, before there is anything to read.
    pub(super) fn take_up_new_trees(&self) -> Result<()> {
        let accounts = self.accounts();
        if accounts.len() == 1 {
            return Ok(());
        }
        let read_at =
            Vec::from_iter(accounts.iter().filter_map(|account| Some((account, account.record()?.since?))));
        for account in accounts.iter().filter(|account| !account.is_watched()) {
            let Some(born) = account.born else { continue };
            let older =
                Vec::from_iter(read_at.iter().filter(|(_, since)| *since <= born).map(|(other, _)| other));
            let is_maker = |span: &Span| span.is_command() && !span.lingers;
            if !older.is_empty()
                && account.record().is_none()
                && self.timeline(born).holding(born).any(is_maker)
            {
                account.begin_at_birth(&Snapshot::of(&self.read(&account.root)?))?;
                if older.iter().any(|other| other.is_watched()) {
                    account.set_watched(true)?;
                }
            }
        }
        Ok(())
    }

    /// `None` if nothing can or need be kept.
    fn lock_to_look(&self) -> Option<File> {
        (self.is_followed() && !self.leaves_no_trace).then(|| self.lock().ok()).flatten()
    }
}
