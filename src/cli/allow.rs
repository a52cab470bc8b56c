//! `hookgate allow RULE`: lets one call through that the rule would block.

use anyhow::Result;

use super::target;
use crate::base::exit::Exit;
use crate::ledger::{Journal, LedgerEntry};
use crate::rules::{self, RuleId};
use crate::sys::env::Env;

#[derive(clap::Args)]
pub struct Args {
    /// The rule that the block named, such as file-count or R1
    #[arg(value_parser = allowable)]
    rule: RuleId,
}

fn allowable(name: &str) -> Result<RuleId, String> {
    rules::named(name).filter(|rule| rule.allowable).map(|rule| rule.id).ok_or_else(|| {
        let names: Vec<_> = rules::all().filter(|rule| rule.allowable).map(|rule| rule.id.name()).collect();
        format!("the rules that can be lifted for one call are {}", names.join(", "))
    })
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    Journal::record(&project, env.now, vec![LedgerEntry::Granted(args.rule.into())])?;
    let what = if args.rule.name() == "gate" { "stop, push or step of a run" } else { "call" };
    let message = format!("The next {what} that {} would block is allowed, once.", args.rule);
    target::announce_override(&project, env, args.rule.name(), None, message);
    Ok(Exit::Done)
}
