//! `hookgate allow RULE`: lets one call through that the rule would block.

use anyhow::Result;

use super::target;
use crate::base::exit::Exit;
use crate::base::words::is_same_name;
use crate::ledger::{Journal, LedgerEntry};
use crate::rules::{self, RuleId};
use crate::sys::env::Env;
use crate::sys::terminal::complain;

#[derive(clap::Args)]
pub struct Args {
    /// The rule that the block named, such as file-count or R1
    rule: String,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let built_in = rules::all().filter(|rule| rule.allowable).map(|rule| rule.id);
    let known =
        Vec::from_iter(built_in.chain(project.config.rules.iter().map(|rule| RuleId::of_users(&rule.name))));
    let Some(&rule) = known.iter().find(|rule| is_same_name(rule.name(), &args.rule)) else {
        let names = Vec::from_iter(known.iter().map(|rule| rule.name())).join(", ");
        complain(&format!("error: the rules that can be lifted for one call are {names}"));
        return Ok(Exit::Usage);
    };
    Journal::record(&project, env.now, vec![LedgerEntry::Granted(rule.into())])?;
    let what = if rule.name() == "gate" { "stop, push or step of a run" } else { "call" };
    let message = format!("The next {what} that {} would block is allowed, once.", rule);
    target::announce_override(&project, env, rule.name(), None, message);
    Ok(Exit::Done)
}
