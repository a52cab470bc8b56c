//! Pushing the amended branch without losing anyone's commits.
//!
//! A bare `--force-with-lease` trusts the remote-tracking ref, so any fetch renews it over someone
//! else's work. Here the lease names one commit, and only an earlier version of the amended one.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::outcome::Push;
use crate::git::{Repository, stdout_of};

const PUSH_TIMEOUT: Duration = Duration::from_secs(50);

/// Pushes `branch` under its own name, whatever its upstream is: that may well be `origin/main`.
pub fn publish(repo: &Repository, branch: &str, files: &[PathBuf]) -> Push {
    let Some(target) = Target::of(repo, branch) else { return Push::NoRemote };
    target.update(files).unwrap_or_else(|cause| Push::Failed { remote: target.remote, cause })
}

/// What [`publish`] would do, as far as can be told without asking the remote.
pub fn rehearse(repo: &Repository, branch: &str) -> Push {
    push_remote(repo, branch).map_or(Push::NoRemote, |remote| Push::Sent { remote })
}

/// The remote that `branch` is pushed to, if it answers that it has no such branch.
pub fn remote_without(repo: &Repository, branch: &str) -> Option<String> {
    let target = Target::of(repo, branch)?;
    target.remote_commit().ok()?.is_none().then_some(target.remote)
}

/// The remote that `git push` would choose, or else the only one.
fn push_remote(repo: &Repository, branch: &str) -> Option<String> {
    let remotes = repo.ask(["remote"]).ok()?;
    let remotes: Vec<_> = remotes.lines().collect();
    if let [only] = remotes[..] {
        return Some(only.to_owned());
    }
    [&format!("branch.{branch}.pushRemote"), "remote.pushDefault", &format!("branch.{branch}.remote")]
        .into_iter()
        .filter_map(|key| repo.ask(["config", "--get", key]).ok())
        .chain(["origin".to_owned()])
        .find(|name| remotes.contains(&name.as_str()))
}

struct Target<'a> {
    repo: &'a Repository,
    remote: String,
    branch: &'a str,
    reference: String,
}

impl<'a> Target<'a> {
    fn of(repo: &'a Repository, branch: &'a str) -> Option<Self> {
        Some(Self {
            repo,
            remote: push_remote(repo, branch)?,
            branch,
            reference: format!("refs/heads/{branch}"),
        })
    }

    fn update(&self, files: &[PathBuf]) -> Result<Push> {
        let remote = self.remote.clone();
        let head = self.repo.ask(["rev-parse", "--verify", &self.reference])?;
        let theirs = self.remote_commit()?;
        match &theirs {
            Some(theirs) if *theirs == head => return Ok(Push::UpToDate { remote }),
            Some(theirs) => ensure!(
                self.is_ancestor(theirs, &head) || self.was_amended_into(theirs, &head, files)?,
                "the branch there has commits that this one lacks; merge or rebase onto them, then push"
            ),
            None => ensure!(!self.was_published(), "the branch has been deleted there"),
        }
        let lease = format!("--force-with-lease={}:{}", self.reference, theirs.unwrap_or_default());
        let refspec = format!("{head}:{}", self.reference);
        let push =
            self.repo.git(["push", "--quiet", "--no-follow-tags", &lease, "--", &self.remote, &refspec]);
        stdout_of(push.timeout(PUSH_TIMEOUT))?;
        Ok(Push::Sent { remote })
    }

    /// Asks the remote itself, at the address that is pushed to.
    fn remote_commit(&self) -> Result<Option<String>> {
        let url = self.repo.ask(["remote", "get-url", "--push", "--", &self.remote])?;
        let listing = self.repo.ask(["ls-remote", "--", &url, &self.reference])?;
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.find(|(_, name)| *name == self.reference).map(|(commit, _)| commit.to_owned()))
    }

    fn was_published(&self) -> bool {
        let tracking = format!("refs/remotes/{}/{}", self.remote, self.branch);
        self.repo.ask(["show-ref", "--verify", "--quiet", &tracking]).is_ok()
    }

    fn is_ancestor(&self, commit: &str, of: &str) -> bool {
        self.repo.ask(["merge-base", "--is-ancestor", commit, of]).is_ok()
    }

    /// Whether `old` was once this branch's tip, and `new` differs from it in nothing but `files`.
    fn was_amended_into(&self, old: &str, new: &str, files: &[PathBuf]) -> Result<bool> {
        let former_tips = self.repo.ask(["rev-list", "--walk-reflogs", &self.reference, "--"])?;
        if !former_tips.lines().any(|tip| tip == old) {
            return Ok(false);
        }
        let parents = |commit: &str| self.repo.ask(["rev-parse", &format!("{commit}^@")]);
        let differing = self.repo.files_between(old, new)?;
        Ok(parents(old)? == parents(new)? && differing.iter().all(|path| files.contains(path)))
    }
}
