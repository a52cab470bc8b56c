//! `cargo test`. One invocation is one suite, however many test binaries it runs.

use std::collections::HashSet;

use super::assemble::{self, Complaints, add, breakage, failed, fold_repeats, has_failed, test};
use super::folder::Folder;
use super::span::{Marks, Span, sequel};
use super::text::{self, clip_name, counted, sections, tally, until};
use super::{Cause, Complaint, Counts, Found, Outcome, Place, Suite, Test, rust};

pub const NAME: &str = "cargo test";
const RERUN: &str = " failed, to rerun pass `";

/// The marks of one test binary.
pub const MARKS: Marks = Marks {
    starts: |line| matches!(line.strip_prefix("running ").and_then(counted), Some((_, "test" | "tests"))),
    ends: |line| summary(line).is_some(),
    resumes: |lines| {
        !lines.iter().any(|line| line.contains(RERUN) || is_finished(line) || binary(line).is_some())
    },
};

/// A test binary.
#[derive(Default)]
struct Binary {
    file: String,
    /// Set for unit tests, as every crate of a workspace has a `src/lib.rs`.
    crate_name: String,
    is_doc: bool,
}

/// One invocation, as far as it has been read.
#[derive(Default)]
struct Invocation {
    suite: Option<Suite>,
    next: Option<Binary>,
    last_crate: String,
    files: HashSet<String>,
    has_failed: bool,
    has_crashed: bool,
    /// Whether the last binary gave a reason for the failure that cargo is about to report.
    is_explained: bool,
    /// Only `--no-fail-fast` ends with a list of the targets that failed.
    ran_all: bool,
}

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let mut found = Found::new();
    let mut run = Invocation::default();
    let spans = MARKS.split(lines);
    let mut last = 0;
    for (index, span) in spans.iter().enumerate() {
        if span.started {
            run.read_binary(span, sequel(&spans, index), folder);
            last = span.range.start;
        }
        if span.is_whole() {
            continue;
        }
        let mut at = span.range.start;
        for part in span.lines.chunk_by(|line, next| !is_finished(next) && !lists_failed_targets(line)) {
            if part.first().is_some_and(|line| is_finished(line)) {
                found.extend(std::mem::take(&mut run).finish().map(|suite| (last, suite)));
            }
            run.read_cargo(part);
            let breakages = rust::build_failures(part, folder);
            if !breakages.is_empty() {
                found.push((at, Suite { breakages, ..assemble::suite(NAME, None) }));
            }
            if run.ran_all {
                found.extend(std::mem::take(&mut run).finish().map(|suite| (last, suite)));
            }
            at += part.len();
        }
        if span.ended && !span.started {
            run.read_binary(span, sequel(&spans, index), folder);
            last = span.range.end - 1;
        }
    }
    found.extend(run.finish().map(|suite| (last, suite)));
    found
}

impl Invocation {
    /// Reads what cargo itself says between binaries.
    fn read_cargo(&mut self, lines: &[&str]) {
        for line in lines {
            self.ran_all |= lists_failed_targets(line);
            self.next = binary(line).or(self.next.take());
            if !line.starts_with("error: ") || !line.contains(RERUN) {
                continue;
            }
            let is_misused = lines.iter().take(4).any(|line| line.starts_with("error: Unrecognized option"));
            if !std::mem::take(&mut self.is_explained) && !is_misused {
                // A binary with a harness of its own, or one whose summary was cut off.
                self.has_failed = true;
                let suite = self.suite.get_or_insert_with(|| assemble::suite(NAME, None));
                suite.breakages.push(assemble::trouble(Cause::Other, line));
            }
        }
    }

