//! Finding the hooks that silently do nothing. No hook is ever run.

mod checks;
mod command;
pub(crate) mod discovery;
mod finding;
pub mod fix;
mod hook_config;
mod js_regex;
mod matcher;
mod parse;
mod phrases;
pub mod render;
mod source;
mod target;

use std::path::Path;
use std::rc::Rc;

use self::checks::{hookgate_config, invalid_json};
pub use self::finding::{Finding, Findings, Harm, Lint, Severity};
pub use self::hook_config::{Handler, HookConfig, IsSubcommand};
pub use self::matcher::Matcher;
pub use self::parse::parse;
pub use self::source::{Edit, SourceFile};
pub use self::target::{FileKind, HookFile, Target};
use crate::base::words;
use crate::config::Config;
use crate::formats::text;
use crate::hook;
use crate::pipeline::spec;
use crate::sys::env::Env;

pub fn all() -> impl Iterator<Item = &'static Lint> {
    checks::LINTS.iter().chain(command::LINTS).copied()
}

pub fn named(id: &str) -> Option<&'static Lint> {
    all().find(|lint| lint.id.eq_ignore_ascii_case(id))
}

pub fn unknown_rule(id: &str) -> String {
    words::unknown("rule", id, all().map(|lint| lint.id))
}

/// The findings about the examples in a config's rules, which take a project to judge. `root` is its folder.
pub fn check_examples(source: &Rc<SourceFile>, root: &Path, config: &Config, env: &Env) -> Vec<Finding> {
    if config.lint.ignores(hookgate_config::EXAMPLE.id) {
        return Vec::new();
    }
    hookgate_config::findings(hook::wrong_examples(text::without_bom(&source.text), root, env), source)
}

/// One file's findings, then those in the scripts that it runs, each in order of place.
pub fn check(
    target: &Target,
    source: &Rc<SourceFile>,
    config: &Config,
    is_subcommand: IsSubcommand,
) -> Vec<Finding> {
    let body = text::without_bom(&source.text);
    let mut found = match target {
        Target::Hooks(place) => match parse(place.kind, &source.text) {
            Ok(Some(root)) => check_hooks(&HookConfig::new(place, source, &root, config, is_subcommand)),
            Ok(None) => Vec::new(),
            Err(error) => invalid_json::findings(error, place.kind, source),
        },
        Target::Config(_) => {
            hookgate_config::findings(hookgate_config::problems_in_config(body, config), source)
        }
        Target::Spec(_) => hookgate_config::findings(spec::read(body, config.limits).problems, source),
    };
    found.retain(|finding| !config.lint.ignores(finding.lint.id));
    found.sort_by(|a, b| rank(a, source).cmp(&rank(b, source)));
    // Several handlers may run one script.
    found.dedup_by(|a, b| rank(a, source) == rank(b, source) && a.message == b.message);
    found
}

/// What every lint has to say, ignored or not.
pub fn check_hooks(config: &HookConfig) -> Vec<Finding> {
    let mut found = Vec::new();
    for lint in all() {
        (lint.check)(config, &mut Findings { lint, source: config.source, all: &mut found });
    }
    found
}

fn rank<'a>(finding: &'a Finding, linted: &Rc<SourceFile>) -> impl Ord + use<'a> {
    let script: Option<&Path> = (!Rc::ptr_eq(&finding.source, linted)).then_some(&finding.source.path);
    (script, finding.span.start, finding.lint.id)
}
