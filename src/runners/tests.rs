//! Reads each sample in `testdata/runners/`, and compares that with the file beside it.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::*;

const DIR: &str = "/project";

struct Sample {
    path: PathBuf,
    /// Empty for a report.
    command: String,
    output: String,
}

impl Sample {
    fn read(&self, output: &str) -> Vec<Suite> {
        if self.command.is_empty() {
            return read_junit(output, Path::new(DIR)).into_iter().collect();
        }
        read_command(&self.command, output, Path::new(DIR))
    }
}

fn samples() -> Vec<Sample> {
    let entries = |dir: &Path| fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/runners");
    let mut paths: Vec<_> = entries(&root).filter(|dir| dir.is_dir()).flat_map(|dir| entries(&dir)).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending != "expected"));
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(sample).collect()
}

fn sample(path: PathBuf) -> Sample {
    let text = fs::read_to_string(&path).unwrap();
    let Some((command, output)) = text.strip_prefix("$ ").and_then(|text| text.split_once('\n')) else {
        return Sample { path, command: String::new(), output: text };
    };
    // As the gate does it: tabs become spaces on a line with colours.
    let plain = |line: &str| match line.contains('\x1b') {
        true => strip_ansi_escapes::strip_str(line.replace('\t', "    ")) + "\n",
        false => format!("{line}\n"),
    };
    Sample { path, command: command.to_owned(), output: output.lines().map(plain).collect() }
}

fn show_counts(counts: Counts) -> String {
    format!("{} passed, {} failed, {} skipped", counts.passed, counts.failed, counts.skipped)
}

fn show_complaint(complaint: &Complaint) -> String {
    let place = complaint.place.as_ref().map(|place| format!("{}:{}", place.file, place.line));
    format!("at {}: {:?}", place.as_deref().unwrap_or("?"), complaint.message)
}

fn show(suite: &Suite) -> String {
    let mut text =
        format!("{}: {}\n", suite.runner, suite.counts.map_or("no summary".to_owned(), show_counts));
    for Test { file, name, outcome, subtests } in &suite.tests {
        match outcome {
            Outcome::Passed => writeln!(text, "  passed [{file}] {name}"),
            Outcome::Skipped => writeln!(text, "  skipped [{file}] {name}"),
            Outcome::Failed(complaint) => {
                writeln!(text, "  failed [{file}] {name} {}", show_complaint(complaint))
            }
        }
        .unwrap();
        for Subtest { label, complaint } in subtests {
            writeln!(text, "    subtest {label:?} {}", show_complaint(complaint)).unwrap();
        }
    }
    for TestFile { file, counts } in &suite.files {
        writeln!(text, "  file [{file}] {}", show_counts(*counts)).unwrap();
    }
    for Breakage { cause, file, complaint } in &suite.breakages {
        writeln!(text, "  broken [{file}] {cause:?} {}", show_complaint(complaint)).unwrap();
    }
    if let Some(advice) = &suite.stopped_early {
        writeln!(text, "  stopped early: {advice}").unwrap();
    }
    text
}

