//! The subcommands that make commits.

use super::Git;

pub fn commit(git: &mut Git) {
    let options = git.options(
        "m message F file C reuse-message c reedit-message t template author date fixup squash cleanup trailer S? u?",
    );
    if !options.has("dry-run short porcelain long z h help") {
        git.commit();
    }
}

/// `merge`, `pull`, `cherry-pick`, `revert` and `am`.
pub fn integrate(git: &mut Git) {
    let picks = matches!(git.verb, "cherry-pick" | "revert");
    let options = git.options(if picks {
        "m mainline strategy X S?"
    } else {
        "m message F file s strategy X strategy-option S?"
    });
    if options.has("dry-run quit show-current-patch") {
        return;
    }
    let keeps_tree =
        options.value("s strategy") == Some("ours") || (git.verb == "merge" && options.has("continue"));
    if !keeps_tree {
        git.change_tree();
    }
    let stops_short = options.has("abort squash")
        || (picks && options.has("n"))
        || options.last_of("commit no-commit") == Some("no-commit")
        || options.last_of("ff no-ff ff-only") == Some("ff-only");
    if !stops_short {
        git.commit();
    }
}

pub fn rebase(git: &mut Git) {
    let options = git.options("onto s strategy X strategy-option x exec C S? r?");
    if options.has("quit show-current-patch edit-todo") {
        return;
    }
    if let [branch, ..] = options.after(usize::from(!options.has("root"))) {
        git.switch_to(&git.branch_named(branch));
    }
    git.change_tree();
    if !options.has("abort") {
        git.commit();
    }
    options.values("x exec").iter().for_each(|code| git.call.shell(code, &["sh"]));
}
