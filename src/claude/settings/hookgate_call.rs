//! The one recogniser of a handler that calls hookgate. `init`, `uninstall`, self-protection, `doctor` and
//! `lint` all ask it, so a hook that one of them accepts is known to the others.

use std::collections::VecDeque;

use super::handler_command::{self, MOST_BYTES, ShellInput};
use super::wiring::PROGRAM;
use crate::claude::Hook;
use crate::formats::tree::Node;
use crate::shell::outline::{Call, Outline, Word};

/// How many `sh -c` strings of one handler are looked into.
const MOST_SHELL_STRINGS: usize = 64;

/// How the notice's JSON begins. The rest may differ between releases.
const NOTICE_START: &str = "{\"systemMessage\":";

/// A call of hookgate in a handler's own command. Scripts that the command runs are not read.
pub struct HookgateCall {
    /// hookgate's name or path, without quotes. A variable reads `${NAME}`, here and in the arguments.
    pub program: String,
    pub arguments: Vec<String>,
    /// Whether the command runs nothing else, apart from wrappers and the test that hookgate is installed.
    pub is_alone: bool,
    /// Whether something such as `|| true` or a pipe keeps its exit status from the client.
    pub is_status_lost: bool,
}

impl HookgateCall {
    /// The handler's call of hookgate. Of several, the first that is one of hookgate's hooks.
    pub fn of_handler(handler: &Node) -> Option<Self> {
        let mut found = Vec::new();
        let mut pending = VecDeque::from([calls_of(handler)]);
        let mut shell_strings = 0;
        while let Some(calls) = pending.pop_front() {
            let is_nested = shell_strings > 0;
            for (index, call) in calls.iter().enumerate() {
                found.extend(Self::at(&calls, index, is_nested));
                if let Some(text) = shell_string(call)
                    && shell_strings < MOST_SHELL_STRINGS
                {
                    shell_strings += 1;
                    pending.push_back(calls_in(text));
                }
            }
        }
        found.into_iter().min_by_key(|call| call.hook().is_none())
    }

    /// Its subcommand. With none, hookgate acts as `hookgate hook`.
    pub fn subcommand(&self) -> &str {
        self.arguments.first().map_or("hook", String::as_str)
    }

    /// The hook that it runs. `None` for another subcommand, such as `status`.
    pub fn hook(&self) -> Option<Hook> {
        Hook::named(self.subcommand())
    }

    /// `calls[index]`, if it runs hookgate. `is_nested` says that the calls are those of an `sh -c` string.
    fn at(calls: &[Call], index: usize, is_nested: bool) -> Option<Self> {
        let call = &calls[index];
        let (program, arguments) = handler_command::unwrapped(&call.words).split_first()?;
        if program.file_name() != PROGRAM {
            return None;
        }
        let earlier = &calls[..index];
        let later = &calls[index + 1..];
        let is_preparation = match earlier {
            [lookup, exit] if looked_up_program(lookup).is_some() => is_quiet_exit(exit),
            // Such as the substitution in `"$(git rev-parse --show-toplevel)"/hookgate`.
            _ => earlier.iter().all(|other| program.span.contains(&other.span().start)),
        };
        Some(Self {
            program: program.text.clone(),
            arguments: arguments.iter().map(|word| word.text.clone()).collect(),
            is_alone: is_preparation && later.is_empty() && !is_nested,
            is_status_lost: call.context.is_tested && !later.iter().any(handler_command::may_exit_in_failure),
        })
    }
}

/// The program that the handler looks for, if all that it does is tell a person that hookgate is missing.
pub fn program_of_notice(handler: &Node) -> Option<String> {
    let [lookup, echo] = &calls_of(handler)[..] else { return None };
    let program = looked_up_program(lookup)?;
    let is_notice = matches!(texts(echo)[..], ["echo", message] if message.starts_with(NOTICE_START));
    is_notice.then(|| program.text.clone())
}

/// The calls in a handler's command. One in exec form has a single call.
fn calls_of(handler: &Node) -> Vec<Call> {
    let Some(command) = handler.get_str("command") else { return Vec::new() };
    let Some(args) = handler.get("args").filter(|args| args.is_list()) else { return calls_in(command) };
    let texts = std::iter::once(command.to_owned()).chain(args.items().iter().filter_map(Node::text));
    let words = texts.map(|text| Word { text, ..Word::default() }).collect();
    vec![Call { words, context: Default::default() }]
}

/// The calls in shell text. Text that does not name hookgate is not worth parsing.
fn calls_in(text: &str) -> Vec<Call> {
    if text.len() <= MOST_BYTES && text.contains(PROGRAM) { Outline::of(text).calls } else { Vec::new() }
}

/// The text in `sh -c TEXT`.
fn shell_string(call: &Call) -> Option<&str> {
    let (program, arguments) = handler_command::unwrapped(&call.words).split_first()?;
    match handler_command::shell_input(arguments)? {
        ShellInput::Text(word) if handler_command::is_shell(program.file_name()) => Some(&word.text),
        _ => None,
    }
}

/// The last word of `command -v hookgate`.
fn looked_up_program(call: &Call) -> Option<&Word> {
    let is_lookup = matches!(texts(call)[..], ["command", "-v", _]);
    call.words.last().filter(|program| is_lookup && program.file_name() == PROGRAM)
}

fn is_quiet_exit(call: &Call) -> bool {
    texts(call) == ["exit", "0"]
}

fn texts(call: &Call) -> Vec<&str> {
    call.words.iter().map(|word| word.text.as_str()).collect()
}
