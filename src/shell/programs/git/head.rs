//! The subcommands that move HEAD, and what the names given to them stand for.

use super::{Git, queries, refs};
use crate::git::refs::{BRANCHES, REMOTE_BRANCHES, TAGS};
use crate::shell::Effect;
use crate::shell::git_state::Checkout;
use crate::shell::options::Options;
use crate::shell::text::{self, ANYTHING};

/// The options of `checkout` and `switch` whose value is a branch to make.
const CREATING: [&str; 7] = ["b", "B", "c", "C", "create", "force-create", "orphan"];
/// The options with which a switch still carries the user's edits over, and lands on the branch itself.
const HARMLESS: [&str; 6] = ["q", "quiet", "progress", "no-progress", "guess", "no-guess"];
/// Endings after which a revision still names its branch's tip.
const SAME_TIP: [&str; 7] = ["^0", "~0", "^{commit}", "^{}", "@{0}", "@{u}", "@{upstream}"];

pub fn checkout(git: &mut Git) {
    let options = git.known_options();
    let revisions = options.dashes.unwrap_or_else(|| match options.operands[..] {
        [] => 0,
        [first, ..] => usize::from(options.has(CREATING) || !git.is_path(first)),
    });
    let paths = options.after(revisions);
    if !paths.is_empty() {
        let source = options.first().filter(|_| revisions > 0);
        git.restore_paths(paths, source, options.has(["no-overlay"]));
    } else if options.has(["p", "patch"]) {
        git.change_tree();
        git.discard();
    } else if options.has(["pathspec-from-file"]) {
        git.change_tree();
    } else {
        move_head(git, &options);
    }
}

pub fn switch(git: &mut Git) {
    let options = git.known_options();
    if options.has(["orphan"]) {
        git.change_tree();
        git.discard();
    }
    move_head(git, &options);
}

/// What `switch` does, and `checkout` when it is given no paths.
fn move_head(git: &mut Git, options: &Options) {
    let start = options.first().map(|name| git.branch_named(name));
    let stays = options
        .first()
        .is_none_or(|name| matches!(name, "HEAD" | "@") || Some(name) == git.current_branch().as_deref());
    let is_forced = options.has(["f", "force", "discard-changes"]);
    if !stays || is_forced {
        git.change_tree();
        git.discard();
    }
    if let Some(branch) = options.value(["B", "C", "force-create"]) {
        git.set_branch(branch, Some(options.first().unwrap_or("HEAD")));
    }
    let keeps_edits = options.count(HARMLESS) == options.given().len();
    if let Some(branch) = options.value(CREATING).or(start.as_deref()) {
        git.note_switch(branch, keeps_edits);
    }
    if let Some(checkout) = landing(git, options, options.first()) {
        git.remember_checkout(checkout);
    }
}

/// Where HEAD is once `start` is checked out; `None` if it stays. A branch that this makes is remembered.
pub fn landing(git: &mut Git, options: &Options, start: Option<&str>) -> Option<Checkout> {
    let on_branch = |name: &str| Some(Checkout { name: name.to_owned(), is_detached: false });
    if let Some(branch) = options.value(CREATING) {
        git.remember_branch(branch, start, options);
        return on_branch(branch);
    }
    let detaches = options.has(["d", "detach"]);
    let Some(start) = start.filter(|name| !matches!(*name, "HEAD" | "@")) else {
        let name = git.checked_out(0).map_or("HEAD".to_owned(), |checkout| checkout.name);
        return detaches.then_some(Checkout { name, is_detached: true });
    };
    let name = git.branch_named(start);
    if options.has(["t", "track", "no-track"]) {
        git.remember_branch(&name, Some(start), options);
        return on_branch(&name);
    }
    if detaches || !git.names_branch(start) {
        return Some(Checkout { name, is_detached: true });
    }
    if !git.has_ref(BRANCHES, &name) {
        if git.is_failed_alternative(&name) {
            return None;
        }
        // Git makes the branch from the remote's one of that name.
        git.remember_branch(&name, Some(&format!("origin/{name}")), options);
    }
    on_branch(&name)
}

