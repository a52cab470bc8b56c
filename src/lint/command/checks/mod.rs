//! The checks on commands and the scripts that they run.

mod async_cannot_block;
mod bashism;
mod exec_form_misuse;
mod exit_1_to_block;
mod file_path_taken_as_relative;
mod machine_specific_path;
mod made_up_variable;
mod output_goes_nowhere;
mod plugin_root_outside_plugin;
mod relative_script_path;
mod script_crlf;
mod script_missing;
mod script_not_executable;
mod shell_syntax;
mod single_quoted_variable;
mod stop_without_loop_guard;
mod too_large_to_check;
mod unfilled_placeholder;
mod unquoted_path_variable;
mod wrong_output_field;
mod wrong_payload_field;

use super::code::Code;
use super::commands;
use crate::claude::protocol::Event;
use crate::lint::{HookConfig, Lint};

pub static LINTS: &[&Lint] = &[
    &shell_syntax::LINT,
    &bashism::LINT,
    &made_up_variable::LINT,
    &plugin_root_outside_plugin::LINT,
    &unquoted_path_variable::LINT,
    &single_quoted_variable::LINT,
    &exec_form_misuse::LINT,
    &script_missing::LINT,
    &script_not_executable::LINT,
    &script_crlf::LINT,
    &relative_script_path::LINT,
    &machine_specific_path::LINT,
    &unfilled_placeholder::LINT,
    &async_cannot_block::LINT,
    &exit_1_to_block::LINT,
    &stop_without_loop_guard::LINT,
    &output_goes_nowhere::LINT,
    &wrong_payload_field::LINT,
    &wrong_output_field::LINT,
    &file_path_taken_as_relative::LINT,
    &too_large_to_check::LINT,
];

/// The events that some code may be written for, `own` first. A script can serve several.
fn events_served(config: &HookConfig, code: &Code, own: Event) -> Vec<Event> {
    let mut events = vec![own];
    if code.text.contains("hook_event_name") || (code.is_script() && code.text.contains("case \"$1\"")) {
        events.extend(Event::all());
    } else if code.is_script() {
        let sharing = commands(config)
            .filter(|(_, command)| command.code.iter().any(|other| other.source.path == code.source.path));
        events.extend(sharing.filter_map(|(handler, _)| handler.event));
    }
    events
}
