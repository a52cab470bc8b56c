//! The subcommands that make commits.

use super::{Git, refs};
use crate::shell::disk::PathKind;

/// Stands for the id of a commit that the command makes, and that is on no branch yet.
pub const UNATTACHED_COMMIT: &str = "…commit";

pub fn commit_tree(git: &mut Git) {
    git.call.print_line(UNATTACHED_COMMIT);
}

pub fn update_ref(git: &mut Git) {
    if let [name, UNATTACHED_COMMIT, ..] = git.options(["m"]).operands[..]
        && (name == "HEAD" || name.strip_prefix("refs/heads/") == git.current_branch().as_deref())
    {
        git.commit();
    }
    refs::update_ref(git);
}

pub fn commit(git: &mut Git) {
    let options = git.options_with_attached(
        [
            "m",
            "message",
            "F",
            "file",
            "C",
            "reuse-message",
            "c",
            "reedit-message",
            "t",
            "template",
            "author",
            "date",
            "fixup",
            "squash",
            "cleanup",
            "trailer",
        ],
        ["S", "u"],
    );
    let is_dry_run = options.last_of(["dry-run", "no-dry-run"]) == Some("dry-run");
    if !is_dry_run && !options.has(["short", "porcelain", "long", "z", "h", "help"]) {
        git.commit();
    }
}

/// `merge`, `pull`, `cherry-pick`, `revert` and `am`.
pub fn integrate(git: &mut Git) {
    let picks = matches!(git.verb, "cherry-pick" | "revert");
    let options = if picks {
        git.options_with_attached(["m", "mainline", "strategy", "X"], ["S"])
    } else {
        git.options_with_attached(
            ["m", "message", "F", "file", "s", "strategy", "X", "strategy-option"],
            ["S"],
        )
    };
    if options.has(["dry-run", "quit", "show-current-patch"])
        || (options.has(["abort"]) && has_nothing_to_abort(git))
    {
        return;
    }
    let keeps_tree = options.value(["s", "strategy"]) == Some("ours")
        || (git.verb == "merge" && options.has(["continue"]));
    if !keeps_tree {
        git.change_tree();
    }
    let stops_short = options.has(["abort", "squash"])
        || (picks && options.has(["n"]))
        || options.last_of(["commit", "no-commit"]) == Some("no-commit")
        || options.last_of(["ff", "no-ff", "ff-only"]) == Some("ff-only");
    if !stops_short {
        git.commit();
    }
}

pub fn rebase(git: &mut Git) {
    let options = git.options_with_attached(
        ["onto", "s", "strategy", "X", "strategy-option", "x", "exec", "C"],
        ["S", "r"],
    );
    if options.has(["quit", "show-current-patch", "edit-todo"])
        || (options.has(["abort"]) && has_nothing_to_abort(git))
    {
        return;
    }
    if let [branch, ..] = options.after(usize::from(!options.has(["root"]))) {
        git.switch_to(&git.branch_named(branch));
    }
    git.change_tree();
    if !options.has(["abort"]) {
        git.commit();
    }
    options.values(["x", "exec"]).iter().for_each(|code| git.call.shell(code, &["sh"]));
}

pub fn subtree(git: &mut Git) {
    if let Some("add" | "merge" | "pull") = git.options(["P", "prefix", "m", "message"]).first() {
        git.change_tree();
        git.commit();
    }
    git.call.may_do_anything();
}

/// Whether there is surely no merge, rebase or the like to abort.
fn has_nothing_to_abort(git: &Git) -> bool {
    let marks = [
        "MERGE_HEAD",
        "CHERRY_PICK_HEAD",
        "REVERT_HEAD",
        "sequencer",
        "rebase-merge",
        "rebase-apply",
        "reftable",
    ];
    let is_missing = |git_dir: &std::path::Path, mark| {
        git.call.machine.disk.kind(&git_dir.join(mark)) == PathKind::Missing
    };
    git.repository()
        .is_some_and(|repository| marks.into_iter().all(|mark| is_missing(&repository.git_dir, mark)))
}
