//! Programs whose output or status follows from their arguments.

use super::call::ProgramCall;
use crate::shell::disk::PathKind;
use crate::shell::machine::{self, ShellStatus};
use crate::shell::options::Options;
use crate::shell::text::{self, ANYTHING, SOME_NAME};

/// `test`, `[`, `true`, `false` and `:`.
pub fn test(call: &mut ProgramCall) {
    let args = call.args.strip_suffix(&["]"]).unwrap_or(call.args);
    call.adopt(Options::unbundled(args, []));
    call.status = match call.name {
        "true" | ":" => ShellStatus::Success,
        "false" => ShellStatus::Failure,
        _ => ShellStatus::of(machine::test(&call.machine.disk, &call.scope, args)),
    };
}

pub fn echo(call: &mut ProgramCall) {
    let is_flag = |arg: &str| {
        arg.len() > 1 && arg.starts_with('-') && arg[1..].chars().all(|flag| "neE".contains(flag))
    };
    let (flags, words) = call.args.split_at(call.args.iter().take_while(|arg| is_flag(arg)).count());
    let flags = flags.concat();
    let line = words.join(" ");
    call.print(&if flags.contains('e') { text::unescaped(&line) } else { line });
    call.print(if flags.contains('n') { "" } else { "\n" });
    call.status = ShellStatus::Success;
}

pub fn printf(call: &mut ProgramCall) {
    let [format, values @ ..] = call.args.strip_prefix(&["--"]).unwrap_or(call.args) else { return };
    let format = text::unescaped(format);
    let mut values = values.iter();
    // The format is used again for as long as it takes values.
    loop {
        let unused = values.len();
        print_once(call, &format, || values.next().copied().unwrap_or_default());
        let is_done = values.len() == 0 || values.len() == unused;
        if is_done || !call.machine.budget.affords_bytes(format.len() + 16) {
            return;
        }
    }
}

fn print_once<'v>(call: &mut ProgramCall, mut format: &str, mut value: impl FnMut() -> &'v str) {
    while let Some((plain, directive)) = format.split_once('%') {
        call.print(plain);
        let length =
            directive.find(|end: char| end.is_ascii_alphabetic() || end == '%').map_or(0, |at| at + 1);
        call.print(&match &directive[..length] {
            "%" => "%".to_owned(),
            "s" | "d" => value().to_owned(),
            "b" => text::unescaped(value()),
            "q" => crate::base::quoting::quoted(value()),
            _ if value().starts_with(['/', '…']) => ANYTHING.to_owned(),
            _ => SOME_NAME.to_owned(),
        });
        format = &directive[length..];
    }
    call.print(format);
}

/// `pwd`, `basename`, `dirname`, `realpath` and `readlink`.
pub fn path(call: &mut ProgramCall) {
    let options = call.options(["s", "suffix", "relative-to"]);
    let name = options.first().unwrap_or(".");
    let answer = match call.name {
        "pwd" if !options.has(["P"]) => Some(call.machine.value("PWD", &call.scope)),
        "dirname" => Some(text::dir_name(name).to_owned()),
        "basename" => {
            let suffix =
                options.value(["s", "suffix"]).or(options.operands.get(1).copied()).unwrap_or_default();
            let base = text::base_name(name);
            Some(base.strip_suffix(suffix).unwrap_or(base).replace(ANYTHING, SOME_NAME))
        }
        "readlink" if !options.has(["f", "e", "m", "canonicalize"]) => None,
        _ if options.has(["relative-to"]) => None,
        _ => call.path(name).map(|path| path.display().to_string()),
    };
    call.print_line(answer.as_deref().unwrap_or(ANYTHING));
}

/// Programs that print a date, a number or a name.
pub fn name(call: &mut ProgramCall) {
    call.print_line(SOME_NAME);
}

/// `which` and `command -v`. The folder is left open, and the name still tells which program it is.
pub fn which(call: &mut ProgramCall) {
    call.status = ShellStatus::Either;
    match call.options([]).operands[..] {
        [name] => call.print_line(&format!("{ANYTHING}/bin/{}", text::base_name(name))),
        _ => call.print(ANYTHING),
    }
}

pub fn ls(call: &mut ProgramCall) {
    let options = call.options(["I", "ignore", "w"]);
    call.status = ShellStatus::Either;
    if !call.output_matters() {
        return;
    }
    if options.has(["l", "g", "o", "s", "i", "R", "F", "I", "ignore"]) {
        return call.print(ANYTHING);
    }
    let is_shown = |entry: &&String| options.has(["a", "A"]) || !entry.starts_with('.');
    for name in options.paths_after(0) {
        match call.kind(name) {
            PathKind::Missing => {}
            PathKind::Folder if !options.has(["d"]) => match call.list(name) {
                Some(entries) => entries.keys().filter(is_shown).for_each(|entry| call.print_line(entry)),
                None => call.print_line(SOME_NAME),
            },
            _ => call.print_line(name),
        }
    }
}
