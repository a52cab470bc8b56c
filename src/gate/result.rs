//! What one of a check's commands gave, as it is judged and stored.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::excerpt::{self, Room};
use super::roles;
use crate::base::words::clipped;
use crate::runners::{Breakage, Complaint, Counts, Outcome, Suite, Test};
use crate::sys::process::Ending;

/// What Python, npm, cargo and make say, with an ordinary status, when there is no test runner to start.
const NO_RUNNER: &[&str] = &[
    ": No module named pytest",
    "Missing script: ",
    "could not determine executable to run",
    "npx canceled due to missing packages",
    "error: no such command: ",
    "error: could not find `Cargo.toml`",
    "*** No rule to make target",
    "] Error 127",
    "] Error 126",
];
/// How a shell ends the line about a program that it cannot find.
const NOT_FOUND: &[&str] = &[": not found", ": command not found"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommandResult {
    pub command: String,
    /// Its check's folder, to which the paths in `suites` are relative.
    pub dir: String,
    pub ending: Ending,
    /// Empty if its output is not understood.
    pub suites: Vec<Suite>,
    /// False if the middle of its output was left out, and tests with it.
    pub is_whole: bool,
    /// Why it could not do its work, where the status does not say.
    pub obstacle: Option<String>,
    /// What is wrong with the reports that it should have written.
    pub report_fault: Option<String>,
    pub steps: Steps,
    pub excerpt: String,
    pub log: Option<PathBuf>,
}

/// Whether all that a command is meant to do was done, in spite of its failing tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Steps {
    /// Only a baseline needs to know.
    NotExamined,
    AllRan,
    /// With the reason, and what to change.
    InDoubt(String),
}

impl CommandResult {
    /// `suites` are those of the output and the reports together.
    pub fn new(command: &str, dir: &str, ending: Ending, output: &str, suites: Vec<Suite>) -> Self {
        let obstacle = if suites.is_empty() { missing_runner(output, ending) } else { None };
        Self {
            command: command.to_owned(),
            dir: dir.to_owned(),
            ending,
            suites,
            is_whole: true,
            obstacle,
            report_fault: None,
            steps: Steps::NotExamined,
            excerpt: excerpt::of(output, Room::WHOLE),
            log: None,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// Whether it says nothing about the code: it could not start, or was cut short. A shell reports a
    /// child's death by signal as 128 plus the signal's number; mocha exits with its number of failures.
    pub fn is_error(&self) -> bool {
        match self.ending {
            Ending::Exited(status) => {
                let is_count = u64::try_from(status) == Ok(self.counts().failed);
                self.obstacle.is_some() || ((126..=159).contains(&status) && !is_count)
            }
            Ending::Signalled(_) | Ending::TimedOut => true,
        }
    }

    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.suites.iter().flat_map(|suite| &suite.tests)
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Test, &Complaint)> {
        self.tests().filter_map(|test| match &test.outcome {
            Outcome::Failed(complaint) => Some((test, complaint)),
            _ => None,
        })
    }

    pub fn breakages(&self) -> impl Iterator<Item = &Breakage> {
        self.suites.iter().flat_map(|suite| &suite.breakages)
    }

    /// The sum of the summaries. Where one is missing, its named tests stand in.
    pub fn counts(&self) -> Counts {
        sum(self.suites.iter().map(counts_of))
    }

    /// By test file, as far as the runners tell.
    pub fn counts_by_file(&self) -> BTreeMap<&str, Counts> {
        let mut by_file: BTreeMap<&str, Counts> = BTreeMap::new();
        for suite in &self.suites {
            let of_files = suite.files.iter().map(|file| (file.file.as_str(), file.counts));
            let of_tests = suite.tests.iter().map(|test| (test.file.as_str(), one(test)));
            let is_named = suite.files.is_empty() && unnamed_passes(suite) == 0;
            for (file, counts) in of_files.chain(of_tests.filter(|_| is_named)) {
                let total = by_file.entry(file).or_default();
                *total = sum([*total, counts]);
            }
        }
        by_file.remove("");
        by_file
    }

    /// Whether the counts by file cover every test that passed.
    pub fn places_every_pass(&self) -> bool {
        sum(self.counts_by_file().into_values()).passed >= self.counts().passed
    }

    pub fn names_every_pass(&self) -> bool {
        self.suites.iter().all(|suite| unnamed_passes(suite) == 0)
    }

    /// How many tests failed without being named.
    pub fn unnamed_failures(&self) -> u64 {
        let unnamed = |suite: &Suite| counts_of(suite).failed.saturating_sub(named_counts(suite).failed);
        self.suites.iter().map(unnamed).sum()
    }

    /// A runner that began, and never gave its summary.
    pub fn unfinished_suite(&self) -> Option<&Suite> {
        self.suites.iter().find(|suite| suite.counts.is_none())
    }

    pub fn stopped_early(&self) -> Option<&str> {
        self.suites.iter().find_map(|suite| suite.stopped_early.as_deref())
    }

    /// A path that a runner gave, as seen from the project's root.
    pub fn path_from_root(&self, file: &str) -> String {
        path_from_root(&self.dir, file)
    }

    /// The command as messages show it.
    pub fn label(&self) -> String {
        label(&self.dir, &self.command)
    }
}

/// `` `npm test` in packages/js ``, on one line.
pub fn label(dir: &str, command: &str) -> String {
    let command = clipped(&command.trim().lines().collect::<Vec<_>>().join("; "), 120);
    if dir.is_empty() { format!("`{command}`") } else { format!("`{command}` in {}", clipped(dir, 80)) }
}

pub fn path_from_root(dir: &str, file: &str) -> String {
    if file.is_empty() || file.starts_with('/') {
        return file.to_owned();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in dir.split('/').chain(file.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

pub fn sum(counts: impl IntoIterator<Item = Counts>) -> Counts {
    counts.into_iter().fold(Counts::default(), |total, counts| Counts {
        passed: total.passed.saturating_add(counts.passed),
        failed: total.failed.saturating_add(counts.failed),
        skipped: total.skipped.saturating_add(counts.skipped),
    })
}

pub fn counts_of(suite: &Suite) -> Counts {
    suite.counts.unwrap_or_else(|| named_counts(suite))
}

fn named_counts(suite: &Suite) -> Counts {
    sum(suite.tests.iter().map(one))
}

fn unnamed_passes(suite: &Suite) -> u64 {
    counts_of(suite).passed.saturating_sub(named_counts(suite).passed)
}

fn one(test: &Test) -> Counts {
    Counts {
        passed: u64::from(test.outcome == Outcome::Passed),
        failed: u64::from(matches!(test.outcome, Outcome::Failed(_))),
        skipped: u64::from(test.outcome == Outcome::Skipped),
    }
}

/// A script that succeeds may have done without some other program, so then only a known runner counts.
fn missing_runner(output: &str, ending: Ending) -> Option<String> {
    let has_failed = ending != Ending::Exited(0);
    let says_so = |line: &&str| {
        let about_program = NOT_FOUND.iter().find_map(|mark| line.strip_suffix(mark));
        match about_program.and_then(|start| start.rsplit_once(": ")) {
            Some((_, program)) if roles::is_runner_program(program) => true,
            Some((shell, _)) => has_failed && shell.contains("sh: "),
            None => {
                line.ends_with(NO_RUNNER[0])
                    || (has_failed && NO_RUNNER.iter().any(|mark| line.contains(mark)))
            }
        }
    };
    output.lines().find(says_so).map(|line| format!("found nothing to run ({})", clipped(line.trim(), 160)))
}
