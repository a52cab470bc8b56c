//! What is red: a test that this phase added or changed fails, or does not load for want of the new code.

use std::collections::BTreeSet;

use super::finding::{Finding, Kind};
use super::green;
use super::red_tests::{Name, RedCommand, RedTest};
use super::result::CommandResult;
use super::roles::file_name;
use super::runner::Aim;
use super::test_source::{self, Definition};
use crate::runners::{Breakage, Cause, Complaint, Test};

/// How interpreters that hookgate does not otherwise understand report a syntax error.
const SYNTAX_MARKS: &[&str] = &[": Syntax error: ", ": syntax error", "SyntaxError: ", "IndentationError: "];

/// A test file that this phase added or changed.
pub struct WrittenFile {
    /// Relative to the project.
    pub name: String,
    /// Empty for a new file.
    pub old: String,
    pub new: String,
}

/// The test files, as red sees them.
pub struct Red {
    pub written: Vec<WrittenFile>,
    /// The names of all test files, written or not.
    pub test_files: BTreeSet<String>,
}

impl Red {
    /// The commands that prove red, or else what is amiss.
    pub fn judge(&self, results: &[&CommandResult]) -> Result<Vec<RedCommand>, Vec<Finding>> {
        let proofs: Vec<_> = results.iter().filter_map(|result| self.proof(result)).collect();
        // Even beside a proof, since a test that can never pass must not be frozen.
        let flaws: Vec<_> = results.iter().filter_map(|result| self.syntax_error(result)).collect();
        if !flaws.is_empty() {
            return Err(flaws);
        }
        if proofs.is_empty() {
            let mut findings: Vec<_> = results.iter().map(|result| why_not_red(result)).collect();
            findings.sort_by_key(|finding| matches!(finding.kind, Kind::Passed));
            return Err(findings);
        }
        Ok(proofs)
    }

    fn proof(&self, result: &CommandResult) -> Option<RedCommand> {
        if result.is_error() {
            return None;
        }
        if result.suites.is_empty() {
            return (!result.succeeded()).then(|| RedCommand::new(result, Vec::new()));
        }
        let mut tests = Vec::new();
        for (test, complaint) in result.failures() {
            if let Some(file) = self.origin(test, complaint, result) {
                let name = Name::Reported(test.name.clone());
                tests.push(RedTest::new(&file.name, &test.file, name));
            }
        }
        let are_any_named = !tests.is_empty();
        let unloadable = self.unloadable_tests(result).into_iter();
        tests.extend(unloadable.filter(|test| !are_any_named || test.name != Name::Unknown));
        if tests.is_empty() && result.unnamed_failures() > 0 {
            tests.extend(self.unnamed_test(result));
        }
        (!tests.is_empty()).then(|| RedCommand::new(result, tests))
    }

    /// The written file that added or changed this test.
    fn origin(&self, test: &Test, complaint: &Complaint, result: &CommandResult) -> Option<&WrittenFile> {
        let place = complaint.place.as_ref();
        let is_elsewhere = |file: &WrittenFile| {
            let fails_in = place.map(|place| result.path_from_root(&place.file));
            fails_in.is_some_and(|name| name != file.name && self.test_files.contains(&name))
        };
        self.written.iter().find(|file| {
            let line = place.filter(|place| self.is_meant(file, &place.file, result)).map(|place| place.line);
            let is_own_file =
                self.is_meant(file, &test.file, result) || (test.file.is_empty() && line.is_some());
            let may_hold =
                is_own_file || line.is_some() || (!is_elsewhere(file) && may_lie_in(test, file, result));
            if !test_source::is_code(&file.name) {
                return is_own_file || file.is_new_case_of(test);
            }
            may_hold
                && file.has_changed(test, line).unwrap_or_else(|| is_own_file && file.has_changed_at(line))
        })
    }

    /// The new tests in written files that do not load for want of code.
    fn unloadable_tests(&self, result: &CommandResult) -> Vec<RedTest> {
        let mut tests = Vec::new();
        let mut without_titles = None;
        for file in &self.written {
            let mut breakages = result.breakages().filter(|breakage| breakage.cause == Cause::MissingCode);
            let Some(breakage) = breakages.find(|breakage| self.concerns(file, breakage, result)) else {
                continue;
            };
            // The runner may give a package, a Rust test binary, or the file that uses this one.
            let is_own = self.is_meant(file, &breakage.file, result) && !file.name.ends_with(".rs");
            let runners_file = if is_own { breakage.file.as_str() } else { "" };
            for title in test_source::new_titles(&file.name, &file.old, &file.new) {
                tests.push(RedTest::new(&file.name, runners_file, Name::Written(title)));
            }
            let place =
                breakage.complaint.place.as_ref().filter(|place| self.is_meant(file, &place.file, result));
            if place.is_none_or(|place| file.has_changed_at(Some(place.line))) {
                without_titles = Some(RedTest::new(&file.name, "", Name::Unknown));
            }
        }
        if tests.is_empty() { Vec::from_iter(without_titles) } else { tests }
    }

    /// Stands for failures that are only counted, unless the counts by file put them all in other files.
    fn unnamed_test(&self, result: &CommandResult) -> Option<RedTest> {
        let by_file = result.counts_by_file();
        let failing: Vec<_> = by_file.iter().filter(|(_, counts)| counts.failed > 0).collect();
        let placed: u64 = failing.iter().map(|(_, counts)| counts.failed).sum();
        let in_written_file = failing.iter().find_map(|(name, _)| {
            let file = self.written.iter().find(|file| self.is_meant(file, name, result))?;
            Some((file, **name))
        });
        let anywhere =
            self.written.first().filter(|_| placed < result.counts().failed).map(|file| (file, ""));
        let (source, file) = in_written_file.or(anywhere)?;
        Some(RedTest::new(&source.name, file, Name::Unknown))
    }

