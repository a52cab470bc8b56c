//! The subcommands that report. Their output may name a branch or files, or go into a file.

use super::{Git, tree};
use crate::shell::WriteKind;
use crate::shell::disk::PathKind;
use crate::shell::machine::ShellStatus;
use crate::shell::text::{self, ANYTHING, SOME_NAME};

/// `diff`, `log`, `show`, `archive`, `format-patch` and `bundle`.
pub fn export(git: &mut Git) {
    let options = git.options(["o", "output", "output-directory", "S", "G", "n", "grep", "author"]);
    git.call.only_reads = git.verb != "bundle";
    match (git.verb, &options.operands[..]) {
        ("bundle", ["create", file, ..]) => git.call.output(file),
        ("format-patch", _) if !options.has(["stdout", "output"]) => {
            let folder = options.value(["o", "output-directory"]).unwrap_or(".");
            git.call.write(&text::joined(folder, &format!("{SOME_NAME}.patch")), WriteKind::File);
        }
        _ => options.values(["o", "output"]).iter().for_each(|file| git.call.output(file)),
    }
    if options.has(["quiet", "exit-code"]) {
        git.call.status = ShellStatus::Either;
    }
    git.call.print(if options.has(["name-only"]) { SOME_NAME } else { ANYTHING });
}

/// `remote` and `notes`, which list by default.
pub fn show_or_edit(git: &mut Git) {
    let options = git.options(["m", "message", "F", "file", "t", "ref"]);
    git.call.only_reads = matches!(options.first(), None | Some("show" | "list" | "get-url" | "get-ref"));
    git.call.print(ANYTHING);
}

pub fn hash_object(git: &mut Git) {
    git.call.only_reads = !git.options(["t", "path"]).has(["w"]);
    git.call.print(ANYTHING);
}

pub fn for_each_ref(git: &mut Git) {
    git.options(["format", "sort", "count", "points-at"]);
    git.call.only_reads = true;
    list_refs(git);
}

pub fn rev_parse(git: &mut Git) {
    git.call.only_reads = true;
    // Paths are given in full, which names the same files in either format.
    let args: Vec<_> = git.args.iter().copied().filter(|arg| !arg.starts_with("--path-format=")).collect();
    match args[..] {
        ["--show-toplevel"] => git.print_found(|git| Some(git.tree()?.display().to_string())),
        ["--git-dir" | "--absolute-git-dir"] => {
            git.print_found(|git| Some(git.repository()?.git_dir.display().to_string()))
        }
        ["--git-common-dir"] => {
            git.print_found(|git| Some(git.repository()?.common_dir.display().to_string()))
        }
        ["--git-path", name] if text::is_known(name) => {
            git.print_found(|git| git.call.machine.disk.repository_to_ask(&git.root()?)?.git_path(name))
        }
        ["--abbrev-ref", name] => git.print_found(|git| git.ref_behind(name, true)),
        ["--short", _] | ["HEAD"] => git.call.print_line(SOME_NAME),
        _ => git.call.print(ANYTHING),
    }
}

pub fn grep(git: &mut Git) {
    let options = git.options(["e", "f", "A", "B", "C", "m", "max-depth"]);
    git.call.only_reads = !options.has(["O", "open-files-in-pager"]);
    git.call.status = ShellStatus::Either;
    if !options.has(["l", "L", "name-only", "files-with-matches", "files-without-match"]) {
        return git.call.print(ANYTHING);
    }
    for path in options.paths_after(usize::from(!options.has(["e", "f"]))) {
        match git.call.kind(path) {
            PathKind::File => git.call.print_line(path),
            PathKind::Folder => git.call.print_line(&text::joined(path, SOME_NAME)),
            _ => git.call.print_line(SOME_NAME),
        }
    }
}

pub fn ls_files(git: &mut Git) {
    let options = git.options(["x", "exclude", "X", "exclude-from"]);
    git.call.only_reads = true;
    let mut flags = tree::short_flags(&options, ["c", "o", "m", "d", "i"]);
    let long = ["cached", "others", "modified", "deleted", "ignored", "exclude-standard"];
    flags.extend(long.into_iter().filter(|&name| options.has([name])).map(|name| format!("--{name}")));
    git.print_found(|git| {
        let repository = git.call.machine.disk.repository_to_ask(&git.root()?);
        let cwd = git.call.scope.cwd.as_deref()?;
        let names = repository.and_then(|repository| repository.listed(cwd, &flags, &options.operands));
        let names = names.unwrap_or_else(|| vec![SOME_NAME.to_owned()]);
        (!options.has(["s", "stage", "t", "v"]))
            .then(|| names.join(if options.has(["z"]) { "\0" } else { "\n" }))
    });
}

/// `for-each-ref`, and `branch` or `tag` when it lists. The names may go on to a command that deletes them.
pub fn list_refs(git: &mut Git) {
    // Git is run with the command's own words, so each must be known only to select or to format.
    let only_lists = |arg: &&str| {
        let option = arg.split('=').next().unwrap_or_default();
        let selects_or_formats = matches!(
            option,
            "-l" | "--list"
                | "--merged"
                | "--no-merged"
                | "--contains"
                | "--format"
                | "--sort"
                | "--no-color"
        );
        let is_plain = text::is_known(arg) && !arg.contains("signature");
        is_plain && (!arg.starts_with('-') || selects_or_formats)
    };
    git.print_found(|git| {
        if !git.args.iter().all(only_lists) {
            return None;
        }
        let root = git.root()?;
        git.call.machine.disk.repository_to_ask(&root)?.listed_refs(git.verb, git.args)
    });
}

impl Git<'_, '_, '_> {
    /// Prints what `look_up` finds, which is only tried if the output matters.
    pub(super) fn print_found(&mut self, look_up: impl FnOnce(&Self) -> Option<String>) {
        if self.call.output_matters() {
            let found = look_up(self);
            self.call.print_line(found.as_deref().unwrap_or(ANYTHING));
        }
    }
}
