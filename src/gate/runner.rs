//! One run of a gate: its checks in order, less those whose result is known, and what is kept of them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::lost::{self, Checkout, Seen, Trace};
use super::reports::{self, Watch};
use super::result::CommandResult;
use super::results::{Results, Slot, Stored};
use super::{Gate, Reuse, command, every_step, printed, test_source};
use crate::base::time::DAY;
use crate::config::Check;
use crate::duty;
use crate::git::Repository;
use crate::sys::moment::Moment;
use crate::sys::process::Ending;
use crate::sys::{env, files};
use crate::tree::{ContentHash, Tree};

/// What a gate is after, as far as running and reusing go.
pub trait Aim {
    /// Whether these earlier results of a check spare running it.
    fn is_met_by(&self, results: &[CommandResult]) -> bool;

    /// Whether the check's later commands are left out after this one.
    fn ends_check(&self, result: &CommandResult) -> bool;

    /// Whether it matters that every step of this command ran.
    fn may_excuse(&self, result: &CommandResult) -> bool;

    /// Whether certain tests must be seen to pass.
    fn needs_names(&self) -> bool {
        false
    }
}

pub struct Runner<'a> {
    gate: &'a Gate<'a>,
    store: Results,
    deadline: Instant,
    done: Vec<Done>,
    /// Whether passes were spoilt after each moment that was asked about, since asking is slow.
    spoilt: RefCell<BTreeMap<Moment, bool>>,
}

/// A check that this gate has dealt with.
struct Done {
    check: Check,
    content: ContentHash,
    stored: Stored,
    is_fresh: bool,
    is_reusable: bool,
}

impl<'a> Runner<'a> {
    /// `None` if another gate holds the work tree until the time is up.
    pub fn begin(gate: &'a Gate) -> Option<Self> {
        let timeout = Duration::from_secs(gate.config.gate.timeout);
        let deadline = Instant::now() + timeout;
        Some(Self::with(gate, Results::lock(gate.folder.as_deref(), timeout)?, deadline))
    }

    /// One that only looks results up, and so need not wait for another gate.
    pub fn looking(gate: &'a Gate) -> Self {
        Self::with(gate, Results::read_only(gate.folder.as_deref()), Instant::now())
    }

    fn with(gate: &'a Gate, store: Results, deadline: Instant) -> Self {
        Self { gate, store, deadline, done: Vec::new(), spoilt: RefCell::default() }
    }

    pub fn had_to_wait(&self) -> bool {
        self.store.was_busy
    }

    pub fn has_run(&self) -> bool {
        self.done.iter().any(|done| done.is_fresh)
    }

    /// Those of every check so far, in order.
    pub fn results(&self) -> Vec<&CommandResult> {
        self.done.iter().flat_map(|done| &done.stored.results).collect()
    }

    /// Those that were not reused.
    pub fn fresh_results(&self) -> Vec<&CommandResult> {
        self.done.iter().filter(|done| done.is_fresh).flat_map(|done| &done.stored.results).collect()
    }

    pub fn would_reuse(&self, check: &Check, tree: &Tree, aim: &dyn Aim) -> bool {
        let stored = self.store.find(&Slot::of(check, tree.hash_for(check)));
        stored.is_some_and(|stored| self.stands(&stored, aim))
    }

    /// Runs each check, unless its result is known. One that times out leaves no time for the rest.
    pub fn run(&mut self, checks: &[Check], tree: &Tree, aim: &dyn Aim) -> Result<()> {
        for check in checks {
            if self.results().iter().any(|result| result.ending == Ending::TimedOut) {
                break;
            }
            let content = tree.hash_for(check);
            let slot = Slot::of(check, content);
            let (stored, is_fresh) = match self.store.find(&slot) {
                Some(stored) if self.gate.reuse == Reuse::Wanted && self.stands(&stored, aim) => {
                    (stored, false)
                }
                earlier => {
                    self.store.forget(&slot);
                    let made = env::now();
                    let results = self.run_check(check, &slot, aim)?;
                    let lost_tests = earlier.map(|earlier| earlier.lost_tests).unwrap_or_default();
                    (Stored { results, made, vouched: Moment::default(), lost_tests }, true)
                }
            };
            self.done.push(Done { check: check.clone(), content, stored, is_fresh, is_reusable: true });
        }
        Ok(())
    }

    /// Reads the tree as the commands left it, if any ran. Where a check's files have changed meanwhile,
    /// nobody knows which content was tested.
    pub fn tree_afterwards(&mut self) -> Option<Tree> {
        let after = self.has_run().then(|| self.gate.tree())?.ok();
        for done in self.done.iter_mut().filter(|done| done.is_fresh) {
            done.is_reusable &=
                after.as_ref().is_some_and(|after| after.hash_for(&done.check) == done.content);
        }
        after
    }

    /// Keeps this run's own results from being reused.
    pub fn distrust_fresh_results(&mut self) {
        self.done.iter_mut().for_each(|done| done.is_reusable &= !done.is_fresh);
    }

