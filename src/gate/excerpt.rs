//! The part of a command's output that shows why it failed.

use crate::words::clipped;

/// With the rest of a gate's message, this stays within 8,000 characters.
const MOST_BYTES: usize = 6000;
const TAIL_BYTES: usize = 1800;
const OPENING_BYTES: usize = 1000;
const MOST_LINE_CHARACTERS: usize = 400;
const LINES_BEFORE: usize = 2;
/// How test runners and compilers begin the account of a failure. The first group is the surer.
const FAILURE_MARKS: [&str; 2] = [
    "failures:|= FAILURES =|= ERRORS =|--- FAIL|panicked at|not ok |error[E|Failures:|● |✖ |Traceback (",
    "FAIL|error:|Error|ERROR|Failure|failed",
];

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
    let lines = text.lines().filter(|line| !is_success(line));
    let first_with =
        |marks: &str| lines.clone().position(|line| marks.split('|').any(|mark| line.contains(mark)));
    let is_present = |marks: &&str| marks.split('|').any(|mark| text.contains(mark));
    let Some(failure) = FAILURE_MARKS.into_iter().filter(is_present).find_map(first_with) else {
        return format!("…\n{}", last(lines, MOST_BYTES).join("\n"));
    };
    let mut rest = lines;
    advance(&mut rest, failure.saturating_sub(LINES_BEFORE));
    let mut shown = vec!["…".to_owned()];
    let opening = fitting(rest.clone(), OPENING_BYTES);
    // What a test printed, or its source, can come between its name and its assertion.
    let assertion = rest.clone().position(is_assertion).map(|line| line.saturating_sub(LINES_BEFORE));
    let mut room = MOST_BYTES - TAIL_BYTES;
    if let Some(assertion) = assertion.filter(|line| *line > fitting(rest.clone(), room / 2).len()) {
        shown.extend(opening.into_iter().chain(["…".to_owned()]));
        advance(&mut rest, assertion);
        room -= OPENING_BYTES;
    }
    let account = fitting(rest.clone(), room);
    advance(&mut rest, account.len());
    let end = last(rest.clone(), TAIL_BYTES);
    let gap = rest.nth(end.len()).map(|_| "…".to_owned());
    shown.into_iter().chain(account).chain(gap).chain(end).collect::<Vec<_>>().join("\n")
}

fn advance(lines: &mut impl Iterator, count: usize) {
    lines.take(count).for_each(drop);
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

fn last<'a>(lines: impl DoubleEndedIterator<Item = &'a str>, room: usize) -> Vec<String> {
    let mut last = fitting(lines.rev(), room);
    last.reverse();
    last
}

fn fitting<'a>(lines: impl Iterator<Item = &'a str>, mut room: usize) -> Vec<String> {
    let fits = |line: &String| room.checked_sub(line.len() + 1).map(|left| room = left).is_some();
    lines.map(|line| clipped(line, MOST_LINE_CHARACTERS)).take_while(fits).collect()
}
