//! The hook path between a client's payload and its reply: facts, rules, records and actions.

mod actions;
mod call;
mod disk_probe;
mod examples;
mod gating;
mod listing;
mod losses;
mod request;
mod rule_watch;
mod settle;
mod watch;

use anyhow::Result;

pub use self::call::HookCall;
pub use self::examples::wrong_examples;
pub use self::request::{Arguments, HookRequest, ToolRead};
use crate::rules::Decision;
use crate::sys::env::Env;

/// Decides on a request, records what was learnt, and does what the rules ask for.
pub fn answer<'a>(request: HookRequest<'a>, env: &'a Env) -> Result<(HookCall<'a>, Decision)> {
    let mut call = HookCall::new(request, env)?;
    let mut decision = call.decide();
    if let Some(request) = decision.gate_request.take() {
        gating::run(request, &call.probe());
        decision = call.decide();
    }
    let mut decision = settle::record(decision, &mut call);
    actions::perform(&call, &mut decision);
    settle::log(&call.facts, &decision);
    Ok((call, decision))
}
