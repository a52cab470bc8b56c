//! mocha. It does not name files, so `file` stays empty. Its failures follow its summary.

use super::assemble::{self, count, recount_failures, test, trouble};
use super::folder::Folder;
use super::span::{Marks, sequel};
use super::text::{self, Groups, counted, indent, number, sections, without_duration};
use super::{Cause, Counts, Found, Outcome, Suite, Test, javascript};

pub const NAME: &str = "mocha";

const MARKS: Marks = Marks::new(|_| false, |line| passing(line).is_some());

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let mut found = Found::new();
    let spans = MARKS.split(lines);
    for (index, span) in spans.iter().enumerate() {
        found.extend(unstarted(&span.lines, folder).map(|suite| (span.range.start, suite)));
        if let Some(passed) = span.lines.last().and_then(|line| passing(line)) {
            found.push((span.range.end - 1, read_run(&span.lines, passed, sequel(&spans, index), folder)));
        } else if index == 0 {
            // `| grep failing`, or `| tail` that has just missed the first line of the summary.
            let failed = span.lines.iter().take(2).find_map(|line| summed(line, "failing"));
            let counts = failed.map(|failed| Counts { failed, ..Counts::default() });
            found.extend(counts.map(|counts| (0, assemble::suite(NAME, Some(counts)))));
        }
    }
    found
}

/// Whether the spec reporter lists a test here, as passed or as failed.
pub fn is_progress(line: &str) -> bool {
    indent(line) >= 2 && (line.trim_start().starts_with("✔ ") || numbered(line).is_some())
}

/// The number in "  2 passing (4ms)".
fn passing(line: &str) -> Option<u64> {
    let (count, time) = line.strip_suffix(')')?.split_once(" (")?;
    summed(count, "passing").filter(|_| time.starts_with(|c: char| c.is_ascii_digit()))
}

fn summed(line: &str, word: &str) -> Option<u64> {
    counted(line).filter(|(_, said)| indent(line) == 2 && *said == word).map(|(count, _)| count)
}

/// A run that ended before any test, as mocha loads all files first.
fn unstarted(lines: &[&str], folder: &Folder) -> Option<Suite> {
    if lines.iter().any(|line| line.starts_with("Error: No test files found")) {
        return Some(assemble::empty(NAME));
    }
    let is_misuse =
        |line: &&&str| line.starts_with("✖ ERROR: ") || line.starts_with("Error: Could not load reporter");
    if let Some(line) = lines.iter().find(is_misuse) {
        return Some(assemble::broken(NAME, trouble(Cause::Usage, &folder.message([*line]))));
    }
    let (at, first) = lines
        .iter()
        .enumerate()
        .find_map(|(at, line)| Some((at, line.strip_prefix(" Exception during run: ")?)))?;
    let error = [&[first], &lines[at + 1..lines.len().min(at + 40)]].concat();
    let mut failure = javascript::load_failure(&error, "", folder);
    let importer = first.split_once(" imported from ").map(|(_, path)| path);
    let unparsed = || Some(first.split_once("[ @")?.1.split_once(" ]")?.0);
    let requirer = || text::after(&error, |line| line == "Require stack:").first()?.strip_prefix("- ");
    let named = importer.or_else(unparsed).or_else(requirer).map(|path| folder.relative(path));
    failure.file =
        named.or(failure.complaint.place.as_ref().map(|place| place.file.clone())).unwrap_or_default();
    Some(assemble::broken(NAME, failure))
}

fn read_run(lines: &[&str], passed: u64, sequel: &[&str], folder: &Folder) -> Suite {
    let said = |word: &str| sequel.iter().take(2).find_map(|line| summed(line, word)).unwrap_or(0);
    let counts = Counts { passed, failed: said("failing"), skipped: said("pending") };
    let mut suite = assemble::suite(NAME, Some(counts));
    suite.tests = listed(lines);
    // The tests' own output can look like the list.
    let named = count(&suite.tests);
    suite.tests.retain(|test| match test.outcome {
        Outcome::Passed => named.passed <= counts.passed,
        _ => named.skipped == counts.skipped,
    });
    let mut explained = 0;
    for (head, body) in sections(sequel, |line| numbered(line).is_some() && indent(line) == 2) {
        let Some((position, first)) = numbered(head) else { continue };
        if position != explained as u64 + 1 || position > counts.failed {
            continue;
        }
        explained += 1;
        // The name has a line for each group, and ends with a colon.
        let more = if first.ends_with(':') && !continues_name(body) { 0 } else { name_lines(body) };
        let parts: Vec<&str> =
            [first].into_iter().chain(body[..more].iter().map(|line| line.trim())).collect();
        let name = parts.join(" ");
        let name = name.strip_suffix(':').unwrap_or(&name);
        let complaint = javascript::complaint(&body[more..], "", folder);
        if text::contains_any(name, &["all\" hook", "each\" hook", "Uncaught error outside test suite"]) {
            // The rest of the hook's group is left out.
            suite.breakages.push(javascript::group_failure(complaint));
        } else {
            suite.tests.push(test("", name, Outcome::Failed(complaint)));
        }
    }
    recount_failures(&mut suite, explained);
    suite
}

fn continues_name(body: &[&str]) -> bool {
    body.first().is_some_and(|line| indent(line) == 7)
}

/// How many lines go on with a failure's name, each indented by two more.
fn name_lines(body: &[&str]) -> usize {
    body.iter().enumerate().take_while(|(at, line)| indent(line) == 7 + 2 * at).count()
}

/// The number and the text in "  1) cart".
fn numbered(line: &str) -> Option<(u64, &str)> {
    let (position, text) = line.trim_start().split_once(") ")?;
    Some((number(position)?, text))
}

/// The tests that the spec reporter lists as passed or pending.
fn listed(lines: &[&str]) -> Vec<Test> {
    let mut tests = Vec::new();
    let mut groups = Groups::default();
    for line in lines.iter().filter(|line| indent(line) >= 2) {
        let (depth, text) = (indent(line), line.trim_start());
        if let Some(name) = ["✔ ", "✓ ", "√ "].iter().find_map(|mark| text.strip_prefix(mark)) {
            tests.push(test("", groups.name(depth, without_duration(name), " "), Outcome::Passed));
        } else if let Some(name) = text.strip_prefix("- ") {
            tests.push(test("", groups.name(depth, name, " "), Outcome::Skipped));
        } else if numbered(line).is_none() {
            groups.open(depth, text);
        }
    }
    tests
}
