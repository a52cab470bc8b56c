//! The shell lines by which handlers call hookgate.
//!
//! A line looks for the program before it runs it. Where a client starts a missing program itself, it shows an
//! error at every call, or denies the call.

use serde_json::json;

use crate::base::quoting::shell_word;

/// The notice. It stands between single quotes, and so can hold none.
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

/// The line that does `job` with the hookgate at `program`.
pub fn of(job: Job, program: &str) -> String {
    let program = shell_word(program);
    let if_missing = format!("command -v {program} >/dev/null ||");
    match job {
        Job::Hook(subcommand) => format!("{if_missing} exit 0; exec {program} {subcommand}"),
        Job::Notice => format!("{if_missing} echo '{}'", json!({"systemMessage": HOW_TO_INSTALL})),
    }
}
