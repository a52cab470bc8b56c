//! A repository's remotes: which one a branch is pushed to, and what that one has.

use std::time::Duration;

use anyhow::Result;

use super::{Repository, stdout_of};

/// What a remote says of itself and of one branch.
#[derive(Debug, Default)]
pub struct RemoteRefs {
    /// `None` for a remote that is empty, or does not say.
    pub default_branch: Option<String>,
    /// The commit at the tip of the branch that was asked about, if it is there.
    pub tip: Option<String>,
}

impl Repository {
    pub fn remotes(&self) -> Vec<String> {
        self.ask(["remote"]).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The remote that the config names for pushing, or else the one that has the branch, or else `origin`.
    pub fn push_remote(&self, branch: &str) -> Option<String> {
        let mut remotes = self.remotes();
        if remotes.len() <= 1 {
            return remotes.pop();
        }
        let setting = |key: &str| self.ask(["config", "--get", key]).ok();
        let of_branch = |key: &str| setting(&format!("branch.{branch}.{key}"));
        // A branch that was cut from `upstream/main` tracks it, but does not belong there.
        let is_own_upstream = of_branch("merge") == Some(format!("refs/heads/{branch}"));
        let tracked = of_branch("remote");
        let own = if is_own_upstream { tracked.clone() } else { None };
        let choices =
            [of_branch("pushRemote"), setting("remote.pushDefault"), own, Some("origin".to_owned()), tracked];
        choices.into_iter().flatten().find(|name| remotes.contains(name))
    }

    /// Asks the remote itself, at the address that is pushed to.
    pub fn ask_remote(&self, remote: &str, branch: &str, patience: Duration) -> Result<RemoteRefs> {
        let url = self.ask(["remote", "get-url", "--push", "--", remote])?;
        let reference = format!("refs/heads/{branch}");
        let listing = self.git(["ls-remote", "--symref", "--", &url, "HEAD", &reference]);
        let listing = stdout_of(listing.timeout(patience))?;

        let mut refs = RemoteRefs::default();
        for (value, name) in
            String::from_utf8_lossy(&listing).lines().filter_map(|line| line.split_once('\t'))
        {
            match value.strip_prefix("ref: refs/heads/") {
                Some(target) if name == "HEAD" => refs.default_branch = Some(target.to_owned()),
                None if name == reference => refs.tip = Some(value.to_owned()),
                _ => {}
            }
        }
        Ok(refs)
    }

    /// Each remote whose `HEAD` this clone knows, with that remote's default branch.
    pub fn default_branches(&self) -> Vec<(String, String)> {
        let targets: Vec<String> = if self.common_dir.join("reftable").is_dir() {
            let heads = self.ask(["for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD"]);
            heads.unwrap_or_default().lines().map(str::to_owned).collect()
        } else {
            let remotes = std::fs::read_dir(self.common_dir.join("refs/remotes")).into_iter().flatten();
            let heads =
                remotes.flatten().map(|remote| format!("refs/remotes/{}/HEAD", remote.file_name().display()));
            heads.filter_map(|head| self.symbolic_ref(&head)).collect()
        };
        let named = targets.iter().filter_map(|target| target.strip_prefix("refs/remotes/")?.split_once('/'));
        named.map(|(remote, branch)| (remote.to_owned(), branch.to_owned())).collect()
    }
}
