//! The checks on a config's shape, matchers and fields. Those on commands are in `command`.

mod bad_field_value;
mod bad_handler;
mod bad_setting;
mod duplicate_handler;
mod duplicate_key;
mod flat_entry;
pub(crate) mod hookgate_config;
mod hookgate_wiring;
mod if_misses_commands;
mod if_never_matches;
mod if_on_non_tool_event;
mod ignored_field;
pub(crate) mod invalid_json;
mod matcher_expression;
mod matcher_ignored;
mod matcher_invalid_regex;
mod matcher_never_matches;
mod matcher_permission_rule;
mod missing_wrapper;
mod once_ignored;
mod prompt_as_instruction;
mod retired_tool_name;
mod timeout_in_ms;
mod type_not_for_event;
mod unknown_event;
mod worktree_hook_as_observer;
mod wrong_file;
mod wrong_shape;

use super::hook_config::MatcherEntry;
use super::{HookConfig, Lint, Matcher, matcher};
use crate::base::words;
use crate::claude::protocol::{Matched, RETIRED_TOOLS, TOOLS};

pub static LINTS: &[&Lint] = &[
    &invalid_json::LINT,
    &duplicate_key::LINT,
    &wrong_file::LINT,
    &bad_setting::LINT,
    &missing_wrapper::LINT,
    &wrong_shape::LINT,
    &unknown_event::LINT,
    &flat_entry::LINT,
    &bad_handler::LINT,
    &bad_field_value::LINT,
    &type_not_for_event::LINT,
    &matcher_ignored::LINT,
    &matcher_expression::LINT,
    &matcher_permission_rule::LINT,
    &matcher_invalid_regex::LINT,
    &matcher_never_matches::LINT,
    &retired_tool_name::LINT,
    &if_on_non_tool_event::LINT,
    &if_never_matches::LINT,
    &if_misses_commands::LINT,
    &prompt_as_instruction::LINT,
    &worktree_hook_as_observer::LINT,
    &timeout_in_ms::LINT,
    &ignored_field::LINT,
    &once_ignored::LINT,
    &duplicate_handler::LINT,
    &hookgate_wiring::LINT,
    &hookgate_config::INVALID,
    &hookgate_config::UNKNOWN_KEY,
    &hookgate_config::OVER_CAP,
    &hookgate_config::EXAMPLE,
    &hookgate_config::GRAPH,
];

fn quote(text: &str) -> String {
    format!("`{}`", words::clipped(text, 80))
}

/// The tools that Claude Code has, or once had.
fn tools_ever() -> impl Iterator<Item = &'static str> {
    TOOLS.iter().copied().chain(RETIRED_TOOLS.iter().copied())
}

/// The matchers that their event does not ignore.
fn live_matchers<'a>(config: &'a HookConfig) -> impl Iterator<Item = &'a MatcherEntry<'a>> {
    config.matchers.iter().filter(|entry| entry.event.matched != Matched::Nothing)
}

/// Those that are not some other syntax altogether, which has a check of its own.
fn plain_matchers<'a>(config: &'a HookConfig) -> impl Iterator<Item = &'a MatcherEntry<'a>> {
    live_matchers(config).filter(|entry| !matcher::is_expression(entry.text) && !holds_rule(entry.text))
}

fn holds_rule(text: &str) -> bool {
    matcher::alternatives(text).iter().any(|(_, part)| dead_permission_rule(part).is_some())
}

/// The tool in `Bash(git *)`. `Task(Create|Update)` looks alike, but is a regular expression that works.
fn dead_permission_rule(text: &str) -> Option<&str> {
    let tool = matcher::permission_rule(text).filter(|tool| tools_ever().any(|known| known == *tool))?;
    let matcher = Matcher::new(text);
    let works = matches!(matcher, Matcher::Pattern(_)) && tools_ever().any(|known| matcher.matches(known));
    (!works).then_some(tool)
}
