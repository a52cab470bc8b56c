//! A run's last act: its summary and state are committed, and the branch is pushed.
//!
//! hookgate's own runs add a commit, and so never rewrite history. claude-forge's runs amend the last one.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::Delivery;
use super::message::Topic;
use super::outcome::{Commit, Delivered, DeliveryResult};
use super::push::Push;
use crate::git::{Changes, Draft, ForceRefused, Repository};
use crate::pipeline::run::{Owner, STATE_FILE, SUMMARY_FILE};
use crate::sys::files;

const AMEND: [&str; 4] = ["--amend", "--no-edit", "--allow-empty", "--cleanup=verbatim"];

impl Delivery<'_> {
    /// Doing it again is harmless. With `dry_run` it changes nothing, and contacts no remote.
    pub fn final_commit(&self, repo: &Repository, dry_run: bool) -> DeliveryResult {
        DeliveryResult(self.commit_and_push(repo, dry_run))
    }

    /// Takes credentials and this machine's paths out of a file of the workspace that is to be published.
    pub fn redact_file(&self, name: &str) -> Result<()> {
        let path = self.run.workspace.join(name);
        let Some(text) = files::read_text_if_present(&path)? else { return Ok(()) };
        let redacted = self.redactor().text(&text);
        if redacted != text {
            files::replace(&path, redacted.as_bytes())?;
        }
        Ok(())
    }

    fn commit_and_push(&self, repo: &Repository, dry_run: bool) -> Result<Delivered> {
        let branch = self.own_branch(repo)?;
        let files = self.final_files(repo)?;
        if !dry_run {
            repo.finish_interrupted()?;
            self.redact_file(SUMMARY_FILE)?;
        }
        let draft = Draft::of_head(repo)?;
        let Changes { changed, ignored } =
            if files.is_empty() { Changes::default() } else { draft.changes(&files)? };
        let commit = if changed.is_empty() { Commit::UpToDate } else { self.way_to_commit(repo)? };
        let mut report = Delivered { branch, changed, ignored, commit, push: Push::Off, dry_run };
        if !dry_run {
            self.make_final_commit(repo, &draft, &report)?;
        }
        if self.run.state.skip_pr {
            return Ok(report);
        }
        if dry_run {
            report.push =
                repo.push_remote(&report.branch).map_or(Push::NoRemote, |remote| Push::Sent { remote });
            return Ok(report);
        }
        let amended = if self.run.owner == Owner::ClaudeForge { &files[..] } else { &[] };
        report.push = self.push_branch(repo, amended)?;
        if let Push::Failed { cause, .. } = &report.push
            && let Some(ForceRefused { tip }) = cause.downcast_ref()
        {
            self.add_instead_of_amending(repo, &tip.clone(), &mut report)?;
        }
        Ok(report)
    }

    fn make_final_commit(&self, repo: &Repository, draft: &Draft, report: &Delivered) -> Result<()> {
        // Only hookgate's own runs follow whose the files are.
        let mut tracker = (self.run.owner == Owner::Hookgate).then(|| self.tracker(repo)).transpose()?;
        let outcome = match report.commit {
            Commit::UpToDate => return Ok(()),
            Commit::Amend => draft.commit(&report.changed, &AMEND),
            Commit::New { .. } => {
                let message =
                    self.message(Topic::named("Record the run's summary and state".to_owned()), repo, draft)?;
                draft.commit(&report.changed, &["--cleanup=whitespace", "--message", &message])
            }
        };
        tracker.iter_mut().try_for_each(|tracker| tracker.look_after_commit())?;
        outcome.map(drop)
    }

    /// Goes back to the commit that the remote has, which differs from HEAD only in the run's own files.
    fn add_instead_of_amending(&self, repo: &Repository, tip: &str, report: &mut Delivered) -> Result<()> {
        report.changed = repo.files_between(tip, "HEAD")?;
        report.commit = Commit::New { reason: Some("the remote refuses a forced push".to_owned()) };
        repo.ask(["update-ref", "-m", "hookgate: undo the amendment", "HEAD", tip])?;
        self.make_final_commit(repo, &Draft::of_head(repo)?, report)?;
        report.push = self.push_branch(repo, &[])?;
        Ok(())
    }

    /// Relative to the work tree. There are none if the workspace lies outside it.
    fn final_files(&self, repo: &Repository) -> Result<Vec<PathBuf>> {
        let (workspace, names) = (&self.run.workspace, [SUMMARY_FILE, STATE_FILE]);
        if let Some(missing) = names.iter().find(|name| !workspace.join(name).is_file()) {
            bail!("the run has no {missing}");
        }
        let inside = workspace.strip_prefix(&repo.work_tree).into_iter();
        Ok(inside.flat_map(|inside: &Path| names.map(|name| inside.join(name))).collect())
    }

    fn way_to_commit(&self, repo: &Repository) -> Result<Commit> {
        if self.run.owner == Owner::Hookgate {
            return Ok(Commit::New { reason: None });
        }
        ensure!(repo.head_commit().is_some(), "the branch has no commit yet");
        Ok(self
            .reason_to_keep_head(repo)?
            .map_or(Commit::Amend, |reason| Commit::New { reason: Some(reason) }))
    }

    /// Why the last commit is not the run's to rewrite.
    fn reason_to_keep_head(&self, repo: &Repository) -> Result<Option<String>> {
        if let Some(branch) = self.protected_branch_with_head(repo)? {
            return Ok(Some(format!("{branch} contains the last one")));
        }
        let author = repo.ask(["log", "-1", "--no-show-signature", "--format=<%ae>", "HEAD", "--"])?;
        let user = repo.ask(["var", "GIT_AUTHOR_IDENT"]);
        let is_foreign = user.is_ok_and(|user| !user.to_lowercase().contains(&author.to_lowercase()));
        Ok(is_foreign.then(|| "the last one is someone else's".to_owned()))
    }

    /// A protected branch, local or remote-tracking, that contains the last commit.
    fn protected_branch_with_head(&self, repo: &Repository) -> Result<Option<String>> {
        let is_protected = |branch: &str| self.run.protects(branch, &self.project.config);
        let refs = repo.ask(["for-each-ref", "--contains=HEAD", "--format=%(refname)"])?;
        let found = refs.lines().find_map(|name| match name.strip_prefix("refs/remotes/") {
            Some(tracking) => is_protected(tracking.split_once('/')?.1).then_some(tracking),
            None => name.strip_prefix("refs/heads/").filter(|local| is_protected(local)),
        });
        Ok(found.map(str::to_owned))
    }
}
