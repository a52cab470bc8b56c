//! Programs that name the files they read in ways of their own, and those that have no model.

use super::{ProgramCall, names};
use crate::shell::disk::PathKind;
use crate::shell::options::{Options, borrowed};
use crate::shell::programs::{scripts, sed};

/// A program that is not known is taken to read each existing file that it is given, unless the option before
/// the name says otherwise.
pub fn guess(call: &mut ProgramCall, args: &[&str]) {
    let mut previous = "";
    for &arg in args {
        let (option, name) = match arg.split_once('=') {
            Some((option, value)) if arg.starts_with('-') => (option, value),
            _ => (previous, arg),
        };
        if !takes_only_a_name(option) && call.kind(name) == PathKind::File {
            call.load_files([name]);
        }
        previous = if arg.contains('=') { "" } else { arg };
    }
}

/// Whether the value of an option is by convention output, a pattern or text.
fn takes_only_a_name(option: &str) -> bool {
    let is_telling = |word: &str| {
        matches!(word, "o" | "out" | "output" | "outfile" | "keyout" | "dest" | "exclude" | "ignore" | "skip")
            || matches!(
                word,
                "k" | "m" | "name" | "title" | "message" | "body" | "grep" | "pattern" | "filter"
            )
    };
    option.starts_with('-') && option.split('-').any(is_telling)
}

/// A file that is started by its path. What a shell script does with its arguments is followed.
pub fn script(call: &mut ProgramCall, file: &str, args: &[&str]) {
    call.read_files([file]);
    let code = call.path(file).and_then(|path| call.machine.disk.read(&path));
    if !code.is_some_and(|code| scripts::is_shell_script(&code)) {
        guess(call, args);
    }
}

pub fn shell(call: &mut ProgramCall, args: &[&str]) {
    let options = Options::leading(args, ["o", "O", "rcfile", "init-file"]);
    if !options.has(["c", "s"]) {
        call.read_files(options.first());
    }
}

/// A module that `-m` starts is a command of its own.
pub fn python(call: &mut ProgramCall, args: &[&str]) {
    match args {
        ["-m", "json.tool", args @ ..] => call.read_files(Options::parse(args, ["indent"]).first()),
        ["-m", ..] => {}
        _ => guess(call, args),
    }
}

pub fn sed(call: &mut ProgramCall, args: &[&str]) {
    let options = Options::with_attached(args, ["e", "expression", "f", "file", "l"], ["i"]);
    // BSD's `-i ''` leaves an empty operand before the script.
    let mut operands =
        options.operands.iter().copied().skip_while(|arg| arg.is_empty() && options.has(["i"]));
    let mut scripts = options.values(["e", "expression"]);
    if !options.has(["e", "expression", "f", "file"]) {
        scripts.extend(operands.next());
    }
    call.read_files(operands.chain(options.values(["f", "file"])));
    call.read_files(scripts.into_iter().flat_map(sed::included_files));
}

pub fn awk(call: &mut ProgramCall, args: &[&str]) {
    let options = Options::leading(args, ["F", "v", "f", "file", "i", "include", "e"]);
    let has_program_operand = !options.has(["f", "file", "e"]);
    call.read_files(options.values(["f", "file"]));
    call.read_files(options.after(usize::from(has_program_operand)).iter().copied());
    let program = options.first().filter(|_| has_program_operand).unwrap_or_default();
    call.read_files(program.split("getline").skip(1).filter_map(redirected_from));
}

/// The file in `line < "file"`.
fn redirected_from(after_getline: &str) -> Option<&str> {
    let (_, source) = after_getline.split([';', ')', '}']).next()?.split_once('<')?;
    source.trim_start().strip_prefix('"')?.split('"').next()
}

pub fn jq(call: &mut ProgramCall, args: &[&str]) {
    let mut plain = Vec::new();
    let mut args = args.iter().copied();
    while let Some(arg) = args.next() {
        match arg {
            "--rawfile" | "--slurpfile" => call.read_files(args.nth(1)),
            "--arg" | "--argjson" => drop(args.nth(1)),
            _ => plain.push(arg),
        }
    }
    let options = Options::parse(&plain, ["indent", "L"]);
    if !options.has(["args", "jsonargs"]) {
        call.read_files(options.after(usize::from(!options.has(["f", "from-file"]))).iter().copied());
    }
}

pub fn curl(call: &mut ProgramCall, args: &[&str]) {
    let files = names("T upload-file K config E cert key netrc-file b cookie");
    let data = names("d data data-binary data-ascii json H header");
    let others = names("F form data-urlencode data-raw form-string cacert o output X u A e m w x D c C r");
    let options = Options::parse(args, [&files[..], &data, &others].concat());
    call.read_files(options.values(files));
    call.read_files(options.values(data).iter().filter_map(|value| value.strip_prefix('@')));
    let encoded = options.values(["data-urlencode"]).into_iter().filter(|value| !value.contains('='));
    call.read_files(encoded.filter_map(|value| Some(value.split_once('@')?.1)));
    call.read_files(options.values(["F", "form"]).into_iter().filter_map(file_of_field));
    let urls: Vec<_> = options.operands.iter().map(|url| url.replace("//localhost/", "///")).collect();
    call.read_files(borrowed(&urls).iter().filter_map(|url| url.strip_prefix("file://")));
}

/// The file in a form's `name=@file;type=text/plain`.
fn file_of_field(field: &str) -> Option<&str> {
    let (_, value) = field.split_once('=')?;
    Some(value.strip_prefix(['@', '<'])?.split(';').next()?.trim_matches('"'))
}
