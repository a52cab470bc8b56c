//! Putting hookgate's hooks into the text of a settings file, and taking them out again.

use anyhow::Result;
use serde_json::json;

use super::document::JsonDocument;
use super::own_handlers::{self, OwnHandler};
use super::wiring::Wire;
use crate::formats::text::is_blank;

/// What a missing or blank settings file amounts to.
pub const NO_SETTINGS: &str = "{}\n";

/// Settings in which `program` is wired exactly once to each event that it needs.
pub fn install(text: &str, program: &str, wiring: &[Wire]) -> Result<String> {
    let mut text = or_no_settings(text).to_owned();
    // Errors must point into the file as the user has it, so its shape is checked before any edit.
    check_shape(&JsonDocument::parse(&text)?, wiring)?;
    for wire in wiring {
        text = add(&text, wire, program)?;
    }
    remove_while(text, |handlers| first_needless(handlers, program, wiring))
}

/// Whether there are handlers of hookgate's that [`install`] would replace.
pub fn is_outdated(text: &str, wiring: &[Wire]) -> bool {
    let Ok(document) = JsonDocument::parse(text) else { return false };
    let handlers = own_handlers::removable(&document.root);
    handlers.first().is_some_and(|first| first_needless(&handlers, &first.program, wiring).is_some())
}

/// The index of a handler that serves no wire, or only one that an earlier handler serves.
fn first_needless(handlers: &[OwnHandler], program: &str, wiring: &[Wire]) -> Option<usize> {
    let serving = |wire| handlers.iter().position(|handler| handler.serves(wire, program));
    let needed: Vec<_> = wiring.iter().filter_map(serving).collect();
    (0..handlers.len()).find(|index| !needed.contains(index))
}

/// Settings without the handlers that are hookgate's alone.
pub fn uninstall(text: &str) -> Result<String> {
    if is_blank(text) {
        return Ok(text.to_owned());
    }
    remove_while(text.to_owned(), |handlers| handlers.len().checked_sub(1))
}

pub(super) fn or_no_settings(text: &str) -> &str {
    if is_blank(text) { NO_SETTINGS } else { text }
}

fn check_shape(document: &JsonDocument, wiring: &[Wire]) -> Result<()> {
    document.expect_object(&document.root, "the settings")?;
    let Some(hooks) = document.root.get("hooks") else { return Ok(()) };
    document.expect_object(hooks, "\"hooks\"")?;
    for Wire { event, .. } in wiring {
        if let Some(groups) = hooks.get(event) {
            document.expect_list(groups, &format!("\"{event}\""))?;
        }
    }
    Ok(())
}

fn add(text: &str, wire: &Wire, program: &str) -> Result<String> {
    let document = JsonDocument::parse(text)?;
    let root = &document.root;
    let event = wire.event;
    let group = wire.group(program);
    if own_handlers::removable(root).iter().any(|handler| handler.serves(wire, program)) {
        return Ok(text.to_owned());
    }
    let Some(hooks) = root.get("hooks") else {
        return document.append(root, Some("hooks"), &json!({event: [group]}));
    };
    let Some(groups) = hooks.get(event) else {
        return document.append(hooks, Some(event), &json!([group]));
    };
    document.append(groups, None, &group)
}

/// Removes the handler that `pick` chooses, until it chooses none.
fn remove_while(mut text: String, pick: impl Fn(&[OwnHandler]) -> Option<usize>) -> Result<String> {
    loop {
        let document = JsonDocument::parse(&text)?;
        let handlers = own_handlers::removable(&document.root);
        let Some(picked) = pick(&handlers) else { return Ok(text) };
        text = document.remove(handlers[picked].extent);
    }
}
