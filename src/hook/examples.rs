//! Trying the examples of a config's rules on the project as it is. None is executed.

use std::path::Path;

use super::{HookCall, HookRequest};
use crate::config::{Config, Example, Problem, ProblemKind, Source, UserRule};
use crate::rules;
use crate::sys::env::Env;

/// `text` is the config's, and `root` is where the commands are taken to be typed.
pub fn wrong_examples(text: &str, root: &Path, env: &Env) -> Vec<Problem> {
    let mut config = Config::default();
    config.apply(text, Source::Project);
    let env = Env { project_dir: Some(root.to_owned()), ..env.clone() };
    let problem = |rule: &UserRule, example: &Example| {
        let mut call =
            HookCall::new(HookRequest::of_command(&example.command, Some(root.to_owned()), &env), &env)
                .ok()?;
        call.facts.project.config = config.clone();
        let fires = call.inspect(|situation| rules::fires_on_example(rule, situation));
        let fault = if fires {
            "fires on this command, which it should allow"
        } else {
            "does not fire on this command"
        };
        let message = format!("the rule {} {fault}", rule.name);
        (fires != example.fires).then(|| Problem {
            kind: ProblemKind::Example,
            span: example.span.clone(),
            message,
        })
    };
    let usable = config.rules.iter().filter(|rule| rules::fault_of(rule).is_none());
    usable.flat_map(|rule| rule.examples.iter().filter_map(|example| problem(rule, example))).collect()
}
