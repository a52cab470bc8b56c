//! Checking the names under `[rules]`, which the config reads without knowing any rule.

use crate::base::words;
use crate::config::{Config, Problem, ProblemKind, RuleSwitch, UserRule};
use crate::project::Project;

/// For lint, which shows each at its place.
pub fn switch_problems(config: &Config) -> impl Iterator<Item = Problem> {
    config.switches.iter().filter_map(|switch| {
        Some(Problem {
            kind: ProblemKind::UnknownKey,
            span: switch.span.clone(),
            message: fault_of(switch, config)?,
        })
    })
}

/// For everyone else, after the file's name and the line.
pub fn switch_warnings(config: &Config) -> impl Iterator<Item = String> {
    let located = config
        .switches
        .iter()
        .filter_map(|switch| Some(format!("{}: {}", switch.place, fault_of(switch, config)?)));
    located.take(Config::MOST_WARNINGS)
}

fn fault_of(switch: &RuleSwitch, config: &Config) -> Option<String> {
    match super::named(&switch.rule) {
        Some(rule) if rule.switchable => None,
        Some(rule) => Some(format!("`{}` cannot be switched; limits are set under [guards]", rule.id)),
        None if config.rules.iter().any(|rule| rule.is_named(&switch.rule)) => None,
        None => {
            let known = super::all().filter(|rule| rule.switchable).map(|rule| -> &str { rule.id.name() });
            Some(words::unknown(
                "key",
                &switch.rule,
                known.chain(config.rules.iter().map(|rule| rule.name.as_str())),
            ))
        }
    }
}

/// All that is wrong with the project's settings, for a command. A hook cannot afford to compile every regex.
pub fn config_warnings(project: &Project) -> impl Iterator<Item = String> {
    let located = |rule: &UserRule| Some(format!("{}: {}", rule.place, super::fault_of(rule)?.message));
    let of_rules = project.config.rules.iter().filter_map(located);
    project.warnings.iter().cloned().chain(switch_warnings(&project.config)).chain(of_rules)
}
