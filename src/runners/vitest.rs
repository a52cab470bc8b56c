//! vitest. By default it counts each file's tests, and names those of a file that fails.

use super::assemble::{self, count, fold_repeats, recount_failures, test, total, trouble};
use super::folder::Folder;
use super::span::{Marks, Span, sequel};
use super::text::{self, counted, is_duration, is_script, sections, starts_with_any, tally, until};
use super::{Cause, Counts, Found, Outcome, Suite, TestFile, javascript};

pub const NAME: &str = "vitest";
const NO_FILES: &str = "No test files found, exiting with code";

pub const MARKS: Marks = Marks::new(
    |line| starts_with_any(line, &[" RUN  v", " DEV  v"]),
    |line| summary(line, "      Tests  ").is_some() || line.starts_with(NO_FILES),
);

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let mut found = Found::new();
    let spans = MARKS.split(lines);
    for (index, span) in spans.iter().enumerate() {
        let is_refusal = |line: &&&str| starts_with_any(line, &["CACError: ", "failed to load config from "]);
        if let Some(line) = span.lines.iter().find(is_refusal).filter(|_| !span.is_whole()) {
            let refusal = trouble(Cause::Usage, &folder.message([*line]));
            found.push((span.range.start, assemble::broken(NAME, refusal)));
        } else if span.started || span.ended {
            found.push((span.range.end - 1, read_run(span, sequel(&spans, index), folder)));
        }
    }
    found
}

/// The counts and the total in "Tests  1 failed | 2 passed (3)", given its label.
fn summary(line: &str, label: &str) -> Option<(Counts, u64)> {
    let rest = line.strip_prefix(label)?;
    if rest == "no tests" {
        return Some((Counts::default(), 0));
    }
    let (outcomes, all) = rest.strip_suffix(')')?.rsplit_once('(')?;
    let parts = if outcomes.trim().is_empty() { Vec::new() } else { tally(outcomes, " | ")? };
    Some((
        text::counts(&parts, &["passed", "expected"], &["failed"], &["skipped", "todo"]),
        text::number(all)?,
    ))
}

fn read_run(span: &Span, sequel: &[&str], folder: &Folder) -> Suite {
    let lines = &span.lines[..];
    let last = lines.last().copied().unwrap_or_default();
    if last.starts_with(NO_FILES) {
        return assemble::empty(NAME);
    }
    let summed = summary(last, "      Tests  ");
    let mut suite = assemble::suite(NAME, summed.map(|(counts, _)| counts));
    read_progress(&mut suite, until(lines, |line| heading(line).is_some()), folder);
    let mut reported = Vec::new();
    for (head, body) in sections(lines, |line| heading(line).is_some()) {
        let body = until(body, |line| line.starts_with(" Test Files "));
        match heading(head).unwrap_or_default() {
            title if title.starts_with("Failed Tests") => {
                let read_error = |error: &[&str], file: &str| javascript::complaint(error, file, folder);
                for (file, name, complaint) in reports(body, folder, read_error) {
                    reported.push(test(&file, name, Outcome::Failed(complaint)));
                }
            }
            title if title.starts_with("Failed Suites") => {
                let read_error =
                    |error: &[&str], file: &str| javascript::load_failure(error, file, folder).complaint;
                for (file, _, complaint) in reports(body, folder, read_error) {
                    suite.breakages.push(assemble::breakage(
                        javascript::cause(&complaint.message),
                        &file,
                        complaint,
                    ));
                }
            }
            "Unhandled Errors" => {}
            title => {
                let cause = if title == "Startup Error" { Cause::Usage } else { Cause::Other };
                suite.breakages.push(assemble::breakage(cause, "", javascript::complaint(body, "", folder)));
            }
        }
    }
    if summed.is_some_and(|(counts, _)| count(&reported).failed > counts.failed) {
        // A test has a report for each error and each try.
        fold_repeats(&mut reported);
    }
    let named = reported.len();
    suite.tests.extend(reported);
    recount_failures(&mut suite, named);
    let files = lines.iter().rev().find_map(|line| summary(line, " Test Files  "));
    assemble::note_failed_files(&mut suite, files.map_or(0, |(files, _)| files.failed));
    if suite.breakages.is_empty() && sequel.iter().take(2).any(|line| line.starts_with("     Errors  ")) {
        suite.breakages.push(trouble(Cause::Other, "There was an unhandled error."));
    }
    if summed.iter().chain(&files).any(|(counts, all)| counts.failed > 0 && total(*counts) < *all) {
        suite.stopped_early = Some("remove --bail".to_owned());
    }
    suite
}

