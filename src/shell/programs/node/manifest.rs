//! A package, as its `package.json` describes it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::formats::json::{self, or_default};
use crate::shell::disk::PathKind;
use crate::shell::programs::call::ProgramCall;

#[derive(Deserialize)]
pub struct Package {
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    /// A value that is no string is someone's comment.
    #[serde(default, deserialize_with = "or_default")]
    scripts: BTreeMap<String, serde_json::Value>,
    #[serde(default)]
    workspaces: serde_json::Value,
}

impl Package {
    /// The package in `folder`, if it has a manifest that can be read.
    pub fn at(call: &ProgramCall, folder: &Path) -> Option<Self> {
        let text = call.machine.disk.read(&folder.join("package.json"))?;
        let package = json::parse(text.trim_start_matches('\u{feff}')).ok()?;
        Some(Self { folder: folder.to_owned(), ..package })
    }

    /// The nearest package, from the program's folder upwards.
    pub fn around(call: &ProgramCall) -> Option<Self> {
        let has_manifest = |folder: &&Path| {
            matches!(call.machine.disk.kind(&folder.join("package.json")), PathKind::File | PathKind::Link)
        };
        Self::at(call, call.scope.cwd.as_deref()?.ancestors().find(has_manifest)?)
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.scripts.get(name)?.as_str()
    }

    pub fn script_names(&self) -> impl Iterator<Item = &str> {
        self.scripts.keys().map(String::as_str)
    }

    /// The patterns for its members' folders, if it is the root of a workspace.
    pub fn members(&self) -> Option<Vec<String>> {
        let list = self.workspaces.get("packages").unwrap_or(&self.workspaces).as_array()?;
        Some(list.iter().filter_map(|pattern| pattern.as_str()).map(str::to_owned).collect())
    }
}
