//! The commands that change the shell itself.

use std::path::Path;
use std::rc::Rc;

use super::Machine;
use super::shell::{Jump, Shell, ShellStatus};
use crate::shell::analysis::CommandTraits;
use crate::shell::disk::PathKind;
use crate::shell::options::{Options, borrowed};
use crate::shell::programs;
use crate::shell::text::{self, ANYTHING};
use crate::sys::paths;

const MAX_SAVED_FOLDERS: usize = 64;

/// The model of a builtin, which is given the builtin's arguments.
enum Builtin {
    /// It runs code in this shell, so that several shells can come out of it.
    RunsCode(fn(&mut Machine, &[&str], Shell) -> Vec<Shell>),
    ChangesShell(fn(&mut Machine, &[&str], &mut Shell) -> ShellStatus),
    /// It leaves a loop, a function or the shell.
    Jump,
}

fn builtin(name: &str, args: &[&str]) -> Option<Builtin> {
    use Builtin::{ChangesShell, RunsCode};
    Some(match name {
        "eval" => RunsCode(|machine, args, shell| machine.eval(&args.join(" "), shell)),
        "source" | "." => RunsCode(|machine, args, shell| machine.source(args, shell)),
        "exit" | "return" | "break" | "continue" => Builtin::Jump,
        "exec" => ChangesShell(|machine, args, shell| machine.exec(args, shell)),
        "cd" => ChangesShell(|machine, args, shell| machine.cd(args, shell)),
        "pushd" => ChangesShell(|machine, args, shell| machine.pushd(args, shell)),
        "popd" => ChangesShell(|machine, _, shell| machine.popd(shell)),
        "set" => ChangesShell(|_, args, shell| set(args, shell)),
        "shopt" => ChangesShell(|_, args, shell| shopt(args, shell)),
        "setopt" => ChangesShell(|_, args, shell| set_options(args, true, shell)),
        "unsetopt" => ChangesShell(|_, args, shell| set_options(args, false, shell)),
        "shift" => ChangesShell(|_, args, shell| shift(args, shell)),
        "read" => ChangesShell(|machine, args, shell| machine.read(args, shell)),
        "trap" => ChangesShell(|machine, args, _| machine.trap(args)),
        "mapfile" | "readarray" => ChangesShell(|machine, args, shell| machine.mapfile(args, shell)),
        "unset" => ChangesShell(|machine, args, shell| machine.unset(args, shell)),
        "let" | "getopts" => ChangesShell(|machine, args, shell| {
            machine.make_unknown(&format!("{} OPTARG OPTIND", args.join(" ")), shell);
            ShellStatus::Either
        }),
        "printf" if matches!(args, ["-v", _, _, ..]) => {
            ChangesShell(|machine, args, shell| machine.print_into(args[1], &args[2..], shell))
        }
        _ => return None,
    })
}

