//! The output of one package's tests.

use std::collections::{HashMap, HashSet};

use crate::runners::assemble::{fold_repeats, test};
use crate::runners::folder::Folder;
use crate::runners::text::{indent, starts_with_any, until, without_duration};
use crate::runners::{Complaint, Outcome, Place, Test};

/// How many of a test's last log entries make its message. Go prints errors and logs alike.
const LAST_ENTRIES: usize = 3;

/// The word and the test in "--- FAIL: TestSum (0.00s)".
pub fn result(line: &str) -> Option<(&str, &str)> {
    // A test's own output may lack its last newline.
    let rest = if line.starts_with(' ') {
        line.trim_start().strip_prefix("--- ")?
    } else {
        line.split_once("--- ")?.1
    };
    let (word, timed) = rest.split_once(": ")?;
    let name = without_duration(timed);
    // Only subtests are indented. Anything else that is was logged.
    let is_own = indent(line) == 0 || name.contains('/');
    (is_own && name != timed && ["PASS", "FAIL", "SKIP"].contains(&word)).then_some((word, name))
}

/// The tests. A parent that failed only through its subtests is left out.
pub fn tests(lines: &[&str], package: &str, folder: &Folder) -> Vec<Test> {
    let mut results = Vec::new();
    let mut logs: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut parents = HashSet::new();
    let mut current = "";
    let crash = crash(lines, folder);
    for line in until(lines, |line| crash.is_some() && is_panic(line)) {
        let turns = ["=== RUN ", "=== CONT ", "=== NAME "];
        if let Some(name) = turns.iter().find_map(|turn| line.strip_prefix(turn)) {
            current = name.trim();
            parents.insert(current.split('/').next().unwrap_or(current));
        } else if let Some((word, name)) = result(line) {
            let top = name.split('/').next().unwrap_or(name);
            if indent(line) == 0 || parents.contains(top) {
                parents.insert(top);
                results.push((word, name));
                current = name;
            }
        } else if !starts_with_any(line, &["=== PAUSE", "FAIL", "PASS", "exit status ", "coverage: "]) {
            logs.entry(current).or_default().push(line);
        }
    }
    let failing = results.iter().filter(|(word, _)| *word == "FAIL");
    let ancestors = |name: &'_ str| name.match_indices('/').take(16).map(|(at, _)| at).collect::<Vec<_>>();
    let failing_parents: HashSet<&str> =
        failing.flat_map(|(_, name)| ancestors(name).into_iter().map(|at| &name[..at])).collect();
    let has_panicked = lines.iter().any(|line| is_panic(line));
    let mut tests = Vec::new();
    for (word, name) in results {
        let outcome = match word {
            "PASS" => Outcome::Passed,
            "SKIP" => Outcome::Skipped,
            _ => {
                let logged = complaint(&logs.remove(name).unwrap_or_default(), folder);
                if failing_parents.contains(name) && logged.place.is_none() {
                    continue;
                }
                Outcome::Failed(
                    crash.as_ref().filter(|_| name == current && has_panicked).cloned().unwrap_or(logged),
                )
            }
        };
        tests.push(test(package, name, outcome));
    }
    fold_repeats(&mut tests);
    tests
}

/// The place and the text in "    cart_test.go:10: got 3".
fn entry<'a>(line: &'a str, folder: &Folder) -> Option<(Place, &'a str)> {
    let (stem, rest) =
        line.trim_start().split_once(".go:").filter(|(stem, _)| !stem.contains([' ', '\t']))?;
    let (number, said) = rest.split_once(':')?;
    Some((folder.place(&format!("{stem}.go"), number)?, said))
}

fn complaint(log: &[&str], folder: &Folder) -> Complaint {
    let entries: Vec<usize> = (0..log.len()).filter(|at| entry(log[*at], folder).is_some()).collect();
    let first = entries.get(entries.len().saturating_sub(LAST_ENTRIES)).copied().unwrap_or(0);
    let said = log[first..].iter().map(|line| entry(line, folder).map_or(*line, |(_, said)| said));
    // testify repeats the place and the name.
    let said = said.filter(|line| !starts_with_any(line.trim_start(), &["Error Trace:", "Test:"]));
    let place = entries.last().and_then(|at| entry(log[*at], folder)).map(|(place, _)| place);
    Complaint { place, message: folder.message(said) }
}

/// A test's own panic, which follows its result.
fn is_panic(line: &str) -> bool {
    line.starts_with("panic: ") && line.contains(" [recovered")
}

/// Whether the package's tests ran to their end, where Go prints one word. Coverage and such may follow.
pub fn has_finished(lines: &[&str]) -> bool {
    lines.iter().skip(1).rev().take(4).any(|line| ["PASS", "FAIL"].contains(line))
}

/// The panic or timeout that ended the package, and so kept its later tests from running.
pub fn crash(lines: &[&str], folder: &Folder) -> Option<Complaint> {
    if has_finished(lines) {
        return None;
    }
    let stack = lines.iter().position(|line| line.starts_with("goroutine ") && line.ends_with("]:"))?;
    let start =
        lines[..stack].iter().rposition(|line| starts_with_any(line, &["panic: ", "fatal error: "]))?;
    let frames = lines[stack..].iter().filter(|line| line.starts_with(['\t', ' ']));
    let mut places = frames.filter_map(|line| folder.location(line.split(" +0x").next()?));
    let place = places.find(|place| place.file.ends_with("_test.go"));
    let said = lines[start..stack].iter().filter(|line| !line.starts_with("[signal "));
    let said = said.map(|line| line.split(" [recovered").next().unwrap_or(line));
    Some(Complaint { place, message: folder.message(said) })
}

/// All that is known of a package that failed outside its tests, as through `os.Exit`.
pub fn last_words(lines: &[&str], folder: &Folder) -> Complaint {
    let last = &lines[lines.len().saturating_sub(LAST_ENTRIES)..];
    let message =
        folder.message(["The package failed, but named no failed test."].into_iter().chain(last.to_vec()));
    Complaint { place: None, message }
}
