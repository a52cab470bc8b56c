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
        read(output, Path::new(DIR))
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
    for Test { file, name, outcome } in &suite.tests {
        match outcome {
            Outcome::Passed => writeln!(text, "  passed [{file}] {name}"),
            Outcome::Skipped => writeln!(text, "  skipped [{file}] {name}"),
            Outcome::Failed(complaint) => {
                writeln!(text, "  failed [{file}] {name} {}", show_complaint(complaint))
            }
        }
        .unwrap();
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
