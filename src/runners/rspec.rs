//! rspec: its summary, and the failures that it lists after that.

use super::assemble::{self, breakage, recount_failures, test};
use super::folder::Folder;
use super::span::{Marks, sequel};
use super::text::{self, after, number, sections, tally, until};
use super::{Breakage, Cause, Complaint, Found, Outcome, Suite};

pub const NAME: &str = "rspec";

const MARKS: Marks = Marks::new(|_| false, |line| summary(line).is_some());

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let spans = MARKS.split(lines);
    let runs = spans.iter().enumerate();
    runs.filter_map(|(index, span)| {
        Some((span.range.end - 1, read_run(&span.lines, sequel(&spans, index), folder)?))
    })
    .collect()
}

/// The parts of "3 examples, 1 failure, 1 pending".
fn summary(line: &str) -> Option<Vec<(u64, &str)>> {
    let parts = tally(line, ", ").filter(|_| !line.starts_with(' '))?;
    matches!(parts[..], [(_, "example" | "examples"), (_, "failure" | "failures"), ..]).then_some(parts)
}

fn read_run(lines: &[&str], sequel: &[&str], folder: &Folder) -> Option<Suite> {
    let parts = summary(lines.last()?)?;
    let mut counts = text::counts(&parts, &["example", "examples"], &["failure", "failures"], &["pending"]);
    counts.passed = counts.passed.saturating_sub(counts.failed).saturating_sub(counts.skipped);
    let mut suite = assemble::suite(NAME, Some(counts));
    let is_numbered =
        |line: &str| line.strip_prefix("  ").and_then(|rest| number(rest.split_once(") ")?.0)).is_some();
    let mut reports = sections(after(lines, |line| line == "Failures:"), is_numbered).into_iter();
    let listed = sequel.iter().skip(1).map_while(|line| line.strip_prefix("rspec ")?.split_once(" # "));
    for (location, name) in listed {
        let report = reports.next().map_or(&[][..], |(_, report)| report);
        let message =
            folder.message(until(report, |line| line.trim_start().starts_with("# ")).iter().copied());
        // Examples that share a line are given as "./a_spec.rb[1:2]".
        let file = location.trim_matches('\'').split([':', '[']).next().unwrap_or(location);
        let complaint = Complaint { place: folder.location(location), message };
        suite.tests.push(test(&folder.relative(file), name, Outcome::Failed(complaint)));
    }
    let named = suite.tests.len();
    recount_failures(&mut suite, named);
    let unloaded = sections(lines, |line| unloaded_file(line).is_some());
    suite.breakages.extend(unloaded.into_iter().map(|(head, body)| load_failure(head, body, folder)));
    assemble::note_failed_files(&mut suite, text::sum(&parts, &["error", "errors"]));
    Some(suite)
}

fn unloaded_file(line: &str) -> Option<&str> {
    let starts = ["An error occurred while loading ", "While loading "];
    let rest = starts.iter().find_map(|start| line.strip_prefix(start))?;
    Some(rest.split(' ').next()?.trim_end_matches('.'))
}

fn load_failure(head: &str, body: &[&str], folder: &Folder) -> Breakage {
    let is_class = |line: &str| line.ends_with("Error:") && !line.starts_with("Failure/");
    let error = &body[until(body, is_class).len()..];
    let cause = match error.first().copied() {
        Some("NameError:" | "NoMethodError:" | "LoadError:") => Cause::MissingCode,
        Some("SyntaxError:") => Cause::Syntax,
        _ => Cause::Other,
    };
    let place = error.iter().find_map(|line| folder.location(line.strip_prefix("# ")?.split(":in ").next()?));
    let complaint = Complaint { place, message: folder.message(error.iter().copied().take(2)) };
    breakage(cause, &folder.relative(unloaded_file(head).unwrap_or_default()), complaint)
}
