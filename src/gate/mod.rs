//! Gates: hookgate runs the tests itself, so that red and green are proved rather than claimed.
//!
//! `green_gate` and `red_gate` do the I/O of a run, through `runner`. The verdicts in `green`, `red`,
//! `red_tests` and `lost` are pure functions of the commands' results.

pub mod baseline;
mod command;
mod every_step;
mod excerpt;
mod feedback;
mod finding;
pub mod fix;
pub mod frozen;
mod green;
mod green_gate;
mod lost;
mod outcome;
mod printed;
mod red;
mod red_gate;
mod red_tests;
mod reports;
mod result;
mod results;
mod roles;
mod runner;
pub mod suggestion;
mod test_source;
#[cfg(test)]
mod tests;
mod written;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::baseline::Baseline;
use self::frozen::FrozenTests;
pub use self::outcome::{Fault, GateRun};
use self::runner::Runner;
use crate::config::{Check, Config};
use crate::project::{Project, Root};
use crate::tree::Tree;

/// What a gate must prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Colour {
    /// A new or changed test fails.
    Red,
    /// Every command passes, and so do its tests.
    Green,
}

impl std::fmt::Display for Colour {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// Which earlier results on the same content stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    /// Those that the gate's colour asks for: passes for green, failures for red.
    Wanted,
    Nothing,
}

/// The project's test commands, set up to run in one work tree.
pub struct Gate<'a> {
    project: &'a Project,
    /// Where the commands run.
    root: Root,
    config: &'a Config,
    /// Holds this work tree's lock, results and logs. Without it nothing is kept.
    folder: Option<PathBuf>,
    leaves_trace: bool,
    /// The checks that are due: all of them, unless the caller knows better.
    pub checks: Vec<Check>,
    /// The run whose tests are frozen, if there is one.
    pub workspace: Option<&'a Path>,
    /// Whether proving red freezes that run's tests.
    pub freezes: bool,
    pub reuse: Reuse,
    /// Whether the user gets to see the lost tests. If not, the next gate reports them again.
    pub tells_user: bool,
    /// Gets the commands' output as it comes.
    pub echo: Option<fn(&[u8])>,
}

impl<'a> Gate<'a> {
    pub fn new(project: &'a Project, root: Root) -> Self {
        let folder = project.gate_folder(&root);
        let config = &project.config;
        let checks = config.gate.checks();
        Self {
            project,
            root,
            config,
            folder,
            leaves_trace: true,
            checks,
            workspace: None,
            freezes: true,
            reuse: Reuse::Wanted,
            tells_user: false,
            echo: None,
        }
    }

    /// Makes the gate keep no result or log and freeze no test, for a manual check.
    pub fn leave_no_trace(&mut self) {
        self.folder = None;
        self.freezes = false;
        self.leaves_trace = false;
    }

    pub fn tree(&self) -> Result<Tree> {
        Tree::of_project(self.project, &self.root, self.leaves_trace)
    }

    /// Narrows it to the `due` checks. A package that has been removed whole has nothing left to test.
    pub fn run_only(&mut self, due: &[Check], tree: &Tree) {
        let is_there = |check: &Check| self.root.path.join(&check.dir).is_dir() || tree.has_files_for(check);
        self.checks.retain(|check| due.contains(check) && is_there(check));
    }

    /// The project's known failures, which hold in all its work trees.
    pub fn baseline(&self) -> Result<Baseline> {
        Baseline::read(&self.project.root.path)
    }

    /// Whether `check` has passed on this very content, and that pass would be reused. It runs nothing.
    pub fn has_passed(&self, check: &Check, tree: &Tree) -> bool {
        green_gate::has_passed(self, check, tree)
    }

    /// Notes how the tests stand as a red phase begins.
    pub fn mark_tests(&self) -> Result<()> {
        let Some(workspace) = self.workspace else { return Ok(()) };
        written::mark(&self.root, self.tests_in(&self.tree()?), workspace)
    }

    pub fn run(&self, colour: Colour) -> Result<GateRun> {
        self.run_on(&self.tree()?, colour)
    }

    /// Runs the gate on a tree that the caller has just read.
    pub fn run_on(&self, tree: &Tree, colour: Colour) -> Result<GateRun> {
        let began = std::time::Instant::now();
        let mut run = GateRun {
            colour,
            fault: Some(Fault::Busy),
            reused: true,
            duration_ms: 0,
            proof: String::new(),
            lost_tests: Vec::new(),
        };
        if let Some(mut runner) = Runner::begin(self) {
            let fresher = if runner.had_to_wait() { Some(self.tree()?) } else { None };
            let tree = fresher.as_ref().unwrap_or(tree);
            let verdict = match colour {
                Colour::Green => green_gate::prove(self, tree, &mut runner)?,
                Colour::Red => red_gate::prove(self, tree, &mut runner)?,
            };
            run.reused = !runner.has_run();
            run.lost_tests = runner.end(colour == Colour::Green && verdict.is_ok());
            (run.proof, run.fault) = match verdict {
                Ok(proof) => (proof, None),
                Err(fault) => (String::new(), Some(fault)),
            };
        }
        run.duration_ms = began.elapsed().as_millis() as u64;
        Ok(run)
    }

    /// Runs every check, and gives the tests that fail, or the reasons why they cannot all be known.
    pub fn todays_failures(&self) -> Result<Result<Baseline, Vec<String>>> {
        green_gate::todays_failures(self)
    }

    fn frozen_tests(&self) -> Result<Option<FrozenTests>> {
        self.workspace.map_or(Ok(None), FrozenTests::read)
    }

    fn tests_in(&self, tree: &Tree) -> frozen::Hashes {
        tree.files(&self.config.gate.is_test())
    }
}
