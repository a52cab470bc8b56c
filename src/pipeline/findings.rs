//! The issues that a review lists, such as `[MAJOR] No timeout — src/net.rs:40`.

use serde::{Deserialize, Serialize};

use crate::{markdown, words};

const MOST_CHARACTERS: usize = 500;
const NONE: &str = "0 n/a no none nothing zero";
/// A line of no other words than these, numbers and tags only says how many issues there are.
const OF_A_TALLY: &str = "and any are critical detected finding findings found identified is issue issues \
    major minor nor or problems remain remaining reported there was were";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Critical,
    Major,
    Minor,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub description: String,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Critical, Self::Major, Self::Minor];

    pub fn word(self) -> &'static str {
        match self {
            Self::Critical => "CRITICAL",
            Self::Major => "MAJOR",
            Self::Minor => "MINOR",
        }
    }
}

/// Every tag in the review's own words, in either letter case, unless it is said that there is no such issue.
pub fn read(review: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut lines =
        markdown::own_lines(review).map(|(_, line)| line).filter(|line| !line.trim().is_empty()).peekable();
    while let Some(line) = lines.next() {
        let (lead, tagged) = split_at_tags(line);
        let denied = denied(lead, &tagged, lines.peek().copied().unwrap_or_default());
        let reported = tagged.iter().zip(denied).filter(|(_, is_denied)| !is_denied);
        findings.extend(reported.map(|(tagged, _)| finding(tagged.severity, tagged.text)));
    }
    findings
}

/// A tag, and the text up to the next one.
struct Tagged<'a> {
    severity: Severity,
    text: &'a str,
}

/// The text before the first tag, and the rest.
fn split_at_tags(line: &str) -> (&str, Vec<Tagged<'_>>) {
    let (mut lead, mut tagged) = (line, Vec::new());
    for (at, _) in line.rmatch_indices('[') {
        if let Some(severity) = tag(&lead[at + 1..]) {
            tagged.push(Tagged { severity, text: &lead[at + severity.word().len() + 2..] });
            lead = &lead[..at];
        }
    }
    tagged.reverse();
    (lead, tagged)
}

/// For each tag, whether it only says that there is no such issue.
fn denied(lead: &str, tagged: &[Tagged], next_line: &str) -> Vec<bool> {
    let amounts: Vec<_> = tagged.iter().map(|tagged| Amount::of(tagged.text)).collect();
    let lead = lead.rsplit_once(':').map_or(lead, |(_label, rest)| rest);
    // The number of a list's item is no amount.
    let is_item_number = lead.trim_end_matches([' ', '*']).ends_with(['.', ')']);
    match (Amount::of(lead), amounts.as_slice()) {
        // "No [CRITICAL] or [MAJOR] issues" and "0 [CRITICAL], 1 [MAJOR]": amounts come before their tags.
        (mut amount @ (Amount::Zero | Amount::Some), _)
            if !is_item_number && !amounts.contains(&Amount::Prose) =>
        {
            let is_denied = |next: &Amount| {
                let is_zero = amount == Amount::Zero;
                amount = if *next == Amount::Unsaid { amount } else { *next };
                is_zero
            };
            amounts.iter().map(is_denied).collect()
        }
        // A heading, with "None." below it.
        (_, [Amount::Unsaid]) => vec![!next_line.contains('[') && Amount::of(next_line) == Amount::Zero],
        _ => amounts.iter().map(|amount| *amount == Amount::Zero).collect(),
    }
}

/// What a piece of text says about the number of issues.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Amount {
    Unsaid,
    Zero,
    Some,
    /// It says more than that.
    Prose,
}

impl Amount {
    fn of(text: &str) -> Self {
        let is_in = |list: &str, word: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        let words =
            text.split(|c: char| !c.is_alphanumeric() && c != '/').filter(|word| !["", "/"].contains(word));
        let mut amount = Self::Unsaid;
        for word in words {
            if word.parse::<u32>().is_ok_and(|number| number > 0) {
                amount = Self::Some;
            } else if is_in(NONE, word) {
                amount = if amount == Self::Some { amount } else { Self::Zero };
            } else if !is_in(OF_A_TALLY, word) {
                return Self::Prose;
            }
        }
        amount
    }
}

fn tag(text: &str) -> Option<Severity> {
    Severity::ALL.into_iter().find(|severity| {
        let parts = text.split_at_checked(severity.word().len());
        parts.is_some_and(|(word, rest)| word.eq_ignore_ascii_case(severity.word()) && rest.starts_with(']'))
    })
}

fn finding(severity: Severity, text: &str) -> Finding {
    let is_decoration = |c: char| c.is_whitespace() || "*_:—–-|".contains(c);
    let text = text.trim_matches(is_decoration);
    let place = text.split_whitespace().rev().find_map(Place::of);
    let description = place.and_then(|place| text.strip_suffix(place.word)).unwrap_or(text);
    let description = description.trim_matches(is_decoration).replace("**", "");
    Finding {
        severity,
        file: place.map(|place| words::clipped(place.file, MOST_CHARACTERS)),
        line: place.map(|place| place.line),
        description: words::clipped(&description, MOST_CHARACTERS),
    }
}

/// A word such as `src/net.rs:40`.
#[derive(Clone, Copy)]
struct Place<'a> {
    word: &'a str,
    file: &'a str,
    line: u32,
}

impl<'a> Place<'a> {
    fn of(word: &'a str) -> Option<Self> {
        let (file, line) = word.trim_matches(|c: char| "`*(),.".contains(c)).split_once(':')?;
        let line = line.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        file.contains(char::is_alphabetic).then_some(Self { word, file, line })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_are_read_in_both_upstream_styles() {
        let review = "│ [Major] No timeout — src/net.rs:40\n**1. [CRITICAL] Token in log**\n\
                      - [minor] none\n> [MINOR] quoted\n```\n[MINOR] fenced\n```\n[MINORITY] no";
        let found: Vec<_> =
            read(review).into_iter().map(|f| (f.severity, f.file, f.line, f.description)).collect();
        let expected = [
            (Severity::Major, Some("src/net.rs".to_owned()), Some(40), "No timeout".to_owned()),
            (Severity::Critical, None, None, "Token in log".to_owned()),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn saying_that_there_is_no_such_issue_is_no_finding() {
        for (review, expected) in [
            ("No [CRITICAL] or [MAJOR] issues were found.", ""),
            ("- [CRITICAL] None found.\n1. [MAJOR]: no issues\n[MINOR] N/A", ""),
            ("## [CRITICAL]\n\nNone.\n## [MAJOR] issues\n(none)", ""),
            ("Summary: 0 [CRITICAL], 1 [MAJOR], 0 [MINOR]", "MAJOR"),
            ("[CRITICAL]: 0, [MAJOR]: 2, [MINOR]: 0", "MAJOR"),
            ("[CRITICAL] None of the tests run\n[MAJOR] No summary", "CRITICAL MAJOR"),
            ("No [CRITICAL] issues, but [MAJOR] the lock leaks", "CRITICAL MAJOR"),
            ("1. [CRITICAL]\nNo input is checked\n2. [MAJOR]\n[MINOR] none", "CRITICAL MAJOR"),
        ] {
            let found: Vec<_> = read(review).iter().map(|finding| finding.severity.word()).collect();
            assert_eq!(found.join(" "), expected, "{review}");
        }
    }
}