    /// Stores the results, and gives the tests that have been lost since the last gate.
    pub fn end(mut self, is_green: bool) -> Vec<String> {
        let mut done = std::mem::take(&mut self.done);
        for Done { stored, .. } in &mut done {
            let is_told = is_green && self.gate.tells_user;
            let lost: Vec<_> =
                stored.results.iter().flat_map(|result| self.note_tests(result, is_told)).collect();
            if !lost.is_empty() {
                stored.lost_tests = lost;
            }
        }
        let ended = self.store.moment();
        for done in done.iter_mut().filter(|done| done.is_reusable) {
            done.stored.vouched = ended;
            self.store.keep(&Slot::of(&done.check, done.content), &done.stored);
        }
        if done.iter().any(|done| done.is_fresh) {
            self.store.prune();
        }
        done.into_iter().flat_map(|done| done.stored.lost_tests).collect()
    }

    fn stands(&self, stored: &Stored, aim: &dyn Aim) -> bool {
        let is_spoilt = || {
            let ask = || duty::has_spoilt_passes(self.gate.project, &self.gate.root, stored.vouched);
            *self.spoilt.borrow_mut().entry(stored.vouched).or_insert_with(ask)
        };
        env::now().seconds_since(stored.made) < DAY && aim.is_met_by(&stored.results) && !is_spoilt()
    }

    fn run_check(&self, check: &Check, slot: &Slot, aim: &dyn Aim) -> Result<Vec<CommandResult>> {
        let dir: PathBuf = self.gate.root.path.join(&check.dir).components().collect();
        if !dir.is_dir() {
            let command = check.run.first().map_or("", String::as_str);
            let mut result = CommandResult::new(command, &check.dir, Ending::Exited(1), "", Vec::new());
            result.obstacle = Some("cannot run, since there is no such folder".to_owned());
            return Ok(vec![result]);
        }
        let mut results = Vec::new();
        let mut unwritten: Vec<&str> = check.reports.iter().map(String::as_str).collect();
        for (index, text) in check.run.iter().enumerate() {
            let watch = Watch::begin(&check.reports, &dir);
            let transcript =
                command::run_tests(text, &dir, self.deadline, aim.needs_names(), self.gate.echo)?;
            let written = watch.written();
            unwritten.retain(|glob| !written.matched.contains(glob));
            let has_reports = !written.suites.is_empty();
            let suites = reports::joined(written.suites, printed::suites(text, &transcript.text, &dir));
            let mut result =
                CommandResult::new(text, &check.dir, transcript.ending, &transcript.text, suites);
            result.is_whole = transcript.is_whole || has_reports;
            result.log = self.store.keep_log(slot, index, &transcript.text);
            result.report_fault = written.fault;
            if let Some(glob) = unwritten.first().filter(|_| index + 1 == check.run.len()) {
                result.report_fault.get_or_insert_with(|| format!("wrote no report that matches {glob}"));
            }
            if result.counts().failed > 0 && aim.may_excuse(&result) {
                result.steps = every_step::examine(&result, &dir, has_reports);
            }
            let is_last = result.ending == Ending::TimedOut || aim.ends_check(&result);
            results.push(result);
            if is_last {
                break;
            }
        }
        Ok(results)
    }

    /// Compares a command's tests with those seen before. Until the user `is_told` of the lost ones with
    /// a pass, they stay among those seen.
    fn note_tests(&self, result: &CommandResult, is_told: bool) -> Vec<String> {
        let repo = self.gate.root.repo.as_ref();
        let checkout = Checkout {
            branch: repo.and_then(Repository::branch),
            commit: repo.and_then(Repository::head_commit),
        };
        let earlier = self.store.seen(result).filter(|seen| continues(&checkout, &seen.checkout, repo));
        let trace =
            |file: &str, name: &str| trace(&self.gate.root.path.join(result.path_from_root(file)), name);
        let lost = earlier.as_ref().map(|seen| lost::since(seen, result, &trace)).unwrap_or_default();
        let mut seen = Seen::in_result(result, checkout, &trace);
        if let Some(earlier) = earlier.as_ref().filter(|_| !(is_told && lost::is_comparable(result))) {
            seen.add(earlier);
        }
        if earlier.as_ref() != Some(&seen) && (earlier.is_some() || !result.suites.is_empty()) {
            self.store.keep_seen(result, &seen);
        }
        lost
    }
}

fn trace(file: &Path, name: &str) -> Trace {
    let Ok(source) = files::read_text(file) else { return Trace::Unknown };
    match &test_source::definitions(&file.to_string_lossy(), &source, name)[..] {
        [] => Trace::Absent,
        tests if tests.iter().all(|test| test.may_be_skipped()) => Trace::Marked,
        _ => Trace::Intact,
    }
}

/// Whether `now` goes on from `then`. Another line of work has other tests, which is no news.
fn continues(now: &Checkout, then: &Checkout, repo: Option<&Repository>) -> bool {
    let is_same_branch = now.branch.is_some() && now.branch == then.branch;
    match (repo, &then.commit, &now.commit) {
        (Some(repo), Some(old), Some(new)) if !is_same_branch && old != new => repo.is_ancestor(old, new),
        _ => true,
    }
}
