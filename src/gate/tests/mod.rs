//! The verdicts, on results that are made up.

mod baseline;
mod feedback;
mod green;
mod lost;
mod red;

use super::result::{CommandResult, Steps};
use crate::runners::{Breakage, Cause, Complaint, Counts, Outcome, Place, Suite, Test, TestFile};
use crate::sys::process::Ending;

/// A suite that names each of its tests, given as `+file:name` (passed), `-…` (failed) or `~…` (skipped).
/// A failure may add `@line`.
fn suite(tests: &str) -> Suite {
    let tests: Vec<Test> = tests.split_whitespace().map(test).collect();
    Suite { counts: Some(counts(tests.iter())), tests, ..Suite::default() }
}

/// Like [`suite`], from a runner that names only failures and counts the rest by file.
fn by_file(tests: &str) -> Suite {
    let named = suite(tests).tests;
    let mut files: Vec<_> = named.iter().map(|test| test.file.clone()).collect();
    files.dedup();
    let count =
        |file: String| TestFile { counts: counts(named.iter().filter(|test| test.file == file)), file };
    Suite { files: files.into_iter().map(count).collect(), ..by_counts(tests) }
}

/// Like [`by_file`], from jest: a file that passed counts as one test, and one that failed has no passes.
fn by_listed_file(tests: &str) -> Suite {
    let mut suite = by_file(tests);
    for TestFile { counts, .. } in &mut suite.files {
        *counts = Counts { passed: u64::from(counts.failed == 0), skipped: 0, ..*counts };
    }
    suite
}

/// Like [`suite`], from a runner that names only failures.
fn by_counts(tests: &str) -> Suite {
    let mut suite = suite(tests);
    suite.tests.retain(|test| matches!(test.outcome, Outcome::Failed(_)));
    suite
}

fn only_summary(tests: &str) -> Suite {
    Suite { tests: Vec::new(), ..suite(tests) }
}

fn unfinished(tests: &str) -> Suite {
    Suite { counts: None, ..suite(tests) }
}

fn stopped(tests: &str) -> Suite {
    Suite { stopped_early: Some("drop -x".to_owned()), ..suite(tests) }
}

fn broken(cause: Cause, file: &str) -> Suite {
    let breakage = Breakage { cause, file: file.to_owned(), complaint: Complaint::default() };
    Suite { breakages: vec![breakage], ..suite("") }
}

fn test(text: &str) -> Test {
    let (sign, rest) = text.split_at(1);
    let (file, rest) = rest.split_once(':').unwrap();
    let (name, line) = rest.split_once('@').map_or((rest, None), |(name, line)| (name, line.parse().ok()));
    let place = line.map(|line| Place { file: file.to_owned(), line });
    let outcome = match sign {
        "+" => Outcome::Passed,
        "~" => Outcome::Skipped,
        _ => Outcome::Failed(Complaint { place, message: format!("{name} is wrong") }),
    };
    Test { file: file.to_owned(), name: name.to_owned(), outcome, subtests: Vec::new() }
}

fn counts<'a>(tests: impl Iterator<Item = &'a Test>) -> Counts {
    let mut counts = Counts::default();
    for test in tests {
        match test.outcome {
            Outcome::Passed => counts.passed += 1,
            Outcome::Skipped => counts.skipped += 1,
            Outcome::Failed(_) => counts.failed += 1,
        }
    }
    counts
}

/// A run of one runner, whose status follows its tests.
fn ran(suite: Suite) -> CommandResult {
    let has_failed = suite.counts.is_none_or(|counts| counts.failed > 0) || !suite.breakages.is_empty();
    CommandResult { steps: Steps::AllRan, ..result("pytest", has_failed.into(), "", vec![suite]) }
}

fn result(command: &str, status: i32, output: &str, suites: Vec<Suite>) -> CommandResult {
    CommandResult::new(command, "", Ending::Exited(status), output, suites)
}
