//! minitest: its summary and its failures. It does not name files, so `file` stays empty.

use super::assemble::{self, recount_failures, test};
use super::folder::Folder;
use super::span::Marks;
use super::text::{self, sections, tally, until};
use super::{Complaint, Counts, Found, Outcome, Suite, Test};

pub const NAME: &str = "minitest";

pub const MARKS: Marks = Marks::new(|line| line == "# Running:", |line| summary(line).is_some());

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let spans = MARKS.split(lines);
    spans.iter().filter_map(|span| Some((span.range.end - 1, read_run(&span.lines, folder)?))).collect()
}

/// The counts in "4 runs, 2 assertions, 1 failures, 1 errors, 1 skips". test-unit says "tests".
fn summary(line: &str) -> Option<Counts> {
    let parts = tally(line, ", ").filter(|_| !line.starts_with(' '))?;
    let [(ran, "runs" | "tests"), (_, "assertions"), ..] = parts[..] else { return None };
    let counts = text::counts(&parts, &[], &["failures", "errors"], &["skips", "pendings", "omissions"]);
    Some(Counts { passed: ran.saturating_sub(counts.failed).saturating_sub(counts.skipped), ..counts })
}

fn read_run(lines: &[&str], folder: &Folder) -> Option<Suite> {
    let (last, before) = lines.split_last()?;
    let mut suite = assemble::suite(NAME, Some(summary(last)?));
    let kind = |line: &str, kinds: &[&str]| kinds.contains(&line.rsplit(") ").next().unwrap_or(line));
    let reports = sections(before, |line| kind(line, &["Failure:", "Error:", "Skipped:"])).into_iter();
    suite.tests = reports
        .filter(|(head, _)| !kind(head, &["Skipped:"]))
        .filter_map(|(_, report)| failure(report, folder))
        .collect();
    let named = suite.tests.len();
    recount_failures(&mut suite, named);
    Some(suite)
}

/// The failure whose report begins "CartTest#test_sum [cart_test.rb:4]:".
fn failure(report: &[&str], folder: &Folder) -> Option<Test> {
    let (title, said) = report.split_first()?;
    let title = title.strip_suffix(':').filter(|title| title.contains('#'))?;
    let (name, location) =
        title.strip_suffix(']').and_then(|title| title.rsplit_once(" [")).unwrap_or((title, ""));
    let frame = || said.iter().find_map(|line| folder.location(line.split_once(":in ")?.0));
    let message = folder.message(until(said, |line| line.contains(":in ")).iter().copied());
    Some(test(
        "",
        name,
        Outcome::Failed(Complaint { place: folder.location(location).or_else(frame), message }),
    ))
}
