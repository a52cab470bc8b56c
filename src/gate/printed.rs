//! The suites in a command's output, corrected by what the project's own files show.

use std::path::Path;

use super::every_step;
use super::result::counts_of;
use crate::runners::{self, Outcome, Suite, Test};
use crate::sys::files;

/// `dir` is where the command ran.
pub fn suites(command: &str, output: &str, dir: &Path) -> Vec<Suite> {
    let mut suites = runners::read_command(command, output, dir);
    // An earlier failure may be that of a runner which a test started. Only the scripts can tell.
    if suites.iter().rev().skip(1).any(has_failed)
        && let Some(runner) = every_step::sole_runner(command, dir)
    {
        suites = runners::read_command(&runner, output, dir);
    }
    for suite in &mut suites {
        drop_empty_files(suite, dir);
    }
    suites
}

fn has_failed(suite: &Suite) -> bool {
    counts_of(suite).failed > 0 || !suite.breakages.is_empty()
}

/// Node counts a file that declares no test as a test that passed. That is true only of a plain script,
/// which asserts as it loads and has no use for `node:test`.
fn drop_empty_files(suite: &mut Suite, dir: &Path) {
    let Some(counts) = suite.counts.as_mut().filter(|_| suite.runner == runners::NODE) else { return };
    let is_empty_file = |test: &Test| {
        let source = || files::read_text(&dir.join(&test.name));
        let is_script = test.outcome == Outcome::Passed && super::test_source::is_code(&test.name);
        is_script && source().is_ok_and(|source| source.trim().is_empty() || source.contains("node:test"))
    };
    let named = suite.tests.len();
    suite.tests.retain(|test| !is_empty_file(test));
    counts.passed = counts.passed.saturating_sub((named - suite.tests.len()) as u64);
}
