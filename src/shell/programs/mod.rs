//! What programs do. A program that is not in the table may do anything.

mod archives;
mod awk;
mod call;
mod editors;
mod fd;
mod files;
mod filters;
mod find;
mod gh;
mod git;
mod network;
mod packages;
mod patch;
mod printers;
mod sed;
mod tools;
mod transfers;
mod wrappers;

use std::path::Path;

use self::call::Call;
use super::disk::Kind;
use super::machine::{Machine, Scope, Status};
use super::text::{self, ANYTHING};
use super::{Effect, Invocation};

#[derive(Clone, Copy)]
enum Program {
    /// Changes nothing.
    Reader,
    /// Changes nothing, and is run for its exit status.
    Question,
    /// Its output depends on its input in a way that is followed.
    Filter(fn(&mut Call)),
    /// Its input can decide what it does.
    Consumer(fn(&mut Call)),
    Custom(fn(&mut Call)),
    Wrapper(wrappers::Wrapper),
    Tool(tools::Tool),
}

fn lookup(name: &str) -> Option<Program> {
    use Program::{Consumer, Custom, Filter, Question, Reader};
    Some(match name {
        "git" => Custom(git::git),
        "gh" => Custom(gh::gh),
        "diff" | "cmp" | "type" | "pgrep" | "zgrep" => Question,
        "which" => Custom(printers::which),
        "true" | ":" | "false" | "test" | "[" => Custom(printers::test),
        "echo" => Custom(printers::echo),
        "printf" => Custom(printers::printf),
        "pwd" | "basename" | "dirname" | "realpath" | "readlink" => Custom(printers::path),
        "date" | "seq" | "whoami" | "id" | "hostname" | "uname" | "nproc" | "uuidgen" => {
            Custom(printers::name)
        }
        "ls" => Custom(printers::ls),
        "cat" => Filter(filters::cat),
        "tee" => Filter(filters::tee),
        "head" | "tail" => Filter(filters::ends),
        "sort" | "uniq" => Filter(filters::sort),
        "cut" => Filter(filters::cut),
        "tr" => Filter(filters::tr),
        "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" => Filter(filters::grep),
        "sed" => Filter(sed::sed),
        "awk" | "gawk" | "mawk" | "nawk" => Custom(awk::awk),
        "perl" | "ruby" => Custom(editors::perl),
        "ed" | "ex" | "vi" | "vim" | "nvim" => Consumer(editors::ed),
        "patch" => Consumer(patch::patch),
        "rm" | "unlink" | "rmdir" | "trash" | "rimraf" => Custom(files::remove),
        "mkdir" => Custom(files::mkdir),
        "cp" | "mv" | "ln" | "link" | "install" => Custom(transfers::transfer),
        "chmod" | "chown" | "chgrp" => Custom(files::chmod),
        "touch" | "truncate" => Custom(files::touch),
        "mktemp" => Custom(files::mktemp),
        "dd" => Custom(files::dd),
        "split" | "csplit" => Custom(files::split),
        "tar" | "bsdtar" => Custom(archives::tar),
        "zip" => Custom(archives::zip),
        "unzip" => Custom(archives::unzip),
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd" => {
            Custom(archives::compress)
        }
        "curl" => Custom(network::curl),
        "wget" => Custom(network::wget),
        "rsync" | "scp" => Custom(network::rsync),
        "find" => Custom(find::find),
        "fd" | "fdfind" => Custom(fd::fd),
        "xargs" => Consumer(wrappers::xargs),
        "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash" => Consumer(wrappers::shell),
        "python" | "python2" | "python3" => Custom(packages::python),
        "cargo" => Custom(packages::cargo),
        "go" => Custom(packages::go),
        "npm" | "pnpm" | "yarn" | "bun" => Custom(packages::node),
        "uv" | "poetry" | "pdm" | "pipenv" | "pipx" | "bundle" => Custom(packages::project),
        _ if is_reader(name) => Reader,
        _ if name.starts_with("python3.") => Custom(packages::python),
        _ => {
            return wrappers::lookup(name)
                .map(Program::Wrapper)
                .or_else(|| tools::lookup(name).map(Program::Tool));
        }
    })
}

