//! Programs that start other programs.

use super::call::ProgramCall;
use super::printers;
use crate::shell::options::{Grammar, Options, borrowed};
use crate::shell::syntax;
use crate::shell::text::{self, ANYTHING};

/// The model of a program that starts another, as a row of the table. The lists hold names of options.
#[derive(Default)]
pub struct Wrapper {
    /// The options that take a value.
    valued: Vec<&'static str>,
    /// The options with which nothing is started.
    starts_nothing: Vec<&'static str>,
    /// The options whose value is the folder to start in.
    folder: Vec<&'static str>,
    /// The options whose value is a variable to remove.
    unset: Vec<&'static str>,
    /// The options whose value is shell code to run.
    code: Vec<&'static str>,
    /// The options whose value is a file that is written.
    output: Vec<&'static str>,
    /// How many operands come before the command.
    skipped: usize,
    /// The first operand is a file that is made if it is missing.
    locks: bool,
    /// The operands are joined and given to a shell.
    joins: bool,
}

/// The table of wrappers.
pub fn lookup(name: &str) -> Option<Wrapper> {
    let plain = Wrapper::default();
    Some(match name {
        "nohup" | "setsid" | "builtin" | "busybox" | "unbuffer" | "chronic" | "caffeinate" | "cross-env" => {
            plain
        }
        "shx" => plain,
        "cross-env-shell" => Wrapper { joins: true, ..plain },
        "exec" => Wrapper { valued: vec!["a"], ..plain },
        "command" => Wrapper { starts_nothing: vec!["v", "V"], ..plain },
        "env" => Wrapper {
            valued: vec!["u", "unset", "C", "chdir", "S", "split-string", "P"],
            folder: vec!["C", "chdir"],
            unset: vec!["u", "unset"],
            code: vec!["S", "split-string"],
            ..plain
        },
        "sudo" | "doas" => Wrapper {
            valued: vec!["u", "user", "g", "group", "h", "p", "C", "D", "chdir", "R", "T", "U"],
            starts_nothing: vec!["l", "v", "K"],
            folder: vec!["D", "chdir"],
            ..plain
        },
        "timeout" => Wrapper { valued: vec!["k", "kill-after", "s", "signal"], skipped: 1, ..plain },
        "nice" | "ionice" => Wrapper { valued: vec!["n", "adjustment", "c", "class"], ..plain },
        "stdbuf" => Wrapper { valued: vec!["i", "o", "e"], ..plain },
        "taskset" | "chrt" => Wrapper { skipped: 1, ..plain },
        "time" => {
            Wrapper { valued: vec!["f", "format", "o", "output"], output: vec!["o", "output"], ..plain }
        }
        "strace" | "ltrace" => Wrapper { valued: vec!["e", "o", "p", "s"], output: vec!["o"], ..plain },
        "flock" => Wrapper {
            valued: vec!["w", "timeout", "E", "c", "command"],
            code: vec!["c", "command"],
            skipped: 1,
            locks: true,
            ..plain
        },
        "watch" => Wrapper { valued: vec!["n", "interval"], joins: true, ..plain },
        "npx" | "bunx" | "pnpx" | "uvx" => Wrapper {
            valued: vec!["p", "package", "c", "call", "from", "with", "python"],
            code: vec!["c", "call"],
            ..plain
        },
        _ => return None,
    })
}

/// The index at which the wrapped command begins, if `words[0]` is a wrapper that starts one of its words.
pub fn wrapped_command(words: &[&str]) -> Option<usize> {
    let (file, args) = words.split_first()?;
    let (_, super::Program::Wrapper(wrapper)) = super::known(text::base_name(file))? else { return None };
    let options = Options::leading(args, &wrapper.valued);
    if options.has(&wrapper.starts_nothing) || options.has(&wrapper.code) {
        return None;
    }
    let (_, command) = split_settings(options.after(wrapper.skipped));
    match command {
        [] | ["-c", _] => None,
        _ => Some(words.len() - command.len()),
    }
}

