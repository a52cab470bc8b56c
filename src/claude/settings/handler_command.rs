//! Reading the calls in a handler's command, as far as both `lint` and the search for hookgate's own hook need.

use crate::shell;
use crate::shell::outline::{Call, Word};

/// The longest command or script that is parsed.
pub const MOST_BYTES: usize = 128 << 10;
/// How many wrappers around one program are seen through. Each costs a pass over the words.
const MOST_WRAPPERS: usize = 32;

/// What a shell is told to run.
pub enum ShellInput<'a> {
    Script(&'a Word),
    /// `sh -c TEXT`.
    Text(&'a Word),
}

/// The words from the program onwards, past `env`, `timeout`, `poetry run` and their kin.
pub fn unwrapped(words: &[Word]) -> &[Word] {
    let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
    let mut start = 0;
    for _ in 0..MOST_WRAPPERS {
        let rest = &texts[start..];
        let Some(skipped) = shell::wrapped_command(rest).or_else(|| command_in_environment(rest)) else {
            break;
        };
        start += skipped;
    }
    &words[start..]
}

/// The index at which the command begins, if a package manager runs one in the project's environment.
/// The shell analysis has these as package managers, and not as wrappers.
fn command_in_environment(words: &[&str]) -> Option<usize> {
    match words {
        ["poetry" | "pipenv" | "pdm", "run", ..] | ["pnpm" | "bundle", "exec", ..] => Some(2),
        _ => None,
    }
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
