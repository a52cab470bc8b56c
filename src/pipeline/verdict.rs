//! The one reader of review verdicts, for artifacts and for agents' reports alike.

mod status;

use serde::{Deserialize, Serialize};

use self::status::{Status, Statuses, Tone};
use crate::formats::markdown;

/// A longer line that ends in "verdict" is a sentence.
const MOST_WORDS_IN_HEADING: usize = 3;
const HEADLINE_WORDS: [&str; 16] = [
    "assessment",
    "code",
    "conclusion",
    "decision",
    "design",
    "final",
    "node",
    "of",
    "outcome",
    "overall",
    "recommendation",
    "result",
    "review",
    "step",
    "summary",
    "task",
];

/// The set of verdicts that a review chooses from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    Approval,
    PassFail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Good,
    GoodWithNotes,
    Bad,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    Found(Grade),
    Missing,
    /// This line gives a verdict that is not on the scale.
    Unknown(usize),
    /// These lines give different verdicts.
    Conflict(Vec<usize>),
}

impl Scale {
    pub fn word(self, grade: Grade) -> &'static str {
        match (self, grade) {
            (Self::Approval, Grade::Good) => "APPROVE",
            (Self::Approval, Grade::GoodWithNotes) => "APPROVE_WITH_NOTES",
            (Self::Approval, Grade::Bad) => "REVISE",
            (Self::PassFail, Grade::Good) => "PASS",
            (Self::PassFail, Grade::GoodWithNotes) => "PASS_WITH_NOTES",
            (Self::PassFail, Grade::Bad) => "FAIL",
        }
    }

    /// The scale as messages list it.
    pub fn choices(self) -> &'static str {
        match self {
            Self::Approval => "APPROVE, APPROVE_WITH_NOTES, or REVISE",
            Self::PassFail => "PASS or FAIL (or PASS_WITH_NOTES)",
        }
    }

    /// The verdict that `text` begins with, in any letter case, and the text after it.
    fn leading(self, text: &str) -> Option<(Grade, &str)> {
        [Grade::GoodWithNotes, Grade::Good, Grade::Bad].into_iter().find_map(|grade| {
            let word = self.word(grade);
            let (head, rest) = text.split_at_checked(word.len())?;
            let same = |(given, wanted): (u8, u8)| {
                given.to_ascii_uppercase() == wanted || (wanted == b'_' && matches!(given, b' ' | b'-'))
            };
            let ends_here = !rest.trim_start_matches(['_', '-']).starts_with(char::is_alphanumeric);
            (head.bytes().zip(word.bytes()).all(same) && ends_here).then_some((grade, rest))
        })
    }
}

/// A labelled verdict counts anywhere; a bare upper-case one counts if nothing else is said.
pub fn read(text: &str, scale: Scale) -> Reading {
    let mentions = mentions_in(text, scale);
    let reading = match mentions.labelled() {
        Reading::Missing => agreed(&mentions.bare),
        reading => reading,
    };
    mentions.unless_doubted(reading)
}

/// For an agent's account of its own work, which need not give a verdict at all.
pub fn read_labelled(text: &str, scale: Scale) -> Reading {
    let mut mentions = mentions_in(text, scale);
    if !mentions.says_verdict {
        mentions.labelled.extend(mentions.statuses.found.iter().filter_map(Status::as_mention));
    }
    match (mentions.labelled(), mentions.statuses.found.first()) {
        (Reading::Missing, Some(unclear)) => Reading::Unknown(unclear.line),
        (reading, _) => mentions.unless_doubted(reading),
    }
}

fn mentions_in(text: &str, scale: Scale) -> Mentions {
    let (labelled, bare, headlines, statuses) = Default::default();
    let mut mentions =
        Mentions { scale, labelled, bare, headlines, statuses, says_verdict: false, unknown: None };
    let mut open_label = None;
    for (number, line) in markdown::own_lines(text).filter(|(_, line)| line.contains(char::is_alphanumeric)) {
        let line = without_quotations(&without_hidden_text(&line.replace("\\_", "_")));
        mentions.statuses.read(number, &line);
        if let Some(label) = open_label {
            mentions.labelled_value(number, label, &line);
        }
        open_label = mentions.line(number, &line);
    }
    mentions
}

