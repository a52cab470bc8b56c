//! `node --test` with the spec and dot reporters. Node names a test's file only if it fails, so `file`
//! stays empty. Its TAP is read in `tap`.

use super::assemble::{self, Complaints, count, recount_failures, test, trouble};
use super::folder::Folder;
use super::span::{Marks, sequel};
use super::text::{self, Groups, after, indent, is_script, number, sections, until, without_duration};
use super::{Breakage, Cause, Complaint, Counts, Found, Outcome, Place, Suite, javascript};

pub const NAME: &str = "node --test";
const RECAP: &str = "✖ failing tests:";

const MARKS: Marks = Marks::new(|_| false, |line| line.starts_with("ℹ duration_ms "));

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let mut found = Found::new();
    if let Some(at) = lines.iter().position(|line| line.contains("node: bad option: ")) {
        found.push((at, assemble::broken(NAME, trouble(Cause::Usage, &folder.message([lines[at]])))));
    }
    let spans = MARKS.split(lines);
    // The lines of the last run's recap, with which the next span begins.
    let mut taken = 0;
    for (index, span) in spans.iter().enumerate() {
        let own = &span.lines[taken..];
        let recap = recap(sequel(&spans, index));
        taken = recap.len();
        let suite = match summary(own, "ℹ ") {
            Some(counts) => Some(read_spec(own, recap, counts, folder)),
            None => read_dots(own, folder).or_else(|| read_lone_recap(own, folder)),
        };
        found.extend(suite.map(|suite| (span.range.end - 1, suite)));
    }
    found
}

/// The counts in the last lines such as "# pass 2", where `mark` is the "# ".
pub fn summary(lines: &[&str], mark: &str) -> Option<Counts> {
    let value = |key: &str| {
        lines.iter().rev().find_map(|line| number(line.strip_prefix(mark)?.strip_prefix(key)?.trim_start()))
    };
    let sum = |one: &str, other: &str| value(one).unwrap_or(0).saturating_add(value(other).unwrap_or(0));
    let failed = sum("fail ", "cancelled ");
    let passed = value("pass ").or((failed > 0).then_some(0))?;
    Some(Counts { passed, failed, skipped: sum("skipped ", "todo ") })
}

/// A test file whose process failed, given what that printed.
pub fn file_failure(said: &[&str], file: &str, folder: &Folder) -> Breakage {
    let mut failure =
        javascript::load_failure(until(said, |line| line.starts_with("Node.js v")), file, folder);
    if failure.complaint.message.is_empty() {
        failure.complaint.message = "The file's process failed.".to_owned();
    }
    failure
}

/// The list of failures with which `lines` begin.
fn recap<'a, 'b>(lines: &'b [&'a str]) -> &'b [&'a str] {
    if lines.first() != Some(&RECAP) {
        return &[];
    }
    let belongs = |pair: &&[&str]| {
        text::starts_with_any(pair[1], &[" ", "test at "]) || pair[0].starts_with("test at ")
    };
    &lines[..=lines.windows(2).take_while(belongs).count()]
}

/// The mark and the name in "✖ adds up (1.1ms) # TODO". Any directive makes the test a skipped one.
fn result(line: &str) -> Option<(Outcome, &str)> {
    let (mark, rest) = line.trim_start().split_once(' ')?;
    if !["✔", "✖", "﹣", "⚠"].contains(&mark) {
        return None;
    }
    let timed = rest.find("ms) # ").map_or(rest, |at| &rest[..at + "ms)".len()]);
    let name = without_duration(timed);
    let outcome = match mark {
        "✔" if rest.ends_with("# EXPECTED FAILURE") => Outcome::Passed,
        _ if timed != rest => Outcome::Skipped,
        "✔" => Outcome::Passed,
        "✖" => assemble::failed(),
        _ => Outcome::Skipped,
    };
    // A test that was cancelled before it began has no time.
    (name != timed || (mark == "✖" && line.starts_with(' '))).then_some((outcome, name))
}

fn complaint(error: &[&str], declared: Option<Place>, folder: &Folder) -> Complaint {
    let file = declared.as_ref().map_or("", |place| &place.file);
    let found = javascript::complaint(error, file, folder);
    Complaint { place: found.place.or(declared), ..found }
}

/// The name and the complaint of each failure in a recap.
fn recapped<'a>(recap: &[&'a str], folder: &Folder) -> Vec<(&'a str, Complaint)> {
    let entries = sections(recap, |line| line.starts_with("test at ")).into_iter();
    let failures = entries.filter_map(|(head, body)| {
        let (line, error) = body.split_first()?;
        let name = without_duration(line.strip_prefix("✖ ").filter(|rest| !rest.contains("ms) # "))?);
        Some((name, complaint(error, folder.location(&head["test at ".len()..]), folder)))
    });
    failures.collect()
}

