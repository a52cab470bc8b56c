//! The user's rules as `status` and `explain` show them.

use serde::Serialize;

use crate::config::{Config, UserRule};
use crate::formats::text::quoted;
use crate::rules;

#[derive(Serialize)]
pub struct RuleLine<'a> {
    name: &'a str,
    /// `block`, `ask`, `warn` or `off`.
    action: &'static str,
    /// `user` or `project`.
    source: &'static str,
}

impl<'a> RuleLine<'a> {
    /// Those that can be used.
    pub fn all(config: &'a Config) -> Vec<Self> {
        let line = |rule: &'a UserRule| Self {
            name: &rule.name,
            action: config.action_of(rule).map_or("off", |action| action.name()),
            source: if rule.is_users { "user" } else { "project" },
        };
        config.rules.iter().filter(|rule| rules::fault_of(rule).is_none()).map(line).collect()
    }

    pub fn label(&self) -> String {
        if self.action == "block" { self.name.to_owned() } else { format!("{} ({})", self.name, self.action) }
    }
}

/// Every rule of this name, with its place and its keys.
pub fn described(name: &str, config: &Config) -> Option<String> {
    let texts = Vec::from_iter(
        config.rules.iter().filter(|rule| rule.is_named(name)).map(|rule| describe(rule, config)),
    );
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

fn describe(rule: &UserRule, config: &Config) -> String {
    let triggers = rule.triggers.iter().map(|(trigger, patterns)| (trigger.key(), patterns));
    let filters = [
        ("tool", &rule.tools),
        ("except", &rule.except),
        ("text", &rule.text),
        ("agent", &rule.agent),
        ("branch", &rule.branch),
        ("during", &rule.during),
    ];
    let action = config.action_of(rule).map_or("off", |action| action.name());
    let mut lines = vec![format!("The rule at {}.", rule.place)];
    for (key, values) in triggers.chain(filters).filter(|(_, values)| !values.is_empty()) {
        lines.push(format!(
            "  {key}: {}",
            Vec::from_iter(values.iter().map(|value| quoted(value))).join(", ")
        ));
    }
    lines.push(format!("  action: {action}"));
    lines.extend((!rule.message.is_empty()).then(|| format!("  message: {}", quoted(&rule.message))));
    lines.join("\n")
}