#[derive(Clone, Copy)]
struct Mention {
    line: usize,
    grade: Grade,
}

struct Mentions {
    scale: Scale,
    labelled: Vec<Mention>,
    bare: Vec<Mention>,
    /// The bare ones that speak for the whole review, as in `# Review: FAIL`.
    headlines: Vec<Mention>,
    statuses: Statuses,
    /// Whether the word "verdict" labels one. A status may be that of a single check.
    says_verdict: bool,
    /// The first line that labels something as the verdict which is not on the scale.
    unknown: Option<usize>,
}

/// A word that announces the verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Verdict,
    Status,
}

impl Label {
    fn of(word: &str, previous: &str) -> Option<Self> {
        // "Test status: PASS" is not the review's status.
        let is_of_review = is_any_of(previous, &["", "review", "overall", "final"]);
        if word.eq_ignore_ascii_case("verdict") {
            Some(Self::Verdict)
        } else {
            (word.eq_ignore_ascii_case("status") && is_of_review).then_some(Self::Status)
        }
    }
}

impl Mentions {
    fn labelled(&self) -> Reading {
        let is_settled = self.says_verdict || self.labelled.is_empty();
        let mut voices = [&self.labelled[..], if is_settled { &[] } else { &self.headlines }].concat();
        voices.sort_by_key(|mention| mention.line);
        self.unknown.map_or_else(|| agreed(&voices), Reading::Unknown)
    }

    /// Only the word "verdict" lets work pass whose status is failed or unfinished.
    fn unless_doubted(&self, reading: Reading) -> Reading {
        let passes = matches!(reading, Reading::Found(Grade::Good | Grade::GoodWithNotes));
        let doubt =
            self.statuses.found.iter().find(|status| matches!(status.tone, Tone::Failed | Tone::Unfinished));
        doubt.filter(|_| passes && !self.says_verdict).map_or(reading, |doubt| Reading::Unknown(doubt.line))
    }

    /// Returns the label whose value must be on the next line, if there is one.
    fn line(&mut self, number: usize, line: &str) -> Option<Label> {
        let (mut previous, mut is_headline) = ("", true);
        for (start, word) in words(line) {
            let rest = &line[start + word.len()..];
            match Label::of(word, previous) {
                Some(label) if !rest.contains(char::is_alphanumeric) => {
                    let is_heading = words(line).nth(MOST_WORDS_IN_HEADING).is_none();
                    return (rest.contains(':') || is_heading).then_some(label);
                }
                Some(label) => self.after_label(number, label, previous, rest),
                None if is_shouted(word) && !is_negation(previous) => {
                    let found = self.scale.leading(&line[start..]);
                    let mention = found.map(|(grade, _)| Mention { line: number, grade });
                    self.bare.extend(mention);
                    self.headlines.extend(mention.filter(|_| is_headline));
                }
                None => {}
            }
            previous = word;
            is_headline &= is_headline_word(word);
        }
        None
    }

    fn after_label(&mut self, number: usize, label: Label, word_before: &str, rest: &str) {
        let gap = &rest[..rest.len() - undecorated(rest).len()];
        let is_set_off = gap.contains([':', '=', '|', '—', '–', '-']);
        let value = undecorated(rest).strip_prefix("is ").unwrap_or(rest);
        let is_known = (is_set_off || is_shouted(value)) && self.labelled_value(number, label, value);
        let is_meant_as_verdict =
            label == Label::Verdict && is_set_off && (word_before.is_empty() || is_shouted(value));
        if is_meant_as_verdict && !is_known {
            self.unknown.get_or_insert(number);
        }
    }

    /// Returns whether `text` begins with a verdict.
    fn labelled_value(&mut self, line: usize, label: Label, text: &str) -> bool {
        let Some((grade, rest)) = self.scale.leading(undecorated(text)) else { return false };
        // "Verdict: pass the tests first" is prose.
        if !is_shouted(text) && rest.trim_start().starts_with(char::is_alphanumeric) {
            return false;
        }
        let grades = [grade].into_iter().chain(self.alternative(rest));
        self.labelled.extend(grades.map(|grade| Mention { line, grade }));
        self.says_verdict |= label == Label::Verdict;
        true
    }

