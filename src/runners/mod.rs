//! What test runners say: each test's name and outcome, read from their output or from JUnit XML.
//! Nothing here does I/O.

mod suite;

use std::path::Path;

pub use self::suite::*;

/// The suites in one command's output, in order. The output is plain text, without colour codes.
///
/// A runner that a test has started is no suite. `dir` is where the command ran.
pub fn read(_output: &str, _dir: &Path) -> Vec<Suite> {
    Vec::new()
}

/// The suite in a JUnit XML report, or why it cannot be read.
pub fn read_junit(_xml: &str, _dir: &Path) -> Result<Suite, String> {
    Err(String::new())
}

/// The variables that make runners name more of their tests, given the `present` ones. `None` unsets one.
pub fn environment(_present: &dyn Fn(&str) -> Option<String>) -> Vec<(&'static str, Option<String>)> {
    Vec::new()
}
