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
mod installers;
mod launchers;
mod merges;
mod network;
mod node;
mod packages;
mod patch;
mod printers;
mod reads;
mod scripts;
mod sed;
mod services;
mod tar_members;
mod tools;
mod transfers;
mod typescript;
mod wrappers;

use self::call::ProgramCall;
pub(super) use self::installers::changes_packages;
pub(super) use self::node::is_own_subcommand;
pub use self::wrappers::wrapped_command;
use super::CommandId;
use super::analysis::CommandTraits;
use super::disk::PathKind;
use super::machine::{Machine, ShellScope, ShellStatus};
use super::options::Options;
use super::text::{self, ANYTHING};

/// What is known of a program.
enum Program {
    /// Changes nothing.
    Reporter,
    /// Changes nothing, and is run for its exit status.
    Question,
    /// Changes no file, but acts on processes or lets time pass.
    ProcessControl,
    /// Changes nothing, and its model works out what it prints.
    Printer(fn(&mut ProgramCall)),
    /// Like `Printer`, and its output depends on its input in a way that is followed.
    Filter(fn(&mut ProgramCall)),
    /// Only reads, unless its model finds otherwise.
    Reading(fn(&mut ProgramCall)),
    /// Like `Reading`, and its output depends on its input in a way that is followed.
    WritingFilter(fn(&mut ProgramCall)),
    /// Like `Reading`, and its input can decide which commands it starts.
    Launcher(fn(&mut ProgramCall)),
    /// Is run to change something, even if there is nothing to do, unless its model finds otherwise.
    Changing(fn(&mut ProgramCall)),
    /// Like `Changing`, and its input can decide what it changes.
    Editor(fn(&mut ProgramCall)),
    Wrapper(wrappers::Wrapper),
    Tool(tools::ToolModel),
}