fn read_spec(lines: &[&str], recap: &[&str], counts: Counts, folder: &Folder) -> Suite {
    let mut suite = assemble::suite(NAME, Some(counts));
    let mut complaints = Complaints::default();
    for (name, complaint) in recapped(recap, folder) {
        complaints.add(name, complaint);
    }
    // A group is a suite or a test with subtests, which look alike.
    let are_groups_tests = lines.contains(&"ℹ suites 0");
    let mut groups = Groups::default();
    let mut explained = 0;
    let mut said_from = 0;
    for (at, line) in lines.iter().enumerate() {
        let depth = indent(line);
        if let Some(name) = line.trim_start().strip_prefix("▶ ") {
            // Older versions close a group with the same mark and its time.
            if without_duration(name) == name {
                groups.open(depth, name);
            }
        }
        let Some((outcome, leaf)) = result(line) else { continue };
        let is_group = groups.close(depth) == Some(leaf);
        let name = groups.name(depth, &folder.test_name(leaf), " > ");
        let said = &lines[std::mem::replace(&mut said_from, at + 1)..at];
        if !matches!(outcome, Outcome::Failed(_)) {
            suite.tests.extend((!is_group || are_groups_tests).then(|| test("", name, outcome)));
            continue;
        }
        explained += 1;
        let error = until(&lines[at + 1..], |next| indent(next) <= depth || result(next).is_some());
        let own =
            complaints.take(leaf).or_else(|| (!error.is_empty()).then(|| complaint(error, None, folder)));
        match own {
            None if is_group => {}
            Some(own) if is_group && !are_groups_tests => {
                suite.breakages.push(javascript::group_failure(own))
            }
            Some(own) if is_script(leaf) && own.message == "'test failed'" => {
                suite.breakages.push(file_failure(said, &name, folder));
            }
            own => suite.tests.push(test("", name, Outcome::Failed(own.unwrap_or_default()))),
        }
    }
    recount_failures(&mut suite, explained);
    suite
}

/// The dot reporter has no summary, and is recognised only by its failures.
fn read_dots(lines: &[&str], folder: &Folder) -> Option<Suite> {
    let is_heading = |line: &str| line == "Failed tests:";
    let failures = after(lines, is_heading);
    failures.first().filter(|line| line.starts_with("✖ "))?;
    let mut suite = assemble::suite(NAME, None);
    for (head, body) in sections(failures, |line| line.starts_with("✖ ")) {
        let complaint = complaint(until(body, |line| indent(line) == 0), None, folder);
        let name = folder.test_name(without_duration(&head["✖ ".len()..]));
        let is_parent = text::contains_any(&complaint.message, &[" subtest failed'", " subtests failed'"]);
        if is_script(&name) && complaint.message == "'test failed'" {
            suite.breakages.push(file_failure(&[], &name, folder));
        } else if !is_parent && !head.contains("ms) # ") {
            suite.tests.push(test("", name, Outcome::Failed(complaint)));
        }
    }
    let marks =
        until(lines, is_heading).iter().rev().take_while(|line| line.chars().all(|c| ".X".contains(c)));
    let passed = marks.map(|line| line.matches('.').count() as u64).sum();
    suite.counts = Some(Counts { passed, ..count(&suite.tests) });
    Some(suite)
}

/// A run of the dot reporter in which nothing failed. Any program may print dots, so the `command`, or
/// its echo in the `output`, must name that reporter.
pub fn read_passing_dots(command: &str, output: &str) -> Option<Suite> {
    let names_reporter = |text| text::contains_any(text, &["--test-reporter=dot", "--test-reporter dot"]);
    let dots = output.lines().filter(|line| line.chars().all(|mark| mark == '.'));
    let passed: u64 = dots.map(|line| line.len() as u64).sum();
    let is_run = passed > 0 && (names_reporter(command) || names_reporter(output));
    is_run.then(|| assemble::suite(NAME, Some(Counts { passed, ..Counts::default() })))
}

/// After `| tail`, the recap may be all that is left. It names tests without their groups.
fn read_lone_recap(lines: &[&str], folder: &Folder) -> Option<Suite> {
    let failures = recapped(lines, folder).into_iter();
    let tests: Vec<_> =
        failures.map(|(name, complaint)| test("", name, Outcome::Failed(complaint))).collect();
    (!tests.is_empty()).then(|| Suite { tests, ..assemble::suite(NAME, None) })
}
