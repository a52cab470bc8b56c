//! One run's record of changes, kept up to date with the work tree.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::author::Author;
use super::record::{ChangeRecord, RecordLock};
use super::stamps::name_key;
use super::survey::{Change, Earlier, Survey};
use super::timeline::Timeline;
use super::{Delivery, activity, receipt};
use crate::git::{ChangeKind, Repository};
use crate::pipeline::redactor::Redactor;
use crate::pipeline::run::Owner;
use crate::secrets;
use crate::sys::{files, paths};

/// Another process holds the record while it looks at the work tree, which is soon over, or commits.
pub(super) const LOCK_PATIENCE: Duration = Duration::from_secs(10);
/// Secrets are looked for in this much of a file.
const MOST_SCANNED_BYTES: u64 = 1 << 20;

pub struct ChangeTracker<'a> {
    pub record: ChangeRecord,
    /// As of the last look.
    pub changes: Vec<Change>,
    pub repo: &'a Repository,
    delivery: &'a Delivery<'a>,
    lock: RecordLock,
}

impl<'a> ChangeTracker<'a> {
    /// Takes the run's record, and looks at the work tree.
    pub fn open(delivery: &'a Delivery<'a>, repo: &'a Repository) -> Result<Self> {
        let lock = RecordLock::take(&receipt::folder_of(repo, &delivery.run.workspace), LOCK_PATIENCE)?;
        let stored = lock.read()?;
        let no_keys = BTreeSet::new();
        let earlier = match (&stored, &delivery.run.state.engine.dirty_at_start) {
            (Some(_), _) => Earlier::Recorded,
            (None, Some(keys)) => Earlier::Listed(keys),
            (None, None) if delivery.run.owner == Owner::ClaudeForge => Earlier::Listed(&no_keys),
            (None, None) => Earlier::All,
        };
        let mut tracker =
            Self { record: stored.unwrap_or_default(), changes: Vec::new(), delivery, repo, lock };
        tracker.look(earlier)?;
        Ok(tracker)
    }

    fn look(&mut self, earlier: Earlier) -> Result<()> {
        let (run, now) = (self.delivery.run, self.lock.next_tick()?);
        let mut timeline = Timeline::since(self.record.since, activity::read(&self.lock.folder)?);
        if matches!(earlier, Earlier::Listed(_)) {
            timeline.assume_unwatched(self.delivery.edited.iter().filter_map(|path| self.in_tree(path)));
        }
        for (before, after) in &timeline.commits {
            self.note_commits(before, after);
        }
        let specs = paths::resolve(&run.root.path, &self.delivery.project.config.specs_dir);
        let specs = specs.strip_prefix(&self.repo.work_tree).ok().filter(|specs| *specs != Path::new(""));
        let survey = Survey { repo: self.repo, specs, timeline: &timeline, earlier };
        self.changes = survey.look(&mut self.record, now)?;
        self.save()
    }

    pub fn save(&mut self) -> Result<()> {
        self.lock.write(&mut self.record)
    }

    /// A person has been shown these changes, and may discard them.
    pub fn release_due_files(&mut self) {
        let ChangeRecord { due, gone, .. } = &mut self.record;
        due.retain(|key, _| gone.contains_key(key));
    }

    /// Gives each change the author that `decide` names.
    pub fn reassign(&mut self, decide: impl Fn(&Change) -> Author) -> Result<()> {
        for change in &mut self.changes {
            change.known.author = decide(change);
            self.record.files.insert(name_key(&change.path), change.known);
        }
        self.save()
    }

    /// Looks again after hookgate has tried to commit. The commit's hooks may have added anything to it.
    pub fn look_after_commit(&mut self) -> Result<()> {
        if let Some((before, after)) = self.record.head.clone().zip(self.repo.head_commit()) {
            self.note_commits(&before, &after);
        }
        self.look(Earlier::Recorded)
    }

    /// Notes what some commits hold that is not the agents' to publish. It comes before the next look,
    /// which forgets whose the committed files were.
    fn note_commits(&mut self, before: &str, after: &str) {
        let range = format!("{before}..{after}");
        let added = BTreeSet::from_iter(self.repo.files_in_commits(&range, "A").unwrap_or_default());
        for path in self.repo.files_in_commits(&range, "ADMT").unwrap_or_default() {
            let author = self.record.files.get(&name_key(&path)).map(|known| known.author);
            let is_users = matches!(author, Some(Author::User | Author::Both));
            let is_private = added.contains(&path)
                && (self.record.has_ignored(&path) || self.is_new_secret(&path, before));
            if is_users || is_private {
                self.record.swept_in.insert(path.to_string_lossy().into_owned());
            }
        }
    }

    /// Whether this is a new file of secrets.
    pub fn is_secret(&self, change: &Change) -> bool {
        change.kind == ChangeKind::New && self.is_new_secret(&change.path, "HEAD")
    }

    /// Whether a tracked file has been given a token, a key or a credential from the request.
    pub fn gains_credential(&self, change: &Change) -> bool {
        let holds_one =
            |text: &[u8]| self.redactor().credentials.occur_in(text) || secrets::has_secret_content(text);
        let committed = || self.repo.ask(["cat-file", "blob", &format!("HEAD:{}", change.path.display())]);
        change.kind == ChangeKind::Modified
            && holds_one(&self.start_of(&change.path))
            && !committed().is_ok_and(|text| holds_one(text.as_bytes()))
    }

    /// `path`, which is relative to the project, as git names it. The whole work tree is no such path.
    pub fn in_tree(&self, path: &str) -> Option<String> {
        let absolute = paths::resolve_with(&self.delivery.run.root.path, Path::new(path), &|_| None);
        let inside = absolute.strip_prefix(&self.repo.work_tree).ok()?.to_string_lossy();
        (!inside.is_empty()).then(|| inside.into_owned())
    }

    /// What `commit` already has, under any name, is no secret: a test key may move.
    fn is_new_secret(&self, path: &Path, commit: &str) -> bool {
        let content = self.start_of(path);
        let holds_secret = secrets::has_secret_name(path)
            || secrets::has_secret_content(&content)
            || secrets::is_env_file_with_secrets(path, &content)
            || self.redactor().credentials.occur_in(&content);
        holds_secret && (content.is_empty() || !self.repo.has_content_of(commit, path))
    }

    /// Empty for a link, a folder or a file that is gone.
    fn start_of(&self, path: &Path) -> Vec<u8> {
        let mut content = Vec::new();
        if let Ok((file, _)) = files::open_unless_link(&self.repo.work_tree.join(path)) {
            file.take(MOST_SCANNED_BYTES).read_to_end(&mut content).ok();
        }
        content
    }

    fn redactor(&self) -> &Redactor {
        self.delivery.redactor()
    }
}
