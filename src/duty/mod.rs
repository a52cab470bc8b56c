//! What a session has changed in the work trees, and so owes the gate for.
//!
//! A tree is read before a turn's first call that may write in it, and again when an agent stops. Of the
//! files that differ, those are the session's that its calls named, or that changed while one was running.

mod account;
mod authors;
mod calls;
mod changes;
mod commits;
mod look;
mod passes;
mod succession;
mod timeline;
mod trees;
mod unrecorded;

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use self::account::Account;
pub use self::calls::{CallEvent, CallNote, Reach};
pub use self::changes::Change;
pub use self::look::{Debt, Focus};
pub use self::passes::has_spoilt_passes;
use self::timeline::{Span, Timeline};
pub use self::trees::Whereabouts;
use self::unrecorded::Mark;
pub use self::unrecorded::Unrecorded;
use crate::base::digest::Digest;
use crate::base::ids::SessionId;
use crate::config::PROJECT_FILE;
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
            record.branches.clear();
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
