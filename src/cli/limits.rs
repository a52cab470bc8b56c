//! `hookgate limits`: each limit's value and where it came from, or what a plan's values would become.

use anyhow::Result;
use serde_json::{Value, json};

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::base::words::unknown;
use crate::config::{Limit, Limits, Source};
use crate::pipeline::discovery;
use crate::sys::env::Env;
use crate::sys::terminal::{say, say_json, warn};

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
        if let Some(warning) = limits.set(limit, wanted, Source::Argument) {
            warn(&warning);
        }
    }
    if args.json {
        say_json(&Value::from_iter(Limit::ALL.map(|limit| (limit.key(), as_json(limit, &limits)))))?;
    } else {
        print_table(&limits);
    }
    Ok(Exit::Done)
}

fn as_json(limit: Limit, limits: &Limits) -> Value {
    let value = limits.get(limit);
    let source = limits.source(limit);
    json!({"value": value, "source": source, "default": limit.default(), "cap": limit.cap()})
}

fn print_table(limits: &Limits) {
    say(&format!("{:<24}{:>6}{:>6}  from", "limit", "value", "cap"));
    for limit in Limit::ALL {
        let value = limits.get(limit);
        let source = limits.source(limit);
        say(&format!("{:<24}{value:>6}{:>6}  {source}", limit.key(), limit.cap()));
    }
}
