//! The tests that proved red, and whether they now run and pass.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::result::CommandResult;
use super::runner::Aim;
use super::test_source;
use crate::config::Check;
use crate::runners::{Outcome, Suite, Test};

/// One command that proved red.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RedCommand {
    pub dir: String,
    pub run: String,
    /// Empty if only its status told.
    pub tests: Vec<RedTest>,
    /// How many tests passed beside them. A runner that names no pass must count more in green.
    pub passed: u64,
    /// The same, for the files of the red tests. `None` if the runner did not count by file.
    pub passed_by_file: Option<BTreeMap<String, u64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RedTest {
    /// The frozen file that holds it, relative to the project.
    pub source: String,
    /// Its file as the runner gives it; empty if it does not.
    pub file: String,
    pub name: Name,
    /// How many tests that cannot be told from it passed in red.
    pub namesakes: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Name {
    /// As the runner gave it.
    Reported(String),
    /// As it stands in a file that did not load.
    Written(String),
    Unknown,
}

impl RedCommand {
    pub fn new(result: &CommandResult, mut tests: Vec<RedTest>) -> Self {
        for red in &mut tests {
            red.namesakes =
                result.tests().filter(|test| red.is(test) && test.outcome == Outcome::Passed).count();
        }
        let by_file =
            result.counts_by_file().into_iter().map(|(file, counts)| (file.to_owned(), counts.passed));
        let by_red_file = by_file.filter(|(file, _)| tests.iter().any(|test| test.file == *file));
        Self {
            dir: result.dir.clone(),
            run: result.command.clone(),
            passed: result.counts().passed,
            passed_by_file: result.places_every_pass().then(|| by_red_file.collect()),
            tests,
        }
    }

    pub fn is_of(&self, dir: &str, command: &str) -> bool {
        self.dir == dir && self.run == command
    }

    pub fn belongs_to(&self, check: &Check) -> bool {
        check.run.iter().any(|command| self.is_of(&check.dir, command))
    }

    pub fn includes(&self, test: &Test) -> bool {
        self.tests.iter().any(|red| red.is(test))
    }

    /// The red tests that none of `results` shows to have run and passed, in words.
    pub fn unmet_by(&self, results: &[&CommandResult]) -> Vec<String> {
        let unmet = self.tests.iter().filter(|test| !results.iter().any(|result| self.is_met(test, result)));
        unmet.map(RedTest::label).collect()
    }

    /// By name, else by file, else by counts.
    fn is_met(&self, red: &RedTest, result: &CommandResult) -> bool {
        let outcomes: Vec<&Outcome> =
            result.tests().filter(|test| red.is(test)).map(|test| &test.outcome).collect();
        if outcomes.iter().any(|outcome| matches!(outcome, Outcome::Failed(_))) {
            return false;
        }
        if outcomes.iter().filter(|outcome| ***outcome == Outcome::Passed).count() > red.namesakes {
            return true;
        }
        if !outcomes.is_empty() || (red.name != Name::Unknown && result.names_every_pass()) {
            return false;
        }
        self.is_met_by_counts(red, result)
    }

    fn is_met_by_counts(&self, red: &RedTest, result: &CommandResult) -> bool {
        let passed = result.counts().passed;
        let passed_in_file = result.counts_by_file().get(red.file.as_str()).map(|counts| counts.passed);
        if result.suites.iter().any(Suite::counts_packages) {
            return if red.file.is_empty() { passed > self.passed } else { passed_in_file > Some(0) };
        }
        if let Some(passed_by_file) = &self.passed_by_file
            && !red.file.is_empty()
            && result.places_every_pass()
        {
            let red_in_file = self.tests.iter().filter(|test| test.file == red.file).count() as u64;
            let passed_before = passed_by_file.get(&red.file).copied().unwrap_or(0);
            return passed_in_file.unwrap_or(0) >= passed_before.saturating_add(red_in_file);
        }
        // jest lists the files that passed, but counts only the total.
        let lists_files = result.suites.iter().all(|suite| !suite.files.is_empty());
        let is_left_out = lists_files && !red.file.is_empty() && passed_in_file.unwrap_or(0) == 0;
        !is_left_out && passed >= self.passed.saturating_add(self.tests.len() as u64)
    }
}

/// For running a command only to see its red tests pass.
impl Aim for RedCommand {
    fn is_met_by(&self, results: &[CommandResult]) -> bool {
        self.unmet_by(&results.iter().collect::<Vec<_>>()).is_empty()
    }

    fn ends_check(&self, result: &CommandResult) -> bool {
        self.is_of(&result.dir, &result.command)
    }

    fn may_excuse(&self, _: &CommandResult) -> bool {
        false
    }

    fn needs_names(&self) -> bool {
        true
    }
}

impl RedTest {
    pub fn new(source: &str, file: &str, name: Name) -> Self {
        Self { source: source.to_owned(), file: file.to_owned(), name, namesakes: 0 }
    }

    fn is(&self, test: &Test) -> bool {
        let may_share_file = self.file == test.file || self.file.is_empty() || test.file.is_empty();
        match &self.name {
            Name::Reported(name) => may_share_file && *name == test.name,
            Name::Written(title) => may_share_file && test_source::has_word(&test.name, title),
            Name::Unknown => false,
        }
    }

    pub fn label(&self) -> String {
        match &self.name {
            Name::Reported(name) | Name::Written(name) => name.clone(),
            Name::Unknown => format!("the tests in {}", self.source),
        }
    }
}
