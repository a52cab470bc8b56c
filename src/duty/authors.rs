//! Whose doing a change is: by the names that calls gave, and else by the file's change time.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::calls::{self, Author};
use super::changes::Cause;
use super::timeline::{Span, Timeline};
use crate::sys::moment::Moment;

/// What is known about the time since a work tree was last looked at.
pub struct Witness<'a> {
    tree: &'a Path,
    since: Moment,
    /// The calls of those of the session's agents that have worked in the tree.
    own: Vec<&'a Span>,
    /// The session's folder, beside which are those of the others.
    folder: &'a Path,
    others: OnceCell<Vec<Timeline>>,
    /// Whether more than one thing has changed in a folder.
    busy_folders: RefCell<HashMap<PathBuf, bool>>,
}

impl<'a> Witness<'a> {
    pub fn new(tree: &'a Path, since: Moment, own: Vec<&'a Span>, folder: &'a Path) -> Self {
        Self { tree, since, own, folder, others: OnceCell::new(), busy_folders: RefCell::default() }
    }

    /// `removed` are all the files that have gone in that time.
    pub fn cause_of(&self, path: &Path, removed: &[PathBuf]) -> Cause {
        let own_time = changed_at(path);
        let times = match own_time {
            Some(time) if time >= self.since => vec![time],
            // It has come with its folder.
            Some(time) => self.folder_times(path).chain([time]).collect(),
            None => self.folder_times(path).take(1).collect(),
        };
        let holds = |span: &Span| times.iter().any(|time| span.holds(*time));
        let names = |span: &Span| span.names(path, own_time.is_some());
        let is_anothers = || self.is_anothers(|span| names(span) && (holds(span) || own_time.is_none()));

        let naming = self.spans(|span| names(span) && (span.succeeded || holds(span)));
        if !naming.is_empty() {
            let is_last = self.own.iter().any(|span| holds(span) && (span.is_command() || names(span)))
                && naming.iter().any(|span| !span.call.checks_out);
            return Cause::Session {
                agents: agents_of(&naming),
                is_named: true,
                is_last: is_last && !is_anothers(),
            };
        }
        // A call can reach a file by a name that it does not give: through a hard link, or in other letter case.
        let may_be_cause = |span: &Span| match own_time {
            Some(_) => span.is_command() || span.succeeded,
            None => span.is_vague(),
        };
        let running = self.spans(|span| holds(span) && may_be_cause(span));
        let is_unclear = || own_time.is_none() && self.may_have_removed(path, removed);
        if (running.is_empty() && !is_unclear()) || is_anothers() {
            return Cause::SomeoneElse;
        }
        if running.is_empty() {
            return Cause::Unclear;
        }
        let is_last = running.iter().any(|span| span.is_command() && !span.call.checks_out);
        Cause::Session { agents: agents_of(&running), is_named: false, is_last }
    }

    fn spans(&self, wanted: impl Fn(&Span) -> bool) -> Vec<&'a Span> {
        self.own.iter().copied().filter(|span| wanted(span)).collect()
    }

    fn is_anothers(&self, is_cause: impl Fn(&Span) -> bool) -> bool {
        let read = || {
            let sessions = self.folder.parent().into_iter().flat_map(calls::sessions_in);
            let recent = sessions.filter(|(folder, latest)| folder != self.folder && *latest >= self.since);
            recent.map(|(folder, _)| Timeline::since(self.since, calls::read(&folder))).collect()
        };
        self.others.get_or_init(read).iter().flat_map(|timeline| &timeline.0).any(is_cause)
    }

    /// A removed file has only its folder's time, which any other change in that folder may have overwritten.
    fn may_have_removed(&self, path: &Path, removed: &[PathBuf]) -> bool {
        let Some((folder, time)) = self.folders(path).next() else { return false };
        let entry_of = |path: &Path| Some(folder.join(path.strip_prefix(&folder).ok()?.iter().next()?));
        let is_busy = || {
            let own = entry_of(path);
            let is_changed = |entry: fs::DirEntry| changed_at(&entry.path()) >= Some(self.since);
            removed
                .iter()
                .filter_map(|other| entry_of(other))
                .any(|entry| Some(&entry) != own.as_ref() && !entry.exists())
                || fs::read_dir(&folder).into_iter().flatten().flatten().any(is_changed)
        };
        self.own.iter().any(|span| span.is_vague() && span.from <= time)
            && *self.busy_folders.borrow_mut().entry(folder.clone()).or_insert_with(is_busy)
    }

    fn folder_times(&self, path: &Path) -> impl Iterator<Item = Moment> {
        self.folders(path).map(|(_, time)| time)
    }

    /// Those above `path` that exist, from the nearest to the top of the work tree.
    fn folders(&self, path: &Path) -> impl Iterator<Item = (PathBuf, Moment)> {
        let above = path.ancestors().skip(1).take_while(|folder| folder.starts_with(self.tree));
        above.filter_map(|folder| Some((folder.to_owned(), changed_at(folder)?)))
    }
}

pub fn changed_at(path: &Path) -> Option<Moment> {
    path.symlink_metadata().ok().map(|file| Moment::of_change(&file))
}

fn agents_of(spans: &[&Span]) -> Vec<Author> {
    spans.iter().map(|span| span.call.agent.clone()).collect()
}
