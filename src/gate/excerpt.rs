//! The part of a command's output that shows why it failed.

use crate::base::words::clipped;

/// The longest excerpt. With the rest of a gate's message, it stays within 8,000 characters.
const MOST_BYTES: usize = 6000;
const TAIL_BYTES: usize = 1800;
const OPENING_BYTES: usize = 1000;
const MOST_LINE_CHARACTERS: usize = 400;
const LINES_BEFORE: usize = 2;
const GAP: &str = "…";
/// The marks with which test runners and compilers begin the account of a failure.
const SURE_FAILURE_MARKS: &[&str] = &[
    "failures:",
    "= FAILURES =",
    "= ERRORS =",
    "--- FAIL",
    "panicked at",
    "not ok ",
    "error[E",
    "Failures:",
    "● ",
    "✖ ",
    "Traceback (",
];
/// Words that suggest a failure, for output that has none of the sure marks.
const LIKELY_FAILURE_MARKS: &[&str] = &["FAIL", "error:", "Error", "ERROR", "Failure", "failed"];

/// Text without colour codes, and without the states that a progress bar went through.
pub fn plain(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    let mut plain = String::with_capacity(text.len());
    for line in text.lines().map(|line| line.trim_end_matches('\r')) {
        let shown = line.rsplit('\r').next().unwrap_or(line);
        if shown.contains(|c: char| c.is_control() && c != '\t') {
            plain += &strip_ansi_escapes::strip_str(shown.replace('\t', "    "));
        } else {
            plain += shown;
        }
        plain.push('\n');
    }
    plain
}

/// Everything if it fits; otherwise the first failure with its assertion, and then the end.
pub fn of(text: &str) -> String {
    if text.len() <= MOST_BYTES {
        return text.trim_end().to_owned();
    }
    let text: String = text.split_inclusive('\n').filter(|line| !is_success(line)).collect();
    let shown = match first_failure(&text) {
        Some(line) => from_failure(without_lines(&text, line.saturating_sub(LINES_BEFORE))),
        None => last(&text, MOST_BYTES),
    };
    format!("{GAP}\n{}", shown.join("\n"))
}

/// The number, from 0, of the line on which the first failure begins.
fn first_failure(text: &str) -> Option<usize> {
    let earliest = |marks: &[&str]| marks.iter().filter_map(|mark| text.find(mark)).min();
    let offset = earliest(SURE_FAILURE_MARKS).or_else(|| earliest(LIKELY_FAILURE_MARKS))?;
    Some(text[..offset].matches('\n').count())
}

fn from_failure(mut text: &str) -> Vec<String> {
    let mut shown = Vec::new();
    let mut room = MOST_BYTES - TAIL_BYTES;
    // What a test printed, or its source, can come between its name and its assertion.
    let assertion = text.lines().position(is_assertion).unwrap_or(0).saturating_sub(LINES_BEFORE);
    if assertion > fitting(text.lines(), room / 2).len() {
        shown = fitting(text.lines(), OPENING_BYTES);
        shown.push(GAP.to_owned());
        text = without_lines(text, assertion);
        room -= OPENING_BYTES;
    }
    let account = fitting(text.lines(), room);
    let rest = without_lines(text, account.len());
    let end = last(rest, TAIL_BYTES);
    shown.extend(account);
    if !without_lines(rest, end.len()).is_empty() {
        shown.push(GAP.to_owned());
    }
    shown.extend(end);
    shown
}

fn without_lines(text: &str, count: usize) -> &str {
    &text[text.split_inclusive('\n').take(count).map(str::len).sum()..]
}

fn is_assertion(line: &str) -> bool {
    line.starts_with("E   ") || line.contains("panicked at") || line.contains("AssertionError")
}

fn is_success(line: &str) -> bool {
    let line = line.trim();
    line.ends_with("... ok")
        || line.contains(" PASSED")
        || ["ok ", "✓", "✔", "PASS ", "--- PASS", "=== RUN"].iter().any(|mark| line.starts_with(mark))
}

fn last(text: &str, room: usize) -> Vec<String> {
    let mut last = fitting(text.lines().rev(), room);
    last.reverse();
    last
}

fn fitting<'a>(lines: impl Iterator<Item = &'a str>, mut room: usize) -> Vec<String> {
    let mut taken = Vec::new();
    for line in lines.map(|line| clipped(line, MOST_LINE_CHARACTERS)) {
        let Some(left) = room.checked_sub(line.len() + 1) else { break };
        room = left;
        taken.push(line);
    }
    taken
}
