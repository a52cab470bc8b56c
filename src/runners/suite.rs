//! One run of one test runner, in terms that all runners share.

use serde::{Deserialize, Serialize};

/// Paths are relative to the folder in which the command ran, as far as the runner tells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    /// The runner's name, for messages.
    pub runner: String,
    /// From the runner's own final summary. `None` if that never came, as after a crash or a failed build.
    pub counts: Option<Counts>,
    /// The tests that the output names. Many runners name only those that fail.
    pub tests: Vec<Test>,
    /// What is known of each test file or Go package, where the runner tells that without naming the tests.
    pub files: Vec<TestFile>,
    /// What kept tests from running at all, or failed outside any test.
    pub breakages: Vec<Breakage>,
    /// Set if the runner is known to have left tests out after a failure. It says what to change, as in
    /// "add --no-fail-fast".
    pub stopped_early: Option<String>,
}

impl Suite {
    /// Whether its count of passes is one of packages, as with `go test` without `-v`.
    pub fn counts_packages(&self) -> bool {
        let has_passes = self.counts.is_some_and(|counts| counts.passed > 0);
        let names_passes = self.tests.iter().any(|test| test.outcome == Outcome::Passed);
        self.runner == super::go::NAME && has_passes && !names_passes
    }
}

/// An expected failure and a test that passed on a retry count as passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Test {
    /// Its file, or for Go its package; empty if the runner does not say. It is the same whether the test
    /// passes or fails, so that the file and the name identify a test from run to run.
    pub file: String,
    /// With the classes, modules or groups around it, as the runner joins them. It holds no time or counter.
    pub name: String,
    pub outcome: Outcome,
    /// Those that failed, where the runner gives them no names of their own, as in Python.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subtests: Vec<Subtest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subtest {
    /// Such as "(n=1)". It is empty for the test's own failure beside those of its subtests.
    pub label: String,
    pub complaint: Complaint,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Skipped,
    Failed(Complaint),
}

/// Why something failed, in a few lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Complaint {
    /// In the project's own code, and if possible in the test itself.
    pub place: Option<Place>,
    /// The assertion or the error, without the stack and the quoted source.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestFile {
    /// As in [`Test::file`].
    pub file: String,
    /// jest, and Go without `-v`, do not count the passes. There a file that passed has one, and one that failed none.
    pub counts: Counts,
}

/// A failure that is no test's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breakage {
    pub cause: Cause,
    /// The test file or package that could not run; empty if that is not known, or none could.
    pub file: String,
    pub complaint: Complaint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// It does not compile or load, because something that it uses is missing or has another shape.
    MissingCode,
    Syntax,
    /// A dependency cannot be fetched.
    Dependency,
    /// The runner refuses its options or its config.
    Usage,
    /// The runner crashed, or reports an error outside any test.
    Other,
}
