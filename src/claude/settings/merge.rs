//! Putting hookgate's hooks into the text of a settings file, and taking them out again.

use anyhow::Result;
use serde_json::json;

use super::document::{Document, get};
use super::entries::{self, Entry};
use super::wiring::Wire;
use crate::formats::text::is_blank;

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
    remove_while(text, |entries| first_needless(entries, program, wiring))
}

/// Whether there are entries of hookgate's that [`install`] would replace.
pub fn is_outdated(text: &str, wiring: &[Wire]) -> bool {
    let Ok(document) = Document::parse(text) else { return false };
    let entries = entries::find(&document.root);
    entries.first().is_some_and(|first| first_needless(&entries, &first.program, wiring).is_some())
}

/// An entry that serves no wire, or one that an earlier entry serves.
fn first_needless(entries: &[Entry], program: &str, wiring: &[Wire]) -> Option<usize> {
    let serving = |wire| entries.iter().position(|entry| entry.serves(wire, program));
    let needed: Vec<_> = wiring.iter().filter_map(serving).collect();
    (0..entries.len()).find(|index| !needed.contains(index))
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

fn check_shape(document: &Document, wiring: &[Wire]) -> Result<()> {
    document.expect_object(&document.root, "the settings")?;
    let Some(hooks) = get(&document.root, "hooks") else { return Ok(()) };
    document.expect_object(hooks, "\"hooks\"")?;
    for Wire { event, .. } in wiring {
        if let Some(groups) = get(hooks, event) {
            document.expect_list(groups, &format!("\"{event}\""))?;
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
        text = document.remove(entries[picked].extent);
    }
}