    /// The second verdict of "APPROVE or REVISE", which only repeats the question.
    fn alternative(&self, rest: &str) -> Option<Grade> {
        let is_list = rest.trim_start_matches([' ', '*', '`']).starts_with(['/', '|', ',']);
        let other = undecorated(rest).strip_prefix("or ").or(is_list.then_some(rest))?;
        let (grade, _) = self.scale.leading(undecorated(other))?;
        is_shouted(other).then_some(grade)
    }
}

fn agreed(mentions: &[Mention]) -> Reading {
    let Some(first) = mentions.first() else { return Reading::Missing };
    if mentions.iter().all(|mention| mention.grade == first.grade) {
        return Reading::Found(first.grade);
    }
    let mut lines: Vec<_> = mentions.iter().map(|mention| mention.line).collect();
    lines.dedup();
    Reading::Conflict(lines)
}

fn is_headline_word(word: &str) -> bool {
    word.parse::<u32>().is_ok() || is_any_of(word, &HEADLINE_WORDS)
}

fn is_any_of(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// Each word with its offset. An underscore joins words, but around one it is emphasis.
fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = line.split(|c: char| !c.is_alphanumeric() && c != '_').map(|word| word.trim_matches('_'));
    words.filter(|word| !word.is_empty()).map(move |word| (word.as_ptr().addr() - line.as_ptr().addr(), word))
}

