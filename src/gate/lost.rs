//! The tests that an earlier gate saw run, and that are now gone or skipped.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::result::CommandResult;
use crate::base::words::counted;
use crate::runners::{Counts, Outcome};

/// A test's file and name.
type Identity = (String, String);
/// Given a file and a test's name, whether the source still has that test with no mark of a skip. `None`
/// if there is no such source.
type LooksIntact<'a> = &'a dyn Fn(&str, &str) -> Option<bool>;

/// The tests that one command was seen to run, whether they passed or failed.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub checkout: Checkout,
    named: BTreeSet<Identity>,
    by_file: BTreeMap<String, u64>,
    total: u64,
}

/// Where the work tree stood.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkout {
    pub branch: Option<String>,
    pub commit: Option<String>,
}

impl Seen {
    /// A run that broke may count what did not load as a test, so only its names are taken.
    pub fn in_result(result: &CommandResult, checkout: Checkout) -> Self {
        let named = identities(result, |outcome| *outcome != Outcome::Skipped);
        if !is_comparable(result) {
            return Self { checkout, named, ..Self::default() };
        }
        let by_file =
            result.counts_by_file().into_iter().map(|(file, counts)| (file.to_owned(), ran(counts)));
        Self { checkout, named, by_file: by_file.collect(), total: ran(result.counts()) }
    }

    pub fn add(&mut self, earlier: &Self) {
        self.named.extend(earlier.named.iter().cloned());
        for (file, count) in &earlier.by_file {
            let most = self.by_file.entry(file.clone()).or_default();
            *most = (*most).max(*count);
        }
        self.total = self.total.max(earlier.total);
    }
}

/// Whether a test that is missing from this result is really missing: the run neither broke nor stopped early.
pub fn is_comparable(result: &CommandResult) -> bool {
    let has_broken =
        result.is_error() || result.breakages().next().is_some() || result.report_fault.is_some();
    let is_cut = !result.is_whole || result.unfinished_suite().is_some() || result.stopped_early().is_some();
    let is_explained = result.succeeded() || result.counts().failed > 0;
    !has_broken && !is_cut && is_explained
}

/// Each loss in words for the user: by name where possible, else by file, else by counts.
pub fn since(seen: &Seen, result: &CommandResult, looks_intact: LooksIntact) -> Vec<String> {
    if !is_comparable(result) {
        return Vec::new();
    }
    let now = Seen::in_result(result, Checkout::default());
    // After a failure, a script may have left out a whole runner without a word.
    let may_be_left_out = !result.succeeded() && result.steps != super::result::Steps::AllRan;
    let skipped = identities(result, |outcome| *outcome == Outcome::Skipped);
    // A test that turns up in another file has only moved.
    let arrived: BTreeSet<&str> = now.named.difference(&seen.named).map(|(_, name)| name.as_str()).collect();
    let names_all = result.names_every_pass() && result.unnamed_failures() == 0;
    let places_all = result.places_every_pass();
    let shortfall_in = |file: &str| {
        let count = now.by_file.get(file).copied().or(places_all.then_some(0))?;
        Some(seen.by_file.get(file)?.saturating_sub(count))
    };
    let shortfall = seen.total.saturating_sub(now.total);

    let mut lost = Vec::new();
    let mut named_by_file: BTreeMap<&str, u64> = BTreeMap::new();
    for test @ (file, name) in seen.named.difference(&now.named) {
        let fate = if skipped.contains(test) {
            "is now skipped"
        } else if arrived.contains(name.as_str()) || (may_be_left_out && !now.by_file.contains_key(file)) {
            continue;
        } else if names_all
            || (places_all && now.by_file.get(file).is_none_or(|count| *count == 0) && !file.is_empty())
        {
            "no longer runs"
        } else if shortfall_in(file).unwrap_or(shortfall) > 0 && looks_intact(file, name) == Some(false) {
            "no longer runs"
        } else {
            continue;
        };
        let place =
            if file.is_empty() { String::new() } else { format!(" ({})", result.path_from_root(file)) };
        lost.push(format!("{name}{place} {fate}"));
        *named_by_file.entry(file).or_default() += 1;
    }
    if may_be_left_out {
        return lost;
    }
    let mut unexplained = shortfall.saturating_sub(lost.len() as u64);
    for file in seen.by_file.keys() {
        let named = named_by_file.get(file.as_str()).copied().unwrap_or(0);
        // Tests that move between files leave the total as it was.
        let fewer = shortfall_in(file).unwrap_or(0).saturating_sub(named).min(unexplained);
        if fewer > 0 {
            lost.push(format!(
                "{} runs {} fewer",
                result.path_from_root(file),
                counted(fewer as usize, "test")
            ));
            unexplained -= fewer;
        }
    }
    if unexplained > 0 {
        lost.push(format!("{} runs {} fewer", result.label(), counted(unexplained as usize, "test")));
    }
    lost
}

fn identities(result: &CommandResult, wanted: impl Fn(&Outcome) -> bool) -> BTreeSet<Identity> {
    let tests = result.tests().filter(|test| wanted(&test.outcome));
    tests.map(|test| (test.file.clone(), test.name.clone())).collect()
}

fn ran(counts: Counts) -> u64 {
    counts.passed.saturating_add(counts.failed)
}
