//! Claude Code's settings files, and hookgate's entries in them.

pub mod command_line;
mod document;
mod entries;
pub mod exclusion;
mod installation;
pub mod merge;
pub mod permissions;
pub mod skill;
pub mod wiring;

use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result};

use self::document::Document;
use self::entries::{Entry, Essence};
pub use self::installation::{Installation, Scope};
use crate::sys::files;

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
    let text = read(path).unwrap_or_default();
    text.contains(wiring::PROGRAM)
        && Document::parse(&text).is_ok_and(|document| !entries::find(&document.root).is_empty())
}

/// Whether going from one text to the other takes away any of hookgate's hooks, or turns all hooks off.
pub fn weakens(old: &str, new: &str) -> bool {
    let (old, new) = (Guarding::of(old), Guarding::of(new));
    (new.is_disabled && !old.is_disabled) || old.hooks.iter().any(|hook| !new.hooks.contains(hook))
}

/// What a settings file does for hookgate. One that does not parse does nothing.
#[derive(Default)]
struct Guarding {
    hooks: Vec<Essence>,
    is_disabled: bool,
}

impl Guarding {
    fn of(text: &str) -> Self {
        let Ok(Document { root, .. }) = Document::parse(text) else { return Self::default() };
        let switch = document::get(&root, "disableAllHooks").and_then(|node| node.as_boolean_lit());
        let hooks = entries::find(&root).iter().map(Entry::essence).collect();
        Self { hooks, is_disabled: switch.is_some_and(|switch| switch.value) }
    }
}
