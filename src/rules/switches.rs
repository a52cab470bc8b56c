//! Checking the names under `[rules]`, which the config reads without knowing any rule.

use crate::base::words;
use crate::config::{Config, Problem, ProblemKind, RuleSwitch};

/// For lint, which shows each at its place.
pub fn switch_problems(config: &Config) -> impl Iterator<Item = Problem> {
    config.switches.iter().filter_map(|switch| {
        Some(Problem { kind: ProblemKind::UnknownKey, span: switch.span.clone(), message: fault_of(switch)? })
    })
}

/// For everyone else, after the file's name and the line.
pub fn switch_warnings(config: &Config) -> impl Iterator<Item = String> {
    let located =
        config.switches.iter().filter_map(|switch| Some(format!("{}: {}", switch.place, fault_of(switch)?)));
    located.take(Config::MOST_WARNINGS)
}

fn fault_of(switch: &RuleSwitch) -> Option<String> {
    match super::named(&switch.rule) {
        Some(rule) if rule.switchable => None,
        Some(rule) => Some(format!("`{}` cannot be switched; limits are set under [guards]", rule.id)),
        None => {
            let known = super::all().filter(|rule| rule.switchable).map(|rule| rule.id.name());
            Some(words::unknown("key", &switch.rule, known))
        }
    }
}
