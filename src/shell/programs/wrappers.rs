//! Programs that start other programs.

use super::call::Call;
use super::printers;
use crate::shell::options::{Options, borrowed};
use crate::shell::syntax;
use crate::shell::text::{self, ANYTHING};

/// Each string lists options.
#[derive(Clone, Copy, Default)]
pub struct Wrapper {
    valued: &'static str,
    /// With one of these, nothing is started.
    idle: &'static str,
    /// Its value is the folder to start in.
    folder: &'static str,
    /// Its value is a variable to remove.
    unset: &'static str,
    /// Its value is shell code to run.
    code: &'static str,
    /// Its value is a file that is written.
    output: &'static str,
    /// How many operands come before the command.
    skipped: usize,
    /// The first operand is a file that is made if it is missing.
    locks: bool,
    /// The operands are joined and given to a shell.
    joins: bool,
}

pub fn lookup(name: &str) -> Option<Wrapper> {
    let plain = Wrapper::default();
    Some(match name {
        "nohup" | "setsid" | "builtin" | "busybox" | "unbuffer" | "chronic" | "caffeinate" | "cross-env" => {
            plain
        }
        "command" => Wrapper { idle: "v V", ..plain },
        "env" => Wrapper {
            valued: "u unset C chdir S split-string P",
            folder: "C chdir",
            unset: "u unset",
            code: "S split-string",
            ..plain
        },
        "sudo" | "doas" => Wrapper {
            valued: "u user g group h p C D chdir R T U",
            idle: "l v K",
            folder: "D chdir",
            ..plain
        },
        "timeout" => Wrapper { valued: "k kill-after s signal", skipped: 1, ..plain },
        "nice" | "ionice" => Wrapper { valued: "n adjustment c class", ..plain },
        "stdbuf" => Wrapper { valued: "i o e", ..plain },
        "taskset" | "chrt" => Wrapper { skipped: 1, ..plain },
        "time" => Wrapper { valued: "f format o output", output: "o output", ..plain },
        "strace" | "ltrace" => Wrapper { valued: "e o p s", output: "o", ..plain },
        "flock" => {
            Wrapper { valued: "w timeout E c command", code: "c command", skipped: 1, locks: true, ..plain }
        }
        "watch" => Wrapper { valued: "n interval", joins: true, ..plain },
        "npx" | "bunx" | "pnpx" | "uvx" => {
            Wrapper { valued: "p package c call from with python", code: "c call", ..plain }
        }
        _ => return None,
    })
}

impl Wrapper {
    pub fn apply(self, call: &mut Call) {
        let options = Options::leading(call.args, self.valued);
        if options.has(self.idle) {
            return printers::which(call);
        }
        options.values(self.output).iter().for_each(|name| call.output(name));
        options.values(self.folder).iter().for_each(|folder| call.enter(folder));
        options.values(self.unset).iter().for_each(|name| call.scope.restore(name, None));
        // With no command, the operand is a descriptor.
        if let [file, _, ..] = options.operands[..]
            && self.locks
            && !call.kind(file).exists()
        {
            call.output(file);
        }
        let command = export_leading(call, options.after(self.skipped));
        match (options.value(self.code), command) {
            (Some(code), _) | (None, &["-c", code]) => call.shell(code, &["sh"]),
            (None, _) if self.joins => call.shell(&command.join(" "), &["sh"]),
            (None, []) => call.print(ANYTHING),
            (None, [package, args @ ..]) if call.name.ends_with('x') => start_package(call, package, args),
            (None, _) if call.machine.budget.affords(command.len() / 8) => call.start(command),
            (None, _) => {}
        }
    }
}

/// Puts the `NAME=value` words before a command into its environment, and gives the command.
fn export_leading<'w>(call: &mut Call, mut words: &'w [&'w str]) -> &'w [&'w str] {
    while let [first, rest @ ..] = words
        && let Some((name, value)) = first.split_once('=').filter(|(name, _)| text::is_identifier(name))
    {
        if call.machine.budget.affords(4) {
            call.scope.export(name, value);
        }
        words = rest;
    }
    words
}

/// Starts the program of a package such as `@scope/name@1.2`.
pub fn start_package(call: &mut Call, package: &str, args: &[&str]) {
    let name = text::base_name(package);
    call.start(&[&[name.split('@').next().unwrap_or(name)], args].concat());
}

pub fn shell(call: &mut Call) {
    let options = Options::leading(call.args, "o O rcfile init-file");
    if options.has("n") {
        return;
    }
    let prelude = if options.has("e") { "set -e\n" } else { "" };
    let (code, arguments) = match &options.operands[..] {
        [code] if options.has("c") => ((*code).to_owned(), vec![call.name]),
        [code, arguments @ ..] if options.has("c") => ((*code).to_owned(), arguments.to_vec()),
        [file, ..] if !options.has("s") => (call.read(&[file]), options.operands.clone()),
        arguments => (call.read(&[]), [&[call.name], arguments].concat()),
    };
    call.shell(&format!("{prelude}{code}"), &arguments);
}

/// A file that is started by its path, and followed if it is a shell script.
pub fn executable(call: &mut Call, file: &str) {
    let code = call.read(&[file]);
    let interpreter = code.lines().next().and_then(|line| line.strip_prefix("#!"));
    let is_shell =
        |line: &str| line.split(' ').any(|word| text::listed("sh bash dash zsh ksh", text::base_name(word)));
    if interpreter.map_or(!code.contains('\0'), is_shell) {
        call.shell(&code, &[&[file], call.args].concat());
    } else {
        call.opaque();
    }
}

pub fn xargs(call: &mut Call) {
    let options =
        Options::leading(call.args, "I J n max-args L P max-procs d delimiter a arg-file s E i? l? e?");
    let command = if options.operands.is_empty() { &["echo"][..] } else { &options.operands };
    let mark = options.value("I J i replace").or(options.has("i replace").then_some("{}"));
    let separator = options.value("d delimiter").map(text::unescaped).or(mark.map(|_| "\n".to_owned()));
    let input = call.read(&options.values("a arg-file"));
    let mut items: Vec<String> = match separator {
        _ if options.has("0 null") => input.split(['\0', '\n']).map(str::to_owned).collect(),
        Some(separator) => input.split(&separator).map(str::to_owned).collect(),
        None if input.contains(['"', '\'']) => syntax::split(&input),
        None => input.split_whitespace().map(str::to_owned).collect(),
    };
    items.retain(|item| !item.is_empty());
    if let Some(mark) = mark {
        return items.iter().for_each(|item| call.start_with(command, mark, item));
    }
    if items.is_empty() && !options.has("r no-run-if-empty") {
        call.start(command);
    }
    let batch = options.value("n max-args L").and_then(|count| count.parse().ok()).unwrap_or(items.len());
    for items in items.chunks(batch.max(1)) {
        if call.machine.budget.affords_bytes(call.args.iter().map(|arg| arg.len() + 64).sum()) {
            call.start(&[command, &borrowed(items)].concat());
        }
    }
}
