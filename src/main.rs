use std::ffi::OsString;
use std::process::ExitCode;

use hookgate::env::Env;
use hookgate::hook::{self, Hook};

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    let env = Env::read();
    // Building clap's command would cost a hook call more than all its other work.
    let exit = match args.get(1).and_then(|name| Hook::named(name.to_str()?)) {
        Some(hook) if args.len() == 2 => hook::run(hook, false, &env),
        _ => hookgate::cli::run(&env, args),
    };
    exit.into()
}
