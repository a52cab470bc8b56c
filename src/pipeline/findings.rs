//! The issues that a review lists, such as `[MAJOR] No timeout — src/net.rs:40`.

use serde::{Deserialize, Serialize};

use crate::{markdown, words};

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

/// Every tag in the review's own words, in either letter case.
pub fn read(review: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, line) in markdown::own_lines(review) {
        let tags: Vec<_> =
            line.match_indices('[').filter_map(|(at, _)| Some((at, tag(&line[at + 1..])?))).collect();
        for (index, (at, severity)) in tags.iter().enumerate() {
            let end = tags.get(index + 1).map_or(line.len(), |(next, _)| *next);
            findings.extend(finding(*severity, &line[at + severity.word().len() + 2..end]));
        }
    }
    findings
}

fn tag(text: &str) -> Option<Severity> {
    Severity::ALL.into_iter().find(|severity| {
        let parts = text.split_at_checked(severity.word().len());
        parts.is_some_and(|(word, rest)| word.eq_ignore_ascii_case(severity.word()) && rest.starts_with(']'))
    })
}

fn finding(severity: Severity, text: &str) -> Option<Finding> {
    let is_decoration = |c: char| c.is_whitespace() || "*_:—–-|".contains(c);
    let text = text.trim_matches(is_decoration);
    // A heading such as "[CRITICAL] none" reports no issue.
    if ["none", "n/a", "0"].iter().any(|nothing| text.trim_end_matches('.').eq_ignore_ascii_case(nothing)) {
        return None;
    }
    let place = text.split_whitespace().rev().find_map(Place::of);
    let description = place.and_then(|place| text.strip_suffix(place.word)).unwrap_or(text);
    let description = description.trim_matches(is_decoration).replace("**", "");
    Some(Finding {
        severity,
        file: place.map(|place| words::clipped(place.file, MOST_CHARACTERS)),
        line: place.map(|place| place.line),
        description: words::clipped(&description, MOST_CHARACTERS),
    })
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
}
