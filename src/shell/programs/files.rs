//! The ordinary file tools.

use std::path::Path;

use super::call::Call;
use crate::shell::WriteKind;
use crate::shell::disk::{Entry, Kind};
use crate::shell::options::Options;
use crate::shell::text::{self, ANYTHING, SOME_NAME};

pub fn remove(call: &mut Call) {
    let options = call.options("");
    let takes_folders = options.has("r R recursive") || !matches!(call.name, "rm" | "unlink" | "rmdir");
    let takes_empty_folders = call.name == "rmdir" || options.has("d dir");
    for name in &options.operands {
        let entry = call.entry(name);
        let does_nothing = match entry.as_ref().map(|path| (call.machine.disk.kind(path), path)) {
            Some((Kind::Missing, _)) => options.has("f force"),
            Some((Kind::File | Kind::Link, _)) => call.name == "rmdir",
            Some((Kind::Folder, _)) if takes_folders => false,
            Some((Kind::Folder, path)) if takes_empty_folders => {
                call.machine.disk.list(path).is_some_and(|entries| !entries.is_empty())
            }
            Some((Kind::Folder, _)) => true,
            _ => false,
        };
        if !does_nothing && !call.is_unmatched(name) {
            call.write(name, WriteKind::Remove);
        }
    }
}

pub fn mkdir(call: &mut Call) {
    call.options("m mode").operands.iter().for_each(|name| call.make_folders(name));
}

/// `touch` and `truncate`.
pub fn touch(call: &mut Call) {
    let options = call.options("d date r reference t s size");
    for name in &options.operands {
        match call.kind(name) {
            Kind::Missing if options.has("c no-create") => {}
            Kind::Folder => {
                call.path(name).iter().for_each(|path| call.machine.report(path, WriteKind::Folder))
            }
            _ => call.write(name, WriteKind::File),
        }
    }
}

/// `chmod`, `chown` and `chgrp`. The content stays, so that a script can still be read afterwards.
pub fn chmod(call: &mut Call) {
    let options = call.options("reference");
    let mode_looks_like_option = options.has("r w x X s t reference");
    for name in options.after(usize::from(!mode_looks_like_option)) {
        match call.path(name) {
            Some(path) if options.first() == Some("+x") && call.machine.disk.is_executable(&path) => {}
            Some(path) if call.kind(name) == Kind::File => call.machine.report(&path, WriteKind::File),
            _ => call.change(name),
        }
    }
}

/// `cp`, `mv`, `ln` and `install`.
pub fn transfer(call: &mut Call) {
    let options = call.options("t target-directory S suffix m mode o owner g group");
    if call.name == "install" && options.has("d directory") {
        return options.operands.iter().for_each(|name| call.make_folders(name));
    }
    let (target, sources) = match (options.value("t target-directory"), &options.operands[..]) {
        (Some(folder), sources) => (folder, sources),
        (None, sources @ [_]) if call.name == "ln" => (".", sources),
        (None, [only]) if !text::is_known(only) => return call.opaque(),
        (None, [sources @ .., target]) => (*target, sources),
        (None, []) => return,
    };
    let replaces_link =
        call.name == "ln" && options.has("n h no-dereference") && call.entry(target) != call.path(target);
    let is_folder =
        sources.len() > 1 || options.has("t target-directory") || call.kind(target) == Kind::Folder;
    for source in sources.iter().filter(|source| !call.is_unmatched(source)).collect::<Vec<_>>() {
        let ends_in_slash = target.ends_with('/') && call.kind(source) != Kind::Folder;
        let is_inside =
            (is_folder || ends_in_slash) && !options.has("T no-target-directory") && !replaces_link;
        let name =
            if options.has("parents") { source.trim_start_matches('/') } else { text::base_name(source) };
        place(
            call,
            &options,
            source,
            &if is_inside { text::joined(target, name) } else { target.to_owned() },
        );
    }
}

fn place(call: &mut Call, options: &Options, source: &str, target: &str) {
    let is_symbolic = options.has("s symbolic symbolic-link") && call.name != "install";
    let keeps_links =
        call.name == "mv" || (options.has("r R a P d recursive archive") && !options.has("L H dereference"));
    let from = if keeps_links { call.entry(source) } else { call.path(source) };
    let to = if call.name == "cp" { call.path(target) } else { call.entry(target) };
    let existing = to.as_ref().map_or(Kind::Unsure, |to| call.machine.disk.kind(to));
    if existing.exists() && (options.has("no-clobber") || (options.has("n") && call.name != "ln")) {
        return;
    }
    if existing.exists() && options.has("b backup") {
        call.write(&format!("{target}{}", options.value("S suffix").unwrap_or("~")), WriteKind::File);
    }
    let is_folder =
        !is_symbolic && from.as_ref().is_some_and(|from| call.machine.disk.kind(from) == Kind::Folder);
    let kind = match (is_folder, existing) {
        (false, _) => WriteKind::File,
        (true, Kind::File) if call.name != "ln" => return,
        (true, Kind::Folder) => WriteKind::Within,
        (true, _) => WriteKind::Folder,
    };
    call.machine.write(to.as_deref(), kind);
    match (to, from) {
        (Some(to), _) if is_symbolic && !source.starts_with(ANYTHING) => {
            call.machine.disk.put(&to, Entry::Link(source.into()))
        }
        (Some(to), Some(from)) if kind != WriteKind::Within => call.machine.disk.copy(&from, &to),
        _ => {}
    }
    if call.name == "mv" {
        call.write(source, WriteKind::Remove);
    }
}

pub fn mktemp(call: &mut Call) {
    let options = call.options("p suffix");
    let temp = Some(call.machine.value("TMPDIR", &call.scope)).filter(|folder| folder.starts_with('/'));
    let folder = match (options.value("p tmpdir"), options.first()) {
        (Some(folder), _) => folder,
        (None, Some(_)) if !options.has("t tmpdir") => "",
        _ => temp.as_deref().unwrap_or("/tmp"),
    };
    // The number keeps two of them apart.
    let random = format!("{SOME_NAME}{}", call.machine.serial());
    let template = options.first().unwrap_or("tmp.");
    let (stem, ending) = template.rsplit_once("XXX").unwrap_or((template, ""));
    let name =
        [stem.trim_end_matches('X'), &random, ending, options.value("suffix").unwrap_or_default()].concat();
    let name = text::joined(folder, &name);
    if !options.has("u dry-run") {
        call.write(&name, if options.has("d directory") { WriteKind::Folder } else { WriteKind::File });
    }
    call.print_line(&name);
}

pub fn dd(call: &mut Call) {
    match call.args.iter().rev().find_map(|arg| arg.strip_prefix("of=")) {
        Some(target) => call.write(target, WriteKind::File),
        None => call.print(ANYTHING),
    }
}

/// `split` and `csplit`.
pub fn split(call: &mut Call) {
    let options =
        call.options("a b C l n t f p lines bytes number prefix suffix-length additional-suffix filter");
    if options.has("filter") {
        return call.opaque();
    }
    let prefix =
        if call.name == "split" { options.operands.get(1).copied() } else { options.value("f prefix") };
    call.write(&format!("{}{SOME_NAME}", prefix.unwrap_or("x")), WriteKind::File);
}

/// `name` without its last extension.
pub fn stem(name: &str) -> String {
    Path::new(name).with_extension("").display().to_string()
}
