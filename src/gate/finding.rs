//! Why one command does not give the wanted colour.

use std::path::PathBuf;

use super::result::CommandResult;
use crate::base::words::{clipped, counted, some_of};
use crate::runners::{Cause, Complaint, Counts, Test};
use crate::sys::process::Ending;

#[derive(Debug)]
pub struct Finding {
    pub kind: Kind,
    /// What did not load, then the tests that count as failed.
    pub failures: Vec<Failure>,
    /// Something else that bears on it.
    pub note: Option<String>,
    pub excerpt: String,
    pub log: Option<PathBuf>,
    label: String,
    ending: String,
    counts: Counts,
    unnamed_failures: u64,
}

#[derive(Debug, PartialEq)]
pub enum Kind {
    Failed,
    /// The command could not start, or was cut short.
    Error,
    NoTests,
    /// A runner began, and never gave its summary.
    Unfinished,
    BadReport(String),
    /// Only known failures are named, but for this reason there may be others.
    NotExcused(String),
    /// These tests proved red, and have not run and passed.
    RedTestsUnmet(Vec<String>),
    /// No test fails, where red was wanted.
    Passed,
    /// Only tests that red did not write fail. With what to change, if the runner then stopped.
    OldFailure(Option<String>),
    /// Something other than missing code kept the tests from running, where red was wanted.
    NeverRan(Cause),
}

/// A failing test, or a file that did not load.
#[derive(Debug)]
pub struct Failure {
    pub name: String,
    /// `file:line` from the project's root, or as much of it as is known.
    pub place: String,
    pub message: String,
    pub is_test: bool,
}

impl Finding {
    pub fn new(kind: Kind, result: &CommandResult) -> Self {
        Self {
            kind,
            failures: Vec::new(),
            note: None,
            excerpt: result.excerpt.clone(),
            log: result.log.clone(),
            label: result.label(),
            ending: ending_of(result),
            counts: result.counts(),
            unnamed_failures: result.unnamed_failures(),
        }
    }

    /// Adds what did not load, and `tests`.
    pub fn with_failures(mut self, result: &CommandResult, tests: Vec<(&Test, &Complaint)>) -> Self {
        let failure = |name: String, file: &str, complaint: &Complaint, is_test| {
            let place = match &complaint.place {
                Some(place) => format!("{}:{}", result.path_from_root(&place.file), place.line),
                None => result.path_from_root(file),
            };
            Failure { name, place, message: complaint.message.trim_end().to_owned(), is_test }
        };
        for breakage in result.breakages() {
            let file = result.path_from_root(&breakage.file);
            let subject = if file.is_empty() { "the suite" } else { &file };
            let name = format!("{subject} {}", mishap(breakage.cause));
            self.failures.push(failure(name, "", &breakage.complaint, false));
        }
        let tests = tests
            .into_iter()
            .map(|(test, complaint)| failure(test.name.clone(), &test.file, complaint, true));
        self.failures.extend(tests);
        self
    }

    /// One line. The command comes first, since what follows it is kept out of the log.
    pub fn cause(&self) -> String {
        let Self { label, ending, .. } = self;
        match &self.kind {
            Kind::Failed => format!("{label} {}", self.failed()),
            Kind::Error => format!("gate error: {label} {ending}"),
            Kind::NoTests if self.counts.failed > 0 => format!("{label} ran no test but known failures"),
            Kind::NoTests if self.counts.skipped > 0 => {
                format!("{label} ran zero tests, and skipped {}", self.counts.skipped)
            }
            Kind::NoTests => format!("{label} ran zero tests"),
            Kind::Unfinished => format!("{label} ended before its test runner gave a summary"),
            Kind::BadReport(fault) => format!("{label} {}", clipped(fault, 300)),
            Kind::NotExcused(_) => format!("{label} fails, and the baseline cannot excuse that"),
            Kind::RedTestsUnmet(tests) => {
                format!("{label} does not run and pass what proved red: {}", names(tests.iter()))
            }
            Kind::Passed => format!("{label} has no failing test, but the new tests must fail first"),
            Kind::OldFailure(_) => format!("{label} fails, but in no test that this phase added or changed"),
            Kind::NeverRan(cause) => format!("{label} proves nothing: the suite {}", mishap(*cause)),
        }
    }

    fn failed(&self) -> String {
        let tests: Vec<_> =
            self.failures.iter().filter(|failure| failure.is_test).map(|test| &test.name).collect();
        let count = counted(tests.len() + self.unnamed_failures as usize, "failing test");
        match self.failures.first() {
            Some(_) if !tests.is_empty() => format!("has {count}: {}", names(tests.into_iter())),
            Some(breakage) => format!("fails: {}", clipped(&breakage.name, 200)),
            None if self.unnamed_failures > 0 => format!("has {count}"),
            None => self.ending.clone(),
        }
    }

    /// What to do about it, in one line.
    pub fn remedy(&self) -> String {
        let advice = match &self.kind {
            Kind::Failed => "Fix the cause.",
            Kind::Error | Kind::Unfinished => {
                "If your change made it hang or crash, fix that. If the command is wrong, tell the user."
            }
            Kind::NoTests => {
                "Make sure that the tests exist, are not skipped, and that the runner finds them."
            }
            Kind::BadReport(_) => "Make the command write its report. If `reports` is wrong, tell the user.",
            Kind::NotExcused(doubt) => {
                let doubt = clipped(doubt, 400);
                return format!(
                    "A new failure may be hidden: {doubt}. If you did not cause this, tell the user."
                );
            }
            Kind::RedTestsUnmet(_) => "Undo whatever keeps those tests from running, and make them pass.",
            Kind::OldFailure(Some(advice)) => {
                return format!(
                    "The runner stopped at an old failure. Tell the user, who can mend it or {advice}."
                );
            }
            Kind::Passed | Kind::OldFailure(None) => {
                "Write a test that fails because the behaviour is missing, and do not implement it yet."
            }
            Kind::NeverRan(_) => {
                "Mend that, so that the new test runs and fails because the behaviour is missing."
            }
        };
        advice.to_owned()
    }

    /// Whether the command's own words add to the named failures. Known failures would only mislead.
    pub fn needs_excerpt(&self) -> bool {
        match self.kind {
            Kind::NotExcused(_) | Kind::RedTestsUnmet(_) => false,
            Kind::Error => true,
            _ => self.failures.iter().all(|failure| failure.message.is_empty()),
        }
    }
}

/// How a command ended, as the end of a sentence.
pub fn ending_of(result: &CommandResult) -> String {
    match (result.ending, &result.obstacle) {
        (Ending::Exited(_), Some(obstacle)) => obstacle.clone(),
        (Ending::Exited(status), None) => format!("exited with status {status}"),
        (Ending::Signalled(signal), _) => format!("was killed by signal {signal}"),
        (Ending::TimedOut, _) => "timed out, and was killed".to_owned(),
    }
}

fn mishap(cause: Cause) -> &'static str {
    match cause {
        Cause::MissingCode => "does not compile or load",
        Cause::Syntax => "has a syntax error",
        Cause::Dependency => "needs a dependency that cannot be fetched",
        Cause::Usage => "has options or a config that its runner refuses",
        Cause::Other => "failed outside any test",
    }
}

fn names<'a>(tests: impl Iterator<Item = &'a String>) -> String {
    some_of(tests.map(|name| clipped(&name.replace('\n', " "), 80)), 3)
}
