use std::process::ExitCode;

use hookgate::env::Env;

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    hookgate::cli::run(&Env::read(), args).into()
}
