//! The subcommands that move HEAD, and what the names given to them stand for.

use super::{Git, queries, refs};
use crate::shell::Effect;
use crate::shell::options::Options;
use crate::shell::text::{self, ANYTHING};

/// The options of `checkout` and `switch` whose value is a branch to make.
const CREATING: [&str; 7] = ["b", "B", "c", "C", "create", "force-create", "orphan"];
/// The options with which a switch still carries the user's edits over, and lands on the branch itself.
const HARMLESS: [&str; 6] = ["q", "quiet", "progress", "no-progress", "guess", "no-guess"];
/// Endings after which a revision still names its branch's tip.
const SAME_TIP: [&str; 7] = ["^0", "~0", "^{commit}", "^{}", "@{0}", "@{u}", "@{upstream}"];

pub fn checkout(git: &mut Git) {
    let options = git.options(["b", "B", "orphan", "conflict", "pathspec-from-file"]);
    let revisions = options.dashes.unwrap_or_else(|| match options.operands[..] {
        [] => 0,
        [first, ..] => usize::from(options.has(CREATING) || !git.is_path(first)),
    });
    let paths = options.after(revisions);
    if !paths.is_empty() {
        git.change_paths(paths);
    } else if options.has(["p", "patch", "pathspec-from-file"]) {
        git.change_tree();
    } else {
        move_head(git, &options);
    }
}

pub fn switch(git: &mut Git) {
    let options = git.options(["c", "C", "create", "force-create", "orphan", "conflict"]);
    if options.has(["orphan"]) {
        git.change_tree();
    }
    move_head(git, &options);
}

/// What `switch` does, and `checkout` when it is given no paths.
fn move_head(git: &mut Git, options: &Options) {
    let start = options.first().map(|name| git.branch_named(name));
    let stays = options
        .first()
        .is_none_or(|name| matches!(name, "HEAD" | "@") || Some(name) == git.current_branch().as_deref());
    if !stays || options.has(["f"]) || options.has_abbreviated(["force", "discard-changes"]) {
        git.change_tree();
    }
    if let Some(branch) = options.value(["B", "C", "force-create"]) {
        git.set_branch(branch, Some(options.first().unwrap_or("HEAD")));
    }
    if let Some(branch) = options.value(CREATING).or(start.as_deref()) {
        let keeps_edits = options.count(HARMLESS) == options.given().len();
        git.note_switch(branch, keeps_edits);
    }
}

pub fn branch(git: &mut Git) {
    let options = git.options([
        "u",
        "set-upstream-to",
        "format",
        "sort",
        "contains",
        "merged",
        "no-merged",
        "points-at",
    ]);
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
        ["HEAD", target] => git.switch_to(target.trim_start_matches("refs/heads/")),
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
    }

    fn note_switch(&mut self, branch: &str, keeps_edits: bool) {
        if let Some(root) = self.root() {
            self.call.machine.disk.switches.entry(root).or_default().push(branch.to_owned());
        }
        if !text::is_known(branch) {
            self.call.machine.unknown("a switch to a branch that is not known");
        } else if !matches!(branch, "HEAD" | "@") {
            let repo = self.repo();
            self.call.machine.note(Effect::Switch { repo, branch: branch.to_owned(), keeps_edits });
        }
    }

    pub(super) fn current_branch(&self) -> Option<String> {
        self.checked_out(0)
    }

    /// What was checked out `back` switches ago, counting those earlier in the command.
    fn checked_out(&self, back: usize) -> Option<String> {
        let switches = self.call.machine.disk.switches.get(&self.root()?).map_or(&[][..], Vec::as_slice);
        match back.checked_sub(switches.len()) {
            None => switches.iter().nth_back(back).cloned(),
            Some(0) => self.repository()?.branch(),
            Some(back) => self.repository()?.earlier_checkout(back),
        }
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
            Some(back) => self.checked_out(back),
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

    fn is_remote(&self, name: &str) -> bool {
        matches!(name, "origin" | "upstream")
            || self.repository().is_some_and(|repository| repository.has_remote(name))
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
