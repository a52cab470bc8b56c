//! Python's tracebacks, as pytest and unittest print them.

use super::folder::Folder;
use super::text::{contains_any, indent, starts_with_any, until};
use super::{Cause, Complaint, Place};

/// What a traceback says. The place is the outermost in the project, which is the test.
pub fn complaint(lines: &[&str], folder: &Folder) -> Complaint {
    // Of chained exceptions, the last is the one that ended the test.
    let is_link = |line: &&str| starts_with_any(line, &["During handling of the", "The above exception was"]);
    let last = lines.rsplit(is_link).next().unwrap_or(lines);
    let place = last.iter().chain(lines).find_map(|line| frame(line, folder));
    Complaint { place, message: message(last, folder) }
}

/// Why a module did not load. The place is the innermost in the project, which is the fault.
pub fn load_failure(lines: &[&str], folder: &Folder) -> (Cause, Complaint) {
    let message = complaint(lines, folder).message;
    let missing = ["ImportError", "ModuleNotFoundError", "AttributeError", "NameError", "TypeError"];
    let cause = if contains_any(&message, &["SyntaxError", "IndentationError", "TabError"]) {
        Cause::Syntax
    } else if starts_with_any(&message, &missing) {
        Cause::MissingCode
    } else {
        Cause::Other
    };
    let place = lines.iter().rev().find_map(|line| frame(line, folder));
    (cause, Complaint { place, message })
}

/// The project's file in which a traceback begins; empty if it has none.
pub fn outermost_file(lines: &[&str], folder: &Folder) -> String {
    lines.iter().find_map(|line| frame(line, folder)).map(|place| place.file).unwrap_or_default()
}

/// The place in one line of a traceback, in Python's own style or in pytest's.
pub fn frame(line: &str, folder: &Folder) -> Option<Place> {
    if let Some(rest) = quoted_frame(line).or_else(|| line.strip_prefix("file ")) {
        let (path, rest) = rest.split_once(", line ")?;
        return folder.place(path.trim_end_matches('"'), rest.split(',').next()?);
    }
    if starts_with_any(line, &[" ", "E ", ">"]) {
        return None;
    }
    let (path, rest) = line.split_once(':')?;
    folder.place(path, rest.split_once(':')?.0).filter(|_| !path.contains(" = "))
}

fn quoted_frame(line: &str) -> Option<&str> {
    line.strip_prefix("E ").unwrap_or(line).trim_start().strip_prefix("File \"")
}

fn message(lines: &[&str], folder: &Folder) -> String {
    let marked: Vec<&str> = lines.iter().filter_map(|line| line.strip_prefix("E   ")).collect();
    let lines = if marked.is_empty() { lines } else { &marked };
    let opens_with_frame = lines.first().is_some_and(|line| quoted_frame(line).is_some());
    if !marked.is_empty() && !opens_with_frame {
        return folder.message(marked);
    }
    // The exception is the first line that is not indented after the frames.
    let frames = &lines[until(lines, |line| quoted_frame(line).is_some()).len()..];
    let rest = if frames.is_empty() { lines } else { frames };
    folder.message(rest.iter().copied().skip_while(|line| indent(line) > 0))
}
