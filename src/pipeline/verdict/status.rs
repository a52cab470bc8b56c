//! `Status:` lines as agents word them, which is often off the scale: `FAILED`, `blocked`, `done`.

use super::{Grade, Mention, is_any_of, is_headline_word, is_shouted, undecorated, words};

const FINISHED: [&str; 10] = [
    "complete",
    "completed",
    "done",
    "finished",
    "ok",
    "pass",
    "passed",
    "succeeded",
    "success",
    "successful",
];
const FAILED: [&str; 4] = ["fail", "failed", "failing", "failure"];
const UNFINISHED: [&str; 7] = ["aborted", "blocked", "error", "incomplete", "not", "partial", "partially"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Finished,
    Failed,
    Unfinished,
    Other,
}

pub struct Status {
    pub line: usize,
    pub tone: Tone,
}

impl Status {
    pub fn as_mention(&self) -> Option<Mention> {
        let grade = match self.tone {
            Tone::Finished => Grade::Good,
            Tone::Failed => Grade::Bad,
            Tone::Unfinished | Tone::Other => return None,
        };
        Some(Mention { line: self.line, grade })
    }
}

/// Those of the whole work, and not `Test status: …`.
#[derive(Default)]
pub struct Statuses {
    pub found: Vec<Status>,
    /// The line before was a label with no value.
    is_value_due: bool,
}

impl Statuses {
    pub fn read(&mut self, line: usize, text: &str) {
        let rest = after_label(text);
        let tone = match rest {
            Some(rest) => tone_after_label(rest),
            // Under a heading, anything else may be the start of a sentence.
            None if self.is_value_due => tone_of(text).filter(|tone| *tone != Tone::Other),
            None => None,
        };
        self.found.extend(tone.map(|tone| Status { line, tone }));
        self.is_value_due = rest.is_some_and(|rest| undecorated(rest).is_empty() && !rest.contains('|'));
    }
}

fn after_label(line: &str) -> Option<&str> {
    let (start, word) = words(line).find(|(_, word)| !is_headline_word(word))?;
    word.eq_ignore_ascii_case("status").then(|| &line[start + word.len()..])
}

fn tone_after_label(rest: &str) -> Option<Tone> {
    let value = undecorated(rest);
    let gap = &rest[..rest.len() - value.len()];
    // In `| Status | Failed | Passed |` these are the names of columns.
    let is_set_off = gap.contains(['=', '—', '–', '-']) || is_shouted(value);
    tone_of(value).filter(|tone| gap.contains(':') || (is_set_off && *tone != Tone::Other))
}

fn tone_of(value: &str) -> Option<Tone> {
    let (start, word) = words(value).next()?;
    // "Failing tests were fixed" is prose.
    let goes_on = value[start + word.len()..].trim_start().starts_with(char::is_alphanumeric);
    Some(match word {
        _ if is_any_of(word, &FINISHED) => Tone::Finished,
        _ if is_any_of(word, &FAILED) && (is_shouted(word) || !goes_on) => Tone::Failed,
        _ if is_any_of(word, &UNFINISHED) => Tone::Unfinished,
        _ => Tone::Other,
    })
}
