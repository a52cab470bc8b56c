//! `hookgate patterns`: what reviews keep finding, most frequent first.

use std::cmp::Reverse;

use anyhow::Result;

use super::target;
use crate::base::exit::Exit;
use crate::pipeline::patterns::{self, Pattern};
use crate::sys::env::Env;
use crate::sys::terminal::{one_line, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let mut found = patterns::read(&project.root.path.join(&project.config.specs_dir))?.patterns;
    found.sort_by_key(|pattern| Reverse(pattern.frequency));
    if args.json {
        say_json(&found)?;
    } else if found.is_empty() {
        say("No review has had findings yet.");
    } else {
        for Pattern { frequency, severity, category, pattern, .. } in &found {
            say(&one_line(&format!("{frequency:>4}x {severity:<8} {category:<17} {pattern}")));
        }
    }
    Ok(Exit::Done)
}
