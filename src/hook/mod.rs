//! The hook path between a client's payload and its reply: facts, rules, records and actions.

mod actions;
mod gather;
mod gating;
mod losses;
mod own_files;
mod request;
mod scratch;
mod settle;
mod watch;

use anyhow::Result;

pub use self::gather::Inquiry;
pub use self::request::{Arguments, Request};
use crate::rules::Decision;
use crate::sys::env::Env;

pub fn answer(request: Request, env: &Env) -> Result<(Inquiry, Decision)> {
    let mut inquiry = Inquiry::of(request, env)?;
    gating::run_due(&mut inquiry, env);
    let mut decision = settle::decide_and_record(&mut inquiry, env);
    actions::perform(&inquiry, &mut decision, env);
    settle::log(&inquiry.facts, &decision);
    Ok((inquiry, decision))
}