pub fn branch(git: &mut Git) {
    let options = git.known_options();
    let edits = options.has([
        "d",
        "D",
        "delete",
        "m",
        "M",
        "move",
        "c",
        "C",
        "copy",
        "u",
        "set-upstream-to",
        "unset-upstream",
        "edit-description",
    ]);
    git.call.only_reads = !edits && (options.operands.is_empty() || options.has(refs::NOT_CREATING));
    refs::branch(git, &options);
    match options.operands[..] {
        [new] if options.has(["m", "M", "move"]) => git.switch_to(new),
        [old, new] if options.has(["m", "M", "move"]) && git.current_branch().as_deref() == Some(old) => {
            git.switch_to(new)
        }
        _ if options.has(["show-current"]) => git.print_found(Git::current_branch),
        [] => queries::list_refs(git),
        _ if options.has(["l", "list"]) => queries::list_refs(git),
        _ => git.call.print(ANYTHING),
    }
}

pub fn symbolic_ref(git: &mut Git) {
    let options = git.options(["m"]);
    git.call.only_reads = options.operands.len() == 1 && !options.has(["d", "delete"]);
    match options.operands[..] {
        ["HEAD", target] => {
            let branch = target.trim_start_matches(BRANCHES);
            if git.current_branch().as_deref() != Some(branch) {
                git.discard();
            }
            git.switch_to(branch);
        }
        [name] => git.print_found(|git| git.ref_behind(name, options.has(["short"]))),
        _ => {}
    }
}

/// The number in `@{-2}`, for which `-` is short.
fn switches_back(name: &str) -> Option<usize> {
    if name == "-" { Some(1) } else { name.strip_prefix("@{-")?.strip_suffix('}')?.parse().ok() }
}

