//! The subcommands that move or delete refs, expire their logs or prune objects.

use super::history::UNATTACHED_COMMIT;
use super::{Git, queries};
use crate::git::refs::{BRANCHES, STASH, TAGS};
use crate::shell::disk::PathChange;
use crate::shell::options::Options;
use crate::shell::text::{self, ANYTHING};
use crate::shell::{Effect, HistoryChange, Repo};

pub const UNKNOWN_REFS: &str = "a change to refs that are not known";
/// The options with which `git branch` lists or configures, and so takes its operands for no new branch.
pub const NOT_CREATING: [&str; 18] = [
    "l",
    "list",
    "a",
    "all",
    "r",
    "remotes",
    "v",
    "verbose",
    "contains",
    "no-contains",
    "merged",
    "no-merged",
    "points-at",
    "u",
    "set-upstream-to",
    "unset-upstream",
    "edit-description",
    "show-current",
];
/// Likewise for `git tag`.
const NOT_TAGGING: [&str; 10] =
    ["l", "list", "n", "v", "verify", "contains", "no-contains", "merged", "no-merged", "points-at"];
/// For how long `git gc` keeps unreachable objects, unless it is told otherwise.
const GRACE_DAYS: u64 = 14;

/// What `git branch` does to refs.
pub fn branch(git: &mut Git, options: &Options) {
    let is_forced = options.has(["D", "f", "force"]);
    if options.has(["d", "D", "delete"]) {
        // Without force, git itself refuses a branch that is not merged.
        if is_forced && !options.has(["r", "remotes"]) {
            options.operands.iter().for_each(|name| git.set_branch(name, None));
        } else if !options.has(["r", "remotes"]) {
            options.operands.iter().for_each(|name| git.remember_ref(format!("{BRANCHES}{name}"), false));
        }
    } else if options.has(["m", "M", "move", "c", "C", "copy"]) {
        rename_or_copy(git, options);
    } else if options.has(["u", "set-upstream-to", "unset-upstream"]) {
        let upstream = options.value(["u", "set-upstream-to"]).map(|name| git.upstream_named(name));
        if let Some(branch) = options.first().map(str::to_owned).or_else(|| git.current_branch()) {
            git.set_upstream(&branch, upstream);
        }
    } else if let Some(name) = options.first()
        && !options.has(NOT_CREATING)
        && (is_forced || !git.has_older_branch(name))
    {
        git.set_branch(name, Some(options.after(1).first().unwrap_or(&"HEAD")));
        git.remember_branch(name, options.after(1).first().copied(), options);
    }
}

fn rename_or_copy(git: &mut Git, options: &Options) {
    let (old, new) = match options.operands[..] {
        [new] => (git.current_branch(), new),
        [old, new] => (Some(old.to_owned()), new),
        _ => return,
    };
    let Some(old) = old.filter(|old| old != new) else { return };
    if options.has(["M", "C", "f", "force"]) || !git.has_older_branch(new) {
        git.set_branch(new, Some(&old));
        git.set_upstream(new, git.upstream_of(&old));
        if options.has(["m", "M", "move"]) {
            git.set_branch(&old, None);
        }
    }
}

pub fn tag(git: &mut Git) {
    let options = git.known_options();
    let full = |name: &str| format!("{TAGS}{name}");
    match options.operands[..] {
        _ if options.has(["d", "delete"]) => {
            options.operands.iter().for_each(|name| git.set_ref(&full(name), None))
        }
        [name, ref target @ ..] if !options.has(NOT_TAGGING) => {
            let exists = || git.repository().is_some_and(|repository| repository.has_ref(&full(name)));
            let target = target.first().unwrap_or(&"HEAD");
            if options.has(["f", "force"]) || (text::is_known(name) && text::is_known(target) && !exists()) {
                git.set_ref(&full(name), Some(target));
            }
        }
        _ => {
            git.call.only_reads = true;
            queries::list_refs(git);
        }
    }
}

/// `pack-refs`, which `gc` does too.
pub fn pack(git: &mut Git) {
    if let Some(repository) = git.repository() {
        git.change_history(HistoryChange::PackRefs);
        git.call.machine.disk.put(&repository.packed_refs_file(), PathChange::File(ANYTHING.to_owned()));
    }
}

/// `git reset COMMIT`, which moves the current branch.
pub fn reset(git: &mut Git, options: &Options) {
    if let [revision] = options.operands[..]
        && options.dashes != Some(0)
        && !options.has(["p", "patch"])
        && !matches!(revision, "HEAD" | "@")
        && revision != UNATTACHED_COMMIT
        && !git.is_path(revision)
    {
        git.set_ref("HEAD", Some(revision));
    }
}

pub fn update_ref(git: &mut Git) {
    let options = git.options(["m"]);
    match options.operands[..] {
        _ if options.has(["stdin"]) => git.call.machine.unknown(UNKNOWN_REFS),
        ["HEAD", ..] if options.has(["no-deref"]) => {}
        [name, ..] if options.has(["d"]) => git.set_ref(name, None),
        [name, target, ..] if target.bytes().all(|digit| digit == b'0') => git.set_ref(name, None),
        [name, target, ..] if target != UNATTACHED_COMMIT => git.set_ref(name, Some(target)),
        _ => {}
    }
}

