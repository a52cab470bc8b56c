//! Putting hookgate's hooks into the text of a settings file, and taking them out again.

use anyhow::Result;
use serde_json::json;

use super::document::{Document, get};
use super::entries::{self, Entry};
use super::wiring::Wire;

/// What a missing or blank settings file amounts to.
pub const NO_SETTINGS: &str = "{}\n";

/// Settings in which `program` is wired exactly once to each event that it needs.
pub fn install(text: &str, program: &str, wiring: &[Wire]) -> Result<String> {
    let mut text = or_no_settings(text).to_owned();
    // Errors must point into the file as the user has it, so its shape is checked before any edit.
    check_shape(&Document::parse(&text)?, wiring)?;
    for wire in wiring {
        text = add(&text, wire, program)?;
    }
    remove_while(text, |entries| {
        let serving = |wire| entries.iter().position(|entry| entry.serves(wire, program));
        let wanted: Vec<_> = wiring.iter().filter_map(serving).collect();
        (0..entries.len()).find(|index| !wanted.contains(index))
    })
}

pub fn uninstall(text: &str) -> Result<String> {
    if is_blank(text) {
        return Ok(text.to_owned());
    }
    remove_while(text.to_owned(), |entries| entries.len().checked_sub(1))
}

pub(super) fn or_no_settings(text: &str) -> &str {
    if is_blank(text) { NO_SETTINGS } else { text }
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim().is_empty()
}

fn check_shape(document: &Document, wiring: &[Wire]) -> Result<()> {
    let root = &document.root;
    root.as_object().ok_or_else(|| document.fault(root, "Expected an object"))?;
    let Some(hooks) = get(root, "hooks") else { return Ok(()) };
    hooks.as_object().ok_or_else(|| document.fault(hooks, "Expected an object for \"hooks\""))?;
    for Wire { event, .. } in wiring {
        if let Some(groups) = get(hooks, event).filter(|groups| groups.as_array().is_none()) {
            return Err(document.fault(groups, &format!("Expected a list for \"{event}\"")));
        }
    }
    Ok(())
}

fn add(text: &str, wire: &Wire, program: &str) -> Result<String> {
    let document = Document::parse(text)?;
    let (root, event, group) = (&document.root, wire.event, wire.group(program));
    if entries::find(root).iter().any(|entry| entry.serves(wire, program)) {
        return Ok(text.to_owned());
    }
    let Some(hooks) = get(root, "hooks") else {
        return document.append(root, Some("hooks"), &json!({event: [group]}));
    };
    let Some(groups) = get(hooks, event) else {
        return document.append(hooks, Some(event), &json!([group]));
    };
    document.append(groups, None, &group)
}

/// Removes the entry that `pick` chooses, until it chooses none.
fn remove_while(mut text: String, pick: impl Fn(&[Entry]) -> Option<usize>) -> Result<String> {
    loop {
        let document = Document::parse(&text)?;
        let entries = entries::find(&document.root);
        let Some(picked) = pick(&entries) else { return Ok(text) };
        let (container, index) = entries[picked].extent;
        text = document.remove(container, index);
    }
}
