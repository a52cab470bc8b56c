//! Python's unittest. It does not name files, so a test's name is its whole dotted path.

use super::assemble::{self, breakage, count, fold_repeats, recount_failures, test, trouble};
use super::folder::Folder;
use super::subtests::Failures;
use super::text::{self, after, counted, number, sections, starts_with_any, until};
use super::{Breakage, Cause, Complaint, Counts, Found, Outcome, Suite, Test, python};

pub const NAME: &str = "unittest";
const FAILURE_HEADINGS: [&str; 3] = ["FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "];

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let mut found = Found::new();
    let mut first = 0;
    let mut earlier: &[&str] = &[];
    for (at, line) in lines.iter().enumerate() {
        let ran = at.checked_sub(1).and_then(|before| ran(lines[before]));
        // After `| tail -1` only the verdict is left, and a bare "OK" could be anyone's.
        let Some(counts) = verdict(line).filter(|counts| ran.is_some() || counts.failed > 0) else {
            continue;
        };
        let run = &lines[first..at];
        if ran.is_some_and(|ran| began_earlier(earlier, run, ran)) {
            found.pop();
        }
        found.push((at, read_run(run, ran.unwrap_or(0), counts, folder)));
        first = at + 1;
        earlier = run;
    }
    found.extend(refusal(&lines[first..], folder).map(|refusal| (first, assemble::broken(NAME, refusal))));
    found
}

/// Whether the line has only the marks of tests or, as with `-v`, names one.
pub fn is_progress(line: &str) -> bool {
    let has_only_marks = !line.is_empty() && line.chars().all(is_mark);
    has_only_marks || (name(line).is_some() && line.contains(" ..."))
}

fn is_mark(mark: char) -> bool {
    ".EFsxu".contains(mark)
}

/// The number in "Ran 3 tests in 0.001s".
fn ran(line: &str) -> Option<u64> {
    let (count, rest) = counted(line.strip_prefix("Ran ")?)?;
    starts_with_any(rest, &["test in ", "tests in "]).then_some(count)
}

/// The failures and skips in "FAILED (failures=1, skipped=2)".
fn verdict(line: &str) -> Option<Counts> {
    let (word, details) = line.strip_suffix(')').and_then(|line| line.split_once(" (")).unwrap_or((line, ""));
    if !["OK", "FAILED", "NO TESTS RAN"].contains(&word) {
        return None;
    }
    let parts = details.split_terminator(", ").map(|part| {
        let (label, count) = part.split_once('=')?;
        Some((number(count)?, label))
    });
    let parts: Vec<_> = parts.collect::<Option<_>>()?;
    Some(text::counts(&parts, &[], &["failures", "errors", "unexpected"], &["skipped"]))
}

/// Whether `lines` finish a run that began among the `earlier` ones, whose summary a test thus printed.
fn began_earlier(earlier: &[&str], lines: &[&str], ran: u64) -> bool {
    let progress = until(lines, is_rule);
    if progress.first() == Some(&"ok") {
        let named = |lines: &[&str]| lines.iter().filter(|line| line.contains(" ...")).count() as u64;
        let is_verbose =
            progress.iter().all(|line| *line == "ok" || name(line).is_some() || line.contains(" ... "));
        return is_verbose && named(earlier) > 0 && named(progress) < ran;
    }
    let opens_with_marks = progress.first().is_some_and(|line| line.chars().all(is_mark));
    // Letters in the tests' own output count too, so that doubt keeps the earlier run.
    let marks: usize = progress.iter().map(|line| line.matches(is_mark).count()).sum();
    opens_with_marks && (marks as u64) < ran
}

fn is_rule(line: &str) -> bool {
    line.len() == 70 && (line.bytes().all(|byte| byte == b'=') || line.bytes().all(|byte| byte == b'-'))
}

