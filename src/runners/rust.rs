//! Rust's panics, and the errors with which cargo stops before any test runs.

use super::assemble::{breakage, trouble};
use super::folder::Folder;
use super::text::{contains_any, sections, starts_with_any, until};
use super::{Breakage, Cause, Complaint, Place};

/// The compiler's codes for a name that does not resolve, or an item of another shape.
const MISSING_CODES: [&str; 34] = [
    "E0023", "E0026", "E0027", "E0046", "E0050", "E0053", "E0061", "E0063", "E0107", "E0277", "E0308",
    "E0369", "E0405", "E0407", "E0412", "E0422", "E0423", "E0425", "E0432", "E0433", "E0531", "E0532",
    "E0559", "E0560", "E0574", "E0576", "E0583", "E0599", "E0600", "E0603", "E0608", "E0609", "E0616",
    "E0624",
];

/// The thread in "thread 'a::b' (12) panicked at src/lib.rs:3:5:".
pub fn panicking_thread(line: &str) -> Option<&str> {
    let (before, _) = line.split_once(" panicked at ")?;
    Some(before.split_once("thread '")?.1.rsplit_once('\'')?.0)
}

/// What a failed test's output says.
pub fn complaint(lines: &[&str], folder: &Folder) -> Complaint {
    let is_past_message = |line: &str| {
        let ends = ["note: run with", "stack backtrace:", "thread '", "test ", "failures:", "---- "];
        starts_with_any(line.trim_start(), &ends) || line == "FAILED" || line == "ok"
    };
    if let Some(at) = lines.iter().rposition(|line| panicking_thread(line).is_some()) {
        let location = lines[at].split_once(" panicked at ").map_or("", |(_, location)| location);
        let message = folder.message(until(&lines[at + 1..], is_past_message).iter().copied());
        return Complaint { place: folder.location(location.trim_end_matches(':')), message };
    }
    let reasons = ["Error: ", "error", "note: test did not panic", "(test "];
    let reason = lines.iter().position(|line| starts_with_any(line.trim_start(), &reasons));
    let lines = &lines[reason.unwrap_or(0)..];
    let calm = lines.first().and_then(|line| line.split_once("as expected at "));
    let place = calm.and_then(|(_, location)| folder.location(location)).or_else(|| arrow(lines, folder));
    let is_past_reason = |line: &str| is_past_message(line) || line.trim_start().starts_with("--> ");
    Complaint { place, message: folder.message(until(lines, is_past_reason).iter().copied()) }
}

fn arrow(lines: &[&str], folder: &Folder) -> Option<Place> {
    folder.location(lines.iter().find_map(|line| line.trim_start().strip_prefix("--> "))?)
}

/// The errors of cargo and the compiler in `lines`.
pub fn build_failures(lines: &[&str], folder: &Folder) -> Vec<Breakage> {
    let is_uncompiled = |line: &&&str| line.starts_with("error: could not compile `");
    let has_compiler_failed = lines.iter().any(|line| is_uncompiled(&line));
    // If the library itself fails, no test file is to blame.
    let is_library = lines.iter().filter(is_uncompiled).any(|line| line.contains("` (lib)"));
    let mut breakages = Vec::new();
    for (head, body) in sections(lines, |line| starts_with_any(line, &["error: ", "error[E", "warning: "])) {
        if head.starts_with("warning") {
            continue;
        }
        let place = arrow(&body[..body.len().min(1)], folder);
        let complaint = Complaint { place: place.clone(), message: folder.message([head]) };
        match place {
            Some(place) if place.file.ends_with("Cargo.toml") => {
                breakages.push(breakage(Cause::Usage, "", complaint));
            }
            Some(place)
                if place.file.ends_with(".rs") && (has_compiler_failed || head.starts_with("error[")) =>
            {
                let file = if is_library { "" } else { &place.file };
                breakages.push(breakage(compile_cause(head), file, complaint));
            }
            _ => breakages.extend(cargo_cause(head, body).map(|cause| breakage(cause, "", complaint))),
        }
    }
    if breakages.is_empty() {
        breakages.extend(lines.iter().find(is_uncompiled).map(|line| trouble(Cause::Other, line)));
    }
    breakages
}

fn compile_cause(head: &str) -> Cause {
    let syntax = ["expected", "unclosed delimiter", "mismatched closing", "unknown start of", "unterminated"];
    if contains_any(head, &MISSING_CODES) || head.starts_with("error: cannot find ") {
        Cause::MissingCode
    } else if contains_any(head, &syntax) {
        Cause::Syntax
    } else {
        Cause::Other
    }
}

fn cargo_cause(head: &str, body: &[&str]) -> Option<Cause> {
    let dependency = [
        "failed to select a version",
        "no matching package",
        "failed to get `",
        "failed to download",
        "failed to load source for dependency",
        "failed to load manifest for dependency",
    ];
    let usage = [
        "failed to parse manifest",
        "failed to load manifest",
        "could not find `Cargo.toml`",
        "no test target named",
        "no library targets found",
        "package ID specification",
        "Unrecognized option: '",
        "no such command: `",
    ];
    let said = head.strip_prefix("error: ")?;
    if starts_with_any(said, &dependency) {
        Some(Cause::Dependency)
    } else if starts_with_any(said, &usage)
        || body.iter().take(4).any(|line| line.starts_with("Usage: cargo "))
    {
        Some(Cause::Usage)
    } else {
        said.starts_with("failed to run custom build command").then_some(Cause::Other)
    }
}
