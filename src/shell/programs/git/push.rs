//! `git push`: which refs of the remote it sets or deletes.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::records::Upstream;
use super::refspec::Refspec;
use super::{Git, refs};
use crate::git::refs::{BRANCHES, REMOTE_BRANCHES, TAGS};
use crate::shell::Effect;
use crate::shell::options::Options;
use crate::shell::text::{self, ANYTHING};

/// Stands for all tags, since nothing records which of them the remote lacks.
const ALL_TAGS: &str = "refs/tags/*";

/// What happens to one ref of the remote.
struct Update {
    /// `None` for a ref that is no branch, or is not known.
    branch: Option<String>,
    /// `None` for a deletion.
    source: Option<String>,
    is_forced: bool,
}

impl Update {
    fn to_unknown_ref(is_forced: bool) -> Self {
        Self { branch: None, source: Some("HEAD".to_owned()), is_forced }
    }
}

/// One push, with the repository as it will find it.
struct Push<'p, 'g, 'c, 'm> {
    git: &'p Git<'g, 'c, 'm>,
    options: &'p Options<'g>,
    /// Found only when it is needed, since that can take git's configuration.
    remote: OnceCell<String>,
}

pub fn push(git: &mut Git) {
    let options = git.known_options();
    git.call.print(ANYTHING);
    if options.has(["n", "dry-run", "h", "help"]) {
        return;
    }
    if options.first() == Some(".") {
        git.call.machine.unknown(refs::UNKNOWN_REFS);
    }
    let push = Push { git, options: &options, remote: OnceCell::new() };
    let updates = push.updates();
    let remote = push.remote().to_owned();
    for update in updates {
        remember(git, &update, &remote, &options);
        let is_forced = update.is_forced || is_forced_by(&options, update.branch.as_deref());
        note(git, Update { is_forced, ..update });
    }
}

/// `git subtree push REMOTE REFSPEC`, which sends a history that it makes on the way.
pub fn subtree(git: &mut Git, refspec: &str) {
    let refspec = Refspec::parse(refspec);
    let branch = branch_in(refspec.target.unwrap_or(refspec.source));
    let source = if refspec.target.is_some() { refspec.source } else { "HEAD" };
    note(git, Update { branch, source: Some(source.to_owned()), is_forced: refspec.is_forced });
}

fn note(git: &mut Git, Update { branch, source, is_forced }: Update) {
    let source = source.map(|source| revision_sent(git, source));
    let repo = git.repo();
    git.call.machine.note(Effect::Push { repo, branch, source, is_forced });
}

/// `source` as a revision from before the command, in which HEAD may have been on another branch.
fn revision_sent(git: &Git, source: String) -> String {
    if !is_head(&source) {
        return text::into_reported(source);
    }
    let is_older = |branch: &String| git.has_switched() && git.has_older_branch(branch);
    git.current_branch().filter(is_older).unwrap_or_else(|| "HEAD".to_owned())
}

/// Lets the rest of the command see the remote's branch, and the upstream that `-u` sets.
fn remember(git: &mut Git, update: &Update, remote: &str, options: &Options) {
    let Some(branch) = &update.branch else { return };
    git.remember_ref(format!("{REMOTE_BRANCHES}{remote}/{branch}"), update.source.is_some());
    if options.has(["u", "set-upstream"])
        && let Some(source) = &update.source
        && let Some(local) = if is_head(source) { git.current_branch() } else { branch_in(source) }
    {
        git.set_upstream(&local, Some(Upstream { remote: remote.to_owned(), branch: branch.clone() }));
    }
}

/// Whether the options force the update of `branch`. A lease that names a ref covers only that one.
fn is_forced_by(options: &Options, branch: Option<&str>) -> bool {
    let covers = |lease: &str| {
        let name = lease.split(':').next().unwrap_or(lease);
        branch.is_none() || !text::is_known(name) || branch_in(name).as_deref() == branch
    };
    let mut leases = options.given().iter().filter(|option| option.name == "force-with-lease");
    options.has(["f", "force"]) || leases.any(|lease| lease.value.is_none_or(covers))
}

fn is_head(name: &str) -> bool {
    matches!(name, "HEAD" | "@")
}

/// The branch that a ref's name stands for, as far as its spelling shows.
fn branch_in(name: &str) -> Option<String> {
    let is_other_ref = ["refs/", "tags/", "remotes/"].iter().any(|prefix| name.starts_with(prefix));
    let branch =
        name.strip_prefix(BRANCHES).or(name.strip_prefix("heads/")).or((!is_other_ref).then_some(name))?;
    // A name that is partly known can still match a pattern such as `release/*`.
    Some(text::as_reported(branch)).filter(|branch| !branch.is_empty() && branch != ANYTHING)
}

