//! `hookgate uninstall`: undoes `init`.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Exit;
use super::init::Target;
use crate::env::Env;
use crate::settings::{self, merge};
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, env: &Env) -> Result<Exit> {
    let file = args.target.scope().file(env)?;
    let Some(rest) = settings::edit(&file, merge::uninstall)? else {
        say(&format!("hookgate has no hooks in {}.", file.display()));
        return Ok(Exit::Done);
    };
    if rest == merge::NO_SETTINGS && !file.is_symlink() {
        tidy_away(&file);
    }
    say(&format!("Removed hookgate's hooks from {}.", file.display()));
    Ok(Exit::Done)
}

/// Removes a file that holds no setting, and its folder if that is then empty. Neither does harm by staying.
fn tidy_away(file: &Path) {
    fs::remove_file(file).ok();
    if let Some(folder) = file.parent() {
        fs::remove_dir(folder).ok();
    }
}