impl Machine<'_> {
    /// Runs a simple command that is no function.
    pub(super) fn builtin_or_program(&mut self, mut words: &[&str], mut shell: Shell) -> Vec<Shell> {
        while let ["command" | "builtin" | "noglob" | "nocorrect", next, ..] = words
            && !next.starts_with('-')
        {
            words = &words[1..];
        }
        let name = words[0];
        let args = &words[1..];
        let Some(builtin) = builtin(name, args) else {
            let (status, command) = programs::run(self, &shell.scope, words);
            self.last_started = command;
            return vec![shell.with(status)];
        };
        let command = self.recorder.begin_command(name, args, shell.scope.cwd.as_deref());
        self.recorder.set_arguments(None, &Options::leading(args, []));
        let ends = match builtin {
            Builtin::RunsCode(run) => run(self, args, shell),
            Builtin::ChangesShell(change) => {
                let status = change(self, args, &mut shell);
                vec![shell.with(status)]
            }
            Builtin::Jump => {
                let status = jump(name, args, &mut shell);
                vec![shell.with(status)]
            }
        };
        self.recorder.end_command(CommandTraits::BUILTIN);
        self.last_started = Some(command);
        ends
    }

    fn eval(&mut self, code: &str, shell: Shell) -> Vec<Shell> {
        if !text::is_known(code) {
            self.may_do_anything("shell code that is not known");
        }
        self.run_nested_text(code, shell)
    }

    fn source(&mut self, words: &[&str], mut shell: Shell) -> Vec<Shell> {
        let [file, args @ ..] = words else { return vec![shell.with(ShellStatus::Failure)] };
        for read in self.reads_by_shell(&shell.scope, file) {
            self.recorder.note_read(read, None);
        }
        self.recorder.begin_command(file, args, shell.scope.cwd.as_deref());
        self.recorder.set_arguments(None, &Options::guess(args));
        let code = programs::read_file(self, &shell.scope, file);
        let outer_arguments = shell.scope.arguments.clone();
        let outer_source = shell.scope.variables.get("BASH_SOURCE").cloned();
        if !args.is_empty() {
            shell.scope.set_positional(args);
        }
        shell.scope.set("BASH_SOURCE", file);
        let mut ends = self.eval(&code, shell);
        self.recorder.end_command(CommandTraits::SCRIPT);
        for end in &mut ends {
            end.jump = end.jump.filter(|&jump| jump != Jump::Return);
            end.scope.arguments = outer_arguments.clone();
            end.scope.restore("BASH_SOURCE", outer_source.clone());
        }
        ends
    }

    fn exec(&mut self, args: &[&str], shell: &mut Shell) -> ShellStatus {
        let words = [&["exec"], args].concat();
        let Some(start) = programs::wrapped_command(&words) else { return ShellStatus::Success };
        shell.jump = Some(Jump::Exit);
        programs::run(self, &shell.scope, &words[start..]).0
    }

    fn cd(&mut self, args: &[&str], shell: &mut Shell) -> ShellStatus {
        let options = Options::parse(args, []);
        let here = self.value("PWD", &shell.scope);
        let target = match options.first() {
            None => self.value("HOME", &shell.scope),
            Some("-") => self.value("OLDPWD", &shell.scope),
            Some(folder) => folder.to_owned(),
        };
        // The shell takes `..` off the path as it was spelled, before it follows any link.
        let mut spelled = if target.starts_with(ANYTHING) { target } else { text::joined(&here, &target) };
        if spelled.starts_with('/') && !options.has(["P"]) {
            spelled =
                paths::resolve_with(Path::new("/"), Path::new(&spelled), &|_| None).display().to_string();
        }
        let folder = self.disk.resolve(shell.scope.cwd.as_deref(), &spelled);
        let status = match folder.as_ref().map(|folder| self.disk.kind(folder)) {
            Some(PathKind::Folder) => ShellStatus::Success,
            Some(PathKind::Unsure) | None => ShellStatus::Likely,
            Some(_) => return ShellStatus::Failure,
        };
        shell.scope = shell.scope.at(folder);
        shell.scope.set("OLDPWD", &here);
        if shell.scope.cwd.is_some() && !options.has(["P"]) {
            shell.scope.set("PWD", &spelled);
        }
        status
    }

    fn pushd(&mut self, args: &[&str], shell: &mut Shell) -> ShellStatus {
        let here = self.value("PWD", &shell.scope);
        let status = if args.is_empty() { self.popd(shell) } else { self.cd(args, shell) };
        if status != ShellStatus::Failure
            && self.budget.check_limit(shell.scope.folders.len() < MAX_SAVED_FOLDERS)
        {
            Rc::make_mut(&mut shell.scope.folders).push(here);
        }
        status
    }

    fn popd(&mut self, shell: &mut Shell) -> ShellStatus {
        let saved = Rc::make_mut(&mut shell.scope.folders).pop();
        saved.map_or(ShellStatus::Failure, |folder| self.cd(&[&folder], shell))
    }

    fn print_into(&mut self, variable: &str, args: &[&str], shell: &mut Shell) -> ShellStatus {
        let command = [&["printf"], args].concat();
        let (status, value) = self.capture(false, |machine| programs::run(machine, &shell.scope, &command).0);
        self.assign_text(variable, &value, shell);
        status
    }

    fn mapfile(&mut self, args: &[&str], shell: &mut Shell) -> ShellStatus {
        let array = Options::parse(args, ["d", "n", "O", "s", "u", "C", "c"]).first().unwrap_or("MAPFILE");
        let lines = self.read_input(None).split_terminator(['\n', '\0']).map(str::to_owned).collect();
        self.assign_all(array, lines, shell);
        ShellStatus::Success
    }

    fn read(&mut self, args: &[&str], shell: &mut Shell) -> ShellStatus {
        let options = Options::parse(args, ["a", "d", "n", "N", "p", "t", "u", "i"]);
        let end = options.value(["d"]).map_or('\n', |end| end.chars().next().unwrap_or('\0'));
        let line =
            if options.has(["u", "n", "N"]) { ANYTHING.to_owned() } else { self.read_input(Some(end)) };
        let separators = shell.scope.get("IFS").unwrap_or(" \t\n").to_owned();
        let separates = |letter| separators.contains(letter);
        let pads = |letter: char| letter.is_whitespace() && separates(letter);
        let mut rest = line.trim_end_matches(end).trim_matches(pads);
        if let Some(array) = options.value(["a"]) {
            self.assign_all(array, rest.split(separates).map(str::to_owned).collect(), shell);
        }
        let names = if options.operands.is_empty() { &["REPLY"][..] } else { &options.operands };
        for (index, name) in names.iter().enumerate() {
            let beyond = if text::is_known(rest) { "" } else { ANYTHING };
            // The last name takes all that is left.
            let is_last = index + 1 == names.len();
            let split = if is_last { None } else { rest.split_once(separates) };
            let (value, after) = split.unwrap_or((rest, beyond));
            self.assign_text(name, value, shell);
            rest = after.trim_start_matches(pads);
        }
        ShellStatus::of(text::is_known(&line).then(|| line.ends_with(end)))
    }

    fn unset(&mut self, args: &[&str], shell: &mut Shell) -> ShellStatus {
        let options = Options::parse(args, []);
        for &name in &options.operands {
            if options.has(["f"]) {
                Rc::make_mut(&mut shell.scope.functions).remove(name);
            } else {
                self.assign_all(name, Vec::new(), shell);
            }
        }
        ShellStatus::Success
    }

    fn trap(&mut self, args: &[&str]) -> ShellStatus {
        if let [code, _, ..] = Options::leading(args, []).operands[..]
            && code != "-"
        {
            self.traps.push(code.to_owned());
        }
        ShellStatus::Success
    }
}

