//! What a gate found, and how that is put to the agent.

use super::finding::Finding;
use super::frozen::ChangedTest;
use super::{Colour, feedback};
use crate::base::words::{clipped, counted, some_of};

/// The result of running a gate.
#[derive(Debug)]
pub struct GateRun {
    pub colour: Colour,
    /// `None` if the gate passed.
    pub fault: Option<Fault>,
    /// No command had to run.
    pub reused: bool,
    pub duration_ms: u64,
    /// What a pass has shown, as the end of a line: "12 tests passed".
    pub proof: String,
    /// The tests that the last gate saw, and that are now gone or skipped, each in words for the user.
    pub lost_tests: Vec<String>,
}

/// A pass with its proof, or a fault.
pub(super) type Verdict = Result<String, Fault>;

/// Why a gate did not pass.
#[derive(Debug)]
pub enum Fault {
    /// What is wrong with each command that is at fault.
    Commands(Vec<Finding>),
    /// No file that matches these patterns of test files has changed.
    NoTestChanged(Vec<String>),
    FrozenChanged(Vec<ChangedTest>),
    /// Another gate held the work tree until the time was up.
    Busy,
}

impl Fault {
    /// The fault in one line.
    pub fn cause(&self) -> String {
        match self {
            Self::Commands(findings) => match &findings[..] {
                [] => "there is no command to run".to_owned(),
                [only] => only.cause(),
                [first, others @ ..] => {
                    format!("{} (and {})", first.cause(), counted(others.len(), "more command"))
                }
            },
            Self::NoTestChanged(_) => "no test file has changed".to_owned(),
            Self::FrozenChanged(tests) => {
                format!("frozen tests have changed: {}", some_of(tests.iter().map(|test| &test.name), 5))
            }
            Self::Busy => "gate error: timed out waiting for another gate in this work tree".to_owned(),
        }
    }

    /// What to do about it.
    pub fn remedy(&self) -> String {
        match self {
            Self::Commands(findings) => {
                let Some(first) = findings.first() else { return "Tell the user.".to_owned() };
                let note =
                    first.note.as_ref().map(|note| format!("\n{}", clipped(&note.replace('\n', " "), 300)));
                first.remedy() + &note.unwrap_or_default()
            }
            Self::Busy => "If your change made the tests hang, fix that. Otherwise tell the user.".to_owned(),
            Self::NoTestChanged(patterns) => {
                format!("Add a failing test, in a file that matches one of: {}", some_of(patterns, 20))
            }
            Self::FrozenChanged(tests) => {
                let ways: Vec<_> =
                    tests.iter().take(5).map(|test| format!("\n- {}", test.way_back)).collect();
                format!("Put them back as they were, and change the code instead:{}", ways.concat())
            }
        }
    }

    /// The failing tests, or else the part of the output that matters, and where the rest is.
    pub fn evidence(&self) -> String {
        feedback::of(self.findings())
    }

    /// Whether the evidence is more than a piece of one command's output.
    pub fn names_failures(&self) -> bool {
        self.findings().len() > 1 || self.findings().iter().any(|finding| !finding.failures.is_empty())
    }

    fn findings(&self) -> &[Finding] {
        match self {
            Self::Commands(findings) => findings,
            _ => &[],
        }
    }
}