fn heading(line: &str) -> Option<&str> {
    text::title(line, '⎯')
}

/// The text without the project's name before it: "|unit| " or, with colours, " unit  ".
fn without_project(text: &str) -> &str {
    let plain = text.strip_prefix('|').and_then(|rest| rest.split_once("| "));
    let coloured = || text.strip_prefix(' ')?.split_once("  ");
    plain.or_else(coloured).map_or(text, |(_, rest)| rest)
}

/// The file and the name in each "FAIL  a.test.js > name", with what `read_error` makes of its error.
/// Tests that fail alike stand together above one error.
fn reports<'a, T: Clone + Default>(
    lines: &[&'a str],
    folder: &Folder,
    read_error: impl Fn(&[&str], &str) -> T,
) -> Vec<(String, &'a str, T)> {
    let mut found = Vec::new();
    let mut error = T::default();
    for (head, body) in sections(lines, |line| line.starts_with(" FAIL  ")).into_iter().rev() {
        let id = without_project(&head[" FAIL  ".len()..]);
        let (path, name) = id.split_once(" > ").unwrap_or((id.split(" [ ").next().unwrap_or(id), ""));
        let file = folder.relative(path);
        if !body.is_empty() {
            error = read_error(until(body, |line| line.starts_with('⎯')), &file);
        }
        found.push((file, name, error.clone()));
    }
    found.reverse();
    found
}

/// Reads each file's counts, and the tests that did not fail.
fn read_progress(suite: &mut Suite, lines: &[&str], folder: &Folder) {
    for line in lines {
        let Some((mark, rest)) = line.trim_start().split_once(' ') else { continue };
        let outcome = match mark {
            "✓" => Some(Outcome::Passed),
            "↓" | "□" => Some(Outcome::Skipped),
            "❯" => None,
            _ => continue,
        };
        let rest = without_project(rest);
        if let Some((file, counts)) = file_counts(rest).filter(|_| text::indent(line) == 1) {
            suite.files.push(TestFile { file: folder.relative(file), counts });
            continue;
        }
        let (file, name) = match (text::indent(line), rest.split_once(" > "), suite.files.last()) {
            (1, Some((file, name)), _) if is_script(file) => (folder.relative(file), name),
            // Deeper lines, as vitest 4 prints them, lack the names of their groups.
            (3, _, Some(listed)) => (listed.file.clone(), rest),
            _ => continue,
        };
        suite.tests.extend(outcome.map(|outcome| test(&file, without_notes(name), outcome)));
    }
}

/// The file and its counts in "a.test.js (5 tests | 2 failed | 1 skipped) 8ms".
fn file_counts(text: &str) -> Option<(&str, Counts)> {
    let (file, rest) = text.rsplit_once(" (").filter(|(file, _)| is_script(file))?;
    let parts: Vec<_> = rest.split_once(')')?.0.split(" | ").filter_map(counted).collect();
    let mut counts = text::counts(&parts, &["test", "tests"], &["failed"], &["skipped", "todo"]);
    counts.passed = counts.passed.saturating_sub(counts.failed).saturating_sub(counts.skipped);
    Some((file, counts))
}

/// The name in "adds up 3ms (retry x1)".
fn without_notes(text: &str) -> &str {
    let name =
        [" (retry x", " (repeat x"].iter().fold(text, |text, note| text.split(note).next().unwrap_or(text));
    let is_time = |word: &str| word.ends_with("ms") && is_duration(word);
    name.rsplit_once(' ').filter(|(_, time)| is_time(time)).map_or(name, |(name, _)| name).trim_end()
}
