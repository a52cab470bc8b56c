//! jest. It names passing tests only with `--verbose`, or when it runs a single file.

use std::collections::HashMap;

use super::assemble::{self, count, fold_repeats, recount_failures, test, total, trouble};
use super::folder::Folder;
use super::span::Marks;
use super::text::{
    self, Groups, indent, is_script, sections, starts_with_any, tally, until, without_duration,
};
use super::{Cause, Counts, Found, Outcome, Suite, Test, TestFile, javascript};

pub const NAME: &str = "jest";
const RECAP: &str = "Summary of all failing tests";

const MARKS: Marks = Marks::new(|_| false, |line| summary(line).is_some() || finds_nothing(line));

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let spans = MARKS.split(lines);
    spans.iter().filter_map(|span| Some((span.range.end - 1, read_run(&span.lines, folder)?))).collect()
}

fn finds_nothing(line: &str) -> bool {
    starts_with_any(line, &["No tests found, exiting with code", "No tests found related to files changed"])
}

/// The counts in "Tests:       1 failed, 2 passed, 3 total".
fn summary(line: &str) -> Option<Counts> {
    let parts = tally(line.strip_prefix("Tests:  ")?, ", ")?;
    (parts.last()?.1 == "total").then(|| text::counts(&parts, &["passed"], &["failed"], &["skipped", "todo"]))
}

/// How the files fared in "Test Suites: 1 failed, 1 of 2 total", and how many there are.
fn file_summary(line: &str) -> Option<(Counts, u64)> {
    let rest = line.strip_prefix("Test Suites: ")?;
    let all = text::number(rest.strip_suffix(" total")?.rsplit(' ').next()?)?;
    Some((text::counts(&tally(rest, ", ")?, &["passed"], &["failed"], &["skipped"]), all))
}

/// Whether the file passed, and its path, in "PASS project test/a.test.js (5.1 s)".
fn file_line(line: &str) -> Option<(bool, &str)> {
    let (word, rest) = line.strip_prefix(' ').unwrap_or(line).split_once(' ')?;
    let rest = rest.trim_start();
    let path = rest.rsplit_once(" (").filter(|_| rest.ends_with(')')).map_or(rest, |(path, _)| path);
    // With colours, a project's name has more space around it.
    let path = path.rsplit("  ").next()?;
    let path =
        path.split_once(' ').filter(|(project, _)| !project.contains('/')).map_or(path, |(_, path)| path);
    (["PASS", "FAIL"].contains(&word) && is_script(path)).then_some((word == "PASS", path))
}

fn read_run(lines: &[&str], folder: &Folder) -> Option<Suite> {
    let last = lines.last()?;
    if finds_nothing(last) {
        return Some(assemble::empty(NAME));
    }
    let refusals = ["● Unrecognized CLI Parameter", "● Validation Error", "● Multiple configs found"];
    let refusal = &lines[until(lines, |line| starts_with_any(line, &refusals)).len()..];
    let mut suite = assemble::suite(NAME, summary(last));
    if !refusal.is_empty() {
        suite.breakages.push(trouble(Cause::Usage, &folder.message(refusal.iter().copied().take(2))));
    }
    let mut results = until(lines, |line| line == RECAP);
    if !results.iter().any(|line| file_line(line).is_some()) {
        // `| tail` has left only the recap.
        results = lines;
    }
    for (head, body) in sections(results, |line| file_line(line).is_some()) {
        if let Some((has_passed, path)) = file_line(head) {
            let body = until(body, |line| line.starts_with("Test Suites: "));
            read_file(&mut suite, &folder.relative(path), has_passed, body, folder);
        }
    }
    if suite.counts.is_none() && suite.tests.is_empty() && suite.breakages.is_empty() {
        return None;
    }
    if suite.counts.is_some_and(|counts| count(&suite.tests).failed > counts.failed) {
        // A test with several errors has a report for each.
        fold_repeats(&mut suite.tests);
    }
    let named = count(&suite.tests).failed;
    recount_failures(&mut suite, named as usize);
    if let Some((files, all)) = lines.iter().rev().find_map(|line| file_summary(line)) {
        assemble::note_failed_files(&mut suite, files.failed);
        if files.failed > 0 && total(files) < all {
            suite.stopped_early = Some("remove --bail".to_owned());
        }
    }
    Some(suite)
}

fn read_file(suite: &mut Suite, file: &str, has_passed: bool, body: &[&str], folder: &Folder) {
    let is_report = |line: &str| line.starts_with("  ● ");
    let (mut tests, mut marked) = listed(until(body, is_report), file);
    let is_listed = !tests.is_empty() || !marked.is_empty();
    for (head, report) in sections(body, is_report).into_iter().filter(|_| !has_passed) {
        match &head["  ● ".len()..] {
            "Console" => {}
            "Test suite failed to run" => {
                suite.breakages.push(javascript::load_failure(report, file, folder))
            }
            name if name.starts_with("Cannot log after tests are done") => {}
            name => {
                if is_listed && marked.get(name) == Some(&0) {
                    continue;
                }
                marked.entry(name.to_owned()).and_modify(|left| *left -= 1);
                tests.push(test(file, name, Outcome::Failed(javascript::complaint(report, file, folder))));
            }
        }
    }
    let mut counts = count(&tests);
    if has_passed && !is_listed {
        // jest is silent on a file whose tests were all skipped.
        counts.passed = 1;
    }
    suite.files.push(TestFile { file: file.to_owned(), counts });
    suite.tests.extend(tests);
}

/// The tests in a verbose list that did not fail, and how many of each name did.
fn listed(lines: &[&str], file: &str) -> (Vec<Test>, HashMap<String, usize>) {
    let mut tests = Vec::new();
    let mut failures = HashMap::new();
    let mut groups = Groups::default();
    for line in until(lines, |line| line.starts_with("  console.")).iter().filter(|line| indent(line) > 0) {
        let (depth, text) = (indent(line), line.trim_start());
        let mut named = |marks: &[&str]| {
            let name = marks.iter().find_map(|mark| text.strip_prefix(mark))?;
            Some(groups.name(depth, without_duration(name), " › "))
        };
        if let Some(name) = named(&["✓ ", "√ "]) {
            tests.push(test(file, name, Outcome::Passed));
        } else if let Some(name) = named(&["○ skipped ", "✎ todo "]) {
            tests.push(test(file, name, Outcome::Skipped));
        } else if let Some(name) = named(&["✕ ", "× "]) {
            *failures.entry(name).or_default() += 1;
        } else {
            groups.open(depth, text);
        }
    }
    (tests, failures)
}
