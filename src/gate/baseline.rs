//! `hookgate-baseline.json`: the tests that were failing already, and that a person has excused.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::result::{self, CommandResult, Steps};
use crate::base::words::counted;
use crate::config::BASELINE_FILE;
use crate::formats::json;
use crate::runners::{Complaint, Subtest, Test};
use crate::sys::files;

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    /// Sorted, as are the failures in each.
    checks: Vec<KnownFailures>,
}

/// The failures of one command.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct KnownFailures {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    dir: String,
    run: String,
    failures: Vec<Identity>,
}

/// An entry excuses one failure, so two that look alike are listed twice.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Identity {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    file: String,
    name: String,
    /// The label of the subtest that fails, so that it excuses none of the others.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    subtest: String,
    /// Where it fails, if only that tells it from a test of the same name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { version: VERSION, checks: Vec::new() }
    }
}

impl Baseline {
    /// The failures of `results`, or why some of them cannot be recorded.
    pub(super) fn of(results: &[&CommandResult]) -> Result<Self, Vec<String>> {
        let mut baseline = Self::default();
        let mut reasons = Vec::new();
        for result in results.iter().filter(|result| super::green::has_failed(result)) {
            match doubt(result) {
                Some(doubt) => reasons.push(format!("{}: {doubt}", result.label())),
                None => baseline.checks.push(KnownFailures::of(result)),
            }
        }
        baseline.checks.sort();
        baseline.checks.dedup();
        if reasons.is_empty() { Ok(baseline) } else { Err(reasons) }
    }

    /// A project without the file has an empty baseline.
    pub(super) fn read(project: &Path) -> Result<Self> {
        let read = || match files::read_text_if_present(&project.join(BASELINE_FILE))? {
            Some(text) => json::parse_versioned(&text, VERSION, |baseline: &Self| baseline.version),
            None => Ok(Self::default()),
        };
        read().with_context(|| format!("{BASELINE_FILE} cannot be read, so it excuses nothing"))
    }

    pub fn write(&self, project: &Path) -> Result<()> {
        let write = || anyhow::Ok(files::replace(&project.join(BASELINE_FILE), &json::for_file(self)?)?);
        write().with_context(|| format!("cannot write {BASELINE_FILE}"))
    }

    pub fn count(&self) -> usize {
        self.checks.iter().map(|check| check.failures.len()).sum()
    }

    /// The failures that `other` lacks, in words.
    pub fn missing_from(&self, other: &Self) -> Vec<String> {
        let mut missing = Vec::new();
        for check in &self.checks {
            let mut theirs = other.tally(&check.dir, &check.run);
            for test in check.failures.iter().filter(|test| !take(&mut theirs, test)) {
                let file = result::path_from_root(&check.dir, &test.file);
                let place = if file.is_empty() { result::label(&check.dir, &check.run) } else { file };
                let name = format!("{} {}", test.name, test.subtest);
                missing.push(format!("{} ({place})", name.trim_end()));
            }
        }
        missing
    }

    pub(super) fn covers(&self, result: &CommandResult) -> bool {
        !self.tally(&result.dir, &result.command).is_empty()
    }

    /// The failures of `result` that it does not list. `is_barred` names tests that it may not excuse.
    pub(super) fn new_failures<'r>(
        &self,
        result: &'r CommandResult,
        is_barred: &dyn Fn(&Test) -> bool,
    ) -> Vec<(&'r Test, &'r Complaint)> {
        let mut known = self.tally(&result.dir, &result.command);
        let mut is_known = |plain: &Identity, complaint: &Complaint| {
            let by_line = Identity { line: line_of(complaint), ..plain.clone() };
            take(&mut known, &by_line) || take(&mut known, plain)
        };
        let first_new = |(test, complaint)| {
            let mut failures = Identity::all_of(test, complaint).into_iter();
            let new =
                failures.find(|(identity, complaint)| is_barred(test) || !is_known(identity, complaint));
            new.map(|(_, complaint)| (test, complaint))
        };
        result.failures().filter_map(first_new).collect()
    }

    fn tally(&self, dir: &str, command: &str) -> BTreeMap<&Identity, usize> {
        let mut tally = BTreeMap::new();
        let check = self.checks.iter().find(|check| check.dir == dir && check.run == command);
        for test in check.iter().flat_map(|check| &check.failures) {
            *tally.entry(test).or_default() += 1;
        }
        tally
    }
}

