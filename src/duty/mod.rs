//! What a session has changed in the work trees, and so owes the gate for.
//!
//! A tree is read before a turn's first call that may write in it, and again when an agent stops. Of the
//! files that differ, those are the session's that its calls named, or that changed while one was running.

mod account;
mod authors;
mod calls;
mod changes;
mod commits;
mod passes;
mod succession;
mod timeline;
mod trees;
mod unrecorded;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use self::account::{Account, Record};
pub use self::calls::{Author, CallEvent, CallNote, Reach};
pub use self::changes::{Change, Changes};
pub use self::passes::has_spoilt_passes;
use self::timeline::{Span, Timeline};
pub use self::trees::Whereabouts;
use self::unrecorded::Mark;
pub use self::unrecorded::Unrecorded;
use crate::base::digest::Digest;
use crate::base::ids::{AgentId, SessionId};
use crate::config::PROJECT_FILE;
use crate::git::Repository;
use crate::project::{Project, Root};
use crate::sys::env::Env;
use crate::sys::files;
use crate::sys::moment::Moment;
use crate::tree::{Snapshot, Tree};

const FOLDER: &str = "duty-v1";
/// Stands in a session's folder while it has changes that no gate has passed, or may have.
const FOLLOWED: &str = "followed";
/// The holder of the lock may be reading a large tree for the first time.
const LOCK_PATIENCE: Duration = Duration::from_secs(120);

/// One session's duty.
pub struct Duty<'a> {
    project: &'a Project,
    session: &'a SessionId,
    env: &'a Env,
    /// Without a home folder it is one that cannot be made.
    folder: PathBuf,
    /// Whether to look without keeping what is found, for a manual check.
    pub leaves_no_trace: bool,
}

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
    /// The other branches that calls have been on since it was last read.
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

impl<'a> Duty<'a> {
    pub fn new(project: &'a Project, session: &'a SessionId, env: &'a Env) -> Self {
        let name = Digest::of_bytes(session.0.as_bytes()).to_string();
        let folder_in = |records: &PathBuf| records.join(FOLDER).join(&name);
        // `git init` moves a project's records, and the turn in which it ran must still be settled.
        let earlier = project
            .records_before_git()
            .as_ref()
            .map(folder_in)
            .filter(|folder| folder.join(FOLLOWED).exists());
        let folder =
            earlier.or(project.records.as_ref().map(folder_in)).unwrap_or_else(|| "/dev/null/none".into());
        Self { project, session, env, folder, leaves_no_trace: false }
    }

    /// Whether a turn that began under a gate is unsettled, or the session itself took the gate's config away.
    pub fn is_followed(&self) -> bool {
        self.folder.join(FOLLOWED).exists()
    }

    /// Comes before a call that may write. `text` gives its arguments. An error means that nothing at all
    /// could be kept.
    pub fn begin_call(
        &self,
        mut call: CallNote,
        place: &Whereabouts,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        let roots = trees::of_call(self.project, place, text);
        if !call.branches.is_empty() {
            call.branches.extend(roots.iter().filter_map(|root| root.repo.as_ref()?.branch()));
        }
        call.trees = roots.iter().map(|root| root.tree().to_string_lossy().into_owned()).collect();
        let record = || {
            roots.iter().try_for_each(|root| self.watch(root))?;
            anyhow::Ok(calls::append(&self.folder, &CallEvent::Began(call))?)
        };
        let Err(cause) = record() else { return Ok(()) };
        let mut unmarked = roots.iter().filter(|root| !self.mark(root).is_set());
        let marked =
            unmarked.try_for_each(|root| self.mark(root).set(self.read(root).ok().map(|tree| tree.hash())));
        marked.map_err(|_| cause)
    }

    /// If this fails, a call only seems to run for longer than it did.
    pub fn note(&self, event: &CallEvent) {
        if self.is_followed() {
            calls::append(&self.folder, event).ok();
        }
    }

    /// A person begins a turn. What an interrupted one has changed is found at the next look.
    pub fn begin_turn(&self) {
        for account in self.accounts() {
            self.mark(&account.root).carry_over();
            account.set_watched(false).ok();
        }
    }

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

    /// A gate has passed these files.
    pub fn forget(&self, root: &Root, names: &[String]) {
        if names.is_empty() {
            return;
        }
        let (_lock, account) = (self.lock(), self.account(root.clone()));
        let Some(mut record) = account.record() else { return };
        for (name, change) in names.iter().filter_map(|name| record.changes.0.remove_entry(name)) {
            record.proved.entry(name).or_default().insert(change.now);
        }
        account.save(&record, None).ok();
    }