#[rustfmt::skip]
fn is_reader(name: &str) -> bool {
    matches!(name,
        "dir" | "wc" | "stat" | "file" | "du" | "df" | "nl" | "od" | "hexdump" | "strings"
        | "column" | "fold" | "fmt" | "paste" | "join" | "comm" | "rev" | "tac" | "expand"
        | "unexpand" | "pr" | "less" | "more" | "bat" | "eza" | "exa" | "lsd" | "jq" | "md5"
        | "md5sum" | "sha1sum" | "sha224sum" | "sha256sum" | "sha384sum" | "sha512sum" | "shasum"
        | "b2sum" | "cksum" | "sum" | "base32" | "zcat" | "gzcat" | "bzcat" | "xzcat" | "zipinfo"
        | "printenv" | "locale" | "uptime" | "free" | "ps" | "top" | "lsof" | "ss" | "netstat"
        | "groups" | "who" | "w" | "tty" | "getconf" | "getent" | "sleep" | "wait" | "jobs" | "kill"
        | "pkill" | "killall" | "clear" | "tput" | "yes" | "bc" | "expr" | "factor" | "cal" | "man"
        | "whatis" | "whereis" | "cloc" | "tokei" | "scc" | "nm" | "objdump" | "readelf" | "ldd"
        | "otool" | "size" | "sw_vers" | "lscpu" | "dig" | "nslookup" | "host" | "ping" | "shopt"
        | "alias" | "unalias" | "umask" | "ulimit" | "hash" | "disown" | "dirs" | "times"
        | "history" | "help" | "sync" | "numfmt" | "shellcheck" | "pbcopy" | "pbpaste" | "hookgate"
    )
}

/// Also finds GNU programs under the names that they have on macOS, such as `gsed`.
fn known(name: &str) -> Option<(&str, Program)> {
    let gnu = name
        .strip_prefix('g')
        .filter(|name| text::listed("sed tar find xargs grep cp mv rm ln timeout", name));
    let name = gnu.unwrap_or(name);
    Some((name, lookup(name)?))
}

/// Whether what is piped into a program can decide an effect.
pub fn uses_input(name: &str, output_wanted: bool) -> bool {
    match known(name) {
        Some((_, Program::Consumer(_) | Program::Wrapper(_))) => true,
        Some((_, Program::Filter(_))) => output_wanted,
        _ => false,
    }
}

/// Notes what `command`, a program and its arguments, does.
pub fn run(machine: &mut Machine, scope: &Scope, command: &[&str]) -> Status {
    let [file, args @ ..] = command else { return Status::Success };
    if !machine.descend() {
        return Status::Either;
    }
    announce(machine, scope, command);
    let name = text::base_name(file);
    let mut call = Call { machine, scope: scope.clone(), name, args, status: Status::Likely };
    let is_local = file.contains('/') && !file.contains("bin/") && name != "hookgate";
    match known(name).filter(|_| !is_local) {
        Some((name, _)) if matches!(args, ["--version" | "--help"]) && name != "echo" => call.print(ANYTHING),
        Some((name, program)) => {
            call.name = name;
            program.apply(&mut call);
        }
        None if file.contains('/') && call.kind(file) == Kind::File => wrappers::executable(&mut call, file),
        None if args == ["--version"] => call.print(ANYTHING),
        None => call.opaque(),
    }
    let status = call.status;
    machine.ascend();
    status
}

impl Program {
    fn apply(self, call: &mut Call) {
        match self {
            Self::Reader => call.print(ANYTHING),
            Self::Question => {
                call.print(ANYTHING);
                call.status = Status::Either;
            }
            Self::Filter(model) | Self::Consumer(model) | Self::Custom(model) => model(call),
            Self::Wrapper(wrapper) => wrapper.apply(call),
            Self::Tool(tool) => tool.apply(call),
        }
    }
}

pub fn announce(machine: &mut Machine, scope: &Scope, command: &[&str]) {
    let [file, args @ ..] = command else { return };
    machine.note(Effect::Run(Invocation {
        program: text::published(text::base_name(file)),
        args: args.iter().map(|arg| text::published(arg)).collect(),
        cwd: scope.cwd.as_deref().map(Path::to_owned),
    }));
}

/// A file's partly known content, where `-` stands for standard input.
pub fn read_file(machine: &mut Machine, scope: &Scope, name: &str) -> String {
    if matches!(name, "-" | "/dev/stdin") {
        return machine.read_input(None);
    }
    let path = machine.disk.resolve(scope.cwd.as_deref(), name);
    path.and_then(|path| machine.disk.read(&path)).unwrap_or_else(|| ANYTHING.to_owned())
}

/// Whether a program changes nothing, whatever files it is given.
fn only_reads(name: &str) -> bool {
    is_reader(name) || text::listed("ls cat grep rg head tail echo printf basename dirname diff", name)
}