impl Wrapper {
    /// Notes what the wrapper does itself, and starts the command that it wraps.
    pub fn apply(&self, call: &mut ProgramCall) {
        call.only_reads = true;
        let options = call.leading_options(&self.valued);
        if options.has(&self.starts_nothing) {
            return printers::which(call);
        }
        options.values(&self.output).iter().for_each(|name| call.output(name));
        options.values(&self.folder).iter().for_each(|folder| call.enter(folder));
        options.values(&self.unset).iter().for_each(|name| call.scope.restore(name, None));
        // With no command, the operand is a descriptor.
        if let [file, _, ..] = options.operands[..]
            && self.locks
            && !call.kind(file).exists()
        {
            call.output(file);
        }
        let (settings, command) = split_settings(options.after(self.skipped));
        for (name, value) in settings.iter().filter_map(|setting| setting.split_once('=')) {
            if call.machine.budget.affords(4) {
                call.scope.export(name, value);
            }
        }
        match (options.value(&self.code), command) {
            (Some(code), _) | (None, &["-c", code]) => call.shell(code, &["sh"]),
            (None, _) if self.joins => call.shell(&command.join(" "), &["sh"]),
            (None, []) => call.print(ANYTHING),
            (None, [package, args @ ..]) if matches!(call.name, "npx" | "bunx" | "pnpx" | "uvx") => {
                start_package(call, package, args)
            }
            (None, _) if call.machine.budget.affords(command.len() / 8) => call.start(command),
            (None, _) => call.only_reads = false,
        }
    }
}

/// Divides words into the leading `NAME=value` settings and the command after them.
fn split_settings<'w>(words: &'w [&'w str]) -> (&'w [&'w str], &'w [&'w str]) {
    let is_setting = |word: &str| word.split_once('=').is_some_and(|(name, _)| text::is_identifier(name));
    words.split_at(words.iter().take_while(|word| is_setting(word)).count())
}

/// Starts the program of a package such as `@scope/name@1.2`.
pub fn start_package(call: &mut ProgramCall, package: &str, args: &[&str]) {
    let name = text::base_name(package);
    call.start(&[&[name.split('@').next().unwrap_or(name)], args].concat());
}

/// `xargs`, which starts its command with the items of its input.
pub fn xargs(call: &mut ProgramCall) {
    let valued =
        ["I", "J", "n", "max-args", "L", "P", "max-procs", "d", "delimiter", "a", "arg-file", "s", "E"];
    let attached = ["i", "l", "e"];
    let grammar = Grammar { valued: &valued, attached: &attached, stops_at_operand: true };
    let options = call.adopt(Options::read(call.args, grammar));
    let command = if options.operands.is_empty() { &["echo"][..] } else { &options.operands };
    let mark = options.value(["I", "J", "i", "replace"]).or(options.has(["i", "replace"]).then_some("{}"));
    let separator = options.value(["d", "delimiter"]).map(text::unescaped).or(mark.map(|_| "\n".to_owned()));
    let input = call.read(&options.values(["a", "arg-file"]));
    let mut items: Vec<String> = match separator {
        _ if options.has(["0", "null"]) => input.split(['\0', '\n']).map(str::to_owned).collect(),
        Some(separator) => input.split(&separator).map(str::to_owned).collect(),
        None if input.contains(['"', '\'']) => syntax::split(&input),
        None => input.split_whitespace().map(str::to_owned).collect(),
    };
    items.retain(|item| !item.is_empty());
    if let Some(mark) = mark {
        return items.iter().for_each(|item| call.start_with(command, mark, item));
    }
    if items.is_empty() && !options.has(["r", "no-run-if-empty"]) {
        call.start(command);
    }
    let batch =
        options.value(["n", "max-args", "L"]).and_then(|count| count.parse().ok()).unwrap_or(items.len());
    for items in items.chunks(batch.max(1)) {
        if call.machine.budget.affords_bytes(call.args.iter().map(|arg| arg.len() + 64).sum()) {
            call.start(&[command, &borrowed(items)].concat());
        }
    }
}
