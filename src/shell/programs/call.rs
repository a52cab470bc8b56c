//! One start of a program, and the things that it can do.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::shell::disk::PathKind;
use crate::shell::machine::{Machine, ShellScope, ShellStatus};
use crate::shell::options::{Names, Options, borrowed};
use crate::shell::text::{self, ANYTHING};
use crate::shell::{WriteKind, pattern};

/// One start of a program, through which its model reads the arguments and notes what happens.
pub struct ProgramCall<'c, 'm> {
    pub machine: &'c mut Machine<'m>,
    pub scope: ShellScope,
    pub name: &'c str,
    pub args: &'c [&'c str],
    pub status: ShellStatus,
    /// The model's word that the program changes nothing. An effect that is noted overrules it.
    pub only_reads: bool,
    /// Whether the model has said what the arguments are.
    pub has_arguments: bool,
    /// Whether it runs a script of `package.json`, which makes it a script like any other.
    pub runs_package_script: bool,
}

impl<'c> ProgramCall<'c, '_> {
    /// The arguments, in which the options in `valued` take a value. They become the command's own.
    pub fn options(&mut self, valued: impl Names) -> Options<'c> {
        self.adopt(Options::parse(self.args, valued))
    }

    /// Like [`Self::options`], for a program whose options end at its first operand.
    pub fn leading_options(&mut self, valued: impl Names) -> Options<'c> {
        self.adopt(Options::leading(self.args, valued))
    }

    /// Makes `parsed` the command's arguments, and hands it back.
    pub fn adopt<'a>(&mut self, parsed: Options<'a>) -> Options<'a> {
        self.set_arguments(None, &parsed);
        parsed
    }

    /// Makes `parsed` the command's arguments, after a `subcommand` that was read separately.
    pub fn set_arguments(&mut self, subcommand: Option<&str>, parsed: &Options) {
        self.machine.recorder.set_arguments(subcommand, parsed);
        self.has_arguments = true;
    }

    /// The program prints text that is not known, and changes nothing.
    pub fn only_reports(&mut self) {
        self.only_reads = true;
        self.print(ANYTHING);
    }

    /// Where `name` leads from the program's folder, if that can be known.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.machine.disk.resolve(self.scope.cwd.as_deref(), name)
    }

    /// Like [`Self::path`], but a link at the end stays the link.
    pub fn entry(&self, name: &str) -> Option<PathBuf> {
        self.machine.disk.resolve_entry(self.scope.cwd.as_deref(), name)
    }

    /// What `name` leads to.
    pub fn kind(&self, name: &str) -> PathKind {
        self.path(name).map_or(PathKind::Unsure, |path| self.machine.disk.kind(&path))
    }

    /// Like [`Self::kind`], but a link at the end stays the link.
    pub fn entry_kind(&self, name: &str) -> PathKind {
        self.entry(name).map_or(PathKind::Unsure, |path| self.machine.disk.kind(&path))
    }

    /// A folder's entries; `None` when they cannot be known.
    pub fn list(&self, folder: &str) -> Option<BTreeMap<String, PathKind>> {
        self.machine.disk.list(&self.path(folder)?)
    }

    /// Whether `name` is a glob that matched nothing.
    pub fn is_unmatched(&self, name: &str) -> bool {
        pattern::has_wildcard(name) && !self.kind(name).exists()
    }

    /// Moves the program into `folder`, as an option such as `-C` does.
    pub fn enter(&mut self, folder: &str) {
        self.scope = self.scope.at(self.path(folder));
    }

    /// Notes a write to `name`. A removal takes a link itself, and other writes go through it.
    pub fn write(&mut self, name: &str, kind: WriteKind) {
        let path = if kind == WriteKind::Remove { self.entry(name) } else { self.path(name) };
        if !name.is_empty() {
            self.machine.write(path.as_deref(), kind);
        }
    }

    /// Writes a file, where `-` stands for standard output.
    pub fn output(&mut self, name: &str) {
        if name != "-" {
            self.write(name, WriteKind::File);
        }
    }

    /// Changes a file that is there, or what is in a folder. A glob that matched nothing changes nothing.
    pub fn change(&mut self, name: &str) {
        if !self.is_unmatched(name) {
            self.write(
                name,
                if self.kind(name) == PathKind::Folder { WriteKind::Within } else { WriteKind::File },
            );
        }
    }

    /// Like [`Self::change`], for programs that expand globs themselves.
    pub fn change_matching(&mut self, name: &str) {
        match name.find(['*', '?', '{']) {
            Some(at) => {
                let folder = name[..at].rfind('/').map_or(".", |slash| &name[..=slash]);
                self.write(folder, WriteKind::Within);
            }
            None => self.change(name),
        }
    }

    /// Makes a folder and those above it, as far as they are missing.
    pub fn make_folders(&mut self, name: &str) {
        let Some(path) = self.path(name) else { return self.machine.write(None, WriteKind::Folder) };
        let missing: Vec<_> =
            path.ancestors().take_while(|folder| !self.machine.disk.kind(folder).exists()).collect();
        missing.into_iter().rev().for_each(|folder| self.machine.write(Some(folder), WriteKind::Folder));
    }

    pub fn print(&mut self, text: &str) {
        self.machine.streams.print(text);
    }

    pub fn print_line(&mut self, line: &str) {
        self.print(line);
        self.print("\n");
    }

    /// Whether the output can decide an effect. If it cannot, it is left unknown.
    pub fn output_matters(&mut self) -> bool {
        if !self.machine.streams.wanted {
            self.print(ANYTHING);
        }
        self.machine.streams.wanted
    }

    /// The content of some files, or of standard input if there are none.
    pub fn read(&mut self, names: &[&str]) -> String {
        let names = if names.is_empty() { &["-"] } else { names };
        names.iter().map(|name| super::read_file(self.machine, &self.scope, name)).collect()
    }

    /// Notes that the program may do more than its model has found.
    pub fn may_do_anything(&mut self) {
        self.machine.may_do_anything(if text::is_known(self.name) {
            self.name
        } else {
            "a program that is not known"
        });
    }

    /// Starts another program, whose status becomes this one's.
    pub fn start(&mut self, command: &[&str]) {
        self.status = super::run(self.machine, &self.scope, command).0;
    }

    /// Starts `command` with `value` in the place of each `mark`.
    pub fn start_with(&mut self, command: &[&str], mark: &str, value: &str) {
        let bytes_of = |word: &&str| 128 + word.len() + word.matches(mark).count() * value.len();
        if self.machine.budget.affords_bytes(command.iter().map(bytes_of).sum()) {
            let words: Vec<_> = command.iter().map(|word| word.replace(mark, value)).collect();
            self.start(&borrowed(&words));
        }
    }

    /// Has a new shell run `code`, with `$0` and the positional parameters in `arguments`.
    pub fn shell(&mut self, code: &str, arguments: &[&str]) {
        self.shell_in(self.scope.child(arguments), code);
    }

    /// Has a new shell that starts with `scope` run `code`.
    pub fn shell_in(&mut self, scope: ShellScope, code: &str) {
        if !text::is_known(code) {
            self.may_do_anything();
        }
        self.status = self.machine.run_script(code, scope);
    }
}
