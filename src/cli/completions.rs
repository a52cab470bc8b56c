//! `hookgate completions`: the script that teaches a shell hookgate's commands.

use anyhow::Result;
use clap_complete::Shell;

use crate::base::exit::Exit;
use crate::claude::settings::wiring::PROGRAM;
use crate::sys::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(args: &Args) -> Result<Exit> {
    // Written straight to stdout, the script would end in a panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::command(), PROGRAM, &mut script);
    say(String::from_utf8(script)?.trim_end());
    Ok(Exit::Done)
}
