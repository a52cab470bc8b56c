//! sed, which edits files in place, writes them from its script, or passes lines on.

use super::call::ProgramCall;
use super::{editors, filters};
use crate::shell::WriteKind;
use crate::shell::disk::PathKind;
use crate::shell::options::{Options, borrowed};
use crate::shell::text::{ANYTHING, after_delimiter};

pub fn sed(call: &mut ProgramCall) {
    let args = with_suffix_attached(call);
    let options =
        call.adopt(Options::with_attached(&borrowed(&args), ["e", "expression", "f", "file", "l"], ["i"]));
    let has_script_operand = !options.has(["e", "expression", "f", "file"]);
    let scripts = if has_script_operand {
        Vec::from_iter(options.first())
    } else {
        options.values(["e", "expression"])
    };
    let files = options.after(usize::from(has_script_operand));
    if options.has(["f", "file"]) || scripts.iter().any(|script| script.starts_with(ANYTHING)) {
        call.may_do_anything();
    }
    scripts.iter().for_each(|script| follow(call, script));
    if options.has(["i", "in-place"]) {
        call.only_reads = false;
        let added: String = scripts.iter().map(|script| added_text(script)).collect();
        for name in files {
            edit_in_place(call, &options, name);
            if let Some(path) = call.path(name)
                && call.machine.budget.affords_bytes(added.len())
            {
                call.machine.recorder.note_text(&path, &added, true);
            }
        }
    } else {
        filters::rewrite(call, files, |lines| lines.iter().map(|line| substituted(&scripts, line)).collect());
    }
}

fn edit_in_place(call: &mut ProgramCall, options: &Options, name: &str) {
    editors::back_up(call, options, name);
    // The edited copy replaces a link, and not what it points to.
    if call.entry_kind(name) == PathKind::Link && !options.has(["follow-symlinks"]) {
        call.machine.write(call.entry(name).as_deref(), WriteKind::File);
    } else {
        call.change(name);
    }
}

/// BSD's `-i` takes the backup's suffix as an argument of its own, and GNU's as part of the option.
fn with_suffix_attached(call: &ProgramCall) -> Vec<String> {
    let is_suffix = |arg: &&&str| {
        arg.is_empty() || (arg.starts_with('.') && !arg.contains('/') && !call.kind(arg).exists())
    };
    let mut args = call.args.iter().peekable();
    let mut attached = Vec::new();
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
    match (is_plain, applies) {
        (false, _) => None,
        (true, true) => Some(line.replacen(plain, to, 1)),
        (true, false) => Some(line.to_owned()),
    }
}

/// Each command of a script, with the text that belongs to it.
fn commands(mut script: &str) -> impl Iterator<Item = (char, &str)> {
    std::iter::from_fn(move || {
        let command = script.chars().next()?;
        let rest = &script[command.len_utf8()..];
        script = after_operands(command, rest);
        Some((command, &rest[..rest.len() - script.len()]))
    })
}

/// The files that a script copies into its output.
pub fn included_files(script: &str) -> impl Iterator<Item = &str> {
    commands(script).filter(|(command, _)| matches!(command, 'r' | 'R')).map(|(_, file)| file.trim())
}

/// The replacements and the new lines in a script, one to a line.
fn added_text(script: &str) -> String {
    let text_of = |(command, operands)| match command {
        's' => replacement(operands),
        'a' | 'i' | 'c' => Some(operands.trim_start_matches(['\\', '\n', ' ']).trim_end()),
        _ => None,
    };
    commands(script).filter_map(text_of).map(|text| without_escapes(text) + "\n").collect()
}

/// The `new` of `/old/new/g`.
fn replacement(operands: &str) -> Option<&str> {
    let mut letters = operands.chars();
    let delimiter = letters.next()?;
    let rest = after_delimiter(letters.as_str(), delimiter);
    let flags = after_delimiter(rest, delimiter);
    rest[..rest.len() - flags.len()].strip_suffix(delimiter)
}

fn without_escapes(text: &str) -> String {
    let mut plain = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            plain.push(letter);
            continue;
        }
        match letters.next() {
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('0'..='9') => plain.push_str(ANYTHING),
            other => plain.extend(other),
        }
    }
    plain
}

/// Finds the commands in a script that write a file or run a program.
fn follow(call: &mut ProgramCall, script: &str) {
    for (command, operands) in commands(script) {
        match command {
            'w' | 'W' => call.write(operands.trim(), WriteKind::File),
            'e' => return call.may_do_anything(),
            _ => {}
        }
    }
}

/// Skips the text that belongs to an address or a command, in which a `w` is only a letter.
fn after_operands(command: char, rest: &str) -> &str {
    let mut letters = rest.chars();
    match (command, letters.next()) {
        ('/', _) => after_delimiter(rest, '/'),
        ('\\', Some(delimiter)) => after_delimiter(letters.as_str(), delimiter),
        ('s' | 'y', Some(delimiter)) => {
            let flags = after_delimiter(after_delimiter(letters.as_str(), delimiter), delimiter);
            flags.trim_start_matches(|flag| "gpiImM0123456789".contains(flag))
        }
        ('a' | 'i' | 'c' | 'r' | 'R' | 'w' | 'W' | '#', _) => after_delimiter(rest, '\n'),
        (':' | 'b' | 't' | 'T', _) => rest.trim_start_matches(|letter| !";\n".contains(letter)),
        _ => rest,
    }
}
