use crate::hook::protocol::{CLIENT_VERSION, Event};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::words;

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
        if config.config.lint.known_events.contains(&name) {
            continue;
        }
        let names = || Event::all().map(|event| event.name);
        let help = match words::nearest(&name, names()) {
            Some(near) => format!("did you mean `{near}`"),
            None => format!(
                "if it is newer than Claude Code {CLIENT_VERSION}, add it to known_events under [lint]"
            ),
        };
        let finding = out.add(
            entry.key.span(),
            format!("{} is not an event, so its hooks never run", super::quote(&name)),
            help,
        );
        // Renaming must not collide with the real key, nor bring a malformed entry to life.
        let is_sound = entry.value.type_name() == "array"
            && entry.value.items().iter().all(|group| group.get("hooks").is_some());
        let is_only = |right: &&str| {
            config.events.iter().filter(|other| other.key.inline().eq_ignore_ascii_case(right)).count() == 1
        };
        let right =
            names().find(|right| right.eq_ignore_ascii_case(&name)).filter(is_only).filter(|_| is_sound);
        if let Some((right, span)) = right.zip(config.source.within(entry.key, 0..name.len())) {
            finding.fix(span, right);
        }
    }
}
