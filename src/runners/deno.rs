//! `deno test`. A step is a test of its own, named "test ... step".

use super::assemble::{self, Complaints, breakage, has_failed, recount_failures, test, trouble};
use super::folder::Folder;
use super::span::Marks;
use super::text::{
    self, Groups, after, counted, indent, is_script, sections, starts_with_any, until, without_duration,
};
use super::{Breakage, Cause, Complaint, Counts, Found, Outcome, Suite, Test, javascript};

pub const NAME: &str = "deno test";

/// The frame that deno puts around a test's own output.
pub const OUTPUT: Marks = Marks::new(
    |line| line.starts_with("------- ") && line.ends_with("output -------"),
    |line| line.ends_with("output end -----"),
);

const MARKS: Marks = Marks::new(|_| false, |line| summary(line).is_some());

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let mut own = lines.to_vec();
    for range in OUTPUT.covers(lines) {
        own[range].fill("");
    }
    let mut found = Found::new();
    for span in MARKS.split(&own) {
        let breakages = refusals(&span.lines, folder);
        if !breakages.is_empty() {
            found.push((span.range.start, Suite { breakages, ..assemble::suite(NAME, None) }));
        }
        if span.lines.contains(&"error: No test modules found") {
            found.push((span.range.start, assemble::empty(NAME)));
        }
        let suite = read_run(&span.lines, folder);
        if span.ended || suite.tests.iter().any(has_failed) {
            found.push((span.range.end - 1, suite));
        }
    }
    found
}

/// The tests and steps in "FAILED | 2 passed (1 step) | 2 failed | 1 ignored (85ms)".
fn summary(line: &str) -> Option<Counts> {
    let rest = line.strip_prefix("ok | ").or_else(|| line.strip_prefix("FAILED | "))?;
    let mut parts = Vec::new();
    for part in rest.split(" | ") {
        let (count, words) = counted(part)?;
        let steps = words.split(" (").filter_map(counted).find(|(_, word)| word.starts_with("step"));
        parts.push((count.saturating_add(steps.map_or(0, |(steps, _)| steps)), words));
    }
    Some(text::counts(&parts, &["passed"], &["failed"], &["ignored"]))
}

/// Why deno did not get as far as the tests.
fn refusals(lines: &[&str], folder: &Folder) -> Vec<Breakage> {
    let has_type_errors = lines.iter().any(|line| line.starts_with("error: Type checking failed"));
    let is_head =
        |line: &str| line.starts_with("error: ") || (line.starts_with("TS") && line.contains(" [ERROR]: "));
    let mut breakages = Vec::new();
    // What follows " ERRORS" are the tests' own errors.
    for (head, body) in sections(until(lines, |line| line == " ERRORS"), is_head) {
        let body = &body[..body.len().min(12)];
        let unloadable = [
            "error: SyntaxError: ",
            "error: Module not found \"",
            "error: The module's source code could not",
        ];
        let is_located = body.iter().any(|line| line.trim_start().starts_with("at file://"));
        if body.iter().take(4).any(|line| line.starts_with("Usage: deno ")) {
            breakages.push(trouble(Cause::Usage, head));
        } else if (head.starts_with("TS") && has_type_errors)
            || (starts_with_any(head, &unloadable) && (is_located || head.contains("file://")))
        {
            let place = body.iter().find_map(|line| javascript::frame(line, folder));
            let place = place.or_else(|| folder.location(head.rsplit_once(" at ")?.1));
            let file = place.as_ref().map(|place| place.file.clone()).unwrap_or_default();
            let complaint = Complaint { place, message: folder.message([head]) };
            breakages.push(breakage(javascript::cause(head), &file, complaint));
        }
    }
    breakages
}

fn read_run(lines: &[&str], folder: &Folder) -> Suite {
    let mut suite = assemble::suite(NAME, lines.last().and_then(|line| summary(line)));
    let (tests, parents) = listed(until(lines, |line| line == " ERRORS"), folder);
    suite.tests = tests;
    let errors = until(after(lines, |line| line == " ERRORS"), |line| line == " FAILURES");
    let mut complaints = Complaints::default();
    let mut reported = Vec::new();
    for (head, body) in sections(errors, |line| line.ends_with(" (uncaught error)") || report(line).is_some())
    {
        let error: Vec<&str> = body.iter().map(|line| line.strip_prefix("error: ").unwrap_or(line)).collect();
        if let Some((name, location)) = report(head) {
            let declared = folder.location(location);
            let file = declared.as_ref().map(|place| place.file.clone()).unwrap_or_default();
            let mut complaint = javascript::complaint(&error, &file, folder);
            complaint.place = complaint.place.or(declared);
            complaints.add(name, complaint.clone());
            reported.push(test(&file, name, Outcome::Failed(complaint)));
        } else {
            let file = folder.relative(head.trim_end_matches(" (uncaught error)"));
            suite.breakages.push(javascript::load_failure(&error, &file, folder));
        }
    }
    for failure in suite.tests.iter_mut().filter(|test| has_failed(test)) {
        failure.outcome = Outcome::Failed(complaints.take(&failure.name).unwrap_or_default());
    }
    let mut explained = parents + suite.breakages.len() + assemble::count(&suite.tests).failed as usize;
    if suite.tests.is_empty() && !errors.is_empty() {
        // The dot reporter has only the errors, and these are all that failed by themselves.
        suite.tests = reported;
        explained = usize::MAX;
    }
    recount_failures(&mut suite, explained);
    suite
}

/// The name and the place in "tax ... adds up => ./a.test.ts:4:11".
fn report(line: &str) -> Option<(&str, &str)> {
    let (name, location) = line.rsplit_once(" => ").filter(|_| !line.starts_with(' '))?;
    let mut parts = location.rsplitn(3, ':');
    text::number(parts.next()?).and(text::number(parts.next()?)).map(|_| (name, location))
}

/// The listed tests, and how many more failed only through their steps.
fn listed(lines: &[&str], folder: &Folder) -> (Vec<Test>, usize) {
    let mut tests = Vec::new();
    let mut parents = 0;
    let mut groups = Groups::default();
    let mut running = None;
    for line in lines {
        if let Some((_, path)) = line.strip_prefix("running ").and_then(|rest| rest.split_once(" from ")) {
            running = Some(folder.relative(path));
            continue;
        }
        // With --parallel, each line names its file.
        let parallel = line.split_once(" => ").filter(|(path, _)| is_script(path) && path.starts_with('.'));
        let Some(file) = parallel.map(|(path, _)| folder.relative(path)).or_else(|| running.clone()) else {
            continue;
        };
        let text = parallel.map_or(line.trim_start(), |(_, rest)| rest);
        if let Some(name) = text.strip_suffix(" ...") {
            groups.open(indent(line), name);
        }
        let Some((name, word)) = text.rsplit_once(" ... ") else { continue };
        let outcome = match without_duration(word) {
            "ok" => Outcome::Passed,
            "ignored" => Outcome::Skipped,
            "FAILED" | "cancelled" | "INCOMPLETE" => assemble::failed(),
            word => {
                parents += usize::from(word.starts_with("FAILED (due to "));
                continue;
            }
        };
        tests.push(test(&file, groups.name(indent(line), name, " ... "), outcome));
    }
    (tests, parents)
}
