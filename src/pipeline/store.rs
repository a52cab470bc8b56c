//! Changing a `state.json`: under a lock, atomically, and touching only the values that changed.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::run::STATE_FILE;
use super::state::State;
use crate::base::time::Time;
use crate::formats::json;
use crate::sys::files;

/// A workspace's state, which nobody else can change until this is dropped.
pub struct LockedState {
    pub state: State,
    path: PathBuf,
    /// The whole file, unknown keys included.
    document: Value,
    /// `state` as it was read.
    original: Value,
    _lock: File,
}

impl LockedState {
    pub fn open(workspace: &Path) -> Result<Self> {
        let lock =
            files::lock_folder(workspace).with_context(|| format!("cannot lock {}", workspace.display()))?;
        let path = workspace.join(STATE_FILE);
        let read = || -> Result<_> {
            let text = files::read_text(&path)?;
            Ok((State::parse(&text)?, serde_json::from_str(&text)?))
        };
        let (state, document) = read().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { original: serde_json::to_value(&state)?, state, path, document, _lock: lock })
    }

    /// Writes the state, unless nothing in it has changed.
    pub fn save(&mut self, now: Time) -> Result<()> {
        if serde_json::to_value(&self.state)? == self.original {
            return Ok(());
        }
        self.state.timestamps.last_updated = Some(now.to_string());
        let changed = serde_json::to_value(&self.state)?;
        carry_over(&self.original, &changed, &mut self.document);
        self.original = changed;
        json::for_file(&self.document)
            .and_then(|bytes| Ok(files::replace(&self.path, &bytes)?))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Applies to `document` whatever differs between `old` and `new`.
fn carry_over(old: &Value, new: &Value, document: &mut Value) {
    match (old, new, document) {
        _ if old == new => {}
        (Value::Object(old), Value::Object(new), Value::Object(document)) => {
            document.retain(|key, _| new.contains_key(key) || !old.contains_key(key));
            for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
                let before = old.get(key).unwrap_or(&Value::Null);
                carry_over(before, value, document.entry(key).or_insert(Value::Null));
            }
        }
        (Value::Array(old), Value::Array(new), Value::Array(document)) if new.starts_with(old) => {
            document.extend_from_slice(&new[old.len()..]);
        }
        (_, _, document) => *document = new.clone(),
    }
}
