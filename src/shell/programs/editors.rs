//! Programs that edit text by a script.

use super::call::Call;
use super::filters;
use crate::shell::WriteKind;
use crate::shell::options::{Options, borrowed};
use crate::shell::text::{self, ANYTHING};

pub fn sed(call: &mut Call) {
    let args = with_suffix_attached(call);
    let options = Options::parse(&borrowed(&args), "e expression f file l i?");
    let has_script_operand = !options.has("e expression f file");
    let scripts =
        if has_script_operand { Vec::from_iter(options.first()) } else { options.values("e expression") };
    let files = options.after(usize::from(has_script_operand));
    if options.has("f file") || scripts.iter().any(|script| script.starts_with(ANYTHING)) {
        call.opaque();
    }
    scripts.iter().for_each(|script| sed_script(call, script));
    if !options.has("i in-place") {
        return filters::rewrite(call, files, |lines| {
            lines.iter().map(|line| substituted(&scripts, line)).collect()
        });
    }
    for name in files {
        back_up(call, &options, name);
        // The edited copy replaces a link, and not what it points to.
        match call
            .entry(name)
            .filter(|entry| !options.has("follow-symlinks") && Some(entry) != call.path(name).as_ref())
        {
            Some(link) => call.machine.write(Some(&link), WriteKind::File),
            None => call.change(name),
        }
    }
}

fn back_up(call: &mut Call, options: &Options, name: &str) {
    if let Some(suffix) = options.value("i in-place").filter(|_| !call.is_unmatched(name)) {
        call.write(&format!("{name}{suffix}"), WriteKind::File);
    }
}

/// BSD's `-i` takes the backup's suffix as an argument of its own, and GNU's as part of the option.
fn with_suffix_attached(call: &Call) -> Vec<String> {
    let is_suffix = |arg: &&&str| {
        arg.is_empty() || (arg.starts_with('.') && !arg.contains('/') && !call.kind(arg).exists())
    };
    let (mut args, mut attached) = (call.args.iter().peekable(), Vec::new());
    while let Some(arg) = args.next() {
        // A suffix is followed by at least the script and a file.
        let may_have_suffix = arg.starts_with('-') && arg.ends_with('i') && args.len() > 2;
        let suffix = args.next_if(|next| may_have_suffix && is_suffix(next));
        attached.push([arg, suffix.copied().unwrap_or_default()].concat());
    }
    attached
}

/// What a lone substitution of plain text, such as `s|^origin/||`, makes of a line.
fn substituted(scripts: &[&str], line: &str) -> Option<String> {
    let [script] = scripts else { return None };
    let body = script.strip_prefix('s')?;
    let parts: Vec<_> = body.split(body.chars().next()?).collect();
    let ["", from, to, ""] = parts[..] else { return None };
    let plain = from.trim_start_matches('^');
    let is_plain =
        plain.chars().chain(to.chars()).all(|letter| letter.is_alphanumeric() || "/-_ ".contains(letter));
    let applies = plain == from || line.starts_with(plain);
    is_plain.then(|| line.replacen(plain, to, usize::from(applies)))
}

/// Finds the commands in a sed script that write a file or run a program.
fn sed_script(call: &mut Call, mut script: &str) {
    while let Some(command) = script.chars().next() {
        script = &script[command.len_utf8()..];
        let line = || script.split_once('\n').unwrap_or((script, ""));
        script = match command {
            '/' => after_delimiter(script, '/'),
            '\\' | 's' | 'y' => {
                let Some(delimiter) = script.chars().next() else { return };
                let rest = after_delimiter(&script[delimiter.len_utf8()..], delimiter);
                if command == '\\' {
                    rest
                } else {
                    after_delimiter(rest, delimiter)
                        .trim_start_matches(|flag| "gpiImM0123456789".contains(flag))
                }
            }
            'w' | 'W' => {
                call.write(line().0.trim(), WriteKind::File);
                line().1
            }
            'e' => return call.opaque(),
            'a' | 'i' | 'c' | 'r' | 'R' | '#' => after_delimiter(script, '\n'),
            ':' | 'b' | 't' | 'T' => script.trim_start_matches(|letter| !";\n".contains(letter)),
            _ => script,
        };
    }
}