impl Push<'_, '_, '_, '_> {
    fn updates(&self) -> Vec<Update> {
        let options = self.options;
        let named = options.after(1);
        if options.has(["d", "delete"]) {
            return named.iter().filter(|&&name| name != "tag").map(|name| self.deletion(name)).collect();
        }
        let mut refspecs = self.named_refspecs(named);
        if options.has(["all", "branches"]) {
            refspecs.push(format!("{BRANCHES}*"));
        }
        if options.has(["tags"]) {
            refspecs.push(ALL_TAGS.to_owned());
        }
        let is_mirror = options.has(["mirror"])
            || (refspecs.is_empty() && self.git.is_configured_on(&self.remote_key("mirror")));
        if is_mirror {
            refspecs = vec![format!("+{BRANCHES}*"), format!("+{ALL_TAGS}")];
        } else if refspecs.is_empty() {
            refspecs = self.git.config_values(&self.remote_key("push"));
        }
        if refspecs.is_empty() {
            // A push that git refuses lands nowhere, but the gate still runs ahead of the attempt.
            let Some(refspec) = self.default_refspec() else { return vec![Update::to_unknown_ref(false)] };
            refspecs.push(refspec);
        }
        self.updates_of(&refspecs, is_mirror || options.has(["prune"]))
    }

    fn updates_of(&self, refspecs: &[String], prunes: bool) -> Vec<Update> {
        let excluded = Vec::from_iter(refspecs.iter().filter_map(|refspec| refspec.strip_prefix('^')));
        let is_excluded = |update: &Update| {
            let name = format!("{BRANCHES}{}", update.branch.as_deref().unwrap_or_default());
            excluded.iter().any(|pattern| Refspec::parse(pattern).target_of(&name).is_some())
        };
        let mut updates = Vec::new();
        for refspec in refspecs.iter().filter(|refspec| !refspec.starts_with('^')) {
            let refspec = Refspec::parse(refspec);
            match (refspec.source, refspec.target) {
                ("", Some("")) => updates.extend(self.matching(refspec.is_forced, prunes)),
                ("", Some(target)) => updates.push(self.deletion(target)),
                (source, _) if source.contains('*') && !source.starts_with(TAGS) => {
                    updates.extend(self.by_pattern(refspec, prunes))
                }
                _ => updates.push(self.single(refspec)),
            }
        }
        updates.retain(|update| !is_excluded(update));
        updates
    }

    /// The refspecs among the arguments, where `tag NAME` is one.
    fn named_refspecs(&self, mut words: &[&str]) -> Vec<String> {
        let mut refspecs = Vec::new();
        loop {
            let (refspec, rest) = match words {
                [] => return refspecs,
                ["tag", name, rest @ ..] => (format!("{TAGS}{name}"), rest),
                [word, rest @ ..] => (self.mapped(word).unwrap_or_else(|| (*word).to_owned()), rest),
            };
            refspecs.push(refspec);
            words = rest;
        }
    }

    /// The refspec that the configuration makes of a branch's bare name. It may lead to another name.
    fn mapped(&self, word: &str) -> Option<String> {
        let branch = branch_in(word).filter(|branch| self.git.has_ref(BRANCHES, branch))?;
        for configured in self.git.config_values(&self.remote_key("push")) {
            let refspec = Refspec::parse(&configured);
            if let Some(target) = refspec.target.and(refspec.target_of(&format!("{BRANCHES}{branch}"))) {
                return Some(format!("{}{word}:{target}", if refspec.is_forced { "+" } else { "" }));
            }
        }
        let follows_upstream = matches!(self.mode().as_str(), "upstream" | "tracking");
        let upstream =
            self.git.config_value(&format!("branch.{branch}.merge")).filter(|_| follows_upstream)?;
        Some(format!("{word}:{upstream}"))
    }

    /// What `push.default` makes of a push that names nothing; `None` if git refuses it.
    fn default_refspec(&self) -> Option<String> {
        let mode = self.mode();
        let branch = match (mode.as_str(), self.git.current_branch()) {
            ("nothing", _) => return None,
            ("matching", _) => return Some(":".to_owned()),
            (_, Some(branch)) if text::is_known(&branch) && self.git.shared_repository().is_some() => branch,
            _ => return Some("HEAD".to_owned()),
        };
        let own = format!("{BRANCHES}{branch}");
        let is_same_remote = self.remote() == self.fetch_remote(Some(&branch));
        let upstream = self.git.config_value(&format!("branch.{branch}.merge"));
        let upstream = upstream.or_else(|| self.may_get_upstream().then(|| own.clone()));
        let target = match mode.as_str() {
            "upstream" | "tracking" => upstream.filter(|_| is_same_remote)?,
            "simple" if is_same_remote => upstream.filter(|upstream| *upstream == own)?,
            _ => own,
        };
        Some(format!("HEAD:{target}"))
    }

