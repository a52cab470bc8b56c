//! All that is particular to Claude Code: its payloads, replies, protocol, settings and names.

mod bounds;
pub(crate) mod host;
pub mod payload;
pub mod protocol;
mod reply;
mod response;
pub mod settings;
mod tool_input;

use std::io::{IsTerminal, Read};
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result};

use self::bounds::MAX_PAYLOAD_BYTES;
pub use self::host::ClaudeCode;
use self::payload::Payload;
use self::reply::Reply;
use self::tool_input::RawArguments;
use crate::base::exit::Exit;
use crate::formats::{json, text};
use crate::hook::{self, HookRequest};
use crate::rules::Caller;
use crate::rules::event::Event;
use crate::sys::env::Env;
use crate::sys::files;

/// Untouched pages cost nothing, and most payloads then arrive in one read.
const READ_BUFFER_BYTES: usize = 120 << 10;

/// The subcommand. It names the event only for payloads that do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    PreTool,
    PostAgent,
    PostBash,
    Stop,
    Any,
}

impl Hook {
    /// Whether this is the subcommand to wire to `event`.
    pub fn is_for(self, event: &str) -> bool {
        match self {
            Self::PreTool => event == "PreToolUse",
            Self::PostAgent => ["SubagentStop", "PostToolUse"].contains(&event),
            Self::PostBash => event.starts_with("PostToolUse"),
            Self::Stop => ["Stop", "SubagentStop"].contains(&event),
            Self::Any => true,
        }
    }

    pub fn named(subcommand: &str) -> Option<Self> {
        Some(match subcommand {
            "pre-tool" => Self::PreTool,
            "post-agent" => Self::PostAgent,
            "post-bash" => Self::PostBash,
            "stop" => Self::Stop,
            "hook" => Self::Any,
            _ => return None,
        })
    }
}

/// Answers the payload on stdin. Whatever goes wrong, the call is allowed and the user is told.
pub fn run(hook: Hook, dry_run: bool, env: &Env) -> Exit {
    fail_open(|| answer(&read_payload()?, hook, dry_run, env)).send()
}

/// For hookgate with no arguments, which is how a client that drops a handler's `args` calls it.
/// `None` if there is nothing on stdin, as when a person types it.
pub fn run_if_given_payload(env: &Env) -> Option<Exit> {
    if std::io::stdin().is_terminal() {
        return None;
    }
    match read_payload() {
        Ok(payload) if text::is_blank(&payload) => None,
        payload => Some(fail_open(|| answer(&payload?, Hook::Any, false, env)).send()),
    }
}

fn fail_open(answer: impl FnOnce() -> Result<Reply>) -> Reply {
    match panic::catch_unwind(AssertUnwindSafe(answer)) {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => Reply::unchecked(&format!("{error:#}")),
        Err(_) => Reply::unchecked("it hit an internal error, which is a bug in hookgate"),
    }
}

fn answer(payload: &str, hook: Hook, dry_run: bool, env: &Env) -> Result<Reply> {
    let (event_name, request) = request_of(payload, hook, dry_run, env)?;
    let (call, decision) = hook::answer(request, env)?;
    let reply = Reply::to(&event_name, &call, &decision);
    // The process is about to end, and freeing would only touch more memory.
    std::mem::forget((call, decision));
    Ok(reply)
}

/// The event's name as Claude Code spells it, and what the payload asks.
pub fn request_of<'a>(
    text: &'a str,
    hook: Hook,
    dry_run: bool,
    env: &Env,
) -> Result<(String, HookRequest<'a>)> {
    const UNUSABLE: &str = "the payload on stdin cannot be used";
    let payload = Payload::parse(text).context(UNUSABLE)?;
    let event_name = payload.event_name(hook).context(UNUSABLE)?.to_owned();
    let session = payload.session();
    let agent = payload.agent_id.clone();
    let agent_type = payload.agent_type.clone().filter(|name| !name.is_empty());
    let cwd = payload.cwd();
    let was_sent_back = payload.stop_hook_active == Some(true);
    let event = payload.into_event(hook).context(UNUSABLE)?;
    let caller = Caller {
        session,
        agent,
        agent_type,
        process: env.client.process_id(env),
        was_sent_back,
        is_listening: is_heard(&event),
        interrupt_ends_all: host::is_embedded(env),
    };
    let request = HookRequest { event, caller, cwd, dry_run, arguments: Some(Box::new(RawArguments(text))) };
    Ok((event_name, request))
}

/// Whether Claude Code shows anyone what a hook says at this event, short of a block.
fn is_heard(event: &Event) -> bool {
    event.call().is_some()
        || matches!(event, Event::Stop { .. } | Event::SessionStart(_) | Event::Typed | Event::Notified(_))
}

pub fn read_payload() -> Result<String> {
    let mut bytes = Vec::with_capacity(READ_BUFFER_BYTES);
    std::io::stdin().take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut bytes).context("cannot read stdin")?;
    files::check_size(bytes.len() as u64, MAX_PAYLOAD_BYTES).context("the payload on stdin")?;
    json::replace_lone_surrogates(&mut bytes);
    String::from_utf8(bytes).ok().context("the payload is not UTF-8 text")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_allows_the_call_and_tells_the_user() {
        let reply = fail_open(|| panic!("a bug"));
        assert_eq!(reply.exit, Exit::Done);
        assert!(reply.stdout.contains("systemMessage") && reply.stdout.contains("internal error"));
    }
}