    fn syntax_error(&self, result: &CommandResult) -> Option<Finding> {
        let is_in_written =
            |breakage: &Breakage| self.written.iter().any(|file| self.concerns(file, breakage, result));
        let has_one = if result.suites.is_empty() {
            let says = |text: &str| result.excerpt.contains(text);
            let names_written = self.written.iter().any(|file| says(file_name(&file.name)));
            !result.succeeded() && names_written && SYNTAX_MARKS.iter().any(|mark| says(mark))
        } else {
            result.breakages().any(|breakage| breakage.cause == Cause::Syntax && is_in_written(breakage))
        };
        has_one.then(|| Finding::new(Kind::NeverRan(Cause::Syntax), result).with_failures(result, Vec::new()))
    }

    fn concerns(&self, file: &WrittenFile, breakage: &Breakage, result: &CommandResult) -> bool {
        let place = breakage.complaint.place.as_ref().map_or("", |place| &place.file);
        let is_only_mentioned =
            breakage.file.is_empty() && breakage.complaint.message.contains(file_name(&file.name));
        self.is_meant(file, &breakage.file, result) || self.is_meant(file, place, result) || is_only_mentioned
    }

    /// Whether a path that a runner gave is `file`. The command may have changed into a folder first.
    fn is_meant(&self, file: &WrittenFile, path: &str, result: &CommandResult) -> bool {
        let from_root = result.path_from_root(path);
        let ends_so = !path.is_empty() && (file.name == path || file.name.ends_with(&format!("/{path}")));
        from_root == file.name || (ends_so && !self.test_files.contains(&from_root))
    }
}

impl Aim for Red {
    fn is_met_by(&self, results: &[CommandResult]) -> bool {
        self.judge(&results.iter().collect::<Vec<_>>()).is_ok()
    }

    /// An old failure must not keep the next command's new test from running.
    fn ends_check(&self, _: &CommandResult) -> bool {
        false
    }

    fn may_excuse(&self, _: &CommandResult) -> bool {
        false
    }
}

/// Whether `file` may hold a test for which the runner gives only a package, a Rust test binary or nothing.
fn may_lie_in(test: &Test, file: &WrittenFile, result: &CommandResult) -> bool {
    let folder_of = |path: &str| path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
    let (given, folder) = (result.path_from_root(&test.file), folder_of(&file.name));
    if test.file.ends_with(".rs") {
        return test.name.contains("::") && file.name.starts_with(&folder_of(&given));
    }
    if file.name.ends_with(".go") && !test.file.is_empty() {
        return given == folder || folder == result.dir || file_name(&test.file) == file_name(&folder);
    }
    !test_source::is_code(&test.file)
}

impl WrittenFile {
    /// Whether the test's own text is new. `None` if the file does not spell the test out.
    fn has_changed(&self, test: &Test, line: Option<u32>) -> Option<bool> {
        let mut definitions = test_source::definitions(&self.name, &self.new, &test.name);
        if let Some(index) = definitions.iter().position(|found| line.is_some_and(|line| found.holds(line))) {
            definitions = vec![definitions.swap_remove(index)];
        }
        let earlier = test_source::definitions(&self.name, &self.old, &test.name);
        let is_new = |found: &Definition| !earlier.iter().any(|old| old.is_like(found));
        (!definitions.is_empty()).then(|| definitions.iter().all(is_new) || self.has_new_parameter_of(test))
    }

    /// For a test whose name is made as it runs: whether the code around its failure is new.
    fn has_changed_at(&self, line: Option<u32>) -> bool {
        self.old.is_empty() || line.is_some_and(|line| test_source::is_new_around(line, &self.old, &self.new))
    }

    /// Whether the test is a case such as `test_add[big]`, from a new row of a table outside its function.
    fn has_new_parameter_of(&self, test: &Test) -> bool {
        let Some((_, parameters)) = test.name.split_once(['[', '/']) else { return false };
        let is_new =
            |word: &str| test_source::has_word(&self.new, word) && !test_source::has_word(&self.old, word);
        parameters.trim_end_matches(']').split(['-', '/']).any(is_new)
    }

    /// Whether the test is named after this file of test data.
    fn is_new_case_of(&self, test: &Test) -> bool {
        let stem = file_name(&self.name).split('.').next().unwrap_or_default();
        test.name.split_once(['[', '/', ' ']).is_some_and(|(_, case)| test_source::has_word(case, stem))
    }
}

fn why_not_red(result: &CommandResult) -> Finding {
    let cause = result.breakages().map(|breakage| breakage.cause).find(|cause| *cause != Cause::MissingCode);
    let has_failures = result.counts().failed > 0 || result.breakages().next().is_some();
    let kind = match cause {
        _ if result.is_error() => Kind::Error,
        Some(cause) => Kind::NeverRan(cause),
        None if has_failures => Kind::OldFailure(result.stopped_early().map(str::to_owned)),
        None if green::found_no_tests(result) => Kind::NoTests,
        None if result.unfinished_suite().is_some() => Kind::Unfinished,
        None => Kind::Passed,
    };
    Finding::new(kind, result).with_failures(result, result.failures().collect())
}
