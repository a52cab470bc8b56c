//! `cargo nextest run`. It does not name files, so a test's name begins with its binary's id.
//! A build that fails is cargo's to report.

use indexmap::IndexMap;

use super::assemble::{self, recount_failures, test};
use super::folder::Folder;
use super::span::{Marks, sequel};
use super::text::{self, counted, sections, until};
use super::{Counts, Found, Outcome, Suite, rust};

pub const NAME: &str = "nextest";

pub const MARKS: Marks = Marks::new(
    |line| {
        line.strip_prefix("    Starting ")
            .and_then(counted)
            .is_some_and(|(_, rest)| rest.contains(" across "))
    },
    |line| summary(line).is_some(),
);

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let spans = MARKS.split(lines);
    let runs = spans.iter().enumerate().filter(|(_, span)| span.started || span.ended);
    runs.map(|(index, span)| {
        let recap =
            until(sequel(&spans, index), |line| line.starts_with("error: ") || summary(line).is_some());
        (span.range.end - 1, read_run(&span.lines, recap, folder))
    })
    .collect()
}

/// The counts in "Summary [0.1s] 2/7 tests run: 1 passed (1 flaky), 1 failed", and whether all ran.
fn summary(line: &str) -> Option<(Counts, bool)> {
    let (_, rest) = line.strip_prefix("     Summary [")?.split_once("] ")?;
    let (ran, outcomes) = rest.split_once(" run: ")?;
    let parts: Vec<_> = outcomes.split(", ").filter_map(counted).collect();
    let counts = text::counts(&parts, &["passed"], &["failed", "timed", "exec"], &["skipped"]);
    Some((counts, !ran.contains('/')))
}

/// The last word of the status, and the test, in "TRY 2 FAIL [0.1s] (2/7) cart tests::sum".
fn status(line: &str) -> Option<(&str, &str)> {
    // The status is right-aligned in twelve columns, which a test's indented output is not.
    let (status, rest) = line.split_once(" [").filter(|(status, _)| (12..=16).contains(&status.len()))?;
    let (_, name) = rest.split_once("] ")?;
    let name = name.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(name, |(_, name)| name);
    let word = status.split(' ').rfind(|word| word.starts_with(|c: char| c.is_ascii_uppercase()))?;
    let is_status = !status.contains(|c: char| c.is_lowercase()) && !status.contains("SETUP");
    is_status.then_some((word, name.trim()))
}

fn read_run(lines: &[&str], recap: &[&str], folder: &Folder) -> Suite {
    let summed = lines.last().and_then(|line| summary(line));
    let mut suite = assemble::suite(NAME, summed.map(|(counts, _)| counts));
    let mut outcomes: IndexMap<&str, Outcome> = IndexMap::new();
    let all = [lines, recap].concat();
    // With --no-capture, a test's output comes before its status.
    let mut uncaptured: &[&str] = &[];
    for (head, body) in sections(&all, |line| status(line).is_some()) {
        let Some((word, name)) = status(head) else { continue };
        let outcome = match word {
            "PASS" | "LEAK" | "FLAKY" | "TMPASS" | "TIMEOUT-PASS" => Outcome::Passed,
            "SKIP" => Outcome::Skipped,
            "START" => {
                uncaptured = body;
                continue;
            }
            "SLOW" | "TRMNTG" | "TERMINATING" | "RETRY" | "DELAY" => continue,
            _ => {
                let is_captured =
                    body.first().is_some_and(|line| text::contains_any(line, &["───", "--- STD"]));
                let is_captured = is_captured && !body[0].starts_with('─');
                let output = if is_captured { body } else { std::mem::take(&mut uncaptured) };
                if output.is_empty() && matches!(outcomes.get(name), Some(Outcome::Failed(_))) {
                    continue;
                }
                let is_past_output = |line: &str| line.starts_with('─') || line.starts_with("  Cancel");
                let mut complaint = rust::complaint(until(output, is_past_output), folder);
                if complaint.message.is_empty() {
                    complaint.message = word.to_owned();
                }
                Outcome::Failed(complaint)
            }
        };
        outcomes.insert(name, outcome);
    }
    suite.tests = outcomes.into_iter().map(|(name, outcome)| test("", name, outcome)).collect();
    let named = suite.tests.iter().filter(|test| assemble::has_failed(test)).count();
    recount_failures(&mut suite, named);
    let is_cancelled = lines.iter().any(|line| line.trim_start().starts_with("Cancelling due to"));
    if is_cancelled || summed.is_some_and(|(_, ran_all)| !ran_all) {
        suite.stopped_early = Some("add --no-fail-fast".to_owned());
    }
    suite
}
