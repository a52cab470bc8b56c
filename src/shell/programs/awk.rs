//! awk, whose program can write files and start others.

use super::call::ProgramCall;
use crate::shell::WriteKind;
use crate::shell::text::{self, ANYTHING, SOME_NAME};

pub fn awk(call: &mut ProgramCall) {
    let options = call.leading_options(["F", "v", "f", "file", "i", "include", "e"]);
    let has_program_operand = !options.has(["f", "file", "e"]);
    call.print(ANYTHING);
    if options.values(["i", "include"]).contains(&"inplace") {
        call.only_reads = false;
        let files = options.after(usize::from(has_program_operand));
        files.iter().filter(|file| !file.contains('=')).for_each(|file| call.change(file));
    }
    match options.first() {
        Some(program) if has_program_operand && !program.starts_with(ANYTHING) => {
            follow(call, program, &options.values(["v"]))
        }
        _ => call.may_do_anything(),
    }
}

/// Finds redirected output and started programs. A `>` redirects only in a `print`, outside parentheses.
fn follow(call: &mut ProgramCall, mut program: &str, assignments: &[&str]) {
    let mut printing = false;
    let mut depth = 0;
    while let Some(letter) = program.chars().next() {
        printing |= program.starts_with("print");
        if ["system", "| getline", "|getline"].iter().any(|start| program.starts_with(start)) {
            return call.may_do_anything();
        }
        program = &program[letter.len_utf8()..];
        match letter {
            '"' => program = text::after_delimiter(program, '"'),
            '(' => depth += 1,
            ')' => depth -= 1,
            ';' | '}' | '\n' => printing = false,
            '|' if printing && depth == 0 => return call.may_do_anything(),
            '>' if printing && depth == 0 => {
                call.write(&file_name(program.trim_start_matches('>'), assignments), WriteKind::File);
                printing = false;
            }
            _ => {}
        }
    }
}

/// The partly known value of the expression that `rest` starts with, such as `dir "/part-" $1`.
fn file_name(mut rest: &str, assignments: &[&str]) -> String {
    let mut name = String::new();
    loop {
        rest = rest.trim_start_matches([' ', '\t', '(', ')']);
        if let Some((literal, after)) = rest.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
            name.push_str(literal);
            rest = after;
            continue;
        }
        let term = &rest[..rest.find([' ', '\t', '"', ')', ';', '}', '\n']).unwrap_or(rest.len())];
        if term.is_empty() {
            return name;
        }
        let assigned =
            assignments.iter().rev().find_map(|setting| setting.strip_prefix(term)?.strip_prefix('='));
        name.push_str(assigned.unwrap_or(if name.is_empty() { ANYTHING } else { SOME_NAME }));
        rest = &rest[term.len()..];
    }
}