    fn read_binary(&mut self, span: &Span, sequel: &[&str], folder: &Folder) {
        let counts = span.lines.last().and_then(|line| summary(line));
        let mut tests = tests(&span.lines, counts, folder);

        let is_terse = !span.lines.iter().any(|line| line.starts_with("test ") && line.contains(" ... "));
        let rerun = sequel.first().filter(|_| is_terse).and_then(|line| rerun_target(line));
        let is_announced = self.next.is_some();
        let binary = self.next.take().or(rerun).unwrap_or_default();
        let prefix = self.prefix(&binary);
        for test in &mut tests {
            place_in(test, &binary.file, &prefix);
        }
        let is_cargo = is_announced || span.lines.iter().any(|line| line.contains(RERUN));
        if counts.is_none() && tests.is_empty() && !is_cargo {
            // Any script may say "running 3 tests".
            return;
        }
        let suite = self.suite.get_or_insert_with(|| assemble::empty(NAME));
        suite.tests.extend(tests);
        if let Some(counts) = counts {
            suite.counts = Some(add(suite.counts.unwrap_or_default(), counts));
            self.has_failed |= counts.failed > 0;
            self.is_explained = counts.failed > 0;
            return;
        }
        self.has_crashed = true;
        if span.lines.iter().any(|line| line.contains(RERUN)) {
            self.has_failed = true;
            self.is_explained = true;
            let reasons = ["process didn't exit successfully", "has overflowed its stack"];
            let said = span.lines.iter().filter(|line| text::contains_any(line, &reasons));
            let said = said.map(|line| line.rsplit_once("` ").map_or(*line, |(_, status)| status));
            let message =
                folder.message(["The test binary ended before its summary."].into_iter().chain(said));
            suite.breakages.push(breakage(Cause::Other, &binary.file, Complaint { place: None, message }));
        }
    }

    /// What tells this binary's tests from those of another crate's file of the same name.
    fn prefix(&mut self, binary: &Binary) -> String {
        let is_repeat = !binary.file.is_empty() && !self.files.insert(binary.file.clone());
        if !binary.crate_name.is_empty() {
            self.last_crate.clone_from(&binary.crate_name);
        } else if binary.is_doc || !is_repeat || self.last_crate.is_empty() {
            return String::new();
        }
        format!("{}::", self.last_crate)
    }

    fn finish(self) -> Option<Suite> {
        let mut suite = self.suite?;
        if self.has_crashed {
            suite.counts = None;
        }
        if self.has_failed && !self.ran_all {
            suite.stopped_early = Some("add --no-fail-fast".to_owned());
        }
        Some(suite)
    }
}

fn summary(line: &str) -> Option<Counts> {
    let rest = line.strip_prefix("test result: ")?;
    let rest = rest.strip_prefix("ok. ").or_else(|| rest.strip_prefix("FAILED. "))?;
    let parts = tally(rest.split("; finished in").next()?.trim_end_matches(';'), "; ")?;
    Some(text::counts(&parts, &["passed"], &["failed"], &["ignored"]))
}

fn is_finished(line: &str) -> bool {
    line.starts_with("    Finished ") && line.contains(" target(s) in ")
}

fn lists_failed_targets(line: &str) -> bool {
    matches!(line.strip_prefix("error: ").and_then(counted), Some((_, "target failed:" | "targets failed:")))
}

/// The binary in "Running unittests src/lib.rs (target/debug/deps/cart-15bd67e4)".
fn binary(line: &str) -> Option<Binary> {
    if line.starts_with("   Doc-tests ") {
        return Some(Binary { is_doc: true, ..Binary::default() });
    }
    let rest = line.strip_prefix("     Running ")?;
    let stem = |path: &str| Some(clip_name(path.rsplit('/').next()?.rsplit_once('-')?.0).to_owned());
    if let Some(command) = rest.strip_prefix('`') {
        // With -v, cargo shows the command instead of the source.
        let path = command.split([' ', '`']).next().filter(|path| path.contains("/deps/"))?;
        return Some(Binary { crate_name: stem(path)?, ..Binary::default() });
    }
    let (source, path) = rest.strip_suffix(')')?.split_once(" (")?;
    let (file, crate_name) = match source.strip_prefix("unittests ") {
        Some(file) => (file, stem(path)?),
        None => (source, String::new()),
    };
    Some(Binary { file: clip_name(file).to_owned(), crate_name, is_doc: false })
}

