//! A repository's refs and settings as a subcommand will find them, after the earlier parts of the command.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use super::Git;
use crate::git::refs::{BRANCHES, REMOTE_BRANCHES};
use crate::git::{Repository, Settings, is_same_key};
use crate::shell::git_state::{Records, SettingChange};
use crate::shell::options::Options;

/// The branch that another one follows.
pub struct Upstream {
    /// `.` for a branch of the same repository.
    pub remote: String,
    pub branch: String,
}

impl Git<'_, '_, '_> {
    /// The repository that holds the refs, also for a work tree that the command adds.
    pub(super) fn shared_repository(&self) -> Option<Repository> {
        let disk = &self.call.machine.disk;
        disk.repository(disk.git.older_tree(&self.root()?))
    }

    fn records_folder(&self) -> Option<PathBuf> {
        self.shared_repository().map(|repository| repository.common_dir).or_else(|| self.root())
    }

    pub(super) fn records(&self) -> Option<&Records> {
        let all = &self.call.machine.disk.git.records;
        if all.is_empty() { None } else { all.get(&self.records_folder()?) }
    }

    pub(super) fn change_records(&mut self, change: impl FnOnce(&mut Records)) {
        if let Some(folder) = self.records_folder() {
            change(self.call.machine.disk.git.records.entry(folder).or_default());
        }
    }

    /// Whether the ref `name` exists by now. `prefix` makes it a full name.
    pub(super) fn has_ref(&self, prefix: &str, name: &str) -> bool {
        let name = format!("{prefix}{name}");
        let changed = self.records().and_then(|records| records.refs.get(&name).copied());
        changed
            .unwrap_or_else(|| self.shared_repository().is_some_and(|repository| repository.has_ref(&name)))
    }

    /// The full names of the refs under `prefix` by now.
    pub(super) fn refs_under(&self, prefix: &str) -> BTreeSet<String> {
        let found = self.shared_repository().map(|repository| repository.refs(prefix)).unwrap_or_default();
        let mut names = BTreeSet::from_iter(found.into_keys());
        for (name, &exists) in self.records().into_iter().flat_map(|records| &records.refs) {
            if !exists {
                names.remove(name);
            } else if name.starts_with(prefix) {
                names.insert(name.clone());
            }
        }
        if self.call.machine.budget.affords(names.len()) { names } else { BTreeSet::new() }
    }

    pub(super) fn remember_ref(&mut self, name: String, exists: bool) {
        self.change_records(|records| {
            records.refs.insert(name, exists);
        });
    }

    /// Remembers a branch that is made at `start`. One that is cut from a remote's branch follows it.
    pub(super) fn remember_branch(&mut self, name: &str, start: Option<&str>, options: &Options) {
        let is_asked = options.has(["t", "track"]);
        let upstream = start.filter(|_| !options.has(["no-track"])).map(|start| self.upstream_named(start));
        if let Some(upstream) = upstream.filter(|upstream| is_asked || upstream.remote != ".") {
            self.set_upstream(name, Some(upstream));
        }
        self.remember_ref(format!("{BRANCHES}{name}"), true);
    }

    /// The branch that a name such as `origin/main` or `main` stands for.
    pub(super) fn upstream_named(&self, name: &str) -> Upstream {
        let short = name.strip_prefix(REMOTE_BRANCHES).or(name.strip_prefix("remotes/")).unwrap_or(name);
        match short.split_once('/') {
            Some((remote, _)) if self.is_remote(remote) => {
                Upstream { remote: remote.to_owned(), branch: self.branch_named(short) }
            }
            _ => Upstream { remote: ".".to_owned(), branch: name.trim_start_matches(BRANCHES).to_owned() },
        }
    }

    /// What `branch` follows by now. Git is not asked.
    pub(super) fn upstream_of(&self, branch: &str) -> Option<Upstream> {
        let setting = |name: &str| {
            let stored =
                self.shared_repository().and_then(|repository| repository.branch_setting(branch, name));
            self.with_changes(&format!("branch.{branch}.{name}"), Vec::from_iter(stored)).pop()
        };
        let merge = setting("merge")?;
        Some(Upstream { remote: setting("remote")?, branch: merge.trim_start_matches(BRANCHES).to_owned() })
    }

    pub(super) fn set_upstream(&mut self, branch: &str, upstream: Option<Upstream>) {
        let (remote, merge) = match upstream {
            Some(Upstream { remote, branch }) => {
                (SettingChange::Set(remote), SettingChange::Set(format!("{BRANCHES}{branch}")))
            }
            None => (SettingChange::Unset, SettingChange::Unset),
        };
        let changes =
            [(format!("branch.{branch}.remote"), remote), (format!("branch.{branch}.merge"), merge)];
        self.change_records(|records| records.settings.extend(changes));
    }

    /// The configuration from before the command, for which git is asked.
    pub(super) fn configured(&self) -> Rc<Settings> {
        let machine = &self.call.machine;
        self.root().map(|root| machine.disk.git.configured(&root, machine.budget)).unwrap_or_default()
    }

    /// All the values of `key` by now.
    pub(super) fn config_values(&self, key: &str) -> Vec<String> {
        let configured = self.configured();
        let stored = configured.iter().filter(|(name, _)| is_same_key(name, key));
        self.with_changes(key, stored.map(|(_, value)| value.clone()).collect())
    }

    pub(super) fn config_value(&self, key: &str) -> Option<String> {
        self.config_values(key).pop()
    }

    pub(super) fn is_configured_on(&self, key: &str) -> bool {
        let value = self.config_value(key).unwrap_or_default().to_ascii_lowercase();
        !matches!(value.as_str(), "" | "false" | "no" | "off" | "0")
    }

    /// The stored `values` of `key`, after the command's own changes and its `-c` options.
    fn with_changes(&self, key: &str, mut values: Vec<String>) -> Vec<String> {
        let changes = self.records().map_or(&[][..], |records| &records.settings);
        let changes = if self.call.machine.budget.affords(changes.len() / 16) { changes } else { &[] };
        for (_, change) in changes.iter().filter(|(name, _)| is_same_key(name, key)) {
            match change {
                SettingChange::Set(value) => values = vec![value.clone()],
                SettingChange::Add(value) => values.push(value.clone()),
                SettingChange::Unset => values.clear(),
            }
        }
        let given = self.settings.iter().map(|setting| setting.split_once('=').unwrap_or((setting, "true")));
        values.extend(given.filter(|(name, _)| is_same_key(name, key)).map(|(_, value)| value.to_owned()));
        values
    }
}