    /// The turn is over, and the user knows of whatever is unproved. `goes_on` is whether a command is still
    /// running in the background.
    pub fn end_turn(&self, goes_on: bool) {
        let accounts = self.accounts();
        accounts.iter().for_each(|account| self.mark(&account.root).remove());
        if !self.is_followed() {
            return;
        }
        self.note(if goes_on { &CallEvent::TurnOver } else { &CallEvent::AllOver });
        let _lock = self.lock();
        let goes_on = goes_on && self.timeline(Moment::default()).0.iter().any(Span::is_open);
        let mut is_followed = goes_on;
        for account in accounts {
            let Some(mut record) = account.record() else { continue };
            record.changes.carry_over();
            record.changes.0.values_mut().for_each(|change| change.is_told = true);
            is_followed |= record.changes.0.contains_key(PROJECT_FILE);
            if !goes_on {
                record.since = None;
                account.set_watched(false).ok();
            }
            account.save(&record, None).ok();
        }
        if !is_followed {
            std::fs::remove_file(self.folder.join(FOLLOWED)).ok();
        }
    }

    /// The session is about to be replaced by `/clear`.
    pub fn hand_over(&self) {
        succession::note_process(&self.folder, self.process().as_deref());
    }

    /// Comes when a session starts, by `/clear` or otherwise.
    pub fn start(&self, by_clear: bool) {
        if by_clear {
            succession::take_over(&self.folder, self.process().as_deref());
        }
        self.begin_turn();
        self.folder.parent().into_iter().for_each(succession::sweep);
    }

    /// Reads the tree, unless that has been done in this turn.
    fn watch(&self, root: &Root) -> Result<()> {
        let account = self.account(root.clone());
        if account.is_watched() {
            return Ok(());
        }
        anyhow::ensure!(!self.mark(root).is_set(), "this turn cannot be recorded");
        let lock = self.lock()?;
        files::open_record(&self.folder.join(FOLLOWED))?;
        self.take_up_new_trees()?;
        if !account.is_watched() {
            let mut record = account.record().unwrap_or_default();
            let now = Moment::of_touching(&lock)?;
            let current = Snapshot::of(&self.read(root)?);
            account.compare(&mut record, &current, now, &self.project.config.gate);
            account.save(&record, Some(&current))?;
            account.set_watched(true)?;
            self.hand_over();
        }
        Ok(())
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
        let mut left_branches = BTreeSet::from_iter(spans.into_iter().flat_map(|span| span.call.branches));
        left_branches.retain(|left| Some(left) != branch.as_ref());
        let root = account.root.clone();
        Ok((Debt { root, changes: record.changes, unrecorded, busy, branch, left_branches }, tree))
    }

    /// One call can make a work tree and write in it, before there is anything to read.
    fn take_up_new_trees(&self) -> Result<()> {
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

    fn read(&self, root: &Root) -> Result<Tree> {
        Tree::of_project(self.project, root, !self.leaves_no_trace)
    }

    fn timeline(&self, since: Moment) -> Timeline {
        Timeline::since(since, calls::read(&self.folder))
    }

    fn lock(&self) -> Result<File> {
        let lock = || {
            files::open_record(&self.folder.join("lock"))
                .and_then(|(lock, _)| files::lock_within(&lock, LOCK_PATIENCE).map(|()| lock))
        };
        lock().with_context(|| format!("cannot write in {}", self.folder.display()))
    }

    /// `None` if nothing can or need be kept.
    fn lock_to_look(&self) -> Option<File> {
        (self.is_followed() && !self.leaves_no_trace).then(|| self.lock().ok()).flatten()
    }

    fn accounts(&self) -> Vec<Account<'_>> {
        self.project.work_trees().into_iter().map(|root| self.account(root)).collect()
    }

    fn account(&self, root: Root) -> Account<'_> {
        Account::new(&self.folder, root)
    }

    fn mark(&self, root: &Root) -> Mark {
        Mark::of(&self.env.temp_dirs()[0], self.session, &root.path)
    }

    fn process(&self) -> Option<String> {
        self.env.client.process_id(self.env)
    }
}

fn sessions_folder(project: &Project) -> Option<PathBuf> {
    project.records.as_ref().map(|records| records.join(FOLDER))
}
