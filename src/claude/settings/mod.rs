//! Claude Code's settings files, and hookgate's entries in them.

pub(crate) mod command_line;
mod document;
pub(crate) mod exclusion;
pub(crate) mod handler_command;
mod hookgate_call;
mod installation;
pub(crate) mod merge;
mod own_handlers;
pub(crate) mod permissions;
pub(crate) mod skill;
pub(crate) mod wiring;

use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result};

use self::document::JsonDocument;
pub(crate) use self::hookgate_call::HookgateCall;
pub(crate) use self::installation::{Installation, SettingsScope};
use self::own_handlers::HandlerDefinition;
use crate::sys::files;

/// A settings file's text, byte order mark and all. A missing file reads as an empty one.
pub(crate) fn read(path: &Path) -> Result<String> {
    let text = match files::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => Ok(String::new()),
        bytes => bytes.and_then(|bytes| String::from_utf8(bytes).map_err(io::Error::other)),
    };
    text.with_context(|| format!("cannot read {}", path.display()))
}

/// What `change` would make of a settings file, if that is any different.
pub(crate) fn preview(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<Option<String>> {
    let old = read(path)?;
    let new =
        change(&old).with_context(|| format!("{} is not valid, and was left as it is", path.display()))?;
    Ok((new != old).then_some(new))
}

/// Passes a settings file through `change`, and gives the new text if there is any difference.
pub(crate) fn edit(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<Option<String>> {
    let Some(new) = preview(path, change)? else { return Ok(None) };
    files::replace(path, new.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Some(new))
}

/// Whether the settings file has any handler of hookgate's.
pub(crate) fn has_hooks(path: &Path) -> bool {
    let text = read(path).unwrap_or_default();
    text.contains(wiring::PROGRAM)
        && JsonDocument::parse(&text).is_ok_and(|document| own_handlers::all(&document.root).next().is_some())
}

/// Whether going from one text to the other takes away any of hookgate's hooks, or turns all hooks off.
pub fn weakens(old: &str, new: &str) -> bool {
    let old = HookSetup::of(old);
    let new = HookSetup::of(new);
    let turns_all_off = new.are_all_off && !old.are_all_off;
    turns_all_off || old.own_handlers.iter().any(|handler| !new.own_handlers.contains(handler))
}

/// What a settings file does for hookgate. One that does not parse does nothing.
#[derive(Default)]
struct HookSetup {
    own_handlers: Vec<HandlerDefinition>,
    /// Whether `disableAllHooks` is set.
    are_all_off: bool,
}

impl HookSetup {
    fn of(text: &str) -> Self {
        let Ok(document) = JsonDocument::parse(text) else { return Self::default() };
        let handlers = own_handlers::all(&document.root);
        Self {
            own_handlers: handlers.map(|handler| handler.definition(&document)).collect(),
            are_all_off: document.root.flag("disableAllHooks").is_some(),
        }
    }
}
