//! The ordinary file tools.

use std::path::Path;

use super::call::ProgramCall;
use crate::shell::WriteKind;
use crate::shell::disk::PathKind;
use crate::shell::options::Options;
use crate::shell::pattern::GlobOptions;
use crate::shell::text::{self, ANYTHING, SOME_NAME};

/// `rm`, `rmdir` and their kin.
pub fn remove(call: &mut ProgramCall) {
    let options = call.options([]);
    for name in &options.operands {
        if call.name == "rimraf" && call.is_unmatched(name) {
            remove_matches(call, name);
        } else if !call.is_unmatched(name) && removes(call, &options, name) {
            call.write(name, WriteKind::Remove);
        }
    }
}

/// Removes the matches of a glob that the program expands itself.
fn remove_matches(call: &mut ProgramCall, glob: &str) {
    let matches = call.machine.disk.glob(call.scope.cwd.as_deref(), glob, GlobOptions::default());
    matches.iter().flatten().for_each(|name| call.write(name, WriteKind::Remove));
    if matches.is_none() || glob.contains("**") || glob.contains('{') {
        call.may_do_anything();
    }
}

pub fn shred(call: &mut ProgramCall) {
    let options = call.options(["n", "iterations", "s", "size", "random-source"]);
    for name in &options.operands {
        call.change(name);
        if options.has(["u", "remove"]) && !call.is_unmatched(name) {
            call.write(name, WriteKind::Remove);
        }
    }
}

/// Whether the program would remove `name`, rather than refuse or skip it.
fn removes(call: &ProgramCall, options: &Options, name: &str) -> bool {
    let takes_folders =
        options.has(["r", "R", "recursive"]) || !matches!(call.name, "rm" | "unlink" | "rmdir");
    let takes_empty_folders = call.name == "rmdir" || options.has(["d", "dir"]);
    let may_be_empty = || call.list(name).is_none_or(|entries| entries.is_empty());
    match call.entry_kind(name) {
        // Without `-f`, the command counts on the file being there.
        PathKind::Missing => !options.has(["f", "force"]) && call.name != "rimraf",
        PathKind::File | PathKind::Link => call.name != "rmdir",
        PathKind::Folder => takes_folders || (takes_empty_folders && may_be_empty()),
        PathKind::Unsure => true,
    }
}

pub fn mkdir(call: &mut ProgramCall) {
    for name in call.options(["m", "mode"]).operands {
        // With `-p`, a folder is made even if the path then leaves it again.
        name.match_indices("/../").for_each(|(at, _)| call.make_folders(&name[..at]));
        call.make_folders(name);
    }
}

/// `touch` and `truncate`.
pub fn touch(call: &mut ProgramCall) {
    let options = call.options(["d", "date", "r", "reference", "t", "s", "size"]);
    for name in &options.operands {
        match call.kind(name) {
            PathKind::Missing if options.has(["c", "no-create"]) => {}
            PathKind::Folder => {
                call.path(name).iter().for_each(|path| call.machine.note_write(path, WriteKind::Folder))
            }
            _ => call.write(name, WriteKind::File),
        }
    }
}

/// `chmod`, `chown` and `chgrp`. The content stays, so that a script can still be read afterwards.
pub fn chmod(call: &mut ProgramCall) {
    let options = call.options(["reference"]);
    let mode_looks_like_option = options.has(["r", "w", "x", "X", "s", "t", "reference"]);
    for name in options.after(usize::from(!mode_looks_like_option)) {
        match call.path(name) {
            Some(path) if options.first() == Some("+x") && call.machine.disk.is_executable(&path) => {}
            Some(path) if call.kind(name) == PathKind::File => {
                call.machine.note_write(&path, WriteKind::File)
            }
            _ => call.change(name),
        }
    }
}

pub fn mktemp(call: &mut ProgramCall) {
    let options = call.options(["p", "suffix"]);
    let temp = Some(call.machine.value("TMPDIR", &call.scope)).filter(|folder| folder.starts_with('/'));
    let folder = match (options.value(["p", "tmpdir"]), options.first()) {
        (Some(folder), _) => folder,
        (None, Some(_)) if !options.has(["t", "tmpdir"]) => "",
        _ => temp.as_deref().unwrap_or("/tmp"),
    };
    // The number keeps two of them apart.
    let random = format!("{SOME_NAME}{}", call.machine.unique_number());
    let template = options.first().unwrap_or("tmp.");
    let (stem, ending) = template.rsplit_once("XXX").unwrap_or((template, ""));
    let name =
        [stem.trim_end_matches('X'), &random, ending, options.value(["suffix"]).unwrap_or_default()].concat();
    let name = text::joined(folder, &name);
    if !options.has(["u", "dry-run"]) {
        call.write(&name, if options.has(["d", "directory"]) { WriteKind::Folder } else { WriteKind::File });
    }
    call.print_line(&name);
}

pub fn dd(call: &mut ProgramCall) {
    match call.args.iter().rev().find_map(|arg| arg.strip_prefix("of=")) {
        Some(target) => call.write(target, WriteKind::File),
        None => call.print(ANYTHING),
    }
}

/// `split` and `csplit`.
pub fn split(call: &mut ProgramCall) {
    let options = call.options([
        "a",
        "b",
        "C",
        "l",
        "n",
        "t",
        "f",
        "p",
        "lines",
        "bytes",
        "number",
        "prefix",
        "suffix-length",
        "additional-suffix",
        "filter",
    ]);
    if options.has(["filter"]) {
        return call.may_do_anything();
    }
    let prefix =
        if call.name == "split" { options.operands.get(1).copied() } else { options.value(["f", "prefix"]) };
    call.write(&format!("{}{SOME_NAME}", prefix.unwrap_or("x")), WriteKind::File);
}

/// `name` without its last extension.
pub fn stem(name: &str) -> String {
    Path::new(name).with_extension("").display().to_string()
}
