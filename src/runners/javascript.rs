//! JavaScript's errors and stacks, as its runners print them.

use super::assemble::breakage;
use super::folder::Folder;
use super::text::{contains_any, is_script, number, starts_with_any, until};
use super::{Breakage, Cause, Complaint, Place};

/// What an error says. `file` is the test's, if known.
pub fn complaint(lines: &[&str], file: &str, folder: &Folder) -> Complaint {
    let said = until(lines, is_frame);
    let is_underlined = |at: usize| said.get(at + 1).is_some_and(|next| is_underline(next));
    let is_quoted = |at: usize| is_source(said[at]) || is_underline(said[at]) || is_underlined(at);
    let message = folder.message((0..said.len()).filter(|at| !is_quoted(*at)).map(|at| said[at]));
    let places: Vec<Place> = lines.iter().filter_map(|line| frame(line, folder)).collect();
    let in_file = places.iter().find(|place| place.file == file);
    let in_a_test = || places.iter().find(|place| contains_any(&place.file, &["test", "spec"]));
    Complaint { place: in_file.or_else(in_a_test).or(places.first()).cloned(), message }
}

/// An error outside any test, such as one that kept `file` from loading.
pub fn load_failure(lines: &[&str], file: &str, folder: &Folder) -> Breakage {
    // Node puts the faulty line and its place before the error, and jest a page of advice.
    let error = lines.iter().position(|line| is_error(line)).unwrap_or(0);
    let message = complaint(&lines[error..], file, folder).message;
    let heading = lines[..error].iter().find_map(|line| folder.location(line));
    let place = heading.or_else(|| lines.iter().find_map(|line| frame(line, folder)));
    breakage(cause(&message), file, Complaint { place, message })
}

/// A group whose hook or body failed.
pub fn group_failure(complaint: Complaint) -> Breakage {
    let file = complaint.place.as_ref().map(|place| place.file.clone()).unwrap_or_default();
    let is_missing = contains_any(&complaint.message, &["is not a function", "is not a constructor"]);
    let cause = if is_missing { Cause::MissingCode } else { cause(&complaint.message) };
    breakage(cause, &file, complaint)
}

/// Whether the line opens an error, as "TypeError: …" or "Error [CODE]: …" does.
pub fn is_error(line: &str) -> bool {
    let line = line.trim_start();
    let name = line.split([':', ' ', '[']).next().unwrap_or(line);
    (name.ends_with("Error") || name == "error") && line.contains(':')
}

pub fn cause(message: &str) -> Cause {
    let missing = [
        "Cannot find module",
        "Cannot find package",
        "Module not found",
        "Could not locate module",
        "Failed to resolve import",
        "Failed to load url",
        "provide an export named",
        "Export named",
        "Named export",
        "Missing 'default' export",
        "TypeError",
        "ReferenceError",
        "TS2",
    ];
    let syntax =
        ["SyntaxError", "Parse failure", "Failed to parse", "Transform failed", "could not be parsed", "TS1"];
    let bun_syntax = ["error: Unexpected ", "error: Expected ", "error: Unterminated ", "error: Syntax"];
    if contains_any(message, &missing) {
        Cause::MissingCode
    } else if contains_any(message, &syntax) || starts_with_any(message, &bun_syntax) {
        Cause::Syntax
    } else {
        Cause::Other
    }
}

pub fn frame(line: &str, folder: &Folder) -> Option<Place> {
    let call = call(line)?.trim_end_matches(" {");
    let location = match call.strip_suffix(')').and_then(|call| call.split_once(" (")) {
        Some((_, location)) => location,
        None if line.trim_start().starts_with('❯') => call.rsplit(' ').next()?,
        None => call.trim_start_matches("async "),
    };
    folder.location(location).filter(|place| is_script(&place.file))
}

fn call(line: &str) -> Option<&str> {
    let line = line.trim_start();
    ["at ", "❯ ", "At file: "].iter().find_map(|mark| line.strip_prefix(mark))
}

fn is_frame(line: &str) -> bool {
    call(line).is_some_and(|call| call.contains([':', '(']))
}

/// A numbered line of quoted source.
pub fn is_source(line: &str) -> bool {
    let margin = line.split_once('|').map(|(margin, _)| margin.trim_matches([' ', '>']));
    margin.is_some_and(|margin| margin.is_empty() || number(margin).is_some())
}

fn is_underline(line: &str) -> bool {
    line.contains(['^', '~']) && line.chars().all(|c| " ^~".contains(c))
}
