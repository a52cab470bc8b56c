//! `hookgate limits`: each limit's value and where it came from, or what a plan's values would become.

use anyhow::Result;
use serde_json::{Map, json};

use super::Exit;
use super::target::{self, Workspace};
use crate::config::{Limit, Source};
use crate::env::Env;
use crate::pipeline::discovery;
use crate::terminal::{say, say_json, warn};
use crate::words::unknown;

#[derive(clap::Args)]
pub struct Args {
    /// Values to check against the hard caps. Nothing is stored.
    #[arg(value_name = "KEY=VALUE", value_parser = assignment)]
    values: Vec<(Limit, u64)>,
    #[command(flatten)]
    run: Workspace,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn assignment(text: &str) -> Result<(Limit, u64), String> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    let limit = Limit::named(&key.trim().to_lowercase())
        .ok_or_else(|| unknown("limit", key, Limit::ALL.map(Limit::key)))?;
    Ok((limit, value.trim().parse().map_err(|_| "the value must be a whole number, not negative")?))
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let mut limits = match discovery::chosen(&project, args.run.workspace.as_deref(), env.now) {
        Ok(run) => run.limits(&project.config),
        Err(error) if args.run.workspace.is_some() => return Err(error),
        Err(_) => project.config.limits,
    };
    for &(limit, wanted) in &args.values {
        limits.set(limit, wanted, Source::Argument).inspect(|warning| warn(warning));
    }
    if args.json {
        let row = |limit: Limit| {
            let (value, source) = (limits.get(limit), limits.source(limit));
            (
                limit.key().to_owned(),
                json!({"value": value, "source": source, "default": limit.default(), "cap": limit.cap()}),
            )
        };
        say_json(&Map::from_iter(Limit::ALL.map(row)))?;
        return Ok(Exit::Done);
    }
    say(&format!("{:<24}{:>6}{:>6}  from", "limit", "value", "cap"));
    for limit in Limit::ALL {
        say(&format!(
            "{:<24}{:>6}{:>6}  {}",
            limit.key(),
            limits.get(limit),
            limit.cap(),
            limits.source(limit)
        ));
    }
    Ok(Exit::Done)
}
