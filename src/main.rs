use std::ffi::OsString;
use std::process::ExitCode;

use hookgate::claude::{self, ClaudeCode, Hook};
use hookgate::sys::env::Env;

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    let env = Env::read(&ClaudeCode);
    // Building clap's command would cost a hook call more than all its other work.
    let answered = match args.as_slice() {
        [_] => claude::run_if_given_payload(&env),
        [_, name] => name.to_str().and_then(Hook::named).map(|hook| claude::run(hook, false, &env)),
        _ => None,
    };
    answered.unwrap_or_else(|| hookgate::cli::run(&env, args)).into()
}