/// The table of programs.
fn lookup(name: &str) -> Option<Program> {
    use Program::{
        Changing, Editor, Filter, Launcher, Printer, ProcessControl, Question, Reading, Reporter,
        WritingFilter,
    };
    Some(match name {
        "git" => Changing(git::git),
        "gh" => Changing(gh::gh),
        "diff" | "cmp" | "type" | "pgrep" | "zgrep" => Question,
        "which" => Printer(printers::which),
        "true" | ":" | "false" | "test" | "[" => Printer(printers::test),
        "echo" => Printer(printers::echo),
        "printf" => Printer(printers::printf),
        "pwd" | "basename" | "dirname" | "realpath" | "readlink" => Printer(printers::path),
        "date" | "seq" | "whoami" | "id" | "hostname" | "uname" | "nproc" | "uuidgen" => {
            Printer(printers::name)
        }
        "ls" => Printer(printers::ls),
        "cat" => Filter(filters::cat),
        "tee" => WritingFilter(filters::tee),
        "head" | "tail" => Filter(filters::head_or_tail),
        "sort" | "uniq" => WritingFilter(filters::sort),
        "cut" => Filter(filters::cut),
        "tr" => Filter(filters::tr),
        "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" => Filter(filters::grep),
        "sed" => WritingFilter(sed::sed),
        "awk" | "gawk" | "mawk" | "nawk" => Reading(awk::awk),
        "perl" | "ruby" => Changing(editors::perl),
        "ed" | "ex" | "vi" | "vim" | "nvim" => Editor(editors::ed),
        "patch" => Editor(patch::patch),
        "rm" | "unlink" | "rmdir" | "trash" | "rimraf" => Changing(files::remove),
        "shred" => Changing(files::shred),
        "mkdir" => Changing(files::mkdir),
        "cp" | "mv" | "ln" | "link" | "install" => Changing(transfers::transfer),
        "chmod" | "chown" | "chgrp" => Changing(files::chmod),
        "touch" | "truncate" => Changing(files::touch),
        "mktemp" => Changing(files::mktemp),
        "dd" => Changing(files::dd),
        "split" | "csplit" => Changing(files::split),
        "tar" | "bsdtar" => Changing(archives::tar),
        "zip" => Changing(archives::zip),
        "unzip" => Changing(archives::unzip),
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd" => {
            Changing(archives::compress)
        }
        "curl" => Changing(network::curl),
        "wget" => Changing(network::wget),
        "rsync" | "scp" => Changing(network::rsync),
        "find" => Reading(find::find),
        "fd" | "fdfind" => Reading(fd::fd),
        "xargs" => Launcher(wrappers::xargs),
        "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash" => Launcher(scripts::shell),
        "python" | "python2" | "python3" => Changing(packages::python),
        "cargo" => Changing(packages::cargo),
        "go" => Changing(packages::go),
        "npm" | "pnpm" | "yarn" | "bun" => Changing(node::package_manager),
        "npm-run-all" | "run-s" | "run-p" => Reading(node::run_all),
        "concurrently" => Reading(node::concurrently),
        "tsc" | "vue-tsc" => Changing(typescript::tsc),
        "rtk" => Launcher(launchers::rtk),
        "mise" | "rtx" => Launcher(launchers::mise),
        "direnv" | "asdf" | "rbenv" | "pyenv" | "nodenv" | "fnm" | "volta" | "rustup" | "conda" | "mamba"
        | "micromamba" | "op" | "doppler" | "dotenvx" => Launcher(launchers::environment),
        "corepack" => Launcher(launchers::corepack),
        "dotenv" => Launcher(launchers::dotenv),
        "uv" | "poetry" | "pdm" | "pipenv" | "pipx" | "bundle" => Changing(packages::project),
        "node" | "nodejs" | "php" | "tsx" | "ts-node" => Changing(scripts::interpreter),
        "pip" | "pip3" => Changing(packages::pip),
        "docker" | "podman" | "docker-compose" => Changing(services::docker),
        "kubectl" | "oc" => Changing(services::kubectl),
        "helm" => Changing(services::helm),
        "aws" => Changing(services::aws),
        "gcloud" => Changing(services::gcloud),
        "terraform" | "tofu" => Changing(services::terraform),
        "hookgate" => Printer(hookgate),
        "sleep" | "wait" | "kill" | "pkill" | "killall" | "disown" | "sync" | "pbcopy" => ProcessControl,
        "alias" | "unalias" | "ulimit" | "umask" => ProcessControl,
        _ if is_reporter(name) => Reporter,
        _ if name.starts_with("python3.") => Changing(packages::python),
        _ if name.starts_with("pip3.") => Changing(packages::pip),
        _ => {
            return wrappers::lookup(name)
                .map(Program::Wrapper)
                .or_else(|| tools::lookup(name).map(Program::Tool));
        }
    })
}

/// hookgate itself, whose own records count as no change.
fn hookgate(call: &mut ProgramCall) {
    call.options(["workspace", "green", "reason", "spec", "pipeline", "effort", "branch"]);
    call.print(ANYTHING);
}

/// Whether a program prints something and changes nothing, whatever its arguments.
#[rustfmt::skip]
fn is_reporter(name: &str) -> bool {
    matches!(name,
        "dir" | "wc" | "stat" | "file" | "du" | "df" | "nl" | "od" | "hexdump" | "strings"
        | "column" | "fold" | "fmt" | "paste" | "join" | "comm" | "rev" | "tac" | "expand"
        | "unexpand" | "pr" | "less" | "more" | "bat" | "eza" | "exa" | "lsd" | "jq" | "md5"
        | "md5sum" | "sha1sum" | "sha224sum" | "sha256sum" | "sha384sum" | "sha512sum" | "shasum"
        | "b2sum" | "cksum" | "sum" | "base32" | "zcat" | "gzcat" | "bzcat" | "xzcat" | "zipinfo"
        | "printenv" | "locale" | "uptime" | "free" | "ps" | "top" | "lsof" | "ss" | "netstat"
        | "groups" | "who" | "w" | "tty" | "getconf" | "getent" | "jobs"
        | "clear" | "tput" | "yes" | "bc" | "expr" | "factor" | "cal" | "man"
        | "whatis" | "whereis" | "cloc" | "tokei" | "scc" | "nm" | "objdump" | "readelf" | "ldd"
        | "otool" | "size" | "sw_vers" | "lscpu" | "dig" | "nslookup" | "host" | "ping"
        | "hash" | "dirs" | "times"
        | "history" | "help" | "numfmt" | "shellcheck" | "pbpaste"
    )
}

