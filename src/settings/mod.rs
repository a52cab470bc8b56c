//! Claude Code's settings files, and hookgate's entries in them.

pub mod document;
mod entries;
pub mod exclusion;
pub mod merge;
pub mod permissions;
pub mod skill;
pub mod wiring;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::env::Env;
use crate::files;
use crate::git::Repository;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Shared with everyone who checks the project out.
    Project,
    /// This user's, for this project.
    Local,
    /// This user's, for every project.
    User,
}

impl Scope {
    /// Holds the settings and the skills.
    pub fn folder(self, env: &Env) -> Result<PathBuf> {
        match self {
            Self::Project | Self::Local => Ok(project_root(env)?.join(".claude")),
            Self::User => env.claude_dir().context("HOME is not set"),
        }
    }

    pub fn file(self, env: &Env) -> Result<PathBuf> {
        Ok(self.folder(env)?.join(if self == Self::Local { "settings.local.json" } else { "settings.json" }))
    }

    /// Never the shared file: Claude Code ignores its rules until someone has trusted the project in a terminal.
    pub fn permissions_file(self, env: &Env) -> Result<PathBuf> {
        if self == Self::Project { Self::Local } else { self }.file(env)
    }

    /// The other scope that uses the same skill and permission rules.
    pub fn sibling(self) -> Option<Self> {
        match self {
            Self::Project => Some(Self::Local),
            Self::Local => Some(Self::Project),
            Self::User => None,
        }
    }
}

pub fn project_root(env: &Env) -> Result<PathBuf> {
    if let Some(project) = &env.project_dir {
        return Ok(project.clone());
    }
    let cwd = env.cwd.as_ref().context("the current directory no longer exists")?;
    Ok(Repository::discover(cwd).map_or_else(|| cwd.clone(), |repo| repo.work_tree))
}

/// A settings file's text, byte order mark and all. A missing file reads as an empty one.
pub fn read(path: &Path) -> Result<String> {
    let text = match files::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => Ok(String::new()),
        bytes => bytes.and_then(|bytes| String::from_utf8(bytes).map_err(io::Error::other)),
    };
    text.with_context(|| format!("cannot read {}", path.display()))
}

/// What `change` would make of a settings file, if that is any different.
pub fn preview(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<Option<String>> {
    let old = read(path)?;
    let new =
        change(&old).with_context(|| format!("{} is not valid, and was left as it is", path.display()))?;
    Ok((new != old).then_some(new))
}

/// Passes a settings file through `change`, and gives the new text if there is any difference.
pub fn edit(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<Option<String>> {
    let Some(new) = preview(path, change)? else { return Ok(None) };
    files::replace(path, new.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Some(new))
}

pub fn has_hooks(path: &Path) -> bool {
    matches!(preview(path, merge::uninstall), Ok(Some(_)))
}

/// Whether going from one text to the other takes away any of hookgate's hooks, or turns all hooks off.
pub fn weakens(old: &str, new: &str) -> bool {
    let read = |text| {
        let Ok(document) = document::Document::parse(text) else { return (Vec::new(), false) };
        let switch = document::get(&document.root, "disableAllHooks").and_then(|node| node.as_boolean_lit());
        let entries = entries::find(&document.root).iter().map(entries::Entry::essence).collect();
        (entries, switch.is_some_and(|switch| switch.value))
    };
    let ((old, was_off), (new, is_off)) = (read(old), read(new));
    (is_off && !was_off) || old.iter().any(|entry| !new.contains(entry))
}
