//! pytest: its runs, summaries and failures.

mod failures;
mod progress;

use self::progress::{Progress, is_bare_progress, is_quiet_progress};
use super::assemble::{self, breakage, fold_repeats, recount_failures, total, trouble};
use super::folder::Folder;
use super::span::Marks;
use super::text::{self, after, starts_with_any, tally, title, until};
use super::{Breakage, Cause, Counts, Found, Suite, Test, python};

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
        let file = python::outermost_file(traceback, folder);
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

fn read_run(lines: &[&str], folder: &Folder) -> Option<Suite> {
    let (last, before) = lines.split_last()?;
    let summed = summary(last);
    let progress = Progress::read(until(lines, is_report), folder);
    let listed = failures::listed(before, last);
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
    let explained = failures::read(&mut suite, lines, listed, progress.tests, folder);
    fold_repeats(&mut suite.tests);
    recount_failures(&mut suite, explained);
    uncount_false_passes(&mut suite);
    if summed.is_some_and(|summed| summed.failed == 0) {
        // They were in the output of a test that passed.
        suite.breakages.clear();
    }
    read_interruptions(&mut suite, lines);
    Some(suite)
}

/// pytest counts a unittest case as passed if only its subtests failed.
fn uncount_false_passes(suite: &mut Suite) {
    let only_subtests_failed = |test: &&Test| {
        !test.subtests.is_empty() && test.subtests.iter().all(|subtest| !subtest.label.is_empty())
    };
    let false_passes = suite.tests.iter().filter(only_subtests_failed).count() as u64;
    if let Some(counts) = &mut suite.counts {
        counts.passed = counts.passed.saturating_sub(false_passes);
    }
}

fn is_report(line: &str) -> bool {
    matches!(title(line, '='), Some("ERRORS" | "FAILURES" | "PASSES" | SHORT_SUMMARY))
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
