//! `frozen-tests.json`: a run's test files as they stood when red began, and when it was proved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::red_tests::RedCommand;
use crate::base::quoting::shell_word;
use crate::formats::json;
use crate::project::Root;
use crate::sys::files;
use crate::tree::{ContentHash, Tree};

pub const FROZEN_FILE: &str = "frozen-tests.json";
/// Holds copies of the tests that red wrote, since git may have none.
const COPIES: &str = "frozen-tests";
const VERSION: u32 = 1;

/// By path, relative to the project.
pub type Hashes = BTreeMap<String, ContentHash>;

#[derive(Default, Serialize, Deserialize)]
pub struct FrozenTests {
    version: u32,
    pub(super) before: Hashes,
    /// HEAD when red began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) commit: Option<String>,
    /// Empty until red is proved.
    pub frozen: Hashes,
    /// Files among the tests that the suite itself writes.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    by_products: BTreeSet<String>,
    /// The commands and tests that proved red.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    red: Vec<RedCommand>,
}

#[derive(Debug)]
pub struct ChangedTest {
    pub name: String,
    pub way_back: String,
}

impl FrozenTests {
    pub fn starting_from(before: Hashes, commit: Option<String>) -> Self {
        Self { before, commit, ..Self::default() }
    }

    pub fn read(workspace: &Path) -> Result<Option<Self>> {
        let path = workspace.join(FROZEN_FILE);
        let read = || {
            let parse = |text| json::parse_versioned(text, VERSION, |record: &Self| record.version);
            files::read_text_if_present(&path)?.as_deref().map(parse).transpose()
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn write(&mut self, workspace: &Path) -> Result<()> {
        self.version = VERSION;
        let path = workspace.join(FROZEN_FILE);
        files::replace(&path, &serde_json::to_vec_pretty(self)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// The tests that are new or different since red began.
    pub fn written_since(&self, tests: &Hashes) -> Vec<String> {
        tests
            .iter()
            .filter(|(name, hash)| self.before.get(*name) != Some(hash) && !self.by_products.contains(*name))
            .map(|(name, _)| name.clone())
            .collect()
    }

    pub(super) fn add_by_products(&mut self, names: Vec<String>) {
        self.by_products.extend(names);
        self.frozen.retain(|name, _| !self.by_products.contains(name));
    }

    /// What green must show, less the tests in files that a person has thawed.
    pub(super) fn red_tests(&self) -> Vec<RedCommand> {
        let mut commands = self.red.clone();
        for command in &mut commands {
            command.tests.retain(|test| self.frozen.contains_key(&test.source));
        }
        commands
    }

    pub(super) fn freeze(
        &mut self,
        tests: Hashes,
        written: &[String],
        red: Vec<RedCommand>,
        root: &Path,
        workspace: &Path,
    ) -> Result<()> {
        for name in written {
            // The copy is a convenience, so one that is too large or a link is done without.
            files::read(&root.join(name))
                .and_then(|content| files::replace(&copy_of(name, workspace), &content))
                .ok();
        }
        self.frozen = tests.into_iter().filter(|(name, _)| !self.by_products.contains(name)).collect();
        self.red = red;
        self.write(workspace)
    }

    pub fn changed(&self, tree: &Tree, root: &Root, workspace: &Path) -> Vec<ChangedTest> {
        let current = tree.files(&|name| self.frozen.contains_key(name));
        let changed = self.frozen.iter().filter(|(name, hash)| current.get(*name) != Some(hash));
        changed.map(|(name, hash)| ChangedTest::new(name, *hash, &root.path, workspace)).collect()
    }
}

impl ChangedTest {
    fn new(name: &str, frozen: ContentHash, root: &Path, workspace: &Path) -> Self {
        let copy = copy_of(name, workspace);
        let word = |path: &Path| shell_word(&path.to_string_lossy());
        let way_back = if ContentHash::of_file(&copy) == Some(frozen) {
            format!("cp {} {}", word(&copy), word(&root.join(name)))
        } else {
            format!("undo your change to {name}, which `git diff --submodule=diff` shows")
        };
        Self { name: name.to_owned(), way_back }
    }
}

/// The ending keeps test runners from collecting it.
fn copy_of(name: &str, workspace: &Path) -> PathBuf {
    workspace.join(COPIES).join(format!("{name}.frozen"))
}