/// Uses up one entry for `test`, if there is one left.
fn take(tally: &mut BTreeMap<&Identity, usize>, test: &Identity) -> bool {
    let left = tally.get_mut(test).filter(|left| **left > 0);
    left.map(|left| *left -= 1).is_some()
}

impl KnownFailures {
    fn of(result: &CommandResult) -> Self {
        let mut namesakes: HashMap<(&str, &str), usize> = HashMap::new();
        for test in result.tests() {
            *namesakes.entry((&test.file, &test.name)).or_default() += 1;
        }
        let mut failures = Vec::new();
        for (test, complaint) in result.failures() {
            let has_namesake = namesakes.get(&(test.file.as_str(), test.name.as_str())) > Some(&1);
            for (identity, complaint) in Identity::all_of(test, complaint) {
                failures.push(Identity { line: line_of(complaint).filter(|_| has_namesake), ..identity });
            }
        }
        failures.sort();
        Self { dir: result.dir.clone(), run: result.command.clone(), failures }
    }
}

impl Identity {
    /// One for each of a test's failed subtests, or else one for the test.
    fn all_of<'t>(test: &'t Test, complaint: &'t Complaint) -> Vec<(Self, &'t Complaint)> {
        if test.subtests.is_empty() {
            return vec![(Self::of(test, complaint), complaint)];
        }
        let identify = |Subtest { label, complaint }: &'t Subtest| {
            (Self { subtest: label.clone(), ..Self::of(test, complaint) }, complaint)
        };
        test.subtests.iter().map(identify).collect()
    }

    /// Where the runner gives a test no file, the place of its failure does. A full path would hold on
    /// only one machine.
    fn of(test: &Test, complaint: &Complaint) -> Self {
        let place = complaint.place.as_ref().map_or("", |place| &place.file);
        let file = if test.file.is_empty() { place } else { &test.file };
        let file = if file.starts_with('/') { super::roles::file_name(file) } else { file };
        Self { file: file.to_owned(), name: test.name.clone(), subtest: String::new(), line: None }
    }
}

fn line_of(complaint: &Complaint) -> Option<u32> {
    complaint.place.as_ref().map(|place| place.line)
}

/// Why excusing the named failures of `result` could hide another, and what to change.
pub(super) fn doubt(result: &CommandResult) -> Option<String> {
    if result.is_error() {
        return Some(format!("it {}; make it run to its end", super::finding::ending_of(result)));
    }
    if let Some(breakage) = result.breakages().next() {
        let place = if breakage.file.is_empty() {
            "its suite".to_owned()
        } else {
            result.path_from_root(&breakage.file)
        };
        return Some(format!("{place} does not load or run, so its tests are unknown; mend that first"));
    }
    if let Some(advice) = result.stopped_early() {
        return Some(format!("it stopped after a failure; {advice}"));
    }
    if let Some(fault) = &result.report_fault {
        return Some(format!("it {fault}; mend that first"));
    }
    if result.suites.is_empty() {
        return Some("it fails, and names no test; make it pass, or give its check `reports`".to_owned());
    }
    if result.unfinished_suite().is_some() || !result.is_whole {
        return Some(
            "its output is incomplete; let it run to its end, and do not cut or flood its output".to_owned(),
        );
    }
    if result.unnamed_failures() > 0 {
        let tests = counted(result.unnamed_failures() as usize, "failing test");
        return Some(format!("its output does not name {tests}; do not cut or silence its output"));
    }
    match &result.steps {
        Steps::AllRan => None,
        Steps::InDoubt(doubt) => Some(doubt.clone()),
        Steps::NotExamined => Some("it fails for a reason other than its tests; mend that first".to_owned()),
    }
}
