//! `go test`. A test's `file` is its package. Go has no summary, so the counts are those of the named
//! tests, and a package that passes without naming any counts as one test.

mod build_errors;
mod events;
mod package;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use self::build_errors::BuildErrors;
use super::assemble::{self, add};
use super::folder::Folder;
use super::text::is_duration;
use super::{Cause, Found, Outcome, Suite, Test, TestFile};

pub const NAME: &str = "go test";

/// The line that closes a package: "ok  \texample.com/cart\t0.1s".
struct PackageLine<'a> {
    name: &'a str,
    has_failed: bool,
    /// The time, and notes such as "[build failed]".
    note: &'a str,
}

/// Where a test was running.
pub fn covers(lines: &[&str]) -> Vec<Range<usize>> {
    let ends = test_ends(lines).into_iter().enumerate();
    ends.filter_map(|(first, last)| Some(first..last? + 1)).collect()
}

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let decoded = events::decode(lines);
    let lines: Vec<(usize, &str)> = decoded.iter().map(|(at, line)| (*at, line.as_ref())).collect();
    let lines = without_nested_runs(&lines);
    let texts: Vec<&str> = lines.iter().map(|(_, line)| *line).collect();
    let mut errors = BuildErrors::read(&texts, folder);
    let mut found = Found::new();
    let mut seen = HashSet::new();
    let mut first = 0;
    for (index, (at, line)) in lines.iter().enumerate() {
        let Some(closing) = package_line(line) else { continue };
        // One invocation tests a package once.
        if found.is_empty() || !seen.insert(closing.name) {
            seen = HashSet::from([closing.name]);
            found.push((*at, assemble::empty(NAME)));
        }
        if let Some((_, suite)) = found.last_mut() {
            read_package(suite, &closing, &texts[first..index], &mut errors, folder);
        }
        first = index + 1;
    }
    let rest = &texts[first..];
    let mut unclosed = assemble::suite(NAME, None);
    // `| head` and `| grep` leave tests without their package, and `| tail -1` only the last word.
    unclosed.tests = package::tests(rest, "", folder);
    if found.is_empty() {
        unclosed.breakages = errors.rest();
    }
    let has_failure =
        |suite: &Suite| !suite.breakages.is_empty() || suite.tests.iter().any(assemble::has_failed);
    let is_unexplained = !has_failure(&unclosed) && !found.iter().any(|(_, suite)| has_failure(suite));
    if is_unexplained && !found.is_empty() && rest.first() == Some(&"FAIL") {
        unclosed.breakages.push(assemble::trouble(Cause::Other, "A package failed."));
    }
    if !unclosed.tests.is_empty() || !unclosed.breakages.is_empty() {
        found.push((lines.last().map_or(0, |(at, _)| *at), unclosed));
    }
    found
}

fn read_package(
    suite: &mut Suite,
    closing: &PackageLine,
    lines: &[&str],
    errors: &mut BuildErrors,
    folder: &Folder,
) {
    if closing.note.ends_with(" failed]") {
        suite.breakages.extend(errors.of_package(closing.name, closing.note));
        return;
    }
    if closing.note.contains("[no test files]") {
        return;
    }
    let mut tests = package::tests(lines, closing.name, folder);
    if !closing.has_failed {
        tests.retain(|test| !assemble::has_failed(test));
    }
    let mut counts = assemble::count(&tests);
    let ran_some = !closing.note.contains("[no tests to run]");
    if tests.is_empty() && !closing.has_failed && ran_some {
        counts.passed = 1;
    }
    if closing.has_failed {
        explain_failure(suite, closing.name, &tests, lines, folder);
    }
    suite.tests.extend(tests);
    suite.files.push(TestFile { file: closing.name.to_owned(), counts });
    suite.counts = Some(add(suite.counts.unwrap_or_default(), counts));
}

/// Notes what the tests of a failed package do not say themselves.
fn explain_failure(suite: &mut Suite, name: &str, tests: &[Test], lines: &[&str], folder: &Folder) {
    let has_failed_tests = tests.iter().any(assemble::has_failed);
    let crash = package::crash(lines, folder);
    if crash.is_some() || (has_failed_tests && !package::has_finished(lines)) {
        suite.stopped_early = Some(format!("mend the panic, timeout or exit that ends {name}"));
    }
    let complaint = match crash {
        Some(crash)
            if tests.iter().any(|test| matches!(&test.outcome, Outcome::Failed(own) if *own == crash)) =>
        {
            return;
        }
        Some(crash) => crash,
        None if has_failed_tests => return,
        None => package::last_words(lines, folder),
    };
    let is_misused = lines.iter().any(|line| line.starts_with("flag provided but not defined: "));
    let cause = if is_misused { Cause::Usage } else { Cause::Other };
    suite.breakages.push(assemble::breakage(cause, name, complaint));
}

fn package_line(line: &str) -> Option<PackageLine<'_>> {
    // Tabs become spaces on a line with colours.
    let (word, rest) = line.split_once([' ', '\t']).filter(|(word, _)| ["ok", "FAIL", "?"].contains(word))?;
    let (name, note) = rest.trim_start().split_once([' ', '\t'])?;
    let note = note.trim_start();
    let is_timed = note.split([' ', '\t']).next().is_some_and(|time| is_duration(time) || time == "(cached)");
    let is_noted = ["[no test files]", "[build failed]", "[setup failed]"].contains(&note);
    let is_aligned = line.contains('\t') || rest.starts_with("   ");
    let name = super::text::clip_name(name);
    (is_aligned && (is_timed || is_noted)).then_some(PackageLine { name, has_failed: word == "FAIL", note })
}

/// For each line on which a test starts or goes on, the line with its result.
fn test_ends(lines: &[&str]) -> Vec<Option<usize>> {
    let mut ends = vec![None; lines.len()];
    let mut running: HashMap<&str, Vec<Vec<usize>>> = HashMap::new();
    for (at, line) in lines.iter().enumerate() {
        if let Some(name) = line.strip_prefix("=== RUN   ") {
            running.entry(name).or_default().push(vec![at]);
        } else if let Some(name) = line.strip_prefix("=== CONT  ") {
            running.get_mut(name).and_then(|runs| runs.last_mut()).into_iter().for_each(|run| run.push(at));
        } else if let Some((_, name)) = package::result(line) {
            for start in running.get_mut(name).and_then(Vec::pop).unwrap_or_default() {
                ends[start] = Some(at);
            }
        }
    }
    ends
}

/// Leaves out a `go test` that a test started: one whose package closes while that test is running.
fn without_nested_runs<'a>(lines: &[(usize, &'a str)]) -> Vec<(usize, &'a str)> {
    let texts: Vec<&str> = lines.iter().map(|(_, line)| *line).collect();
    let ends = test_ends(&texts);
    let mut own = Vec::new();
    // For each running test, the line of its result and how many own lines there were when it began.
    let mut running: Vec<(usize, usize)> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        own.push(*line);
        running.extend(ends[index].map(|end| (end, own.len())));
        if package_line(line.1).is_some() {
            while running.pop_if(|(end, _)| *end < index).is_some() {}
            if let Some((_, kept)) = running.last() {
                own.truncate(*kept);
            }
        }
    }
    own
}
