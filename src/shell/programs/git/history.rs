//! The subcommands that make commits.

use super::refspec::Refspec;
use super::{Git, push, refs};
use crate::git::refs::BRANCHES;
use crate::shell::disk::PathKind;
use crate::shell::options::Options;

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
    let options = git.known_options();
    if !options.has(["dry-run", "short", "porcelain", "long", "z", "null", "h", "help"]) {
        git.commit();
    }
}

/// `merge`, `pull`, `cherry-pick`, `revert` and `am`.
pub fn integrate(git: &mut Git) {
    let picks = matches!(git.verb, "cherry-pick" | "revert");
    let options = git.known_options();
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
    if options.has(["abort", "skip", "autostash"]) {
        git.discard();
    }
    if git.verb == "pull" {
        git.change_records(|records| records.has_fetched = true);
    }
    let stops_short = options.has(["abort", "squash"])
        || (picks && options.has(["n"]))
        || options.last_of(["commit", "no-commit"]) == Some("no-commit")
        || options.last_of(["ff", "no-ff", "ff-only"]) == Some("ff-only");
    if !stops_short {
        let branch = git.current_branch();
        let pulls_upstream = branch.as_ref().is_some_and(|branch| takes_only_upstream(git, &options, branch));
        git.commit_on(branch, pulls_upstream);
    }
}

/// Whether a pull, a merge or a rebase brings in nothing but the upstream of `branch`. A remote's branch of the
/// same name counts as that, as it does in a fork.
fn takes_only_upstream(git: &Git, options: &Options, branch: &str) -> bool {
    let is_upstream = |remote: &str, name: &str| {
        let is_followed = || {
            git.upstream_of(branch)
                .is_some_and(|upstream| upstream.remote == remote && upstream.branch == name)
        };
        (remote != "." && name == branch) || is_followed()
    };
    let names_upstream = |revision: &&str| {
        let named = git.upstream_named(revision);
        matches!(revision.strip_prefix(branch).unwrap_or(revision), "@{u}" | "@{upstream}" | "HEAD@{u}")
            || is_upstream(&named.remote, &named.branch)
    };
    match (git.verb, &options.operands[..]) {
        _ if options.has([
            "continue",
            "skip",
            "onto",
            "root",
            "i",
            "interactive",
            "x",
            "exec",
            "autosquash",
        ]) =>
        {
            false
        }
        ("pull" | "merge" | "rebase", []) => true,
        ("pull", [remote, refspecs @ ..]) => refspecs.iter().all(|refspec| {
            let source = Refspec::parse(refspec).source;
            is_upstream(remote, source.trim_start_matches(BRANCHES))
                || (*remote == "." && names_upstream(&source))
        }),
        ("merge", revisions) => revisions.iter().all(names_upstream),
        ("rebase", [base, ..]) => names_upstream(base),
        _ => false,
    }
}

pub fn rebase(git: &mut Git) {
    let options = git.known_options();
    if options.has(["quit", "show-current-patch", "edit-todo"])
        || (options.has(["abort"]) && has_nothing_to_abort(git))
    {
        return;
    }
    if let [branch, ..] = options.after(usize::from(!options.has(["root"]))) {
        git.check_out(branch);
    }
    git.change_tree();
    if options.has(["abort", "skip", "autostash"]) {
        git.discard();
    }
    if !options.has(["abort"]) {
        let branch = git.current_branch().or_else(|| git.repository()?.branch_being_rebased());
        let pulls_upstream = branch.as_ref().is_some_and(|branch| takes_only_upstream(git, &options, branch));
        git.commit_on(branch, pulls_upstream);
    }
    options.values(["x", "exec"]).iter().for_each(|code| git.call.shell(code, &["sh"]));
}

pub fn subtree(git: &mut Git) {
    match git.options(["P", "prefix", "m", "message", "b", "branch", "onto", "annotate"]).operands[..] {
        ["add" | "merge" | "pull", ..] => {
            git.change_tree();
            git.commit();
        }
        ["push", _, refspec] => push::subtree(git, refspec),
        _ => {}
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
