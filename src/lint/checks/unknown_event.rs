use crate::base::words;
use crate::claude::protocol::{CLIENT_VERSION, Event};
use crate::lint::hook_config::EventEntry;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "unknown-event",
    severity: Severity::Error,
    doc: "\
The event is not one that Claude Code knows.

Event names are a closed, case-sensitive list, and anything else is dropped. Declare an event that is
newer than hookgate with `known_events` under `[lint]`, or with `--known-event`.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in config.events.iter().filter(|entry| entry.event.is_none()) {
        let name = entry.key.inline();
        if config.own_config.lint.known_events.contains(&name) {
            continue;
        }
        let message = format!("{} is not an event, so its hooks never run", super::quote(&name));
        let finding = out.add(entry.key.span(), message, help(&name));
        if let Some(meant) = Event::all().find(|event| event.name.eq_ignore_ascii_case(&name))
            && can_be_renamed(entry, meant, config)
        {
            finding.fix = config.source.edit(entry.key, 0..name.len(), meant.name);
        }
    }
}

fn help(name: &str) -> String {
    match words::nearest(name, Event::all().map(|event| event.name)) {
        Some(near) => format!("did you mean `{near}`"),
        None => {
            format!("if it is newer than Claude Code {CLIENT_VERSION}, add it to known_events under [lint]")
        }
    }
}

/// Renaming must not collide with the real key, nor bring a malformed entry to life.
fn can_be_renamed(entry: &EventEntry, meant: Event, config: &HookConfig) -> bool {
    let is_sound =
        entry.value.is_list() && entry.value.items().iter().all(|group| group.get("hooks").is_some());
    let namesakes = config.events.iter().filter(|other| other.key.inline().eq_ignore_ascii_case(meant.name));
    is_sound && namesakes.count() == 1
}
