//! What pytest prints while the tests run: a mark for each test or, with `-v`, a line.

use crate::runners::assemble::{add, failed, test};
use crate::runners::folder::Folder;
use crate::runners::{Counts, Outcome, Test, TestFile};

#[derive(Default)]
pub struct Progress {
    pub tests: Vec<Test>,
    pub files: Vec<TestFile>,
    /// Of all marks.
    pub counts: Counts,
    /// Whether the marks reached 100%.
    pub finished: bool,
}

impl Progress {
    pub fn read(lines: &[&str], folder: &Folder) -> Self {
        let mut progress = Self::default();
        // With -s, a test's output comes between its id and its outcome, so the last outcome is its own.
        let mut waiting: Option<(&str, usize)> = None;
        for line in lines {
            let shown = without_percentage(line);
            if let Some((id, outcome)) = verbose(shown) {
                if let Some((_, earlier)) = waiting.filter(|(retried, _)| *retried == id) {
                    progress.tests.truncate(earlier);
                }
                waiting = outcome.is_none().then_some((id, progress.tests.len()));
                if let Some(outcome) = outcome {
                    progress.name(id, outcome, folder);
                }
            } else if let Some(((id, earlier), outcome)) = waiting.zip(outcome(shown)) {
                progress.tests.truncate(earlier);
                progress.name(id, outcome, folder);
            } else if let Some((file, counts)) = marks(shown) {
                progress.mark(file, counts, folder);
                progress.finished |= line.ends_with("[100%]");
            }
        }
        progress
    }

    fn name(&mut self, id: &str, outcome: Outcome, folder: &Folder) {
        if let Some((file, name)) = id.split_once("::") {
            self.tests.push(test(&folder.relative(file), name, outcome));
        }
    }

    fn mark(&mut self, file: Option<&str>, counts: Counts, folder: &Folder) {
        self.counts = add(self.counts, counts);
        if let Some(file) = file {
            self.files.push(TestFile { file: folder.relative(file), counts });
        } else if let Some(last) = self.files.last_mut() {
            last.counts = add(last.counts, counts);
        }
    }
}

/// Marks with a percentage and no file, as `-q` prints them.
pub fn is_quiet_progress(line: &str) -> bool {
    line.ends_with("%]") && count_marks(without_percentage(line)).is_some()
}

/// An outcome alone on its line, which follows a test's own output.
pub fn is_bare_progress(line: &str) -> bool {
    count_marks(line).is_some() || line == "PASSED"
}

/// A test's id, and what follows. Its parameters may hold spaces.
pub fn split_id(text: &str) -> (&str, &str) {
    let name = text.find("::").filter(|at| !text[..*at].contains(" - ")).unwrap_or(0);
    let end = match text[name..].find([' ', '[']).map(|at| name + at) {
        Some(at) if text[at..].starts_with('[') => {
            let closers = ["] - ", "] PASSED", "] FAILED", "] ERROR", "] SKIPPED", "] X", "] SUB", "] RERUN"];
            let before_outcome = closers.iter().filter_map(|closer| text[at..].find(closer)).min();
            before_outcome.or_else(|| text[at..].rfind(']')).map_or(text.len(), |close| at + close + 1)
        }
        Some(at) => at,
        None => text.len(),
    };
    text.split_at(end)
}

fn without_percentage(line: &str) -> &str {
    let is_share = |text: &str| text.chars().all(|c| c.is_ascii_digit() || " %/".contains(c));
    match line.strip_suffix(']').and_then(|line| line.rsplit_once(" [")) {
        Some((shown, share)) if is_share(share) => shown.trim_end(),
        _ => line,
    }
}

fn verbose(line: &str) -> Option<(&str, Option<Outcome>)> {
    if line.starts_with("[gw") {
        // xdist: "[gw0] [ 25%] PASSED a.py::test_b".
        let (word, id) = line.split_once("%] ")?.1.split_once(' ')?;
        return Some((split_id(id).0, Some(outcome(word)?)));
    }
    let (file, _) = line.split_once("::")?;
    if file.contains(' ') || !file.contains('.') {
        return None;
    }
    let (id, rest) = split_id(line);
    // An inherited test says where it comes from: "a.py::B::test_c <- base.py PASSED".
    let rest = rest.strip_prefix(" <- ").and_then(|rest| rest.split_once(' ')).map_or(rest, |(_, rest)| rest);
    Some((id, outcome(rest.trim_start())))
}

fn outcome(text: &str) -> Option<Outcome> {
    match text.split(" (").next()? {
        "PASSED" | "XFAIL" | "XPASS" => Some(Outcome::Passed),
        "SKIPPED" => Some(Outcome::Skipped),
        "FAILED" | "ERROR" => Some(failed()),
        _ => None,
    }
}

fn marks(line: &str) -> Option<(Option<&str>, Counts)> {
    match line.rsplit_once(' ') {
        Some((file, marks)) if file.contains('.') && (file.ends_with(".py") || !file.contains(' ')) => {
            Some((Some(file), count_marks(marks)?))
        }
        _ => Some((None, count_marks(line)?)),
    }
}

fn count_marks(marks: &str) -> Option<Counts> {
    let mut counts = Counts::default();
    for mark in marks.chars() {
        match mark {
            '.' | 'x' | 'X' => counts.passed += 1,
            'F' | 'E' => counts.failed += 1,
            's' => counts.skipped += 1,
            // Reruns and subtests.
            'R' | 'u' | ',' | '-' | 'y' => {}
            _ => return None,
        }
    }
    (counts != Counts::default()).then_some(counts)
}
