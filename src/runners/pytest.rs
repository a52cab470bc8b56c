//! pytest: its runs, summaries and failures.

mod progress;

use self::progress::{Progress, is_bare_progress, is_quiet_progress};
use super::assemble::{self, Complaints, breakage, fold_repeats, recount_failures, test, total, trouble};
use super::folder::Folder;
use super::span::Marks;
use super::text::{self, after, sections, starts_with_any, tally, title, until};
use super::{Breakage, Cause, Complaint, Counts, Found, Outcome, Suite, python};

pub const NAME: &str = "pytest";
const SHORT_SUMMARY: &str = "short test summary info";
const CONFTEST_FAILED: &str = "ImportError while loading conftest";

/// The marks of a run without `-q`. A quiet run has no header, and no rule around its summary.
pub const MARKS: Marks = Marks {
    starts: |line| line.ends_with('=') && line.contains("= test session starts ="),
    ends: |line| line.starts_with('=') && summary(line).is_some(),
    resumes: |lines| lines.first().is_some_and(|line| is_bare_progress(line)),
};

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let mut found = Found::new();
    for span in MARKS.split(lines) {
        let runs = if span.is_whole() { vec![&span.lines[..]] } else { quiet_runs(&span.lines) };
        let mut at = span.range.start;
        for run in runs {
            if !span.is_whole() {
                found.extend(refusal(run, folder).map(|refusal| (at, assemble::broken(NAME, refusal))));
            }
            at += run.len();
            found.extend(read_run(run, folder).map(|suite| (at - 1, suite)));
        }
    }
    found
}

/// Cuts after each summary. `-qq` prints none, so progress after a list of failures begins a run too.
fn quiet_runs<'a, 'b>(lines: &'b [&'a str]) -> Vec<&'b [&'a str]> {
    let mut listed = false;
    let same_run = |line: &&str, next: &&str| {
        listed |= title(line, '=') == Some(SHORT_SUMMARY);
        let is_over = summary(line).is_some() || (listed && is_quiet_progress(next));
        listed &= !is_over;
        !is_over
    };
    lines.chunk_by(same_run).collect()
}

fn summary(line: &str) -> Option<Counts> {
    let (said, time) = title(line, '=').unwrap_or(line).rsplit_once(" in ")?;
    let time = time.split(" (").next()?;
    if line.starts_with(' ') || !(text::is_duration(time) || time.ends_with(" seconds")) {
        return None;
    }
    if said == "no tests ran" {
        return Some(Counts::default());
    }
    let parts = tally(said, ", ")?;
    let passed = ["passed", "xfailed", "xpassed"];
    let failed = ["failed", "error", "errors"];
    let others = ["skipped", "deselected", "warning", "warnings"];
    let is_outcome = |(_, word): &(u64, &str)| passed.contains(word) || others.contains(word);
    // Linters also say "2 errors in 0.1s", but pytest always gives two decimals.
    let has_decimals = time.split_once('.').is_some_and(|(_, rest)| rest.len() == 3 || rest.contains(' '));
    let is_pytest = parts.iter().any(|part| is_outcome(part) || failed.contains(&part.1));
    let mut counts = text::counts(&parts, &passed, &failed, &["skipped"]);
    let subtests = parts.iter().filter(|(_, words)| *words == "subtests failed");
    counts.failed = subtests.fold(counts.failed, |sum, (count, _)| sum.saturating_add(*count));
    (is_pytest && has_decimals).then_some(counts)
}

/// Why pytest gave up before it began a session.
fn refusal(lines: &[&str], folder: &Folder) -> Option<Breakage> {
    let traceback = after(lines, |line| line.starts_with(CONFTEST_FAILED));
    if !traceback.is_empty() {
        let (cause, complaint) = python::load_failure(traceback, folder);
        let file =
            traceback.iter().find_map(|line| python::frame(line, folder)).unwrap_or_else(no_place).file;
        return Some(breakage(cause, &file, complaint));
    }
    let is_misused =
        lines.iter().any(|line| line.starts_with("ERROR: usage: ") && line.contains("[file_or_dir]"));
    let refusals = [
        "ERROR: file or directory not found",
        "ERROR: not found: ",
        "ERROR: Unknown config option",
        "ERROR: Wrong expression passed to",
        "ERROR: Missing required plugins",
    ];
    let is_bad_config = |line: &str| {
        line.starts_with("ERROR: /") && text::contains_any(line, &[".ini:", "pyproject.toml:", "setup.cfg:"])
    };
    let is_reason = |line: &&&str| {
        starts_with_any(line, &refusals) || is_bad_config(line) || (is_misused && line.contains(": error: "))
    };
    lines.iter().find(is_reason).map(|line| trouble(Cause::Usage, &folder.message([*line])))
}

fn no_place() -> super::Place {
    super::Place { file: String::new(), line: 0 }
}

