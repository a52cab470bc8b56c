//! One file's hooks, read leniently: a handler in the wrong place is still looked at.

use std::cell::OnceCell;
use std::rc::Rc;

use super::command::{Command, ScriptCache};
use super::{FileKind, Harm, HookFile, Matcher, SourceFile};
use crate::claude::protocol::{Event, HandlerType};
use crate::claude::settings::HookgateCall;
use crate::config::Config;
use crate::formats::tree::Node;

/// Tells whether hookgate has a subcommand of this name. Only the command line knows, and finding out is slow,
/// so it is asked when a handler names a subcommand that is no hook.
pub type IsSubcommand = fn(&str) -> bool;

/// One file's hooks, as the lints see them.
pub struct HookConfig<'a> {
    pub place: &'a HookFile,
    pub source: &'a Rc<SourceFile>,
    pub root: &'a Node,
    /// hookgate's own config for that project.
    pub own_config: &'a Config,
    pub is_subcommand: IsSubcommand,
    pub events: Vec<EventEntry<'a>>,
    pub groups: Vec<Group<'a>>,
    pub matchers: Vec<MatcherEntry<'a>>,
    pub handlers: Vec<Handler<'a>>,
    pub(super) scripts: ScriptCache,
}

/// An event's name as a key, with its list of groups.
pub struct EventEntry<'a> {
    pub key: &'a Node,
    pub value: &'a Node,
    /// `None` if the client does not know it.
    pub event: Option<Event>,
    /// Whether it stands in `hooks`, where it belongs.
    pub is_nested: bool,
}

/// An item of an event's list, which should hold a matcher and `hooks`.
pub struct Group<'a> {
    pub event: Option<Event>,
    pub node: &'a Node,
}

/// A matcher that is a string, under an event that is known.
pub struct MatcherEntry<'a> {
    pub event: Event,
    pub node: &'a Node,
    pub text: &'a str,
    pub matcher: Matcher<'a>,
}

/// An object that says what to run: a command, a request or a prompt.
pub struct Handler<'a> {
    pub event: Option<Event>,
    pub kind: Option<HandlerType>,
    pub group: &'a Node,
    pub node: &'a Node,
    /// Whether it stands in a group's `hooks`, where it belongs.
    pub is_nested: bool,
    pub(super) command: OnceCell<Option<Command>>,
    hookgate_call: OnceCell<Option<HookgateCall>>,
}

impl<'a> HookConfig<'a> {
    pub fn new(
        place: &'a HookFile,
        source: &'a Rc<SourceFile>,
        root: &'a Node,
        own_config: &'a Config,
        is_subcommand: IsSubcommand,
    ) -> Self {
        let mut this = Self {
            place,
            source,
            root,
            own_config,
            is_subcommand,
            events: Vec::new(),
            groups: Vec::new(),
            matchers: Vec::new(),
            handlers: Vec::new(),
            scripts: ScriptCache::default(),
        };
        if let Some(hooks) = this.hooks() {
            for (key, value) in hooks.entries() {
                this.add_event(EventEntry { key, value, event: event_of(key), is_nested: true });
            }
            // The wrong shape in which each item of a list names its own event.
            for item in hooks.items() {
                this.add_handlers(item.get("event").and_then(event_of), item);
            }
        }
        for (key, value) in root.entries() {
            if let event @ Some(_) = event_of(key) {
                this.add_event(EventEntry { key, value, event, is_nested: false });
            }
        }
        this
    }

    /// The value of `hooks`. A manifest may wrap it once more.
    pub fn hooks(&self) -> Option<&'a Node> {
        let hooks = self.root.get("hooks")?;
        match hooks.get("hooks") {
            Some(inner) if self.place.kind == FileKind::PluginManifest => Some(inner),
            _ => Some(hooks),
        }
    }

    /// Whether the file's `env` gives hooks this variable.
    pub fn sets_variable(&self, name: &str) -> bool {
        self.root.get("env").is_some_and(|env| env.get(name).is_some())
    }

    /// What a malformed entry under `event` costs.
    pub fn harm_under(&self, event: Option<Event>) -> Harm {
        let disables_file =
            event.is_some_and(|event| event.fault_disables_file) && !self.place.kind.is_front_matter();
        if disables_file { Harm::File } else { Harm::Entry }
    }

    fn add_event(&mut self, entry: EventEntry<'a>) {
        for group in entry.value.one_or_many().iter().filter(|group| group.is_map()) {
            self.groups.push(Group { event: entry.event, node: group });
            if let (Some(event), Some((node, text))) = (entry.event, group.string("matcher")) {
                self.matchers.push(MatcherEntry { event, node, text, matcher: Matcher::new(text) });
            }
            self.add_handlers(entry.event, group);
        }
        self.events.push(entry);
    }

    fn add_handlers(&mut self, event: Option<Event>, group: &'a Node) {
        let nested = group.get("hooks");
        for node in nested.map_or(std::slice::from_ref(group), Node::items) {
            if node.is_map() {
                let kind = node.get_str("type").and_then(HandlerType::named);
                let is_nested = nested.is_some();
                self.handlers.push(Handler {
                    event,
                    kind,
                    group,
                    node,
                    is_nested,
                    command: OnceCell::new(),
                    hookgate_call: OnceCell::new(),
                });
            }
        }
    }
}

fn event_of(name: &Node) -> Option<Event> {
    name.as_str().filter(|name| name.starts_with(char::is_uppercase)).and_then(Event::named)
}

impl<'a> Handler<'a> {
    /// Its kind, if the client loads it as far as its fields.
    pub fn loaded_kind(&self) -> Option<HandlerType> {
        let is_whole = |kind: &HandlerType| kind.required().all(|field| self.node.get(field).is_some());
        self.kind.filter(|kind| self.is_nested && is_whole(kind))
    }

    /// Its call of hookgate itself, if it has one.
    pub fn hookgate_call(&self) -> Option<&HookgateCall> {
        self.hookgate_call.get_or_init(|| HookgateCall::of_handler(self.node)).as_ref()
    }

    pub fn is_under(&self, event: &str) -> bool {
        self.event.is_some_and(|own| own.name == event)
    }

    pub fn can_block(&self) -> bool {
        self.event.is_some_and(|event| event.can_block)
    }

    pub fn matcher_text(&self) -> &'a str {
        self.group.get_str("matcher").unwrap_or_default()
    }

    pub fn matcher(&self) -> Matcher<'a> {
        Matcher::new(self.matcher_text())
    }

    pub fn is_async(&self) -> bool {
        self.node.flag("async").or(self.node.flag("asyncRewake")).is_some()
    }

    pub fn blocks_on_failure(&self) -> bool {
        self.node.get_str("onFailure") == Some("block")
    }
}
