//! The subcommands that change the files of a work tree.

use super::{Git, history, refs};
use crate::shell::disk::PathKind;
use crate::shell::options::{Names, Options};
use crate::shell::programs::patch;
use crate::shell::text::{self, ANYTHING};
use crate::shell::{HistoryChange, WriteKind};

pub fn add(git: &mut Git) {
    git.known_options();
    git.call.print(ANYTHING);
}

pub fn restore(git: &mut Git) {
    let options = git.known_options();
    let is_staged = options.has(["S", "staged"]);
    if is_staged && !options.has(["W", "worktree"]) {
        return;
    }
    if options.has(["pathspec-from-file"]) {
        return git.change_paths(&["."]);
    }
    let source = options.value(["s", "source"]).or(is_staged.then_some("HEAD"));
    git.restore_paths(options.paths_after(0), source, !options.has(["overlay"]));
}

/// `reset`, `read-tree` and `checkout-index`.
pub fn reset(git: &mut Git) {
    let options = if git.verb == "reset" { git.known_options() } else { git.options(["prefix"]) };
    if git.verb == "reset" && options.operands == [history::UNATTACHED_COMMIT] {
        git.commit();
    }
    if git.verb == "reset" {
        refs::reset(git, &options);
    }
    match (git.verb, options.value(["prefix"])) {
        ("checkout-index", Some(prefix)) => git.call.write(prefix, WriteKind::Within),
        (verb, _) if verb == "checkout-index" || options.has(["hard", "merge", "keep", "u"]) => {
            git.change_tree();
            if verb != "checkout-index" || (options.has(["a", "all"]) && options.has(["f", "force"])) {
                git.discard();
            }
        }
        _ => {}
    }
}

pub fn stash(git: &mut Git) {
    let options = git.known_options();
    match (options.dashes, &options.operands[..]) {
        (Some(0), paths @ [_, ..]) | (_, ["push", paths @ ..]) if !paths.is_empty() => {
            git.restore_paths(paths, Some("HEAD"), true)
        }
        (_, ["drop" | "clear", ..]) => git.change_history(HistoryChange::DropStashes),
        (_, ["list" | "show", ..]) => git.call.only_reports(),
        (_, ["create" | "store", ..]) => git.call.print(ANYTHING),
        (_, ["branch", name, ..]) => {
            git.change_tree();
            git.discard();
            git.remember_branch(name, None, &options);
            git.switch_to(name);
        }
        (_, ["pop" | "apply", ..]) => git.change_tree(),
        _ => {
            git.change_tree();
            if !options.has(["pathspec-from-file"]) {
                git.discard();
            }
        }
    }
}

pub fn clean(git: &mut Git) {
    let options = git.known_options();
    if options.has(["n", "dry-run"]) {
        return git.call.only_reports();
    }
    if git.is_sweeping(options.paths_after(0)) {
        git.discard();
    }
    let mut flags = short_flags(&options, ["d", "x", "X"]);
    // Forced twice, it takes nested repositories too.
    flags.extend(std::iter::repeat_n("-f".to_owned(), options.count(["f", "force"])));
    flags.extend(options.values(["e", "exclude"]).iter().map(|pattern| format!("--exclude={pattern}")));
    let ask = || {
        let repository = git.call.machine.disk.repository_to_ask(&git.root()?)?;
        repository.cleaned(git.call.scope.cwd.as_deref()?, &flags, &options.operands)
    };
    let doomed = if git.args.iter().all(|arg| text::is_known(arg)) { ask() } else { None };
    match doomed {
        Some(paths) => paths.iter().for_each(|path| git.call.machine.write(Some(path), WriteKind::Remove)),
        None => git.change_paths(options.paths_after(0)),
    }
}

/// Those of `letters` that were given, to be passed on to git. Nothing else that a command says is.
pub fn short_flags(options: &Options, letters: impl Names) -> Vec<String> {
    letters
        .as_ref()
        .iter()
        .filter(|&&letter| options.has([letter]))
        .map(|letter| format!("-{letter}"))
        .collect()
}

pub fn apply(git: &mut Git) {
    let options = git.options(["p", "C", "directory", "exclude", "include", "whitespace"]);
    git.call.only_reads = options.has(["check", "stat", "numstat", "summary"]) && !options.has(["apply"]);
    if git.call.only_reads || options.has(["cached"]) {
        return git.call.print(ANYTHING);
    }
    let diff = git.call.read(&options.operands);
    git.call.scope = git.call.scope.at(git.tree());
    if let Some(folder) = options.value(["directory"]) {
        git.call.enter(folder);
    }
    patch::apply_diff(git.call, &diff, options.value(["p"]).unwrap_or("1").parse().ok());
}

pub fn remove_or_move(git: &mut Git) {
    let options = git.known_options();
    if options.has(["n", "dry-run", "cached"]) {
        return;
    }
    if git.verb == "mv" {
        return git.call.start(&[&["mv", "--"], &options.operands[..]].concat());
    }
    // Without force, git refuses a file that has been edited.
    if options.has(["f", "force"]) && git.is_sweeping(&options.operands) {
        git.discard();
    }
    for name in &options.operands {
        if git.call.entry_kind(name).exists() {
            git.call.write(name, WriteKind::Remove)
        } else {
            git.remove_matching(name)
        }
    }
}

pub fn merge_file(git: &mut Git) {
    let options = git.options(["L"]);
    if let Some(name) = options.first()
        && !options.has(["p", "stdout"])
    {
        git.call.write(name, WriteKind::File);
    }
}

/// `submodule`, `sparse-checkout` and `bisect`.
pub fn rearrange(git: &mut Git) {
    let has_no_modules = |git: &Git| {
        git.tree()
            .is_some_and(|tree| git.call.machine.disk.kind(&tree.join(".gitmodules")) == PathKind::Missing)
    };
    match git.options([]).operands[..] {
        [] | ["status" | "summary" | "list" | "log", ..] => git.call.only_reports(),
        ["sync", ..] => git.call.print(ANYTHING),
        ["init", ..] if git.verb == "submodule" => {}
        ["update"] if has_no_modules(git) => {}
        // Nothing is checked out until a good and a bad commit are known.
        ["start"] | ["start", _] => {}
        _ => {
            git.change_tree();
            if git.verb == "bisect" {
                git.discard();
            }
            git.call.may_do_anything();
        }
    }
}

pub fn lfs(git: &mut Git) {
    if let ["track" | "untrack", _, ..] = git.options([]).operands[..] {
        git.call.output(".gitattributes");
    }
    git.call.may_do_anything();
}