impl Git<'_, '_, '_> {
    /// Moves HEAD onto `branch` as part of something more than a plain switch.
    pub(super) fn switch_to(&mut self, branch: &str) {
        self.note_switch(branch, false);
        self.remember_checkout(Checkout { name: branch.to_owned(), is_detached: false });
    }

    /// Moves HEAD to `revision` as part of a rebase.
    pub(super) fn check_out(&mut self, revision: &str) {
        let name = self.branch_named(revision);
        self.note_switch(&name, false);
        if let Some(checkout) = landing(self, &Options::default(), Some(revision)) {
            if self.current_branch() != Some(name) {
                self.discard();
            }
            self.remember_checkout(checkout);
        }
    }

    fn remember_checkout(&mut self, checkout: Checkout) {
        if let Some(root) = self.root() {
            self.call.machine.disk.git.checkouts.entry(root).or_default().push(checkout);
        }
    }

    fn note_switch(&mut self, branch: &str, keeps_edits: bool) {
        if !text::is_known(branch) {
            self.call.machine.unknown("a switch to a branch that is not known");
        } else if !matches!(branch, "HEAD" | "@") {
            let repo = self.repo();
            self.call.machine.note(Effect::Switch { repo, branch: branch.to_owned(), keeps_edits });
        }
    }

    /// The branch that HEAD is on by now; `None` if it is detached.
    pub(super) fn current_branch(&self) -> Option<String> {
        self.checked_out(0).filter(|checkout| !checkout.is_detached).map(|checkout| checkout.name)
    }

    /// Whether an earlier part of the command has moved HEAD.
    pub(super) fn has_switched(&self) -> bool {
        self.root().is_some_and(|root| self.call.machine.disk.git.checkouts.contains_key(&root))
    }

    /// What was checked out `back` switches ago, counting those earlier in the command.
    pub(super) fn checked_out(&self, back: usize) -> Option<Checkout> {
        let checkouts =
            self.call.machine.disk.git.checkouts.get(&self.root()?).map_or(&[][..], Vec::as_slice);
        match back.checked_sub(checkouts.len()) {
            None => checkouts.iter().nth_back(back).cloned(),
            Some(0) => Some(Checkout { name: self.repository()?.branch()?, is_detached: false }),
            Some(back) => {
                let name = self.repository()?.earlier_checkout(back)?;
                Some(Checkout { is_detached: !self.has_ref(BRANCHES, &name), name })
            }
        }
    }

    /// Whether checking out `revision` puts HEAD on a branch. Any spelling but the bare name detaches it.
    fn names_branch(&self, revision: &str) -> bool {
        if let Some(back) = switches_back(revision) {
            return self.checked_out(back).is_some_and(|checkout| !checkout.is_detached);
        }
        let is_commit = revision.contains(['~', '^'])
            || revision.ends_with("_HEAD")
            || (revision.len() >= 7 && revision.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let is_other_ref = || self.branch_named(revision) != revision || self.has_ref(TAGS, revision);
        self.has_ref(BRANCHES, revision) || !(is_commit || is_other_ref())
    }

    /// Whether a switch to the missing `branch` leaves HEAD where an earlier one has put it, as the second
    /// does in `git switch main || git switch master`.
    fn is_failed_alternative(&self, branch: &str) -> bool {
        let may_have_come =
            self.follows_unknown_program() || self.records().is_some_and(|records| records.has_fetched);
        let ending = format!("/{branch}");
        self.has_switched()
            && text::is_known(branch)
            && !may_have_come
            && self.repository().is_some()
            && !self.refs_under(REMOTE_BRANCHES).iter().any(|name| name.ends_with(&ending))
    }

    /// The ref that a symbolic one points to.
    pub(super) fn ref_behind(&self, name: &str, short: bool) -> Option<String> {
        let full = match name {
            "HEAD" => format!("refs/heads/{}", self.current_branch()?),
            _ => self
                .repository()?
                .symbolic_ref(&format!("refs/remotes/{}", name.trim_start_matches("refs/remotes/")))?,
        };
        if short { full.splitn(3, '/').last().map(str::to_owned) } else { Some(full) }
    }

    /// The branch at whose tip `revision` lies, as far as its spelling shows.
    pub(super) fn branch_named(&self, revision: &str) -> String {
        let name = SAME_TIP.iter().fold(revision, |name, suffix| name.strip_suffix(suffix).unwrap_or(name));
        let branch = match switches_back(name) {
            Some(back) => self.checked_out(back).map(|checkout| checkout.name),
            None => self.branch_of_ref(name),
        };
        branch.unwrap_or_else(|| ANYTHING.to_owned())
    }

    /// Takes `refs/heads/`, a remote's name and the like off a ref.
    fn branch_of_ref(&self, name: &str) -> Option<String> {
        let name = name.strip_prefix("refs/").unwrap_or(name);
        let name = name.strip_prefix("remotes/").unwrap_or(name);
        match name.split_once('/').unwrap_or(("", name)) {
            ("", remote @ "origin") | (remote @ ("origin" | "upstream"), "HEAD") => {
                let default = self.ref_behind(&format!("{remote}/HEAD"), true)?;
                Some(default.split_once('/')?.1.to_owned())
            }
            ("", "") => None,
            ("heads" | "", branch) => Some(branch.to_owned()),
            (remote, branch) if self.is_remote(remote) => Some(branch.to_owned()),
            _ => Some(name.to_owned()),
        }
    }

    pub(super) fn is_remote(&self, name: &str) -> bool {
        matches!(name, "origin" | "upstream")
            || self.shared_repository().is_some_and(|repository| repository.has_remote(name))
    }

    /// Whether `git checkout NAME` takes the name for a path. A ref comes first.
    pub(super) fn is_path(&self, name: &str) -> bool {
        let is_ref = |repository: crate::git::Repository| {
            ["heads", "tags", "remotes", "remotes/origin"]
                .iter()
                .any(|kind| repository.has_ref(&format!("refs/{kind}/{name}")))
        };
        let cannot_be_ref = name.starts_with(['.', '/', ':']) || name.contains(['*', '?']);
        cannot_be_ref || (self.call.kind(name).exists() && !self.repository().is_some_and(is_ref))
    }
}