fn read_run(lines: &[&str], folder: &Folder) -> Option<Suite> {
    let (last, before) = lines.split_last()?;
    let summed = summary(last);
    let progress = Progress::read(until(lines, is_report), folder);
    let listed = listed(before, last);
    let has_started = lines.first().is_some_and(|line| (MARKS.starts)(line));
    let counts = summed.or(progress.finished.then_some(progress.counts));
    let only_collected = last.contains(" collected in ");
    if only_collected || (counts.is_none() && listed.is_empty() && !has_started) {
        return None;
    }
    let mut suite = assemble::suite(NAME, counts);
    if counts.is_some_and(|counts| total(counts) == total(progress.counts)) {
        // Otherwise the tests' own output got among the marks.
        suite.files = progress.files;
    }
    let explained = read_failures(&mut suite, lines, listed, progress.tests, folder);
    fold_repeats(&mut suite.tests);
    recount_failures(&mut suite, explained);
    if suite.counts.is_some_and(|counts| counts.failed == 0)
        && summed.is_some_and(|summed| summed.failed == 0)
    {
        suite.breakages.clear();
    }
    read_interruptions(&mut suite, lines);
    Some(suite)
}

fn is_report(line: &str) -> bool {
    matches!(title(line, '='), Some("ERRORS" | "FAILURES" | "PASSES" | SHORT_SUMMARY))
}

/// The lines of the run's own short summary. One that another summary follows is a nested run's.
fn listed<'a>(before: &[&'a str], last: &'a str) -> Vec<&'a str> {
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

/// The word, the test's id and the message in "FAILED a.py::test_b - why".
fn entry(line: &str) -> Option<(&str, &str, &str)> {
    let (word, rest) = match line.strip_prefix("SUBFAIL") {
        Some(rest) => ("FAILED", progress::after_subtest_label(rest)?),
        None => line.split_once(' ')?,
    };
    if !["FAILED", "ERROR", "PASSED", "XFAIL", "XPASS"].contains(&word) {
        return None;
    }
    let (id, rest) = progress::split_id(rest);
    let is_id = id.contains("::") || id.ends_with(".py") || (word == "ERROR" && rest.starts_with(" - "));
    is_id.then(|| (word, id, rest.trim_start_matches(" - ")))
}

/// Fills in the tests and what did not load. Returns how many of the counted failures it found.
fn read_failures(
    suite: &mut Suite,
    lines: &[&str],
    listed: Vec<&str>,
    named: Vec<super::Test>,
    folder: &Folder,
) -> usize {
    let mut complaints = Complaints::default();
    let mut reported = Vec::new();
    for (heading, body) in reports(lines) {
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
    for (word, id, said) in listed.into_iter().filter_map(entry) {
        let brief = Complaint { place: None, message: folder.message([said]) };
        let Some((file, name)) = id.split_once("::") else {
            if !has_load_reports {
                let cause = python::load_failure(&[said], folder).0;
                suite.breakages.push(breakage(cause, &folder.relative(id), brief));
                explained += 1;
            }
            continue;
        };
        let outcome = if word == "FAILED" || word == "ERROR" {
            explained += 1;
            let one_liner = || one_liners.next().filter(|_| word == "FAILED");
            Outcome::Failed(complaints.take(name).or_else(one_liner).unwrap_or(brief))
        } else {
            Outcome::Passed
        };
        suite.tests.push(test(&folder.relative(file), name, outcome));
    }
    if !suite.tests.iter().any(assemble::has_failed) {
        // There is no short summary, as with -rN.
        let mut failures: Vec<_> = named.iter().filter(|test| assemble::has_failed(test)).cloned().collect();
        for failure in &mut failures {
            failure.outcome = Outcome::Failed(complaints.take(&failure.name).unwrap_or_default());
        }
        if failures.is_empty() {
            failures.extend(reported.into_iter().map(|(name, complaint)| {
                let file = complaint.place.clone().unwrap_or_else(no_place).file;
                test(&file, name, Outcome::Failed(complaint))
            }));
        }
        explained += failures.len();
        suite.tests.extend(failures);
    }
    suite.tests.extend(named);
    explained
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

fn read_interruptions(suite: &mut Suite, lines: &[&str]) {
    if let Some(line) = lines.iter().rfind(|line| line.starts_with("INTERNALERROR> ")) {
        suite.breakages.push(trouble(Cause::Other, line));
    }
    let is_nested_summary = |line: &&&str| summary(line).is_some();
    let own = lines.iter().rev().skip(1).take_while(|line| !is_nested_summary(line));
    for reason in own.chain(lines.last()).filter_map(|line| title(line, '!')) {
        let advice = if reason.contains("stopping after") {
            "remove -x and --maxfail"
        } else if reason.contains("during collection") {
            "mend the test files that do not load"
        } else {
            suite.breakages.push(trouble(Cause::Other, reason));
            "let pytest run to its end"
        };
        suite.stopped_early = Some(advice.to_owned());
    }
}
