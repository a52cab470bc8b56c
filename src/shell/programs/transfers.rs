//! `cp`, `mv`, `ln` and `install`.

use std::path::{Path, PathBuf};

use super::call::ProgramCall;
use super::merges;
use crate::shell::WriteKind;
use crate::shell::disk::{PathChange, PathKind};
use crate::shell::options::Options;
use crate::shell::text::{self, ANYTHING};

/// How a file gets to its new name.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Copy,
    Install,
    Move,
    HardLink,
    SymbolicLink,
}

/// One call of these programs.
struct Transfer<'a> {
    method: Method,
    options: Options<'a>,
}

/// `cp`, `mv`, `ln`, `link` and `install`.
pub fn transfer(call: &mut ProgramCall) {
    let options =
        call.options(["t", "target-directory", "S", "suffix", "m", "mode", "o", "owner", "g", "group"]);
    if call.name == "install" && options.has(["d", "directory"]) {
        return options.operands.iter().for_each(|name| call.make_folders(name));
    }
    let transfer = Transfer { method: Method::of(call.name, &options), options };
    let (target, sources) =
        match (transfer.options.value(["t", "target-directory"]), &transfer.options.operands[..]) {
            (Some(folder), sources) => (folder, sources),
            (None, sources @ [_]) if call.name == "ln" => (".", sources),
            (None, [only]) if !text::is_known(only) => return call.may_do_anything(),
            (None, [sources @ .., target]) => (*target, sources),
            (None, []) => return,
        };
    let is_folder = sources.len() > 1
        || transfer.options.has(["t", "target-directory"])
        || call.kind(target) == PathKind::Folder;
    for source in sources {
        if !call.is_unmatched(source) {
            transfer.place(call, source, &transfer.destination(call, source, target, is_folder));
        }
    }
}

impl Method {
    fn of(program: &str, options: &Options) -> Self {
        match program {
            "install" => Self::Install,
            "mv" => Self::Move,
            _ if options.has(["s", "symbolic", "symbolic-link"]) => Self::SymbolicLink,
            "cp" if !options.has(["l", "link"]) => Self::Copy,
            _ => Self::HardLink,
        }
    }
}

impl Transfer<'_> {
    /// The target itself, or a name inside it.
    fn destination(&self, call: &ProgramCall, source: &str, target: &str, is_folder: bool) -> String {
        let replaces_link = call.name == "ln"
            && self.options.has(["n", "h", "no-dereference"])
            && call.entry_kind(target) == PathKind::Link;
        let means_folder = is_folder || (target.ends_with('/') && call.kind(source) != PathKind::Folder);
        if !means_folder || replaces_link || self.options.has(["T", "no-target-directory"]) {
            return target.to_owned();
        }
        let name = if self.options.has(["parents"]) {
            source.trim_start_matches('/')
        } else {
            text::base_name(source)
        };
        text::joined(target, name)
    }

    /// Brings one source to its destination.
    fn place(&self, call: &mut ProgramCall, source: &str, target: &str) {
        let from = if self.keeps_links() { call.entry(source) } else { call.path(source) };
        // Only a copy writes through a link; the others replace it.
        let to = if self.method == Method::Copy { call.path(target) } else { call.entry(target) };
        let kind_at = |path: &Option<PathBuf>| {
            path.as_ref().map_or(PathKind::Unsure, |path| call.machine.disk.kind(path))
        };
        let brings_folder = self.method != Method::SymbolicLink && kind_at(&from) == PathKind::Folder;
        let existing = kind_at(&to);
        if existing.exists() && self.spares_existing(call.name) {
            return;
        }
        if existing.exists() && self.options.has(["b", "backup"]) {
            call.write(
                &format!("{target}{}", self.options.value(["S", "suffix"]).unwrap_or("~")),
                WriteKind::File,
            );
        }
        let kind = match (brings_folder, existing) {
            (false, _) => WriteKind::File,
            (true, PathKind::File) => return,
            (true, PathKind::Folder)
                if self.merges(call.name) && merges::merge(call, source, target, false) =>
            {
                return;
            }
            (true, PathKind::Folder) => WriteKind::Within,
            (true, _) => WriteKind::Folder,
        };
        call.machine.write(to.as_deref(), kind);
        if let Some(to) = to {
            self.remember(call, source, from, &to, kind);
        }
        if self.method == Method::Move {
            call.write(source, WriteKind::Remove);
        }
    }

    /// Lets the rest of the command see what `to` now is.
    fn remember(
        &self,
        call: &mut ProgramCall,
        source: &str,
        from: Option<PathBuf>,
        to: &Path,
        kind: WriteKind,
    ) {
        let disk = &mut call.machine.disk;
        match (self.method, from) {
            (Method::SymbolicLink, _) if !source.starts_with(ANYTHING) => {
                disk.put(to, PathChange::Link(source.into()))
            }
            // A write to either name changes the one file, as it does through a symbolic link.
            (Method::HardLink, Some(from)) if kind == WriteKind::File => disk.put(to, PathChange::Link(from)),
            (_, Some(from)) if kind != WriteKind::Within => disk.copy(&from, to),
            _ => {}
        }
    }

    /// Whether each file of a folder is copied over the one of its name.
    fn merges(&self, program: &str) -> bool {
        self.method == Method::Copy && self.keeps_links() && !self.spares_existing(program)
    }

    fn keeps_links(&self) -> bool {
        self.method == Method::Move
            || (self.options.has(["r", "R", "a", "P", "d", "recursive", "archive"])
                && !self.options.has(["L", "H", "dereference"]))
    }

    fn spares_existing(&self, program: &str) -> bool {
        self.options.has(["no-clobber"]) || (self.options.has(["n"]) && program != "ln")
    }
}
