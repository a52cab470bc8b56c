//! The shell lines by which handlers call hookgate, and reading them back.
//!
//! A line looks for the program before it runs it. Where a client starts a missing program itself, it shows an
//! error at every call, or denies the call.

use serde_json::json;

use super::wiring::PROGRAM;
use crate::base::quoting::shell_word;
use crate::claude::Hook;

const LOOK: &str = "command -v ";
const IF_MISSING: &str = " >/dev/null || ";
const SKIP_OR_RUN: &str = "exit 0; exec ";
const SAY: &str = "echo '{\"systemMessage\":";

/// It stands between single quotes, and so can hold none.
const HOW_TO_INSTALL: &str = "hookgate is set up here but is not installed, so its guards are off and nothing is \
    blocked. To install it, run `make install` in a clone of hookgate, and put ~/.cargo/bin on your PATH.";

/// What a handler of hookgate's does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Runs the hook with this subcommand.
    Hook(&'static str),
    /// Tells a person who does not have the program how to get it.
    Notice,
}

pub fn of(job: Job, program: &str) -> String {
    let program = shell_word(program);
    let rest = match job {
        Job::Hook(subcommand) => format!("{SKIP_OR_RUN}{program} {subcommand}"),
        Job::Notice => format!("{SAY}{}}}'", json!(HOW_TO_INSTALL)),
    };
    format!("{LOOK}{program}{IF_MISSING}{rest}")
}

/// The program that `line` is about, if the line holds no work of the user's own.
pub fn own_program(line: &str) -> Option<String> {
    let line = line.trim();
    let Some((program, rest)) = line.strip_prefix(LOOK).and_then(|rest| rest.split_once(IF_MISSING)) else {
        return plain_call(line);
    };
    match rest.strip_prefix(SKIP_OR_RUN) {
        Some(call) => plain_call(call),
        None => unquoted(program).filter(|program| is_hookgate(program) && is_notice(rest)),
    }
}

pub fn is_hookgate(program: &str) -> bool {
    program.rsplit('/').next() == Some(PROGRAM)
}

/// In any wording, since that may differ between releases.
fn is_notice(command: &str) -> bool {
    let message = command.strip_prefix(SAY).and_then(|rest| rest.strip_suffix("}'"));
    message.is_some_and(|message| !message.contains('\''))
}

/// The program of a line that is hookgate and one of its hooks, or hookgate alone.
fn plain_call(line: &str) -> Option<String> {
    let program = match line.rsplit_once([' ', '\t']) {
        Some((program, subcommand)) if Hook::named(subcommand).is_some() => program.trim_end(),
        _ => line,
    };
    unquoted(program).filter(|program| is_hookgate(program))
}

/// `None` unless a shell would take `text` for one word.
fn unquoted(text: &str) -> Option<String> {
    let mut word = String::new();
    let mut open_quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (None, '"' | '\'') => open_quote = Some(character),
            (None, '\\') => word.push(characters.next()?),
            (None, ' ' | '\t' | '\n' | ';' | '&' | '|') => return None,
            (Some(quote), _) if quote == character => open_quote = None,
            _ => word.push(character),
        }
    }
    open_quote.is_none().then_some(word)
}
