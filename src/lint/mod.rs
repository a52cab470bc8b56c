//! Finding the hooks that silently do nothing. No hook is ever run.

mod checks;
mod command;
pub mod discovery;
mod finding;
pub mod fix;
mod hook_config;
mod matcher;
mod parse;
pub mod render;

use std::rc::Rc;

use self::checks::{hookgate_config, invalid_json};
use self::discovery::Target;
pub use self::finding::{Finding, Findings, Lint, Severity, Source};
pub use self::hook_config::{Handler, HookConfig, Kind, Place};
pub use self::matcher::Matcher;
pub use self::parse::parse;
use crate::config::{self, Config};
use crate::pipeline::spec;

pub fn all() -> impl Iterator<Item = &'static Lint> {
    checks::LINTS.iter().chain(&command::LINTS).copied()
}

pub fn named(id: &str) -> Option<&'static Lint> {
    all().find(|lint| lint.id.eq_ignore_ascii_case(id))
}

/// One file's findings, and those in the scripts that it runs, in order of place.
pub fn check(target: &Target, source: &Rc<Source>, config: &Config) -> Vec<Finding> {
    let mut found = Vec::new();
    let text = source.text.trim_start_matches('\u{feff}');
    match target {
        Target::Hooks(place) => check_hooks(place, source, config, &mut found),
        Target::Config(_) => hookgate_config::report(
            Config::default().apply(text, config::Source::Project),
            source,
            &mut found,
        ),
        Target::Spec(_) => {
            hookgate_config::report(spec::read(text, config.limits).problems, source, &mut found)
        }
    }
    found.retain(|finding| !config.lint.ignore.iter().any(|id| id.eq_ignore_ascii_case(finding.lint.id)));
    let place = |finding: &Finding| {
        (
            !Rc::ptr_eq(&finding.source, source),
            finding.source.path.clone(),
            finding.span.start,
            finding.lint.id,
        )
    };
    found.sort_by_cached_key(place);
    found.dedup_by(|a, b| place(a) == place(b) && a.message == b.message);
    found
}

fn check_hooks(place: &Place, source: &Rc<Source>, config: &Config, found: &mut Vec<Finding>) {
    let root = match parse(place.kind, &source.text) {
        Ok(Some(root)) => root,
        Ok(None) => return,
        Err(fault) => {
            return invalid_json::report(
                fault,
                place,
                &mut Findings { lint: &invalid_json::LINT, source, all: found },
            );
        }
    };
    let hooks = HookConfig::new(place, source, &root, config);
    for lint in all() {
        (lint.check)(&hooks, &mut Findings { lint, source, all: found });
    }
}