fn jump(name: &str, args: &[&str], shell: &mut Shell) -> ShellStatus {
    let number = args.first().map(|number| number.parse::<usize>().ok());
    let loops = number.flatten().unwrap_or(1);
    let code = match number {
        None => shell.status,
        Some(None) => ShellStatus::Either,
        Some(Some(0)) => ShellStatus::Success,
        Some(Some(_)) => ShellStatus::Failure,
    };
    let (jump, status) = match name {
        "break" => (Jump::Break(loops), ShellStatus::Success),
        "continue" => (Jump::Continue(loops), ShellStatus::Success),
        "return" => (Jump::Return, code),
        _ => (Jump::Exit, code),
    };
    shell.jump = Some(jump);
    status
}

fn set(args: &[&str], shell: &mut Shell) -> ShellStatus {
    let options = Options::leading(args, ["o"]);
    if args.iter().any(|arg| arg.starts_with('+')) {
        shell.scope.exits_on_error = false;
    } else {
        shell.scope.exits_on_error |= options.has(["e"]) || options.values(["o"]).contains(&"errexit");
        if options.dashes.is_some() || !options.operands.is_empty() {
            shell.scope.set_positional(&options.operands);
        }
    }
    ShellStatus::Success
}

fn shopt(args: &[&str], shell: &mut Shell) -> ShellStatus {
    let options = Options::parse(args, []);
    match options.last_of(["s", "u"]) {
        Some(flag) => set_options(&options.operands, flag == "s", shell),
        None => ShellStatus::Either,
    }
}

fn set_options(names: &[&str], is_on: bool, shell: &mut Shell) -> ShellStatus {
    names.iter().for_each(|name| shell.scope.set_option(name, is_on));
    ShellStatus::Likely
}

fn shift(args: &[&str], shell: &mut Shell) -> ShellStatus {
    let count = args.first().and_then(|count| count.parse().ok()).unwrap_or(1);
    let scope = shell.scope.clone();
    let Some(rest) = scope.positional().get(count..) else { return ShellStatus::Failure };
    shell.scope.set_positional(&borrowed(rest));
    ShellStatus::Success
}
