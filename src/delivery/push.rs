//! The one way by which a run pushes: only what has passed, and only when the branch is whole.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Delivery;
use super::left_out::{self, Reason, list};
use super::tracker::ChangeTracker;
use crate::base::digest::Digest;
use crate::git::{PushTarget, Repository, Sent};
use crate::pipeline::gating::PhaseGate;
use crate::pipeline::run::Owner;

const IN_HISTORY: &str = "A later commit does not take that out of the history: change the commit itself, as with `git rebase -i`.";

/// Why a push waits for a person, in sentences for them.
#[derive(Debug)]
pub struct Hold(pub Vec<String>);

#[derive(Debug)]
pub enum Push {
    /// The run opens no pull request.
    Off,
    NoRemote,
    Held(Hold),
    Sent {
        remote: String,
    },
    UpToDate {
        remote: String,
    },
    Failed {
        remote: String,
        cause: anyhow::Error,
    },
}

/// The reasons to wait that no person has accepted yet. Each has a key that changes when its cause does.
struct HoldReasons<'a> {
    approved: &'a BTreeSet<Digest>,
    keys: Vec<Digest>,
}

impl HoldReasons<'_> {
    fn is_approved(&self, cause: impl Hash) -> bool {
        self.approved.contains(&Digest::of(&cause))
    }

    /// Notes a reason, and says whether it stands.
    fn add(&mut self, cause: impl Hash) -> bool {
        let stands = !self.is_approved(&cause);
        self.keys.extend(stands.then(|| Digest::of(&cause)));
        stands
    }
}

impl Delivery<'_> {
    /// `amended` are the files by which HEAD may differ from a commit that it replaces on the remote.
    pub(super) fn push_branch(&self, repo: &Repository, amended: &[PathBuf]) -> Result<Push> {
        let branch = self.own_branch(repo)?;
        let Some(target) = PushTarget::of(repo, &branch) else { return Ok(Push::NoRemote) };
        // A commit that is made while the gate runs has not passed it.
        let commit = repo.head_commit().with_context(|| format!("{branch} has no commit yet"))?;
        if let Some(hold) = self.hold()? {
            return Ok(Push::Held(hold));
        }
        let remote = target.remote.clone();
        Ok(match target.push(&commit, amended) {
            Ok(Sent::Now) => Push::Sent { remote },
            Ok(Sent::Already) => Push::UpToDate { remote },
            Err(cause) => Push::Failed { remote, cause },
        })
    }

    /// Why nothing may be pushed now. `None` too for a run that pushes nothing, or is claude-forge's.
    pub fn hold(&self) -> Result<Option<Hold>> {
        let run = self.run;
        let is_guarded = run.owner == Owner::Hookgate && !run.state.skip_pr;
        let Some(repo) = run.root.repo.as_ref().filter(|repo| is_guarded && !repo.remotes().is_empty())
        else {
            return Ok(None);
        };
        let mut tracker = self.tracker(repo)?;
        let mut reasons = HoldReasons { approved: &tracker.record.approved, keys: Vec::new() };
        let mut sentences = uncommitted(&tracker, &mut reasons);
        sentences.extend(self.swept_in(&tracker, &mut reasons)?);
        sentences.extend(self.leaked(repo, &mut reasons)?);
        sentences.extend(self.unproved(&mut reasons)?);
        if sentences.is_empty() {
            return Ok(None);
        }
        tracker.record.shown = reasons.keys;
        tracker.release_due_files();
        tracker.save()?;
        Ok(Some(Hold(sentences)))
    }

    /// A person accepts the reasons that they were shown, and no others.
    pub fn approve_hold(&self) -> Result<()> {
        let Some(repo) = &self.run.root.repo else { return Ok(()) };
        let mut tracker = self.tracker(repo)?;
        let shown = std::mem::take(&mut tracker.record.shown);
        tracker.record.approved.extend(shown);
        tracker.save()
    }

    fn swept_in(&self, tracker: &ChangeTracker, reasons: &mut HoldReasons) -> Result<Option<String>> {
        if tracker.record.swept_in.is_empty() {
            return Ok(None);
        }
        let mut files = BTreeSet::from_iter(tracker.repo.files_in_commits(&self.own_commits(), "ADMT")?);
        files.retain(|file| {
            tracker.record.swept_in.contains(&*file.to_string_lossy()) && reasons.add(("committed", file))
        });
        let lead = "An agent or a commit hook has committed files that are yours, ignored or secret";
        Ok((!files.is_empty()).then(|| format!("{lead}: {}. {IN_HISTORY}", list(&Vec::from_iter(files)))))
    }

    /// Whoever made the commit, a credential from the request is in it by mistake.
    fn leaked(&self, repo: &Repository, reasons: &mut HoldReasons) -> Result<Option<String>> {
        let credentials = &self.redactor().credentials;
        if credentials.is_empty() {
            return Ok(None);
        }
        let names = format!("{} {}", self.run.branch().unwrap_or_default(), self.run.name());
        let sentence = if credentials.occur_in_name(&names) {
            "The name of the branch or of the workspace holds a credential from the request.".to_owned()
        } else if credentials.occur_in(&repo.text_of_commits(&self.own_commits())?) {
            format!("A commit or its message holds a credential from the request. {IN_HISTORY}")
        } else {
            return Ok(None);
        };
        Ok(reasons.add(&sentence).then_some(sentence))
    }

    /// The range of the commits made since the run began.
    fn own_commits(&self) -> String {
        self.run
            .state
            .engine
            .start_commit
            .as_ref()
            .map_or("HEAD".to_owned(), |start| format!("{start}..HEAD"))
    }

    fn unproved(&self, reasons: &mut HoldReasons) -> Result<Option<String>> {
        if !self.project.config.gate.is_on() {
            return Ok(None);
        }
        let gate = self.gate();
        let tree = gate.tree()?;
        if reasons.is_approved(String::from(tree.hash())) {
            return Ok(None);
        }
        let Some(fault) = self.fault_in(tree, PhaseGate::ALWAYS)? else { return Ok(None) };
        // The gate's commands may write files, and the approval must fit the tree as they leave it.
        reasons.add(String::from(gate.tree()?.hash()));
        Ok(Some(super::proof::not_green(&fault)))
    }
}

/// A secret is never waited for: it is not meant to be committed.
fn uncommitted(tracker: &ChangeTracker, reasons: &mut HoldReasons) -> Vec<String> {
    let missing = tracker.changes.iter().filter_map(|change| {
        let reason = Reason::of(change, tracker).filter(|reason| *reason != Reason::Secret)?;
        let version = change.known.content.map(String::from).ok_or(change.known.stamp);
        reasons.add((&change.path, version)).then_some((reason, &*change.path))
    });
    let mut missing: Vec<_> = missing.collect();
    let lost = tracker.record.lost_work().filter(|path| reasons.add(("gone", path)));
    missing.extend(lost.map(|path| (Reason::Gone, path)));
    left_out::sentences(missing.into_iter())
}
