//! One file's hooks, read leniently: a handler in the wrong place is still looked at.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::Source;
use super::command::Command;
use super::finding::FILE_IGNORED;
use crate::config::Config;
use crate::hook::protocol::{Event, HandlerType};
use crate::tree::{Node, Value};

/// What a file is to Claude Code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `.claude/settings.json`, which a team shares.
    Settings,
    /// The user's own settings, or `settings.local.json`.
    PersonalSettings,
    /// A plugin's `hooks.json`.
    PluginHooks,
    PluginManifest,
    /// Front matter.
    Skill,
    Agent,
}

/// A file to lint, with what its commands can refer to.
#[derive(Clone, Debug)]
pub struct Place {
    pub path: PathBuf,
    pub kind: Kind,
    /// What `CLAUDE_PROJECT_DIR` will be. `None` where that cannot be known, as for a plugin or stdin.
    pub project: Option<PathBuf>,
    /// What `CLAUDE_PLUGIN_ROOT` will be, if the file lies in a plugin.
    pub plugin: Option<PathBuf>,
    /// Claude Code never reads a file at this path.
    pub is_unread: bool,
}

pub struct HookConfig<'a> {
    pub place: &'a Place,
    pub source: &'a Rc<Source>,
    pub root: &'a Node,
    /// hookgate's own config for that project.
    pub config: &'a Config,
    pub events: Vec<EventEntry<'a>>,
    pub groups: Vec<Group<'a>>,
    pub handlers: Vec<Handler<'a>>,
}

#[derive(Clone, Copy)]
pub struct EventEntry<'a> {
    pub key: &'a Node,
    pub value: &'a Node,
    /// `None` if the client does not know it.
    pub event: Option<Event>,
}

/// An item of an event's list, which should hold a matcher and `hooks`.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub event: Option<Event>,
    pub node: &'a Node,
}

pub struct Handler<'a> {
    pub event: Option<Event>,
    pub group: &'a Node,
    pub node: &'a Node,
    /// Whether it stands in a group's `hooks`, where it belongs.
    pub is_nested: bool,
    pub(super) command: OnceCell<Option<Command>>,
}

impl<'a> HookConfig<'a> {
    pub fn new(place: &'a Place, source: &'a Rc<Source>, root: &'a Node, config: &'a Config) -> Self {
        let mut this = Self {
            place,
            source,
            root,
            config,
            events: Vec::new(),
            groups: Vec::new(),
            handlers: Vec::new(),
        };
        let hooks = this.hooks();
        let stray = root.entries().iter().filter(|(key, _)| key.as_str().and_then(Event::named).is_some());
        for (key, value) in hooks.map_or(&[][..], Node::entries).iter().chain(stray) {
            let event = key.as_str().and_then(Event::named);
            this.events.push(EventEntry { key, value, event });
            let groups =
                if let Value::List(groups) = &value.value { groups } else { std::slice::from_ref(value) };
            groups.iter().for_each(|group| this.add_group(event, group));
        }
        for entry in hooks.map_or(&[][..], Node::items) {
            this.add_handlers(entry.get_str("event").and_then(Event::named), entry);
        }
        this
    }

    /// The value of `hooks`. A manifest may wrap it once more.
    pub fn hooks(&self) -> Option<&'a Node> {
        let hooks = self.root.get("hooks")?;
        Some(hooks.get("hooks").filter(|_| self.place.kind == Kind::PluginManifest).unwrap_or(hooks))
    }

    pub fn is_settings(&self) -> bool {
        matches!(self.place.kind, Kind::Settings | Kind::PersonalSettings)
    }

    pub fn is_json(&self) -> bool {
        !matches!(self.place.kind, Kind::Skill | Kind::Agent)
    }

    /// What the client does about a malformed entry under `event`.
    pub fn consequence(&self, event: Option<Event>) -> String {
        if event.is_some_and(Event::fault_disables_file) && self.is_json() {
            format!("{FILE_IGNORED}, so its other hooks are off too")
        } else {
            "Claude Code drops this entry without a word".to_owned()
        }
    }

    fn add_group(&mut self, event: Option<Event>, node: &'a Node) {
        if let Value::Map(_) = node.value {
            self.groups.push(Group { event, node });
            self.add_handlers(event, node);
        }
    }

    fn add_handlers(&mut self, event: Option<Event>, group: &'a Node) {
        let handlers = group.get("hooks").map_or(std::slice::from_ref(group), Node::items);
        let handlers = handlers.iter().filter(|node| matches!(node.value, Value::Map(_)));
        let is_nested = group.get("hooks").is_some();
        self.handlers.extend(handlers.map(|node| Handler {
            event,
            group,
            node,
            is_nested,
            command: OnceCell::new(),
        }));
    }
}

impl Handler<'_> {
    pub fn kind(&self) -> Option<HandlerType> {
        HandlerType::named(self.node.get_str("type")?)
    }

    /// Its kind, if the client loads it as far as its fields.
    pub fn loaded_kind(&self) -> Option<HandlerType> {
        self.kind()
            .filter(|kind| self.is_nested && kind.required().all(|field| self.node.get(field).is_some()))
    }
}