/// A sample without an expected reading gets one, to be checked by eye, and fails this once.
#[test]
fn each_sample_is_read_as_expected() {
    let mut wrong = Vec::new();
    for sample in samples() {
        let reading: String = sample.read(&sample.output).iter().map(show).collect();
        let path = sample.path.with_extension("expected");
        let expected = fs::read_to_string(&path).ok();
        if expected.is_none() {
            fs::write(&path, &reading).unwrap();
        }
        if expected.as_ref() != Some(&reading) {
            wrong.push(format!("{}:\n{reading}", path.display()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn named_tests_agree_with_the_counts() {
    for sample in samples() {
        for suite in sample.read(&sample.output) {
            let Some(counts) = suite.counts else { continue };
            let named = assemble::count(&suite.tests);
            let path = sample.path.display();
            assert!(named.passed <= counts.passed && named.skipped <= counts.skipped, "{path}");
            assert!(named.failed == counts.failed || sample.command.contains("| tail"), "{path}");
        }
    }
}

#[test]
fn nothing_that_is_read_holds_the_projects_path() {
    for sample in samples() {
        let reading: String = sample.read(&sample.output).iter().map(show).collect();
        assert!(!reading.contains("/project/"), "{}", sample.path.display());
    }
}

/// As in `a; b`, for any two runners.
#[test]
fn a_run_reads_the_same_beside_another() {
    let is_plain = |sample: &Sample| sample.path.ends_with("default.txt");
    let plain: Vec<_> = samples().into_iter().filter(is_plain).collect();
    for first in &plain {
        for second in &plain {
            let apart = [read(&first.output, Path::new(DIR)), read(&second.output, Path::new(DIR))].concat();
            let together = read(&format!("{}{}", first.output, second.output), Path::new(DIR));
            assert_eq!(together, apart, "{} and {}", first.path.display(), second.path.display());
        }
    }
}

#[test]
fn a_runner_that_a_passing_test_starts_is_no_suite() {
    let all = samples();
    let output = |name: &str| &all.iter().find(|sample| sample.path.ends_with(name)).unwrap().output;
    // Each passing sample, with the text before which its test's output would stand.
    let outers = [
        ("cargo/verbose.txt", "test count ... ok"),
        ("pytest/reruns.txt", "flaky.py::test_settles PASSED"),
        ("go/nested.txt", "--- PASS: TestStarts"),
        ("deno/nested.txt", "----- output end"),
    ];
    for (outer, place) in outers {
        let alone = read(output(outer), Path::new(DIR));
        for inner in all.iter().filter(|sample| sample.path.ends_with("default.txt")) {
            let nested = output(outer).replace(place, &format!("{}{place}", inner.output));
            assert_eq!(read(&nested, Path::new(DIR)), alone, "{} in {outer}", inner.path.display());
        }
    }
}

/// As after `| head`, `| tail` or a crash.
#[test]
fn a_part_of_a_sample_never_counts_more_passes() {
    let passed = |suites: Vec<Suite>| {
        suites.iter().filter_map(|suite| suite.counts).map(|counts| counts.passed).sum::<u64>()
    };
    for sample in samples() {
        let whole = passed(read(&sample.output, Path::new(DIR)));
        for (cut, _) in sample.output.match_indices('\n') {
            let (head, tail) = sample.output.split_at(cut);
            let most = passed(read(head, Path::new(DIR))).max(passed(read(tail, Path::new(DIR))));
            // In these, only the whole output shows that a summary counts too many.
            let exceptions = ["nested", "nextest/uncaptured", "pytest/subtests"];
            let is_exception = text::contains_any(&sample.path.to_string_lossy(), &exceptions);
            assert!(most <= whole || is_exception, "{} cut at {cut}", sample.path.display());
        }
    }
}

#[test]
fn garbled_output_is_read_without_a_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for sample in samples() {
        for _ in 0..10 {
            let mut lines: Vec<String> = sample.output.lines().map(str::to_owned).collect();
            for _ in 0..=lines.len() / 4 {
                let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
                let cut = lines[at].floor_char_boundary(random.usize(..=lines[at].len()));
                match random.u8(..4) {
                    0 => lines.swap(at, other),
                    1 => lines[at].truncate(cut),
                    2 => lines[at].insert(cut, '⎯'),
                    _ => lines[at] = lines[at].replace('1', "99999999999999999999999"),
                }
            }
            for suite in sample.read(&lines.join("\n")) {
                assert!(!suite.runner.is_empty());
            }
        }
    }
}

#[test]
fn surefires_report_is_read() {
    let xml = "\u{feff}<?xml version='1.0'?><testsuite name='shop.CartTest'>
        <testcase classname='shop.CartTest' name='settles'><flakyFailure message='not yet'/></testcase>
        <testcase classname='shop.CartTest' name='later'><skipped/></testcase>
        <testcase classname='shop.CartTest' name='addsUp'>
          <error message='no price'><![CDATA[java.lang.IllegalStateException: no price
            at shop.Cart.total(Cart.java:4)
            at shop.CartTest.addsUp(CartTest.java:12)]]></error>
          <rerunError message='no price'/>
        </testcase></testsuite>";
    let expected = "JUnit XML: 1 passed, 1 failed, 1 skipped
  passed [] shop.CartTest::settles
  skipped [] shop.CartTest::later
  failed [] shop.CartTest::addsUp at CartTest.java:12: \"no price\"\n";
    assert_eq!(show(&read_junit(xml, Path::new(DIR)).unwrap()), expected);
}

#[test]
fn what_is_no_report_is_refused() {
    let deep = "<testsuite name='/>'>".repeat(100_000);
    for xml in ["", "<testsuite><testcase name='a'>", "<coverage/>", &deep] {
        assert!(read_junit(xml, Path::new(DIR)).is_err());
    }
}