    fn mode(&self) -> String {
        self.git.config_value("push.default").unwrap_or_else(|| "simple".to_owned())
    }

    /// Whether a branch without an upstream gets one, from this push or perhaps from an unknown program.
    fn may_get_upstream(&self) -> bool {
        self.git.is_configured_on("push.autoSetupRemote") || self.git.follows_unknown_program()
    }

    fn single(&self, Refspec { source, target, is_forced }: Refspec) -> Update {
        let is_tag = source.starts_with(TAGS) || self.git.has_ref(TAGS, source);
        let branch = match target {
            // A short name that the remote lacks becomes a ref of the source's kind.
            Some(target) if is_tag && !target.starts_with(BRANCHES) => {
                branch_in(target).filter(|branch| self.remote_has(branch))
            }
            Some(target) => branch_in(target),
            None if is_head(source) => self.git.current_branch().and_then(|branch| branch_in(&branch)),
            None if is_tag || self.git.has_ref(REMOTE_BRANCHES, source) => None,
            None => branch_in(source),
        };
        Update { branch, source: Some(source.to_owned()), is_forced }
    }

    fn deletion(&self, name: &str) -> Update {
        let is_tag = self.git.names_tag(name) && !self.remote_has(name);
        Update { branch: branch_in(name).filter(|_| !is_tag), source: None, is_forced: true }
    }

    /// The refspec `:`, which sends each branch that both sides have.
    fn matching(&self, is_forced: bool, prunes: bool) -> Vec<Update> {
        let all = Refspec { source: "refs/heads/*", target: None, is_forced };
        let mut updates = self.by_pattern(all, prunes);
        let theirs = self.remote_branches();
        updates.retain(|update| update.branch.as_ref().is_none_or(|branch| theirs.contains(branch)));
        updates
    }

    fn by_pattern(&self, refspec: Refspec, prunes: bool) -> Vec<Update> {
        let is_forced = refspec.is_forced;
        if self.git.shared_repository().is_none() {
            return vec![Update::to_unknown_ref(is_forced)];
        }
        let kind = if refspec.source.starts_with(REMOTE_BRANCHES) { REMOTE_BRANCHES } else { BRANCHES };
        let ours = self.git.refs_under(kind);
        let mut updates = Vec::new();
        for name in &ours {
            if let Some(target) = refspec.target_of(name) {
                let source = name.strip_prefix(BRANCHES).unwrap_or(name).to_owned();
                updates.push(Update { branch: branch_in(&target), source: Some(source), is_forced });
            }
        }
        for branch in if prunes { self.remote_branches() } else { BTreeSet::new() } {
            let source = refspec.reversed().target_of(&format!("{BRANCHES}{branch}"));
            if source.is_some_and(|source| !ours.contains(&source)) {
                updates.push(Update { branch: Some(branch), source: None, is_forced: true });
            }
        }
        updates
    }

    /// The branches that the remote had when it was last fetched or pushed to.
    fn remote_branches(&self) -> BTreeSet<String> {
        let prefix = format!("{REMOTE_BRANCHES}{}/", self.remote());
        let names = self.git.refs_under(&prefix);
        names.iter().filter_map(|name| name.strip_prefix(&prefix)).map(str::to_owned).collect()
    }

    fn remote_has(&self, branch: &str) -> bool {
        self.git.has_ref(REMOTE_BRANCHES, &format!("{}/{branch}", self.remote()))
    }

    fn remote_key(&self, name: &str) -> String {
        format!("remote.{}.{name}", self.remote())
    }

    fn remote(&self) -> &str {
        self.options.first().or(self.options.value(["repo"])).unwrap_or_else(|| {
            self.remote.get_or_init(|| {
                let branch = self.git.current_branch();
                let own = branch
                    .as_ref()
                    .and_then(|name| self.git.config_value(&format!("branch.{name}.pushRemote")));
                let configured = own.or_else(|| self.git.config_value("remote.pushDefault"));
                configured.unwrap_or_else(|| self.fetch_remote(branch.as_deref()))
            })
        })
    }

    /// The remote that `branch` pulls from: its own, or else the only one, or else `origin`.
    fn fetch_remote(&self, branch: Option<&str>) -> String {
        let own = branch.and_then(|branch| self.git.config_value(&format!("branch.{branch}.remote")));
        own.unwrap_or_else(|| {
            let configured = self.git.configured();
            let remotes =
                configured.iter().filter_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".url"));
            match Vec::from_iter(remotes)[..] {
                [only] => only.to_owned(),
                _ => "origin".to_owned(),
            }
        })
    }
}
