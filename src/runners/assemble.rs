//! Putting a suite together.

use std::collections::{HashMap, HashSet, VecDeque};

use super::{Breakage, Cause, Complaint, Counts, Outcome, Suite, Test};

pub fn suite(runner: &str, counts: Option<Counts>) -> Suite {
    Suite { runner: runner.to_owned(), counts, ..Suite::default() }
}

/// A run that found no tests.
pub fn empty(runner: &str) -> Suite {
    suite(runner, Some(Counts::default()))
}

/// A run that never reached its tests.
pub fn broken(runner: &str, breakage: Breakage) -> Suite {
    Suite { breakages: vec![breakage], ..suite(runner, None) }
}

pub fn test(file: &str, name: impl Into<String>, outcome: Outcome) -> Test {
    Test { file: file.to_owned(), name: name.into(), outcome, subtests: Vec::new() }
}

pub fn breakage(cause: Cause, file: &str, complaint: Complaint) -> Breakage {
    Breakage { cause, file: file.to_owned(), complaint }
}

/// A breakage of which only a message is known.
pub fn trouble(cause: Cause, message: &str) -> Breakage {
    breakage(cause, "", Complaint { place: None, message: message.trim().to_owned() })
}

/// A failure whose complaint is not known yet.
pub fn failed() -> Outcome {
    Outcome::Failed(Complaint::default())
}

pub fn has_failed(test: &Test) -> bool {
    matches!(test.outcome, Outcome::Failed(_))
}

pub fn count(tests: &[Test]) -> Counts {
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

pub fn add(one: Counts, other: Counts) -> Counts {
    Counts {
        passed: one.passed.saturating_add(other.passed),
        failed: one.failed.saturating_add(other.failed),
        skipped: one.skipped.saturating_add(other.skipped),
    }
}

pub fn total(counts: Counts) -> u64 {
    counts.passed.saturating_add(counts.failed).saturating_add(counts.skipped)
}

/// Keeps one entry for each test: its first failure, or else its first entry.
pub fn fold_repeats(tests: &mut Vec<Test>) {
    let key = |test: &Test| (test.file.clone(), test.name.clone());
    let failing: HashSet<_> = tests.iter().filter(|test| has_failed(test)).map(key).collect();
    let mut seen = HashSet::new();
    tests.retain(|test| (has_failed(test) || !failing.contains(&key(test))) && seen.insert(key(test)));
}

/// Makes the count of failures a count of failed tests.
///
/// Runners also count parents, hooks, files and repeats. `explained` is how many of the failures that the
/// runner counted were found in its output. Any others stay in the count, without a name.
pub fn recount_failures(suite: &mut Suite, explained: usize) {
    let named = count(&suite.tests).failed;
    let Some(counts) = &mut suite.counts else { return };
    if counts.failed == 0 {
        // The summary decides. These were earlier tries, or text that a test printed.
        suite.tests.retain(|test| !has_failed(test));
        return;
    }
    let unnamed = counts.failed.saturating_sub(explained as u64);
    counts.failed = unnamed.saturating_add(named);
    if counts.failed == 0 && suite.breakages.is_empty() {
        // However it was explained, a failed run must not read as a pass.
        counts.failed = 1;
    }
}

/// Complaints that a runner prints apart from its list of tests. Tests of one name take them in turn.
#[derive(Default)]
pub struct Complaints {
    by_name: HashMap<String, VecDeque<Complaint>>,
}

impl Complaints {
    pub fn add(&mut self, name: &str, complaint: Complaint) {
        self.by_name.entry(name.to_owned()).or_default().push_back(complaint);
    }

    pub fn take(&mut self, name: &str) -> Option<Complaint> {
        self.by_name.get_mut(name)?.pop_front()
    }
}

/// Keeps a count of failed files from being lost when `| tail` has cut off the reasons.
pub fn note_failed_files(suite: &mut Suite, failed_files: u64) {
    let has_failed_tests = suite.counts.is_some_and(|counts| counts.failed > 0);
    if failed_files > 0 && !has_failed_tests && suite.breakages.is_empty() {
        suite.breakages.push(trouble(Cause::Other, "A test file failed outside its tests."));
    }
}