fn after_delimiter(text: &str, delimiter: char) -> &str {
    let mut letters = text.chars();
    while let Some(letter) = letters.next().filter(|&letter| letter != delimiter) {
        if letter == '\\' {
            letters.next();
        }
    }
    letters.as_str()
}

pub fn awk(call: &mut Call) {
    let options = Options::leading(call.args, "F v f file i include e");
    call.print(ANYTHING);
    if options.values("i include").contains(&"inplace") {
        let files = options.after(usize::from(!options.has("f file e")));
        files.iter().filter(|file| !file.contains('=')).for_each(|file| call.change(file));
    }
    match options.first() {
        Some(program) if !options.has("f file e") && !program.starts_with(ANYTHING) => {
            awk_program(call, program)
        }
        _ => call.opaque(),
    }
}

/// Finds redirected output and started programs. A `>` redirects only in a `print`, outside parentheses.
fn awk_program(call: &mut Call, mut program: &str) {
    let (mut printing, mut depth) = (false, 0);
    while let Some(letter) = program.chars().next() {
        printing |= program.starts_with("print");
        if program.starts_with("system")
            || program.starts_with("| getline")
            || program.starts_with("|getline")
        {
            return call.opaque();
        }
        program = &program[letter.len_utf8()..];
        match letter {
            '"' => program = after_delimiter(program, '"'),
            '(' => depth += 1,
            ')' => depth -= 1,
            ';' | '}' | '\n' => printing = false,
            '>' | '|' if printing && depth == 0 => {
                let target = program
                    .trim_start_matches(['>', ' '])
                    .strip_prefix('"')
                    .and_then(|rest| rest.split_once('"'));
                match target.filter(|(_, rest)| letter == '>' && rest.trim_start().starts_with([';', '}'])) {
                    Some((name, _)) => call.write(name, WriteKind::File),
                    None => call.opaque(),
                }
                printing = false;
            }
            _ => {}
        }
    }
}

/// `perl` and `ruby`.
pub fn perl(call: &mut Call) {
    let options = call.options(if call.name == "perl" { "e E I i? M? m? F? C? x?" } else { "e I r i? F?" });
    if options.has("i") {
        for name in options.after(usize::from(!options.has("e E"))) {
            back_up(call, &options, name);
            call.change(name);
        }
    }
    call.opaque();
}

/// `ed`, `ex` and `vim`, which write only when told to.
pub fn ed(call: &mut Call) {
    let options = call.options("c cmd p u S");
    let (commands, files): (Vec<&str>, Vec<&str>) =
        options.operands.iter().partition(|operand| operand.starts_with('+'));
    let script = [call.read(&[]), commands.join("\n"), options.values("c cmd").join("\n")].join("\n");
    let saves =
        |command: &str| text::listed("w wq x w! wq! x! wa xa update", command.trim_matches([':', '+', ' ']));
    if script.split(['\n', '|']).any(saves) {
        files.iter().for_each(|name| call.write(name, WriteKind::File));
    }
    call.opaque();
}

pub fn patch(call: &mut Call) {
    let options = call.options("p strip i input o output d directory r F B z D");
    if options.has("dry-run C check") {
        return;
    }
    options.value("d directory").into_iter().for_each(|folder| call.enter(folder));
    match options.value("o output").or(options.first()) {
        Some(target) => call.output(target),
        None => {
            let diff = call.read(&options.values("i input"));
            apply_diff(call, &diff, options.value("p strip").and_then(|count| count.parse().ok()));
        }
    }
}

/// Writes the files that a unified diff names, less `strip` leading folders; failing that, the current folder.
pub fn apply_diff(call: &mut Call, diff: &str, strip: Option<usize>) {
    let headers = diff.lines().zip(diff.lines().skip(1));
    let pairs = headers.filter_map(|(old, new)| Some([old.strip_prefix("--- ")?, new.strip_prefix("+++ ")?]));
    let names = pairs
        .filter_map(|[old, new]| if new.starts_with("/dev/null") { old } else { new }.split('\t').next());
    let names: Option<Vec<_>> = names.map(|name| name.splitn(strip?.saturating_add(1), '/').last()).collect();
    match names.filter(|names| !names.is_empty() && text::is_known(diff)) {
        Some(names) => names.iter().for_each(|name| call.write(name, WriteKind::File)),
        None => call.write(".", WriteKind::Within),
    }
}
