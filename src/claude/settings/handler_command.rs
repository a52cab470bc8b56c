//! Reading the calls in a handler's command, as far as both `lint` and the search for hookgate's own hook need.

use crate::shell::outline::{Call, Word};

/// The longest command or script that is parsed.
pub const MOST_BYTES: usize = 128 << 10;

/// What a shell is told to run.
pub enum ShellInput<'a> {
    Script(&'a Word),
    /// `sh -c TEXT`.
    Text(&'a Word),
}

fn is_wrapper(program: &str) -> bool {
    matches!(program, "exec" | "env" | "nohup" | "nice" | "time" | "timeout")
        || matches!(program, "npx" | "bunx")
}

/// The words from the program onwards, past `env`, `timeout`, `poetry run` and their kin.
pub fn unwrapped(mut words: &[Word]) -> &[Word] {
    loop {
        words = match words {
            [first, rest @ ..] if is_wrapper(first.file_name()) => past_settings(rest),
            [manager, verb, rest @ ..] if runs_in_environment(&manager.text, &verb.text) => rest,
            _ => return words,
        };
    }
}

fn runs_in_environment(manager: &str, verb: &str) -> bool {
    matches!((manager, verb), ("poetry" | "pipenv" | "pdm", "run") | ("pnpm" | "bundle", "exec"))
}

/// Past a wrapper's options, durations and assignments.
fn past_settings(mut words: &[Word]) -> &[Word] {
    while let [first, rest @ ..] = words {
        words = match first.text.as_str() {
            "-s" | "--signal" | "-u" | "--unset" => rest.get(1..).unwrap_or_default(),
            text if text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || text.contains('=') => rest,
            _ => break,
        };
    }
    words
}

pub fn is_shell(program: &str) -> bool {
    matches!(program, "sh" | "dash" | "bash" | "zsh" | "ksh")
}

/// What a shell with these arguments runs. `None` if it reads its stdin, or only checks the syntax.
pub fn shell_input(arguments: &[Word]) -> Option<ShellInput<'_>> {
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        match word.text.strip_prefix('-') {
            None => return Some(ShellInput::Script(word)),
            Some("-rcfile" | "-init-file") => _ = words.next(),
            Some(long) if long.starts_with('-') => {}
            Some(flags) if flags.contains('c') => return words.next().map(ShellInput::Text),
            Some(flags) if flags.contains(['s', 'n']) => return None,
            Some(flags) if flags.ends_with(['o', 'O']) => _ = words.next(),
            Some(_) => {}
        }
    }
    None
}

/// Whether the call is an `exit` whose status is not plainly 0.
pub fn may_exit_in_failure(call: &Call) -> bool {
    call.program() == "exit" && call.arguments().first().is_none_or(|status| status.text != "0")
}
