//! `bun test`. A test's error comes before the line with its name.

use super::assemble::{self, count, recount_failures, test};
use super::folder::Folder;
use super::span::{Marks, Span, sequel};
use super::text::{self, counted, is_script, starts_with_any, until, without_duration};
use super::{Found, Outcome, Suite, javascript};

pub const NAME: &str = "bun test";
const NO_FILES: [&str; 3] =
    ["The following filters did not match any test files", "No tests found!", "error: 0 test files matching"];

pub const MARKS: Marks = Marks::new(|line| line.starts_with("bun test v"), |line| ran(line).is_some());

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let spans = MARKS.split(lines);
    let runs = spans.iter().enumerate().filter(|(_, span)| span.started || span.ended);
    runs.filter_map(|(index, span)| {
        Some((span.range.end - 1, read_run(span, sequel(&spans, index), folder)?))
    })
    .collect()
}

/// The number in "Ran 6 tests across 2 files. [20.00ms]".
fn ran(line: &str) -> Option<u64> {
    let (count, rest) = counted(line.strip_prefix("Ran ")?)?;
    starts_with_any(rest, &["test across ", "tests across "]).then_some(count)
}

/// The outcome and the name in "(pass) cart > is empty [0.1ms]". With colours, the word is a sign.
fn result(line: &str) -> Option<(Outcome, &str)> {
    let (mark, rest) = line.split_once(' ')?;
    let outcome = match mark {
        "(pass)" | "✓" => Outcome::Passed,
        "(fail)" | "✗" => assemble::failed(),
        "(skip)" | "(todo)" | "»" | "✎" => Outcome::Skipped,
        _ => return None,
    };
    let name = without_duration(rest);
    Some((outcome, name.rsplit_once(" (attempt ").map_or(name, |(name, _)| name)))
}

fn read_run(span: &Span, sequel: &[&str], folder: &Folder) -> Option<Suite> {
    if !span.ended && span.lines.iter().any(|line| starts_with_any(line, &NO_FILES)) {
        return Some(assemble::empty(NAME));
    }
    let parts: Vec<_> = span.lines.iter().rev().skip(1).take(9).filter_map(|line| counted(line)).collect();
    let parts: Vec<_> = parts.into_iter().filter(|(_, word)| !word.contains(' ')).collect();
    let is_summed = span.ended && parts.iter().any(|(_, word)| *word == "fail");
    let summed = is_summed.then(|| text::counts(&parts, &["pass"], &["fail"], &["skip", "todo"]));
    if !span.started && !is_summed {
        // The last line alone does not tell how the tests fared.
        return None;
    }
    let mut suite = assemble::suite(NAME, summed);
    // A long run repeats its skipped and failed tests at the end.
    let is_recap = |line: &str| {
        counted(line)
            .is_some_and(|(_, said)| starts_with_any(said, &["tests ", "test "]) && said.ends_with(':'))
    };
    let failures = read_results(&mut suite, until(&span.lines, is_recap), folder);
    let explained = failures + suite.breakages.len();
    recount_failures(&mut suite, explained);
    assemble::note_failed_files(&mut suite, text::sum(&parts, &["error", "errors"]));
    let has_bailed = |line: &&str| line.starts_with("Bailed out after ");
    if sequel.first().is_some_and(has_bailed) || span.lines.iter().any(has_bailed) {
        suite.stopped_early = Some("remove --bail".to_owned());
        suite.counts = suite.counts.or(Some(count(&suite.tests)));
    }
    Some(suite)
}

/// Fills in the tests and the errors between them. Returns how many tests failed.
fn read_results(suite: &mut Suite, lines: &[&str], folder: &Folder) -> usize {
    let mut file = String::new();
    let mut said_from = 0;
    let mut failures = 0;
    for (at, line) in lines.iter().enumerate() {
        let path = line.trim_start_matches("::group::").strip_suffix(':');
        if let Some(path) = path.filter(|path| is_script(path) && !path.starts_with(' ')) {
            file = folder.relative(path);
            said_from = at + 1;
        } else if *line == "# Unhandled error between tests" {
            let error = until(lines.get(at + 2..).unwrap_or_default(), |line| {
                starts_with_any(line, &["-----", "# Unhandled"])
            });
            suite.breakages.push(javascript::load_failure(error, &file, folder));
        } else if let Some((outcome, name)) = result(line) {
            let said = &lines[std::mem::replace(&mut said_from, at + 1)..at];
            if !matches!(outcome, Outcome::Failed(_)) {
                suite.tests.push(test(&file, name, outcome));
                continue;
            }
            let error = &said[until(said, javascript::is_error).len()..];
            let mut complaint = javascript::complaint(error, &file, folder);
            if let Some(note) = lines.get(at + 1).and_then(|line| line.strip_prefix("  ^ ")) {
                complaint.message = folder.message([note]);
            }
            if name.ends_with("(unnamed)") {
                suite.breakages.push(javascript::group_failure(complaint));
            } else {
                failures += 1;
                suite.tests.push(test(&file, name, Outcome::Failed(complaint)));
            }
        }
    }
    failures
}
