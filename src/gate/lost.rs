//! The tests that an earlier gate saw run, and that are now gone or skipped.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::result::{CommandResult, Steps};
use crate::base::words::counted;
use crate::runners::{Counts, Outcome};

/// A test's file and name.
type Identity = (String, String);
/// Looks for a test in the source, given its file and name.
type Tracer<'a> = &'a dyn Fn(&str, &str) -> Trace;

/// Of more failures than this, the rest are not looked for in the source.
const MOST_TRACED: usize = 200;

/// What the source shows of a test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trace {
    Intact,
    /// It has a word such as `skip`.
    Marked,
    Absent,
    /// There is no such source.
    Unknown,
}

/// The tests that one command was seen to run, whether they passed or failed.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub checkout: Checkout,
    named: BTreeSet<Identity>,
    /// Failing tests, each with the file whose source has it. They can be missed though passes are unnamed.
    traced: BTreeSet<(Identity, String)>,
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
    pub fn in_result(result: &CommandResult, checkout: Checkout, trace: Tracer) -> Self {
        let named = identities(result, |outcome| *outcome != Outcome::Skipped);
        let sources = result.failures().take(MOST_TRACED).map(|(test, complaint)| {
            let place = complaint.place.as_ref().filter(|_| test.file.is_empty());
            ((test.file.clone(), test.name.clone()), place.map_or(&test.file, |place| &place.file).clone())
        });
        let traced = sources.filter(|((_, name), source)| trace(source, name) == Trace::Intact).collect();
        let mut seen = Self { checkout, named, traced, ..Self::default() };
        if is_comparable(result) {
            let by_file =
                result.counts_by_file().into_iter().map(|(file, counts)| (file.to_owned(), ran(counts)));
            seen.by_file = by_file.collect();
            seen.total = ran(result.counts());
        }
        seen
    }

    pub fn add(&mut self, earlier: &Self) {
        self.named.extend(earlier.named.iter().cloned());
        self.traced.extend(earlier.traced.iter().cloned());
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
pub fn since(seen: &Seen, result: &CommandResult, trace: Tracer) -> Vec<String> {
    if !is_comparable(result) {
        return Vec::new();
    }
    let comparison = Comparison::new(seen, result);
    let mut lost = Vec::new();
    let mut named_by_file: BTreeMap<&str, u64> = BTreeMap::new();
    for test @ (file, name) in seen.named.difference(&comparison.now.named) {
        let Some(fate) = comparison.fate(test, trace) else { continue };
        let place =
            if file.is_empty() { String::new() } else { format!(" ({})", result.path_from_root(file)) };
        lost.push(format!("{name}{place} {fate}"));
        *named_by_file.entry(file).or_default() += 1;
    }
    if comparison.may_lack_a_runner {
        return lost;
    }
    // Tests that move between files leave the total as it was.
    let mut unexplained = comparison.shortfall().saturating_sub(lost.len() as u64);
    let runs_fewer =
        |subject: String, fewer: u64| format!("{subject} runs {} fewer", counted(fewer as usize, "test"));
    for file in seen.by_file.keys() {
        let named = named_by_file.get(file.as_str()).copied().unwrap_or(0);
        let fewer = comparison.shortfall_in(file).unwrap_or(0).saturating_sub(named).min(unexplained);
        lost.extend((fewer > 0).then(|| runs_fewer(result.path_from_root(file), fewer)));
        unexplained -= fewer;
    }
    lost.extend((unexplained > 0).then(|| runs_fewer(result.label(), unexplained)));
    lost
}

/// A result beside what was seen before it.
struct Comparison<'a> {
    seen: &'a Seen,
    now: Seen,
    skipped: BTreeSet<Identity>,
    /// The names that are new in some file. A test that turns up there has only moved.
    arrived: BTreeSet<String>,
    names_all: bool,
    places_all: bool,
    has_unnamed_skips: bool,
    /// After a failure, a script may have left out a whole runner without a word.
    may_lack_a_runner: bool,
}

impl<'a> Comparison<'a> {
    fn new(seen: &'a Seen, result: &CommandResult) -> Self {
        let now = Seen::in_result(result, Checkout::default(), &|_, _| Trace::Unknown);
        let are_failures_named = result.unnamed_failures() == 0;
        let skipped = identities(result, |outcome| *outcome == Outcome::Skipped);
        Self {
            has_unnamed_skips: result.counts().skipped > skipped.len() as u64,
            skipped,
            arrived: now.named.difference(&seen.named).map(|(_, name)| name.clone()).collect(),
            names_all: are_failures_named && result.names_every_pass(),
            places_all: are_failures_named && result.places_every_pass(),
            may_lack_a_runner: result.counts().failed > 0 && result.steps != Steps::AllRan,
            seen,
            now,
        }
    }

    /// What has become of a test that was named before and is not now, if it is lost.
    fn fate(&self, test @ (file, name): &Identity, trace: Tracer) -> Option<&'static str> {
        const GONE: &str = "no longer runs";
        const SKIPPED: &str = "is now skipped";
        if self.skipped.contains(test) {
            return Some(SKIPPED);
        }
        let ran_in_file = self.now.by_file.get(file).copied();
        if self.arrived.contains(name) || (self.may_lack_a_runner && ran_in_file.is_none()) {
            return None;
        }
        if self.names_all {
            return Some(GONE);
        }
        if self.may_have_moved_from(file) {
            return None;
        }
        if self.places_all && !file.is_empty() && ran_in_file.unwrap_or(0) == 0 {
            return Some(GONE);
        }
        // jest's count for a file says only whether it passed, so the total is asked too.
        let has_shortfall = self.shortfall_in(file) > Some(0) || self.shortfall() > 0;
        let (_, source) = self.seen.traced.iter().find(|(traced, _)| traced == test)?;
        match trace(source, name) {
            Trace::Absent => Some(GONE),
            Trace::Unknown if has_shortfall => Some(GONE),
            // A run that stopped at the failure has left no total to fall short of.
            Trace::Marked if has_shortfall || self.has_unnamed_skips => Some(SKIPPED),
            _ => None,
        }
    }

    /// Whether other files have gained all that `file` has lost.
    fn may_have_moved_from(&self, file: &str) -> bool {
        self.shortfall() == 0 && self.shortfall_in(file).is_some_and(|shortfall| shortfall > 0)
    }

    fn shortfall(&self) -> u64 {
        self.seen.total.saturating_sub(self.now.total)
    }

    fn shortfall_in(&self, file: &str) -> Option<u64> {
        let count = self.now.by_file.get(file).copied().or(self.places_all.then_some(0))?;
        Some(self.seen.by_file.get(file)?.saturating_sub(count))
    }
}

fn identities(result: &CommandResult, wanted: impl Fn(&Outcome) -> bool) -> BTreeSet<Identity> {
    let tests = result.tests().filter(|test| wanted(&test.outcome));
    tests.map(|test| (test.file.clone(), test.name.clone())).collect()
}

fn ran(counts: Counts) -> u64 {
    counts.passed.saturating_add(counts.failed)
}