fn undecorated(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// Whether the first word is in capitals.
fn is_shouted(text: &str) -> bool {
    words(text).next().is_some_and(|(_, word)| word.len() > 1 && !word.contains(char::is_lowercase))
}

fn is_negation(word: &str) -> bool {
    // The `t` is what is left of "can't" or "don't".
    is_any_of(word, &["not", "cannot", "never", "no", "t"])
}

/// Drops what is struck through or commented out.
fn without_hidden_text(line: &str) -> String {
    let without = |line: &str, opening: &str, closing: &str| {
        let (mut kept, mut rest) = (String::new(), line);
        while let Some((before, inside)) = rest.split_once(opening)
            && let Some((_, after)) = inside.split_once(closing)
        {
            kept.extend([before, " "]);
            rest = after;
        }
        kept + rest
    };
    without(&without(line, "~~", "~~"), "<!--", "-->")
}

/// Drops what a sentence quotes. Marks around a whole line, or around a label's value, are decoration.
fn without_quotations(line: &str) -> String {
    let mut kept = String::new();
    let mut rest = line;
    while let Some((before, mark)) = rest.char_indices().find(|(_, c)| "\"`“".contains(*c)) {
        let inside = &rest[before + mark.len_utf8()..];
        let Some((quoted, after)) = inside.split_once(if mark == '“' { '”' } else { mark }) else {
            break;
        };
        let last_word = words(&rest[..before]).last().map(|(_, word)| word);
        let is_value = last_word.is_some_and(|word| is_any_of(word, &["verdict", "status"]));
        let is_whole_line =
            last_word.is_none() && rest.len() == line.len() && !after.contains(char::is_alphanumeric);
        kept.push_str(&rest[..before]);
        kept.push_str(if is_value || is_whole_line { quoted } else { " " });
        rest = after;
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use Grade::{Bad, Good, GoodWithNotes};
    use Reading::{Conflict, Found, Missing, Unknown};
    use Scale::{Approval, PassFail};

    use super::*;

    #[test]
    fn verdicts_are_read_as_models_write_them() {
        for (scale, text, expected) in [
            (Approval, "Verdict: APPROVE", Found(Good)),
            (Approval, "**Verdict: REVISE**", Found(Bad)),
            (Approval, "## Verdict: APPROVE_WITH_NOTES\r\n", Found(GoodWithNotes)),
            (Approval, "- **Verdict**: ✅ `APPROVE`", Found(Good)),
            (Approval, "__Verdict:__ APPROVE\\_WITH\\_NOTES", Found(GoodWithNotes)),
            (Approval, "## Final Verdict\n\n**REVISE**\n\nI would APPROVE after that.", Found(Bad)),
            (Approval, "Looks sound. My verdict: Approve with notes.", Found(GoodWithNotes)),
            (Approval, "The verdict is REVISE, though I nearly wrote APPROVE.", Found(Bad)),
            (Approval, "| Verdict | APPROVE |", Found(Good)),
            (Approval, "All good, so APPROVE.", Found(Good)),
            (Approval, "I approve of this, and would revise nothing.", Missing),
            (Approval, "I cannot APPROVE this.", Missing),
            (Approval, "Verdict: MAYBE\nAPPROVE is not yet possible", Unknown(1)),
            (Approval, "Verdict: NOT APPROVE", Unknown(1)),
            (Approval, "Verdict: PASS", Unknown(1)),
            (Approval, "Verdict: APPROVE or REVISE", Conflict(vec![1])),
            (Approval, "Verdict: APPROVE\n\nVerdict: REVISE", Conflict(vec![1, 3])),
            (Approval, "> Verdict: REVISE\n```\nVerdict: REVISE\n```\nVerdict: APPROVE", Found(Good)),
            (Approval, "Last time I wrote \"Verdict: REVISE\".\nVerdict: APPROVE", Found(Good)),
            (Approval, "`Verdict: APPROVE`", Found(Good)),
            (PassFail, "Verdict: FAIL\nOnly 3 tests PASS.", Found(Bad)),
            (PassFail, "Verdict: FAIL\nTest status: PASS", Found(Bad)),
            (PassFail, "[Review Verdict]\n├── Status: PASS\n└── Issues Found: 0", Found(Good)),
            (PassFail, "The PASSWORD and the password BYPASS are fine; no FAILURE.", Missing),
            (PassFail, "Verdict: pass the tests first", Unknown(1)),
            (PassFail, "# Review: FAIL\n## Build\nStatus: PASS", Conflict(vec![1, 3])),
            (PassFail, "Status: PASS\n\n**Overall result:** FAIL", Conflict(vec![1, 3])),
            (PassFail, "# Review of task 2: PASS\nStatus: PASS\nIt used to FAIL.", Found(Good)),
            (PassFail, "Verdict: PASS\n## Last round\nResult: FAIL", Found(Good)),
            (Approval, "~~Verdict: APPROVE~~\nREVISE", Found(Bad)),
            (Approval, "Verdict: ~~REVISE~~ APPROVE <!-- Verdict: REVISE -->", Found(Good)),
            (PassFail, "a: PASS\nb: FAIL", Conflict(vec![1, 2])),
            (PassFail, "Status: FAILED - only 3 tests PASS", Unknown(1)),
            (PassFail, "Status: PASS\nOverall status: failure", Unknown(2)),
            (PassFail, "3 tests PASS\n**Status:** BLOCKED", Unknown(2)),
            (PassFail, "Status: complete", Missing),
            (Approval, "# Review: APPROVE\n- Status: Resolved", Found(Good)),
            (Approval, "# Review: REVISE\n- Status: Open", Found(Bad)),
            (Approval, "## Verdict: APPROVE\nStatus: failing", Found(Good)),
        ] {
            assert_eq!(read(text, scale), expected, "{text:?}");
        }
    }

    #[test]
    fn an_agents_own_status_is_read_as_models_write_it() {
        for (text, expected) in [
            ("Status: FAILED - 3 tests fail", Found(Bad)),
            ("## Status\n\n❌ Failed.", Found(Bad)),
            ("Task status: FAILED", Found(Bad)),
            ("## Node 1 Status: FAIL", Found(Bad)),
            ("## Status\n\nBLOCKED - no credentials", Unknown(3)),
            ("**Status:**\nPARTIAL", Unknown(2)),
            ("Status - blocked", Unknown(1)),
            ("| Status | BLOCKED |", Unknown(1)),
            ("Status: needs a decision", Unknown(1)),
            ("Status: BLOCKED\n### lint\nStatus: PASS", Unknown(1)),
            ("Status: DONE\nOverall: FAIL", Conflict(vec![1, 2])),
            ("Status: PASSED\n### Before\nStatus: failing", Conflict(vec![1, 3])),
            ("Status: Done\n| Status | Failed | Passed |", Found(Good)),
            ("Status: 200 OK\nStatus: PASS", Found(Good)),
            ("Step 2 status: PASS", Found(Good)),
            ("## Status\nFailing tests were fixed.", Missing),
            ("Status codes are mapped.\nTest status: failed", Missing),
        ] {
            assert_eq!(read_labelled(text, PassFail), expected, "{text:?}");
        }
    }
}
