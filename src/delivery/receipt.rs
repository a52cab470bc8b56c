//! A run's private folder inside `.git`, and the one small file there that outlasts the run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::stamps::name_key;
use crate::formats::json;
use crate::git::Repository;
use crate::sys::files;

const FILE: &str = "receipt.json";
const VERSION: u32 = 1;

/// How far a run's delivery has got. The committed `state.json` cannot say so: it is written first.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub version: u32,
    /// The run's workspace, as messages show it.
    pub run: String,
    pub branch: Option<String>,
    /// The run is completed, but its final commit or push has yet to succeed.
    pub is_undelivered: bool,
    /// What the run left out, once it is over.
    pub left_out: Option<Vec<String>>,
}

fn runs_folder(repo: &Repository) -> PathBuf {
    repo.private_folder().join("runs-v1")
}

/// The private folder of the run in `workspace`. It stays the same when the repository is moved.
pub fn folder_of(repo: &Repository, workspace: &Path) -> PathBuf {
    let inside = workspace.strip_prefix(&repo.work_tree).unwrap_or(workspace);
    runs_folder(repo).join(name_key(inside).to_string())
}

impl Receipt {
    pub fn new(run: String, branch: Option<&str>) -> Self {
        Self { version: VERSION, run, branch: branch.map(str::to_owned), ..Self::default() }
    }

    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE);
        let parse = |text: String| json::parse_versioned(&text, VERSION, |receipt: &Self| receipt.version);
        let read = || files::read_text_if_present(&path)?.map(parse).transpose();
        read().with_context(|| format!("cannot read {}, which may be deleted", path.display()))
    }

    /// Those of every run that this work tree has had.
    pub fn all(repo: &Repository) -> impl Iterator<Item = Self> {
        let folders = fs::read_dir(runs_folder(repo)).into_iter().flatten().flatten();
        folders.filter_map(|folder| Self::read(&folder.path()).ok()?)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let path = folder.join(FILE);
        files::replace(&path, &json::for_file(self)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Removes all else in the folder, which can be large.
    pub fn keep_alone(folder: &Path) {
        for entry in
            fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.file_name() != FILE)
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}