/// The binary in "to rerun pass `-p cart --test api`", which is all that `-q` tells of it.
fn rerun_target(line: &str) -> Option<Binary> {
    let options: Vec<&str> = clip_name(line.split_once(RERUN)?.1).trim_end_matches('`').split(' ').collect();
    let (crate_name, target) = match options.as_slice() {
        ["-p", name, target @ ..] => (*name, target),
        target => ("", target),
    };
    let file = match target {
        ["--lib"] => "src/lib.rs".to_owned(),
        ["--test", name] => format!("tests/{name}.rs"),
        _ => return None,
    };
    Some(Binary { file, crate_name: crate_name.to_owned(), is_doc: false })
}

/// Gives a test its file. A doc-test's name has it: "src/lib.rs - total (line 1)".
fn place_in(test: &mut Test, file: &str, prefix: &str) {
    let Some((source, item)) = test.name.split_once(" - ").filter(|_| test.name.contains("(line ")) else {
        test.file = file.to_owned();
        test.name.insert_str(0, prefix);
        return;
    };
    let (item, line) = item.rsplit_once("(line ").unwrap_or((item, ""));
    if let Outcome::Failed(complaint) = &mut test.outcome
        && let Ok(line) = line.trim_end_matches(')').parse()
    {
        // The panic's own line is one in the generated program.
        complaint.place = Some(Place { file: source.to_owned(), line });
    }
    (test.file, test.name) = (source.to_owned(), format!("{item}(doc-test)"));
}

fn tests(lines: &[&str], counts: Option<Counts>, folder: &Folder) -> Vec<Test> {
    let running = until(lines, |line| line == "failures:" || line == "successes:");
    let mut complaints = Complaints::default();
    for (head, body) in sections(lines, |line| line.starts_with("---- ") || line == "failures:") {
        if let Some(name) = head.strip_prefix("---- ").and_then(|head| head.strip_suffix(" stdout ----")) {
            complaints.add(name, rust::complaint(body, folder));
        }
    }
    // With --nocapture, the panics come while the tests run.
    for part in running.chunk_by(|_, next| rust::panicking_thread(next).is_none()) {
        if let Some(name) = part.first().and_then(|line| rust::panicking_thread(line)) {
            complaints.add(name, rust::complaint(part, folder));
        }
    }
    let mut tests = listed(running);
    if let Some(counts) = counts {
        // The closing list has every failure, however the lines above were interleaved.
        tests.retain(|test| !has_failed(test));
        let closing = lines.iter().rev().skip(1).take_while(|line| line.starts_with("    "));
        let most = usize::try_from(counts.failed).unwrap_or(usize::MAX);
        let names: Vec<_> = closing.take(most).collect();
        tests.extend(names.into_iter().rev().map(|name| test("", name.trim(), failed())));
    }
    fold_repeats(&mut tests);
    for test in tests.iter_mut().filter(|test| has_failed(test)) {
        test.outcome = Outcome::Failed(complaints.take(&test.name).unwrap_or_default());
    }
    tests
}

/// The tests in lines such as "test a::b ... ok".
fn listed(lines: &[&str]) -> Vec<Test> {
    let mut tests = Vec::new();
    // On one thread, a test's output comes between its name and its outcome.
    let mut waiting = None;
    for line in lines {
        let named = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ..."));
        if let Some((name, _)) = named {
            let modes = [" - should panic", " - compile fail", " - compile"];
            waiting = Some(modes.iter().find_map(|mode| name.strip_suffix(mode)).unwrap_or(name));
        }
        let outcome = match named.map_or(*line, |(_, word)| word.trim_start()) {
            word if word == "ok" || word.starts_with("ok <") => Outcome::Passed,
            word if word == "ignored" || word.starts_with("ignored, ") => Outcome::Skipped,
            "FAILED" => failed(),
            _ => continue,
        };
        tests.extend(waiting.take().map(|name| test("", name, outcome)));
    }
    tests
}
