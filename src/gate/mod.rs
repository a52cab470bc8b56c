//! Gates: hookgate runs the tests itself, so that red and green are proved rather than claimed.

mod command;
mod excerpt;
mod fingerprint;
pub mod frozen;
mod outcome;
mod results;
pub mod suggestion;
mod test_count;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use self::command::CommandResult;
pub use self::fingerprint::ContentHash;
use self::fingerprint::Tree;
use self::frozen::FrozenTests;
pub use self::outcome::{Fault, Outcome};
use self::results::Results;
use crate::config::Config;
use crate::digest::Digest;
use crate::project::{Project, Root};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Colour {
    /// Test files have changed, and the tests fail
    Red,
    /// Every command passes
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
    All,
    Passes,
    Nothing,
}

pub struct Gate<'a> {
    /// Where the commands run.
    pub root: Root,
    config: &'a Config,
    /// Holds this work tree's lock, results and logs. Without it nothing is kept.
    folder: Option<PathBuf>,
    /// The run whose tests are frozen, if there is one.
    pub workspace: Option<&'a Path>,
    pub reuse: Reuse,
    /// Gets the commands' output as it comes.
    pub echo: Option<fn(&[u8])>,
}

impl<'a> Gate<'a> {
    pub fn new(project: &'a Project, root: Root) -> Self {
        let name = format!("gate-v1-{}", Digest::of_bytes(root.path.as_os_str().as_encoded_bytes()));
        let folder = project.records.as_ref().map(|records| records.join(name));
        Self { root, config: &project.config, folder, workspace: None, reuse: Reuse::All, echo: None }
    }

    /// For a manual check: no result or log is kept.
    pub fn leave_no_trace(&mut self) {
        self.folder = None;
    }

    pub fn fingerprint(&self) -> Result<ContentHash> {
        self.tree().map(|tree| tree.hash())
    }

    /// Notes how the tests stand as a red phase begins.
    pub fn mark_tests(&self) -> Result<()> {
        let before = self.tree()?.tests(&self.root, &self.config.gate);
        self.workspace.map_or(Ok(()), |workspace| FrozenTests::starting_from(before).write(workspace))
    }

    /// With `freezes`, proving red freezes the tests.
    pub fn run(&self, colour: Colour, freezes: bool) -> Result<Outcome> {
        let (began, timeout) = (Instant::now(), Duration::from_secs(self.config.gate.timeout));
        let mut outcome = Outcome { colour, fault: None, reused: true, duration_ms: 0 };
        outcome.fault = match Results::lock(self.folder.as_deref(), timeout) {
            None => Some(Fault::Busy),
            Some(mut results) => {
                let tree = self.tree()?;
                let mut run = |commands: &[String]| {
                    self.run_commands(
                        commands,
                        tree.hash(),
                        &mut results,
                        began + timeout,
                        &mut outcome.reused,
                    )
                };
                match colour {
                    Colour::Green => self.green(&tree, &mut run)?,
                    Colour::Red => self.red(&tree, &mut run, freezes)?,
                }
            }
        };
        outcome.duration_ms = began.elapsed().as_millis() as u64;
        Ok(outcome)
    }

    fn green(
        &self,
        tree: &Tree,
        run: &mut dyn FnMut(&[String]) -> Result<Vec<CommandResult>>,
    ) -> Result<Option<Fault>> {
        if let Some((frozen, workspace)) = self.frozen()?.zip(self.workspace) {
            let changed =
                frozen.changed(&tree.tests(&self.root, &self.config.gate), &self.root.path, workspace);
            if !changed.is_empty() {
                return Ok(Some(Fault::FrozenChanged(changed)));
            }
        }
        Ok(outcome::not_green(run(&self.config.gate.green)?))
    }

    fn red(
        &self,
        tree: &Tree,
        run: &mut dyn FnMut(&[String]) -> Result<Vec<CommandResult>>,
        freezes: bool,
    ) -> Result<Option<Fault>> {
        let (tests, mut record) = (tree.tests(&self.root, &self.config.gate), self.frozen()?);
        let written = match &record {
            Some(record) => record.written_since(&tests),
            None => frozen::uncommitted(&self.root, &tests)?,
        };
        if written.is_empty() {
            return Ok(Some(Fault::NoTestChanged(self.config.gate.tests())));
        }
        let fault = outcome::not_red(run(&self.config.gate.red())?);
        if let Some(workspace) = self.workspace.filter(|_| fault.is_none() && freezes) {
            record.get_or_insert_default().freeze(tests, &written, &self.root.path, workspace)?;
        }
        Ok(fault)
    }

    /// In order, up to the first that fails.
    fn run_commands(
        &self,
        commands: &[String],
        content: ContentHash,
        results: &mut Results,
        deadline: Instant,
        reused: &mut bool,
    ) -> Result<Vec<CommandResult>> {
        let mut done = Vec::new();
        for text in commands {
            let stands = |result: &CommandResult| {
                self.reuse == Reuse::All || (self.reuse == Reuse::Passes && result.passed())
            };
            let result = match results.find(text, content).filter(stands) {
                Some(result) => result,
                None => {
                    *reused = false;
                    let log = results.log_path(text, content);
                    let result = command::run(text, &self.root.path, deadline, log, self.echo)?;
                    // If files changed meanwhile, nobody knows which content was tested.
                    results.keep(self.fingerprint().ok().filter(|after| *after == content), &result);
                    result
                }
            };
            if !done.push_mut(result).passed() {
                break;
            }
        }
        Ok(done)
    }

    fn frozen(&self) -> Result<Option<FrozenTests>> {
        self.workspace.map(FrozenTests::read).transpose().map(Option::flatten)
    }

    fn tree(&self) -> Result<Tree> {
        let cache = self.folder.as_ref().map(|folder| folder.join("hashes"));
        Tree::read(&self.root, &self.root.path.join(&self.config.specs_dir), cache.as_deref())
            .context("cannot list the work tree's files")
    }
}
