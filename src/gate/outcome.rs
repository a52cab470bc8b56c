//! What a gate found, and how that is put to the agent.

use super::Colour;
use super::command::CommandResult;
use super::frozen::ChangedTest;
use crate::base::words::{clipped, some_of};
use crate::sys::process::Ending;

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

/// Why a gate did not pass.
#[derive(Debug)]
pub enum Fault {
    Failed(CommandResult),
    /// The command could not start, or was cut short.
    Error(CommandResult),
    NoTests(CommandResult),
    /// The command passed, where red was wanted.
    Passed(CommandResult),
    /// No file that matches these patterns of test files has changed.
    NoTestChanged(Vec<String>),
    FrozenChanged(Vec<ChangedTest>),
    /// Another gate held the work tree until the time was up.
    Busy,
}

pub fn not_green(mut results: Vec<CommandResult>) -> Option<Fault> {
    match results.pop_if(|last| !last.passed()) {
        Some(last) if last.is_error() => Some(Fault::Error(last)),
        Some(last) => Some(Fault::Failed(last)),
        None if results.iter().any(|result| result.tests > Some(0)) => None,
        None => results.into_iter().find(|result| result.tests.is_some()).map(Fault::NoTests),
    }
}

pub fn not_red(mut results: Vec<CommandResult>) -> Option<Fault> {
    let last = results.pop()?;
    // A suite that fails to load reports no tests either, but names an error.
    let found_none =
        last.tests == Some(0) && !["Error", "error", "FAIL"].iter().any(|word| last.excerpt.contains(word));
    if last.is_error() {
        Some(Fault::Error(last))
    } else if found_none {
        Some(Fault::NoTests(last))
    } else {
        last.passed().then_some(Fault::Passed(last))
    }
}

impl Fault {
    /// The fault in one line. It names no more of a command than the config already shows.
    pub fn cause(&self) -> String {
        let command = |result: &CommandResult| format!("`{}`", clipped(&result.command, 200));
        let ending = |result: &CommandResult| match result.ending {
            Ending::Exited(status) => format!("exited with status {status}"),
            Ending::Signalled(signal) => format!("was killed by signal {signal}"),
            Ending::TimedOut => "timed out, and was killed".to_owned(),
        };
        match self {
            Self::Failed(result) => format!("{} {}", command(result), ending(result)),
            Self::Error(result) => format!("gate error: {} {}", command(result), ending(result)),
            Self::NoTests(result) => format!("{} ran zero tests", command(result)),
            Self::Passed(result) => format!("{} passes, but the new tests must fail first", command(result)),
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
            Self::Failed(_) => "Fix the cause.".to_owned(),
            Self::Error(_) | Self::Busy => {
                "If your change made it hang or crash, fix that. If the command is wrong, tell the user."
                    .to_owned()
            }
            Self::NoTests(_) => "Make sure that the tests exist, and that the runner finds them.".to_owned(),
            Self::Passed(_) => {
                "Write a test that fails because the behaviour is missing, and do not implement it yet."
                    .to_owned()
            }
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

    /// The part of the output that matters, and where the rest is.
    pub fn evidence(&self) -> String {
        let (Self::Failed(result) | Self::Error(result) | Self::NoTests(result) | Self::Passed(result)) =
            self
        else {
            return String::new();
        };
        let log = result.log.as_ref().map(|log| format!("\n\nFull log: {}", log.display()));
        format!("{}{}", result.excerpt, log.unwrap_or_default()).trim_start_matches('\n').to_owned()
    }
}
