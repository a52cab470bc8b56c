//! The part of a command's output that shows why it failed.

use crate::words::clipped;

/// With the rest of a gate's message, this stays within 8,000 characters.
const MOST_BYTES: usize = 6000;
const TAIL_BYTES: usize = 1800;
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

/// Everything if it fits; otherwise from the first failure on, and then the end.
pub fn of(text: &str) -> String {
    if text.len() <= MOST_BYTES {
        return text.trim_end().to_owned();
    }
    let lines: Vec<_> = text.lines().filter(|line| !is_success(line)).collect();
    let first_with =
        |marks: &str| lines.iter().position(|line| marks.split('|').any(|mark| line.contains(mark)));
    let Some(failure) = FAILURE_MARKS.into_iter().find_map(first_with) else {
        return format!("…\n{}", last(&lines, MOST_BYTES).join("\n"));
    };
    let rest = &lines[failure.saturating_sub(LINES_BEFORE)..];
    let account = fitting(rest.iter(), MOST_BYTES - TAIL_BYTES);
    let end = last(&rest[account.len()..], TAIL_BYTES);
    let gap = (account.len() + end.len() < rest.len()).then(|| "…".to_owned());
    ["…".to_owned()].into_iter().chain(account).chain(gap).chain(end).collect::<Vec<_>>().join("\n")
}

fn is_success(line: &str) -> bool {
    let line = line.trim();
    line.ends_with("... ok")
        || line.contains(" PASSED")
        || ["ok ", "✓", "✔", "PASS ", "--- PASS", "=== RUN"].iter().any(|mark| line.starts_with(mark))
}

fn last(lines: &[&str], room: usize) -> Vec<String> {
    let mut last = fitting(lines.iter().rev(), room);
    last.reverse();
    last
}

fn fitting<'a>(lines: impl Iterator<Item = &'a &'a str>, mut room: usize) -> Vec<String> {
    let fits = |line: &String| room.checked_sub(line.len() + 1).map(|left| room = left).is_some();
    lines.map(|line| clipped(line, MOST_LINE_CHARACTERS)).take_while(fits).collect()
}
