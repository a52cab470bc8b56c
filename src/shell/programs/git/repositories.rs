//! The subcommands that make or configure repositories.

use super::{Git, head};
use crate::shell::WriteKind;
use crate::shell::disk::PathChange;
use crate::shell::git_state::{Checkout, SettingChange};
use crate::shell::options::Options;
use crate::shell::text::{self, ANYTHING};

/// `init` and `clone`.
pub fn create(git: &mut Git) {
    let options = git.options([
        "b",
        "branch",
        "initial-branch",
        "o",
        "origin",
        "c",
        "config",
        "depth",
        "reference",
        "template",
        "filter",
        "j",
        "jobs",
        "u",
    ]);
    match (git.verb, &options.operands[..]) {
        ("init", _) => {
            let folder = options.first().unwrap_or(".");
            git.call.make_folders(folder);
            mark_repository(git, folder);
        }
        (_, [_, folder]) => populate(git, folder),
        (_, [source]) => {
            let name = text::base_name(source.trim_end_matches('/').trim_end_matches(".git"));
            populate(git, name.rsplit(':').next().unwrap_or(name));
        }
        _ => {}
    }
}

pub fn worktree(git: &mut Git) {
    let options = git.options(["b", "B", "reason"]);
    match options.operands[..] {
        ["add", folder, ..] => {
            populate(git, folder);
            remember_tree(git, folder, &options);
            if let Some(branch) = options.value(["B"]) {
                git.set_branch(branch, Some(options.after(2).first().unwrap_or(&"HEAD")));
            }
        }
        ["remove", folder] if git.call.kind(folder).exists() => git.call.write(folder, WriteKind::Remove),
        ["remove", name] => {
            // The end of a work tree's path is enough to name it.
            let trees = git.repository().map(|repository| repository.linked_trees()).unwrap_or_default();
            if let Some(tree) = trees.iter().find(|tree| tree.ends_with(name)) {
                git.call.machine.write(Some(tree), WriteKind::Remove);
            }
        }
        ["move", from, to] => git.call.start(&["mv", from, to]),
        ["list", ..] => git.call.only_reports(),
        _ => git.call.print(ANYTHING),
    }
}

/// Lets the rest of the command know the repository and the branch of a new work tree.
fn remember_tree(git: &mut Git, folder: &str, options: &Options) {
    let Some((tree, root)) = git.call.path(folder).zip(git.root()) else { return };
    let start = options.after(2).first().copied();
    let checkout = if start.is_some() || options.has(["b", "B", "d", "detach"]) {
        head::landing(git, options, start)
    } else {
        // The branch is named after the folder.
        let name = text::base_name(folder);
        git.remember_branch(name, None, options);
        Some(Checkout { name: name.to_owned(), is_detached: false })
    };
    let state = &mut git.call.machine.disk.git;
    state.added_trees.insert(tree.clone(), state.older_tree(&root).to_owned());
    state.checkouts.insert(tree, Vec::from_iter(checkout));
}

/// Notes that `folder` is filled with a checkout.
fn populate(git: &mut Git, folder: &str) {
    git.call.write(folder, WriteKind::Within);
    mark_repository(git, folder);
}

/// Lets the rest of the command find a repository in `folder`.
fn mark_repository(git: &mut Git, folder: &str) {
    let dot_git = text::joined(folder, ".git");
    if let Some(path) = git.call.path(&dot_git)
        && !git.call.kind(&dot_git).exists()
    {
        git.call.machine.disk.put(&path, PathChange::Folder);
        git.call.machine.disk.mark_uncertain(&path);
    }
}

pub fn config(git: &mut Git) {
    let options = git.options(["f", "file", "type", "default"]);
    let operands = options.operands.strip_prefix(&["set"]).unwrap_or(&options.operands);
    match (operands, options.value(["f", "file"])) {
        _ if options.has(["get", "get-all", "get-regexp", "l", "list"])
            || matches!(options.first(), Some("get" | "list")) =>
        {
            git.call.only_reads = true;
        }
        (["unset", key], None) => remember_setting(git, key, SettingChange::Unset),
        ([key], None) if options.has(["unset", "unset-all"]) => {
            remember_setting(git, key, SettingChange::Unset)
        }
        ([key], _) if key.contains('.') => {
            git.call.only_reads = !options.has(["unset", "unset-all", "remove-section"]);
        }
        ([_, _], Some(file)) if is_own_config(git, file) => {}
        ([_, _], Some(file)) => git.call.write(file, WriteKind::File),
        ([key, value], None) => {
            let alias = key.strip_prefix("alias.").map(|name| (name.to_owned(), (*value).to_owned()));
            git.call.machine.disk.git.aliases.extend(alias);
            let change = if options.has(["add", "append"]) { SettingChange::Add } else { SettingChange::Set };
            remember_setting(git, key, change((*value).to_owned()));
        }
        _ => {}
    }
    git.call.print(ANYTHING);
}

fn remember_setting(git: &mut Git, key: &str, change: SettingChange) {
    git.change_records(|records| records.settings.push((key.to_owned(), change)));
}

/// Whether `file` is the one that `git config` changes by default.
fn is_own_config(git: &Git, file: &str) -> bool {
    git.repository()
        .is_some_and(|repository| git.call.path(file) == Some(repository.common_dir.join("config")))
}
