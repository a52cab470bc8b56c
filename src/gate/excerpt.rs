//! The part of a command's output that shows why it failed, for when no runner names the failures.

use crate::base::words::clipped;

const MOST_LINE_CHARACTERS: usize = 300;
const LINES_BEFORE: usize = 2;
const GAP: &str = "…";
/// The marks with which test runners and compilers begin the account of a failure.
const SURE_FAILURE_MARKS: &[&str] =
    &["Failures:", "Failure:", "not ok ", "panicked at", "error[E", "Traceback ("];
/// Words that suggest a failure, for output that has none of the sure marks.
const LIKELY_FAILURE_MARKS: &[&str] = &["FAIL", "error:", "Error", "ERROR", "Failure", "failed"];

/// How much text may be shown.
#[derive(Clone, Copy)]
pub struct Room {
    pub lines: usize,
    pub bytes: usize,
}

impl Room {
    /// All that a gate's message has for what its commands said.
    pub const WHOLE: Self = Self { lines: 28, bytes: 4800 };

    /// One of `parts` equal shares.
    pub fn share(self, parts: usize) -> Self {
        Self { lines: self.lines / parts.max(1), bytes: self.bytes / parts.max(1) }
    }

    /// What is left beside `taken`.
    pub fn less(self, taken: &[String]) -> Self {
        let bytes: usize = taken.iter().map(|line| line.len() + 1).sum();
        Self { lines: self.lines.saturating_sub(taken.len()), bytes: self.bytes.saturating_sub(bytes) }
    }

    /// As many of `lines` as there is room for, the long ones cut short.
    pub fn fill(mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
        let mut taken = Vec::new();
        for line in lines.into_iter().take(self.lines) {
            let line = clipped(line.as_ref(), MOST_LINE_CHARACTERS);
            let Some(left) = self.bytes.checked_sub(line.len() + 1) else { break };
            self.bytes = left;
            taken.push(line);
        }
        taken
    }
}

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

/// Everything if it fits; otherwise the first failure, and then the end.
pub fn of(text: &str, room: Room) -> String {
    let mut lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    if room.fill(&lines).len() < lines.len() {
        lines.retain(|line| !is_success(line));
    }
    let whole = room.fill(&lines);
    if whole.len() == lines.len() {
        return whole.join("\n");
    }
    let room = room.less(&[GAP.to_owned(), GAP.to_owned()]);
    let start = first_failure(&lines).map(|line| line.saturating_sub(LINES_BEFORE.min(room.lines / 4)));
    let for_account = Room { lines: room.lines * 2 / 3, bytes: room.bytes * 2 / 3 };
    let account = start.map(|start| for_account.fill(&lines[start..])).unwrap_or_default();
    let start = start.unwrap_or(0);
    let rest = &lines[start + account.len()..];
    let end = room.less(&account).fill(rest.iter().rev());
    let mut shown = Vec::new();
    shown.extend((start > 0).then(|| GAP.to_owned()));
    shown.extend(account);
    shown.extend((end.len() < rest.len()).then(|| GAP.to_owned()));
    shown.extend(end.into_iter().rev());
    shown.join("\n")
}

/// The index of the line on which the first failure begins.
fn first_failure(lines: &[&str]) -> Option<usize> {
    let first = |marks: &[&str]| lines.iter().position(|line| marks.iter().any(|mark| line.contains(mark)));
    first(SURE_FAILURE_MARKS).or_else(|| first(LIKELY_FAILURE_MARKS))
}

fn is_success(line: &str) -> bool {
    let line = line.trim();
    line.ends_with("... ok")
        || line.contains(" PASSED")
        || ["ok ", "✓", "✔", "PASS "].iter().any(|mark| line.starts_with(mark))
}