fn read_run(lines: &[&str], ran: u64, counts: Counts, folder: &Folder) -> Suite {
    let mut suite = assemble::suite(NAME, Some(counts));
    let mut explained = 0;
    let mut unloaded = 0;
    let mut failures = Failures::default();
    for (_, report) in sections(lines, |line| is_rule(line) && line.starts_with('=')) {
        let Some(heading) = report.first().filter(|line| starts_with_any(line, &FAILURE_HEADINGS)) else {
            continue;
        };
        let Some(name) = heading.split_once(": ").and_then(|(_, test)| name(test)) else { continue };
        explained += 1;
        let traceback = until(after(report, is_rule), is_rule);
        let is_unloaded = name.contains("._FailedTest");
        let fixtures = [".setUpClass", ".tearDownClass", ".setUpModule", ".tearDownModule"];
        if is_unloaded || fixtures.iter().any(|fixture| name.ends_with(fixture)) {
            unloaded += u64::from(is_unloaded);
            suite.breakages.push(load_failure(traceback, folder));
        } else if heading.starts_with("UNEXPECTED") {
            let message = "It passed, but is marked as an expected failure.".to_owned();
            failures.add("", &name, "", Complaint { place: None, message });
        } else {
            let label = heading.split_once(')').map_or("", |(_, label)| label);
            failures.add("", &name, label, python::complaint(traceback, folder));
        }
    }
    suite.tests = failures.into_tests();
    suite.tests.extend(verbose(lines));
    fold_repeats(&mut suite.tests);
    recount_failures(&mut suite, explained);
    let named = count(&suite.tests).passed;
    if let Some(counts) = &mut suite.counts {
        let others = counts.failed.saturating_add(counts.skipped).saturating_add(unloaded);
        // A skipped class or subtest is counted as skipped but not as run.
        counts.passed = ran.saturating_sub(others).max(named.min(ran));
    }
    suite
}

/// The path in "test_a (module.Class.test_a) (n=1)". Before Python 3.11 the brackets end with the class.
fn name(text: &str) -> Option<String> {
    let (method, rest) = text.split_once(" (")?;
    let (path, _) = rest.split_once(')')?;
    if method.contains(' ') || path.contains(' ') {
        return None;
    }
    let is_whole = path.strip_suffix(method).is_some_and(|class| class.ends_with('.'));
    Some(if is_whole { path.to_owned() } else { format!("{path}.{method}") })
}

/// The tests that `-v` lists as passed or skipped.
fn verbose(lines: &[&str]) -> Vec<Test> {
    let mut tests = Vec::new();
    // A docstring or the test's output may come between its name and its outcome.
    let mut waiting = None;
    for line in until(lines, |line| is_rule(line) && line.starts_with('=')) {
        waiting = name(line).or(waiting);
        let outcome = match line.rsplit(" ... ").next().unwrap_or(line) {
            "ok" | "expected failure" => Outcome::Passed,
            word if word.starts_with("skipped ") && !line.starts_with(' ') => Outcome::Skipped,
            _ => continue,
        };
        tests.extend(waiting.take().map(|name| test("", name, outcome)));
    }
    tests
}

fn load_failure(traceback: &[&str], folder: &Folder) -> Breakage {
    let (cause, complaint) = python::load_failure(traceback, folder);
    breakage(cause, &python::outermost_file(traceback, folder), complaint)
}

/// Why unittest gave up before it ran anything.
fn refusal(lines: &[&str], folder: &Folder) -> Option<Breakage> {
    let is_misuse = |line: &&&str| {
        let refuses = line.contains(" -m unittest") && line.contains(": error: ");
        refuses || line.starts_with("ImportError: Start directory is not importable")
    };
    if let Some(line) = lines.iter().find(is_misuse) {
        return Some(trouble(Cause::Usage, &folder.message([*line])));
    }
    let loading = until(lines, |line| line.contains("/unittest/loader.py\", line ")).len();
    let frames = until(&lines[loading..], |line| !line.starts_with(' ')).len();
    lines.get(loading..=loading + frames).map(|traceback| load_failure(traceback, folder))
}
