//! Where hookgate's own handlers stand in a settings file.

use serde_json::Value;

use super::command_line;
use super::document::{Item, JsonDocument};
use super::hookgate_call::{self, HookgateCall};
use super::wiring::Wire;
use crate::claude::protocol::COPILOT_FIELDS;
use crate::formats::tree::Node;

/// Fields that make a handler miss calls or lose its power to block.
const WEAKENING_FIELDS: &[&str] = &["if", "async", "asyncRewake"];

/// A handler that calls one of hookgate's hooks, or says that hookgate is missing.
pub struct OwnHandler<'n> {
    event: &'n str,
    group: &'n Node,
    handler: &'n Node,
    /// hookgate's name or path, as the handler has it.
    pub program: String,
    /// Whether its command holds no work of the user's own.
    is_alone: bool,
    /// The largest item that holds this handler and nothing else.
    pub extent: Item<'n>,
}

/// All that decides when and how a handler runs, whatever the layout of the file.
#[derive(PartialEq)]
pub struct HandlerDefinition {
    event: String,
    matcher: Option<Value>,
    handler: Value,
}

impl OwnHandler<'_> {
    pub fn definition(&self, document: &JsonDocument) -> HandlerDefinition {
        HandlerDefinition {
            event: self.event.to_owned(),
            matcher: self.group.get("matcher").map(|matcher| document.value_of(matcher)),
            handler: document.value_of(self.handler),
        }
    }

    /// Whether this does the work of `wire`. A longer timeout or a status message is the user's affair.
    pub fn serves(&self, wire: &Wire, program: &str) -> bool {
        let has = |field: &&str| self.handler.get(field).is_some();
        let timeout = self.handler.get("timeout").and_then(Node::as_number);
        self.event == wire.event
            && self.group.get("matcher").map(Node::as_str) == wire.matcher.map(Some)
            && self.handler.get_str("type") == Some("command")
            && self.handler.get_str("command") == Some(&command_line::of(wire.job, program))
            && self.handler.get("args").is_none()
            && COPILOT_FIELDS.iter().all(has)
            && timeout >= wire.timeout.map(|seconds| seconds as f64)
            && !WEAKENING_FIELDS.iter().any(has)
    }
}

/// The handlers that `init` may replace and `uninstall` may remove, since they do nothing else.
pub fn removable(root: &Node) -> Vec<OwnHandler<'_>> {
    all(root).filter(|handler| handler.is_alone).collect()
}

/// hookgate's handlers, in the file's order. Each command is parsed only when its turn comes.
pub fn all(root: &Node) -> impl Iterator<Item = OwnHandler<'_>> {
    placed_handlers(root).into_iter().filter_map(|PlacedHandler { event, group, handler, extent }| {
        let (program, is_alone) = match HookgateCall::of_handler(handler) {
            Some(call) if call.hook().is_some() => (call.program, call.is_alone),
            Some(_) => return None,
            None => (hookgate_call::program_of_notice(handler)?, true),
        };
        Some(OwnHandler { event, group, handler, program, is_alone, extent })
    })
}

/// Anybody's handler, with what surrounds it.
struct PlacedHandler<'n> {
    event: &'n str,
    group: &'n Node,
    handler: &'n Node,
    extent: Item<'n>,
}

/// The handlers that the client loads. Those under a key that a duplicate overrides are dead text.
fn placed_handlers(root: &Node) -> Vec<PlacedHandler<'_>> {
    let mut placed = Vec::new();
    let Some(hooks) = root.get("hooks") else { return placed };
    for (key, groups) in hooks.entries() {
        let Some(event) = key.as_str() else { continue };
        let is_overridden = hooks.get(event).is_some_and(|last| last.at != groups.at);
        if is_overridden {
            continue;
        }
        let event_item = Item::of_sole_key(hooks, event);
        let hooks_item = Item::of_sole_key(root, "hooks");
        for (group_index, group) in groups.items().iter().enumerate() {
            let Some(handlers) = group.get("hooks") else { continue };
            let around = [Some(Item { container: groups, index: group_index }), event_item, hooks_item];
            for (index, handler) in handlers.items().iter().enumerate() {
                let extent = Item { container: handlers, index }.widened(&around);
                placed.push(PlacedHandler { event, group, handler, extent });
            }
        }
    }
    placed
}
