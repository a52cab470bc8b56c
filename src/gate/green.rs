//! What is green, judged from the commands' results.

use super::baseline::{self, Baseline};
use super::finding::{Finding, Kind};
use super::red_tests::RedCommand;
use super::result::{CommandResult, sum};
use super::roles;
use super::runner::Aim;
use crate::base::words::counted;
use crate::runners::Test;

/// What green asks beyond a pass, and what it lets be.
#[derive(Default)]
pub struct Green {
    pub baseline: Baseline,
    /// Why there is no baseline, although there is a file.
    pub baseline_fault: Option<String>,
    /// The tests that proved red, which must run and pass.
    pub red: Vec<RedCommand>,
}

impl Green {
    /// What keeps one command from being green.
    pub fn finding(&self, result: &CommandResult) -> Option<Finding> {
        self.failure(result).or_else(|| {
            let missing = self.red_of(result)?.unmet_by(&[result]);
            (!missing.is_empty()).then(|| Finding::new(Kind::RedTestsUnmet(missing), result))
        })
    }

    fn failure(&self, result: &CommandResult) -> Option<Finding> {
        if !has_failed(result) {
            return None;
        }
        let is_red_test = |test: &Test| self.red_of(result).is_some_and(|red| red.includes(test));
        let new = self.baseline.new_failures(result, &is_red_test);
        let are_all_known = new.is_empty() && result.failures().next().is_some();
        let has_breakage = result.breakages().next().is_some();
        let kind = if result.is_error() {
            Kind::Error
        } else if are_all_known && !has_breakage && result.unfinished_suite().is_some() {
            Kind::Unfinished
        } else if are_all_known && !has_breakage {
            Kind::NotExcused(baseline::doubt(result)?)
        } else if result.counts().failed > 0 || has_breakage {
            Kind::Failed
        } else if result.succeeded() {
            result.report_fault.clone().map_or(Kind::Unfinished, Kind::BadReport)
        } else if found_no_tests(result) {
            Kind::NoTests
        } else {
            Kind::Failed
        };
        let mut finding = Finding::new(kind, result).with_failures(result, new);
        finding.note.clone_from(&self.baseline_fault);
        Some(finding)
    }

    fn red_of(&self, result: &CommandResult) -> Option<&RedCommand> {
        self.red.iter().find(|red| red.is_of(&result.dir, &result.command))
    }
}

impl Aim for Green {
    fn is_met_by(&self, results: &[CommandResult]) -> bool {
        results.iter().all(|result| self.finding(result).is_none())
    }

    fn ends_check(&self, result: &CommandResult) -> bool {
        self.finding(result).is_some()
    }

    fn may_excuse(&self, result: &CommandResult) -> bool {
        self.baseline.covers(result)
    }

    fn needs_names(&self) -> bool {
        !self.red.is_empty()
    }
}

/// Whether a command is not green, if no baseline excuses anything.
pub fn has_failed(result: &CommandResult) -> bool {
    let has_broken =
        result.is_error() || result.breakages().next().is_some() || result.report_fault.is_some();
    let lacks_summary = result.unfinished_suite().is_some() && !may_have_lost_summary(result);
    !result.succeeded() || result.counts().failed > 0 || has_broken || lacks_summary
}

/// Whether runners spoke, all to the end, and none of them ran a test.
pub fn found_no_tests(result: &CommandResult) -> bool {
    let counts = result.counts();
    !result.suites.is_empty()
        && result.unfinished_suite().is_none()
        && counts.passed == 0
        && counts.failed == 0
}

fn may_have_lost_summary(result: &CommandResult) -> bool {
    !result.is_whole || roles::filters_output(&result.command)
}

/// Whether some test has passed, or may have where hookgate cannot see it.
pub fn may_have_passed_a_test(result: &CommandResult) -> bool {
    if result.suites.is_empty() {
        let has_output = !result.excerpt.is_empty();
        return (has_output || roles::sounds_like_tests(&result.command))
            && !roles::only_does_chores(&result.command);
    }
    result.counts().passed > 0 || result.unfinished_suite().is_some() || !result.is_whole
}

/// What green results have shown, as the end of a line.
pub fn proof(results: &[&CommandResult]) -> String {
    let counts = sum(results.iter().map(|result| result.counts()));
    if counts.passed == 0 {
        return match results {
            [] => "no check was due".to_owned(),
            [only] => format!("{} passed", only.label()),
            all => format!("{} passed", counted(all.len(), "command")),
        };
    }
    let mut parts = vec![format!("{} passed", counted(counts.passed as usize, "test"))];
    if counts.skipped > 0 {
        parts.push(format!("{} skipped", counts.skipped));
    }
    if counts.failed > 0 {
        parts.push(counted(counts.failed as usize, "known failure"));
    }
    parts.join(", ")
}
