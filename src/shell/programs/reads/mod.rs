//! What programs read. This is apart from their models, since most calls never ask.

mod copies;
mod git;
mod operands;
mod searches;
mod special;

use std::collections::VecDeque;

pub use self::git::of_git;
pub use self::searches::{grep_filter, ripgrep_filter};
use super::Program;
use super::call::ProgramCall;
use super::node::package_scripts;
use crate::shell::disk::PathKind;
use crate::shell::options::{Options, names};
use crate::shell::{Extent, Search, text};

/// The most entries of a folder that are looked at for links.
const MAX_ENTRIES: usize = 2000;

/// Does `work`, which notes reads, if they are asked for.
pub fn follow(call: &mut ProgramCall, work: impl FnOnce(&mut ProgramCall)) {
    if call.machine.follows_reads {
        let budget = call.machine.budget;
        budget.for_reads(|| work(call));
    }
}

/// Notes what the program in `file` reads when it is given `args`.
pub fn of_program(call: &mut ProgramCall, file: &str, args: &[&str]) {
    if matches!(args, ["--version" | "--help"]) || !call.machine.budget.affords(args.len()) {
        return;
    }
    if file.contains('/') && !file.contains("bin/") {
        return special::script(call, file, args);
    }
    let model = super::known(text::base_name(file));
    let name = model.as_ref().map_or(text::base_name(file), |(name, _)| name);
    match name {
        "grep" | "egrep" | "fgrep" | "zgrep" => searches::grep(call, name, args),
        "rg" => searches::ripgrep(call, args),
        "ag" | "ack" => searches::ag(call, name, args),
        "cp" | "install" => copies::cp(call, name, args),
        "scp" => copies::scp(call, args),
        "rsync" => copies::rsync(call, args),
        "tar" | "bsdtar" => copies::tar(call, args),
        "zip" => copies::zip(call, args),
        "diff" => copies::diff(call, args),
        "sed" => special::sed(call, args),
        "awk" | "gawk" | "mawk" | "nawk" => special::awk(call, args),
        "jq" => special::jq(call, args),
        "curl" => special::curl(call, args),
        "dotenv" => {
            let files = Options::leading(args, ["e", "f", "file", "v", "p"]).values(["e", "f", "file"]);
            call.load_files(if files.is_empty() { vec![".env"] } else { files })
        }
        "dotenvx" | "op" => {
            call.load_files(Options::parse(args, ["e", "f", "env-file"]).values(["e", "f", "env-file"]))
        }
        "dd" => call.read_files(args.iter().filter_map(|arg| arg.strip_prefix("if="))),
        "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash" => special::shell(call, args),
        "perl" | "ruby" | "node" | "nodejs" | "php" | "tsx" | "ts-node" => special::guess(call, args),
        "kubectl" | "oc" | "helm" | "aws" | "gcloud" | "terraform" | "tofu" => special::guess(call, args),
        _ if name.starts_with("python") => special::python(call, args),
        _ => match (operands::lookup(name), model.as_ref().map(|(_, program)| program)) {
            (Some(reader), _) => reader.apply(call, args),
            (None, None | Some(Program::Tool(_))) => special::guess(call, args),
            (None, Some(Program::Changing(_) | Program::Reading(_))) if name != "git" => {
                call.load_files(Options::unbundled(args, ["env-file"]).values(["env-file"]))
            }
            (None, Some(_)) => {}
        },
    }
}

impl ProgramCall<'_, '_> {
    /// Notes a read of each name that is no folder.
    fn read_files<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) {
        for name in names {
            if self.machine.budget.affords(1) && self.kind(name) != PathKind::Folder {
                self.note_read(name, Extent::Whole);
            }
        }
    }

    /// Notes the reads of a program that is not known to print what it is given. In a package script there are none:
    /// that is how the project starts and tests itself.
    fn load_files<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) {
        if !package_scripts::is_running(self) {
            self.read_files(names);
        }
    }

    /// Notes a walk that starts at `name`, which the search's filter knows as `spelling`. A file that is named is
    /// read whatever it holds.
    fn read_tree(&mut self, name: &str, spelling: &str, search: &Search) {
        if self.kind(name) != PathKind::Folder {
            return self.read_files(search.names.admits(spelling, "").then_some(name));
        }
        let is_plain = search.names.rules.is_empty() && search.lines.is_none() && !search.skips_ignored;
        let search = Search { spelling: Some(spelling.to_owned()), ..search.clone() };
        self.note_read(name, if is_plain { Extent::Whole } else { Extent::Searched(search) });
    }

    /// Notes what a walk from `folder` reads beyond it by following links.
    fn read_through_links(&mut self, folder: &str, search: &Search) {
        let mut open = VecDeque::from([folder.to_owned()]);
        let mut entries = 0;
        while let Some(folder) = open.pop_front().filter(|_| entries < MAX_ENTRIES) {
            for (entry, kind) in self.list(&folder).unwrap_or_default() {
                entries += 1;
                let name = text::joined(&folder, &entry);
                match kind {
                    PathKind::Folder if entry != ".git" && search.names.enters(&name) => open.push_back(name),
                    PathKind::Link if search.lines.is_some() => {
                        let search = Search { spelling: Some(name.clone()), ..search.clone() };
                        self.note_read(&name, Extent::Searched(search));
                    }
                    PathKind::Link => self.read_tree(&name, &name, search),
                    _ => {}
                }
            }
        }
    }

    fn note_read(&mut self, name: &str, extent: Extent) {
        for read in self.machine.reads_of(&self.scope, name, extent) {
            self.machine.recorder.note_read(read, None);
        }
    }

    /// The lines of the lists or pattern files in `files`, which are read for them.
    fn lines_of(&mut self, files: &[&str]) -> Vec<String> {
        self.read_files(files.iter().copied());
        let content_of = |name: &&str| match *name {
            "-" => self.machine.peek_input(),
            _ => self.machine.disk.read(&self.path(name)?),
        };
        let texts: Vec<_> = files.iter().filter_map(content_of).collect();
        texts.iter().flat_map(|text| text.split_terminator(['\n', '\0'])).map(str::to_owned).collect()
    }
}
