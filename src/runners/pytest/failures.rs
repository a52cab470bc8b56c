//! What pytest prints after the tests: a report for each failure, and a short summary that lists them.

use super::{SHORT_SUMMARY, is_report, progress, summary};
use crate::runners::assemble::{self, Complaints, breakage, test};
use crate::runners::folder::Folder;
use crate::runners::subtests::Failures;
use crate::runners::text::{after, sections, title, until};
use crate::runners::{Complaint, Outcome, Suite, Test, python};

const NO_REASON: &str = "pytest gives no reason for this. It does without `--tb=no`.";

/// The lines of the run's own short summary. One that another summary follows is a nested run's.
pub fn listed<'a>(before: &[&'a str], last: &'a str) -> Vec<&'a str> {
    let is_edge = |line: &&str| title(line, '=') == Some(SHORT_SUMMARY) || summary(line).is_some();
    let rest = match before.iter().rposition(is_edge) {
        Some(edge) if summary(before[edge]).is_some() => return Vec::new(),
        Some(edge) => &before[edge + 1..],
        // `| tail` may have cut off the heading.
        None if summary(last).is_some() => before,
        None => return Vec::new(),
    };
    rest.iter().copied().chain([last]).filter(|line| entry(line).is_some()).collect()
}

/// A line of the short summary, such as "FAILED a.py::test_b - why" or "SUBFAILED(n=1) a.py::test_b".
struct Entry<'a> {
    word: &'a str,
    /// Empty unless it is a subtest's.
    label: &'a str,
    id: &'a str,
    said: &'a str,
}

fn entry(line: &str) -> Option<Entry<'_>> {
    let (word, label, rest) = match line.strip_prefix("SUBFAILED").or(line.strip_prefix("SUBFAIL")) {
        Some(rest) => {
            let (label, id) = rest.split_at(rest[..rest.find("::")?].rfind(' ')?);
            ("FAILED", label, id.trim_start())
        }
        None => line.split_once(' ').map(|(word, rest)| (word, "", rest))?,
    };
    if !["FAILED", "ERROR", "PASSED", "XFAIL", "XPASS"].contains(&word) {
        return None;
    }
    let (id, rest) = progress::split_id(rest);
    let is_id = id.contains("::") || id.ends_with(".py") || (word == "ERROR" && rest.starts_with(" - "));
    is_id.then(|| Entry { word, label, id, said: rest.trim_start_matches(" - ") })
}

/// Fills in the tests and what did not load. Returns how many of the counted failures it found.
pub fn read(
    suite: &mut Suite,
    lines: &[&str],
    listed: Vec<&str>,
    named: Vec<Test>,
    folder: &Folder,
) -> usize {
    let mut complaints = Complaints::default();
    let mut reported = Vec::new();
    let mut reports = reports(lines);
    // A test's own failure says more than the error at its teardown.
    reports.sort_by_key(|(heading, _)| heading.starts_with("ERROR at teardown"));
    for (heading, body) in reports {
        if let Some(file) = heading.strip_prefix("ERROR collecting ") {
            let (cause, complaint) = python::load_failure(body, folder);
            suite.breakages.push(breakage(cause, &folder.relative(file), complaint));
        } else {
            let complaint = python::complaint(body, folder);
            complaints.add(&name_in_heading(heading), complaint.clone());
            reported.push((name_in_heading(heading), complaint));
        }
    }
    let mut explained = suite.breakages.len();
    let has_load_reports = explained > 0;
    let mut one_liners = one_line_places(lines, folder).into_iter();
    let mut failures = Failures::default();
    let mut passes = Vec::new();
    for Entry { word, label, id, said } in listed.into_iter().filter_map(entry) {
        let brief = Complaint { place: None, message: folder.message([said]) };
        let Some((file, name)) = id.split_once("::") else {
            if !has_load_reports {
                let cause = python::load_failure(&[said], folder).0;
                let complaint = if said.is_empty() {
                    Complaint { message: NO_REASON.to_owned(), ..brief }
                } else {
                    brief
                };
                suite.breakages.push(breakage(cause, &folder.relative(id), complaint));
                explained += 1;
            }
            continue;
        };
        let file = folder.relative(file);
        if word == "FAILED" || word == "ERROR" {
            explained += 1;
            let one_liner = || one_liners.next().filter(|_| word == "FAILED");
            failures.add(&file, name, label, complaints.take(name).or_else(one_liner).unwrap_or(brief));
        } else {
            passes.push(test(&file, name, Outcome::Passed));
        }
    }
    suite.tests.extend(passes);
    suite.tests.extend(failures.into_tests());
    if !suite.tests.iter().any(assemble::has_failed) {
        // There is no short summary, as with -rN.
        let failures = unlisted(&named, reported, complaints);
        explained += failures.len();
        suite.tests.extend(failures);
    }
    suite.tests.extend(named);
    explained
}

/// The failures that `-v` named or, failing that, those that were reported.
fn unlisted(named: &[Test], reported: Vec<(String, Complaint)>, mut complaints: Complaints) -> Vec<Test> {
    let mut failures: Vec<_> = named.iter().filter(|test| assemble::has_failed(test)).cloned().collect();
    for failure in &mut failures {
        failure.outcome = Outcome::Failed(complaints.take(&failure.name).unwrap_or_default());
    }
    if failures.is_empty() {
        failures.extend(reported.into_iter().map(|(name, complaint)| {
            let file = complaint.place.as_ref().map(|place| place.file.clone()).unwrap_or_default();
            test(&file, name, Outcome::Failed(complaint))
        }));
    }
    failures
}

/// The heading and the traceback of each failure and error.
fn reports<'a, 'b>(lines: &'b [&'a str]) -> Vec<(&'a str, &'b [&'a str])> {
    let heading = |line: &'a str| title(line, '_').filter(|text| !text.starts_with("_ _"));
    let parts = sections(lines, |line| is_report(line) || title(line, '=') == Some("XFAILURES"));
    let failing =
        parts.into_iter().filter(|(head, _)| matches!(title(head, '='), Some("ERRORS" | "FAILURES")));
    let is_heading = |line: &str| title(line, '_').is_some_and(|text| !text.starts_with("_ _"));
    let is_past_traceback = |line: &str| title(line, '-').or(title(line, '=')).is_some();
    failing
        .flat_map(|(_, part)| sections(part, is_heading))
        .filter_map(|(head, body)| Some((heading(head)?, until(body, is_past_traceback))))
        .collect()
}

/// The name in a test's id, given "ERROR at setup of Class.test_a[1.5]" or "test_b (n=1)".
fn name_in_heading(heading: &str) -> String {
    let stages = ["ERROR at setup of ", "ERROR at teardown of ", "[doctest] "];
    let name = stages.iter().find_map(|stage| heading.strip_prefix(stage)).unwrap_or(heading);
    let name = progress::split_id(name).0;
    if heading.starts_with("[doctest]") {
        return name.to_owned();
    }
    let (path, parameters) = name.split_at(name.find('[').unwrap_or(name.len()));
    path.replace('.', "::") + parameters
}

/// The failures as `--tb=line` gives them: in order, and without names.
fn one_line_places(lines: &[&str], folder: &Folder) -> Vec<Complaint> {
    let failures = until(after(lines, |line| title(line, '=') == Some("FAILURES")), is_report);
    let complaint = |line: &&str| {
        let (location, said) = line.split_once(": ").filter(|_| line.starts_with('/'))?;
        Some(Complaint { place: folder.location(location), message: folder.message([said]) })
    };
    failures.iter().filter_map(complaint).collect()
}
