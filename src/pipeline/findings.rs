//! The issues that a review lists, such as `[MAJOR] No timeout — src/net.rs:40`.

mod absence;

use serde::{Deserialize, Serialize};

use crate::base::words;
use crate::formats::markdown;

const MOST_CHARACTERS: usize = 500;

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
        let absent = absence::of(lead, &tagged, lines.peek().copied().unwrap_or_default());
        let reported = tagged.iter().zip(absent).filter(|(_, is_absent)| !is_absent);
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
            ("No [CRITICAL] issues, but [MAJOR] the lock leaks", "MAJOR"),
            ("I found no [CRITICAL] or **[MAJOR]** issues in the diff.", ""),
            ("I didn't see any new [MAJOR] ones; [MINOR] a typo", "MINOR"),
            ("Fix any [MAJOR] leak\n| Fixed? no | [MINOR] a typo |", "MAJOR MINOR"),
            ("The earlier [MAJOR] issue is fixed.\n[MAJOR] No timeout — **RESOLVED**", ""),
            ("The earlier [MAJOR] issue has not been fixed.\n[MAJOR] The size is fixed", "MAJOR MAJOR"),
            ("[MAJOR] No timeout (not fixed)", "MAJOR"),
            ("1. [CRITICAL]\nNo input is checked\n2. [MAJOR]\n[MINOR] none", "CRITICAL MAJOR"),
        ] {
            let found: Vec<_> = read(review).iter().map(|finding| finding.severity.word()).collect();
            assert_eq!(found.join(" "), expected, "{review}");
        }
    }
}
