//! Gates: hookgate runs the tests itself, so that red and green are proved rather than claimed.

mod command;
mod excerpt;
pub mod frozen;
mod outcome;
mod results;
mod runner;
pub mod suggestion;
mod test_count;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use self::frozen::FrozenTests;
pub use self::outcome::{Fault, GateRun};
use self::results::Results;
use self::runner::Runner;
use crate::base::digest::Digest;
use crate::config::{Check, Config};
use crate::project::{Project, Root};
use crate::tree::{ContentHash, Tree};

/// What a gate must prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Colour {
    /// Test files have changed, and the tests fail.
    Red,
    /// Every command passes.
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
    /// Where the commands run.
    root: Root,
    config: &'a Config,
    /// Holds this work tree's lock, results and logs. Without it nothing is kept.
    folder: Option<PathBuf>,
    /// The checks that are due: all of them, unless the caller knows better.
    pub checks: Vec<Check>,
    /// The run whose tests are frozen, if there is one.
    pub workspace: Option<&'a Path>,
    /// Whether proving red freezes that run's tests.
    pub freezes: bool,
    pub reuse: Reuse,
    /// Gets the commands' output as it comes.
    pub echo: Option<fn(&[u8])>,
}

impl<'a> Gate<'a> {
    pub fn new(project: &'a Project, root: Root) -> Self {
        let name = format!("gate-v1-{}", Digest::of_bytes(root.path.as_os_str().as_encoded_bytes()));
        let folder = project.records.as_ref().map(|records| records.join(name));
        let config = &project.config;
        let checks = config.gate.checks();
        Self {
            root,
            config,
            folder,
            checks,
            workspace: None,
            freezes: true,
            reuse: Reuse::Wanted,
            echo: None,
        }
    }

    /// Makes the gate keep no result or log and freeze no test, for a manual check.
    pub fn leave_no_trace(&mut self) {
        self.folder = None;
        self.freezes = false;
    }

    pub fn tree(&self) -> Result<Tree> {
        let cache = self.folder.as_ref().map(|folder| folder.join("hashes"));
        Tree::read(&self.root, Some(&self.specs()), cache.as_deref())
            .context("cannot list the work tree's files")
    }

    /// Whether `check` has passed on this very content, and that pass would be reused. It runs nothing.
    pub fn has_passed(&self, _check: &Check, _tree: &Tree) -> bool {
        false
    }

    /// Notes how the tests stand as a red phase begins.
    pub fn mark_tests(&self) -> Result<()> {
        let Some(workspace) = self.workspace else { return Ok(()) };
        FrozenTests::starting_from(self.tests_in(&self.tree()?)).write(workspace)
    }

    pub fn run(&self, colour: Colour) -> Result<GateRun> {
        self.run_on(self.tree()?, colour)
    }

    /// Runs the gate on a tree that the caller has just read.
    pub fn run_on(&self, tree: Tree, colour: Colour) -> Result<GateRun> {
        let began = Instant::now();
        let timeout = Duration::from_secs(self.config.gate.timeout);
        let outcome = |fault, reused| GateRun {
            colour,
            fault,
            reused,
            proof: String::new(),
            lost_tests: Vec::new(),
            duration_ms: began.elapsed().as_millis() as u64,
        };
        let Some(results) = Results::lock(self.folder.as_deref(), timeout) else {
            return Ok(outcome(Some(Fault::Busy), true));
        };
        let tree = if results.was_busy { self.tree()? } else { tree };
        let mut runner = Runner::new(self, colour, tree.hash(), results, began + timeout);
        let fault = match colour {
            Colour::Green => self.green(&tree, &mut runner)?,
            Colour::Red => self.red(&tree, &mut runner)?,
        };
        Ok(outcome(fault, !runner.has_run))
    }

    fn green(&self, tree: &Tree, runner: &mut Runner) -> Result<Option<Fault>> {
        if let Some(workspace) = self.workspace
            && let Some(record) = FrozenTests::read(workspace)?
        {
            let changed = record.changed(tree, &self.root, workspace);
            if !changed.is_empty() {
                return Ok(Some(Fault::FrozenChanged(changed)));
            }
        }
        Ok(outcome::not_green(runner.run(&self.config.gate.green)?))
    }

    fn red(&self, tree: &Tree, runner: &mut Runner) -> Result<Option<Fault>> {
        let tests = self.tests_in(tree);
        let record = self.workspace.map_or(Ok(None), FrozenTests::read)?;
        let written = match &record {
            Some(record) => record.written_since(&tests),
            None => frozen::uncommitted(&self.root, &tests)?,
        };
        if written.is_empty() {
            return Ok(Some(Fault::NoTestChanged(self.config.gate.tests())));
        }
        let fault = outcome::not_red(runner.run(&self.config.gate.red())?);
        if let Some(workspace) = self.workspace
            && fault.is_none()
            && self.freezes
        {
            record.unwrap_or_default().freeze(tests, &written, &self.root.path, workspace)?;
        }
        Ok(fault)
    }

    fn tests_in(&self, tree: &Tree) -> frozen::Hashes {
        let patterns = self.config.gate.tests();
        let is_test = |name: &str| patterns.iter().any(|pattern| matches_path(pattern, name));
        tree.files(&self.root, &is_test)
    }

    fn specs(&self) -> PathBuf {
        self.root.path.join(&self.config.specs_dir)
    }
}

/// Whether `pattern` is `file`, a folder that holds it, or a glob that matches it.
fn matches_path(pattern: &str, file: &str) -> bool {
    Path::new(file).starts_with(pattern) || fast_glob::glob_match(pattern, file)
}
