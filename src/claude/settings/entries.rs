//! Finding hookgate's own handlers in a settings file, however they were written.

use jsonc_parser::ast::Value as Node;

use super::command_line;
use super::document::{Item, elements, get, get_text, properties, text_of};
use super::wiring::Wire;
use crate::claude::Hook;
use crate::claude::protocol::COPILOT_FIELDS;

/// Fields that make a handler miss calls or lose its power to block.
const WEAKENING_FIELDS: &str = "if async asyncRewake";

/// A handler that does nothing but call one of hookgate's hooks, or say that hookgate is missing.
pub struct Entry<'n, 'a> {
    event: &'n str,
    group: &'n Node<'a>,
    handler: &'n Node<'a>,
    /// hookgate's name or path, as the handler has it.
    pub program: String,
    /// The largest item that holds this handler and nothing else.
    pub extent: Item<'n, 'a>,
}

/// All that decides when and how an entry runs, whatever the layout of the file.
#[derive(PartialEq)]
pub struct Essence {
    event: String,
    matcher: Option<serde_json::Value>,
    handler: serde_json::Value,
}

impl Entry<'_, '_> {
    pub fn essence(&self) -> Essence {
        Essence {
            event: self.event.to_owned(),
            matcher: get(self.group, "matcher").cloned().map(Into::into),
            handler: self.handler.clone().into(),
        }
    }

    /// Whether this does the work of `wire`. A longer timeout or a status message is the user's affair.
    pub fn serves(&self, wire: &Wire, program: &str) -> bool {
        let timeout = get(self.handler, "timeout").and_then(|node| node.as_number_lit()?.value.parse().ok());
        self.event == wire.event
            && get(self.group, "matcher").map(text_of) == wire.matcher.map(Some)
            && get_text(self.handler, "type") == Some("command")
            && get_text(self.handler, "command") == Some(&command_line::of(wire.job, program))
            && get(self.handler, "args").is_none()
            && COPILOT_FIELDS.iter().all(|field| get(self.handler, field).is_some())
            && timeout >= wire.timeout
            && WEAKENING_FIELDS.split(' ').all(|field| get(self.handler, field).is_none())
    }
}

/// hookgate's handlers, in the file's order. Those under a key that a duplicate overrides are dead text.
pub fn find<'n, 'a>(root: &'n Node<'a>) -> Vec<Entry<'n, 'a>> {
    let mut entries = Vec::new();
    let Some(hooks) = get(root, "hooks") else { return entries };
    for property in properties(hooks) {
        let (event, groups) = (property.name.as_str(), &property.value);
        if get(hooks, event) != Some(groups) {
            continue;
        }
        for (group_index, group) in elements(groups).iter().enumerate() {
            let Some(handlers) = get(group, "hooks") else { continue };
            for (index, handler) in elements(handlers).iter().enumerate() {
                let Some(program) = own_program(handler) else { continue };
                let around = [
                    Some(Item { container: groups, index: group_index }),
                    Item::of_sole_key(hooks, event),
                    Item::of_sole_key(root, "hooks"),
                ];
                let extent = Item { container: handlers, index }.widened(&around);
                entries.push(Entry { event, group, handler, program, extent });
            }
        }
    }
    entries
}

fn own_program(handler: &Node) -> Option<String> {
    let command = get_text(handler, "command")?;
    match arguments(handler)[..] {
        [] => command_line::own_program(command),
        [Some(subcommand)] if Hook::named(subcommand).is_some() => {
            command_line::is_hookgate(command).then(|| command.to_owned())
        }
        _ => None,
    }
}

fn arguments<'n>(handler: &'n Node) -> Vec<Option<&'n str>> {
    get(handler, "args").map(elements).unwrap_or_default().iter().map(text_of).collect()
}