/// A forced refspec can overwrite a local branch, with a commit that only the remote knows.
pub fn fetch(git: &mut Git) {
    let options = git.options(["depth", "j", "jobs", "o", "upload-pack"]);
    let overwrites_branch = |refspec: &&str| {
        let is_forced = refspec.starts_with('+') || options.has(["f", "force"]);
        let target = refspec.split_once(':').map(|(_, target)| target);
        is_forced && target.is_some_and(|name| name.starts_with(BRANCHES) || !name.starts_with("refs/"))
    };
    if options.after(1).iter().any(overwrites_branch) {
        git.call.machine.unknown(UNKNOWN_REFS);
    }
    git.change_records(|records| records.has_fetched = true);
    git.call.print(ANYTHING);
}

pub fn reflog(git: &mut Git) {
    let options = git.options(["expire", "expire-unreachable"]);
    git.call.only_reads = !matches!(options.first(), Some("delete" | "drop" | "expire" | "write"));
    let names_stash = |name: &&str| matches!(name.split('@').next(), Some("stash" | STASH));
    let reaches_stash = options.has(["all"]) || options.after(1).iter().any(names_stash);
    let drops = match options.first() {
        Some("delete" | "drop") => true,
        // Stashes never expire unless a time is given.
        Some("expire") => options.values(["expire", "expire-unreachable"]).into_iter().any(expires),
        _ => false,
    };
    if drops && reaches_stash && !options.has(["n", "dry-run"]) {
        git.change_history(HistoryChange::DropStashes);
    }
    git.call.print(ANYTHING);
}

/// `gc` and `maintenance`. Left to their defaults, they keep stashes, and other objects for two weeks.
pub fn collect_garbage(git: &mut Git) {
    let options = git.options([]);
    pack(git);
    let prune_time = options.value(["prune"]).or(git.setting("gc.pruneExpire"));
    if options.last_of(["prune", "no-prune"]) != Some("no-prune") && prune_time.is_some_and(is_early) {
        git.change_history(HistoryChange::Prune);
    }
    if git.setting("gc.refs/stash.reflogExpire").is_some_and(expires) {
        git.change_history(HistoryChange::DropStashes);
    }
    git.call.print(ANYTHING);
}

pub fn prune(git: &mut Git) {
    let options = git.options(["expire"]);
    if !options.has(["n", "dry-run"]) && options.value(["expire"]).is_none_or(is_early) {
        git.change_history(HistoryChange::Prune);
    }
    git.call.print(ANYTHING);
}

pub fn repack(git: &mut Git) {
    let options = git.options(["cruft-expiration", "unpack-unreachable"]);
    if options.has(["d"])
        && options.values(["cruft-expiration", "unpack-unreachable"]).into_iter().any(is_early)
    {
        git.change_history(HistoryChange::Prune);
    }
    git.call.print(ANYTHING);
}

fn expires(time: &str) -> bool {
    !matches!(time, "never" | "false")
}

/// Whether a time such as `now` or `3.days.ago` takes objects that git would keep by default.
fn is_early(time: &str) -> bool {
    let mut words = time.split(['.', ' ']);
    let count: u64 = words.next().and_then(|count| count.parse().ok()).unwrap_or(0);
    let days = match words.next().unwrap_or_default().trim_end_matches('s') {
        "day" => 1,
        "week" => 7,
        "month" => 30,
        "year" => 365,
        _ => 0,
    };
    expires(time) && count.saturating_mul(days) < GRACE_DAYS
}

impl<'g> Git<'g, '_, '_> {
    /// The value that `-c` gives to `key`.
    fn setting(&self, key: &str) -> Option<&'g str> {
        let mut settings = self.settings.iter().filter_map(|setting| setting.split_once('='));
        settings.rfind(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    pub(super) fn change_history(&mut self, change: HistoryChange) {
        match self.repo() {
            Repo::Unknown => self.call.machine.unknown("a change to a repository that is not known"),
            repo => self.call.machine.note(Effect::History { repo, change }),
        }
    }

    /// Points a branch at the revision `target`, or without one deletes it.
    pub(super) fn set_branch(&mut self, name: &str, target: Option<&str>) {
        let name = if name.starts_with("@{-") { &self.branch_named(name) } else { name };
        self.set_ref(&format!("{BRANCHES}{name}"), target);
    }

    fn set_ref(&mut self, name: &str, target: Option<&str>) {
        let name = self.with_head_resolved(name);
        let target = target.map(|target| self.with_head_resolved(target));
        self.remember_ref(name.clone(), target.is_some());
        if text::is_known(&name) && target.as_deref().is_none_or(text::is_known) {
            self.change_history(HistoryChange::SetRef { name, target });
        } else {
            self.call.machine.unknown(UNKNOWN_REFS);
        }
    }

    /// `revision` with HEAD replaced by the branch that it is on by now, since earlier parts of the command
    /// may have moved it.
    fn with_head_resolved(&self, revision: &str) -> String {
        let steps =
            revision.strip_prefix("HEAD").filter(|rest| rest.is_empty() || rest.starts_with(['~', '^']));
        let resolved =
            steps.and_then(|steps| Some(format!("{BRANCHES}{}{steps}", self.checked_out(0)?.name)));
        resolved.unwrap_or_else(|| revision.to_owned())
    }

    /// Whether the branch was there before the command.
    pub(super) fn has_older_branch(&self, name: &str) -> bool {
        self.repository().is_some_and(|repository| repository.has_ref(&format!("{BRANCHES}{name}")))
    }

    /// Whether `name` is a tag, or was one before the command.
    pub(super) fn names_tag(&self, name: &str) -> bool {
        let was_tag =
            || self.records().is_some_and(|records| records.refs.contains_key(&format!("{TAGS}{name}")));
        self.has_ref(TAGS, name) || was_tag()
    }
}