/// A program's usual name and its model. GNU programs are also found under their names on macOS, such as
/// `gsed`.
fn known(name: &str) -> Option<(&str, Program)> {
    let gnu = name.strip_prefix('g').filter(|name| {
        matches!(*name, "sed" | "tar" | "find" | "xargs" | "grep" | "cp" | "mv" | "rm" | "ln" | "timeout")
    });
    let name = gnu.unwrap_or(name);
    Some((name, lookup(name)?))
}

/// Whether what is piped into a program can decide an effect.
pub fn uses_input(name: &str, output_wanted: bool) -> bool {
    match known(name) {
        Some((_, Program::Launcher(_) | Program::Editor(_) | Program::Wrapper(_))) => true,
        Some((_, Program::Filter(_) | Program::WritingFilter(_))) => output_wanted,
        _ => false,
    }
}

/// Notes what `words`, a program and its arguments, do. Gives the status, and the command that they make.
pub fn run(machine: &mut Machine, scope: &ShellScope, words: &[&str]) -> (ShellStatus, Option<CommandId>) {
    let [file, args @ ..] = words else { return (ShellStatus::Success, None) };
    if !machine.descend() {
        return (ShellStatus::Either, None);
    }
    let command = machine.recorder.begin_command(file, args, scope.cwd.as_deref());
    let mut call = ProgramCall {
        machine,
        scope: scope.clone(),
        name: text::base_name(file),
        args,
        status: ShellStatus::Likely,
        only_reads: false,
        has_arguments: false,
        runs_package_script: false,
    };
    let is_local = file.contains('/') && !file.contains("bin/") && call.name != "hookgate";
    let model = if is_local { None } else { known(call.name) };
    let is_modelled = model.is_some();
    reads::follow(&mut call, |call| reads::of_program(call, file, args));
    match model {
        Some((name, _)) if matches!(args, ["--version" | "--help"]) && name != "echo" => call.only_reports(),
        Some((name, program)) => {
            call.name = name;
            program.apply(&mut call);
        }
        None if file.contains('/') && call.kind(file) == PathKind::File => {
            scripts::executable(&mut call, file)
        }
        None if args == ["--version"] => call.only_reports(),
        None => call.may_do_anything(),
    }
    if !call.has_arguments {
        call.set_arguments(None, &Options::guess(args));
    }
    let is_modelled = is_modelled && !call.runs_package_script;
    let ProgramCall { status, only_reads, .. } = call;
    machine.recorder.end_command(CommandTraits { only_reads, is_modelled, is_builtin: false });
    machine.ascend();
    (status, Some(command))
}

impl Program {
    fn apply(self, call: &mut ProgramCall) {
        match self {
            Self::Reporter => call.only_reports(),
            Self::Question => {
                call.only_reports();
                call.status = ShellStatus::Either;
            }
            Self::ProcessControl => call.print(ANYTHING),
            Self::Printer(model)
            | Self::Filter(model)
            | Self::Reading(model)
            | Self::WritingFilter(model)
            | Self::Launcher(model) => {
                call.only_reads = true;
                model(call);
            }
            Self::Changing(model) | Self::Editor(model) => model(call),
            Self::Wrapper(wrapper) => wrapper.apply(call),
            Self::Tool(tool) => tool.apply(call),
        }
    }
}

/// A file's partly known content, where `-` stands for standard input.
pub fn read_file(machine: &mut Machine, scope: &ShellScope, name: &str) -> String {
    if matches!(name, "-" | "/dev/stdin") {
        return machine.read_input(None);
    }
    let path = machine.disk.resolve(scope.cwd.as_deref(), name);
    path.and_then(|path| machine.disk.read(&path)).unwrap_or_else(|| ANYTHING.to_owned())
}

/// Whether a program changes nothing, whatever files it is given.
fn never_writes(name: &str) -> bool {
    matches!(
        lookup(name),
        Some(
            Program::Reporter
                | Program::Question
                | Program::ProcessControl
                | Program::Printer(_)
                | Program::Filter(_)
        )
    )
}
