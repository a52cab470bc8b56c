//! What tool responses and the client's own prompts say about agents.

use anyhow::{Result, ensure};
use serde_json::Value;
use serde_json::value::RawValue;

use super::bounds::Bound;
use crate::base::ids::{AgentId, CallId};
use crate::ledger::Spent;
use crate::rules::event::{AgentOutcome, Event, Launch, MOST_ITEMS, Notification, Report};

pub fn agent_outcome(response: &Value, agent_type: &str) -> AgentOutcome {
    launch(response).map_or_else(
        || {
            AgentOutcome::Finished(Report {
                agent: agent_id(response),
                agent_type: agent_type.to_owned(),
                text: text_of(response),
                ran_out_of_turns: response["turnLimit"].is_object(),
                spent: spent(response),
            })
        },
        AgentOutcome::Launched,
    )
}

/// Whether a command goes on in the background, as one does that outlasts its timeout. Inside a JSON string
/// the quotes would be escaped, so the command's own output cannot say this.
pub fn is_in_background(response: &RawValue) -> bool {
    response.get().contains(r#""backgroundTaskId":"#)
}

/// PostToolUse describes a launch in fields, PostToolBatch in the words that the model gets.
pub fn launch(response: &Value) -> Option<Launch> {
    if response["isAsync"] == true
        || response["status"].as_str().is_some_and(|status| status.ends_with("launched"))
    {
        return Some(Launch { agent: agent_id(response), spent: spent(response) });
    }
    let text = text_of(response);
    let rest = text.strip_prefix("Async agent launched")?;
    let id = rest.split_once("agentId:").and_then(|(_, rest)| rest.split_whitespace().next());
    Some(Launch { agent: name(id).map(AgentId), spent: None })
}

fn spent(response: &Value) -> Option<Spent> {
    let (tokens, model) = (response["totalTokens"].as_u64(), name(response["resolvedModel"].as_str()));
    let duration_ms = response["totalDurationMs"].as_u64().unwrap_or(0);
    (tokens.is_some() || model.is_some()).then(|| Spent {
        agent: agent_id(response),
        tokens: tokens.unwrap_or(0),
        duration_ms,
        model,
    })
}

fn agent_id(response: &Value) -> Option<AgentId> {
    name(response["agentId"].as_str()).map(AgentId)
}

/// What is too long to be an id or a name is not one.
fn name(text: Option<&str>) -> Option<String> {
    text.filter(|text| Bound::Name.holds(text)).map(str::to_owned)
}

/// The words in a response, which is a string, a list of content blocks, or an object around either.
fn text_of(response: &Value) -> String {
    match response {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => ["content", "text", "result", "output"]
            .iter()
            .find_map(|key| fields.get(*key))
            .map(text_of)
            .unwrap_or_default(),
        _ => String::new(),
    }
}

pub fn prompt_event(prompt: &str) -> Result<Event> {
    if !["<task-notification", "<agent-message"].iter().any(|frame| prompt.trim_start().starts_with(frame)) {
        return Ok(Event::Typed);
    }
    let notification = |text: &str| {
        let agent = AgentId(name(element(text, "task-id"))?);
        // The agent's own words come before the usage, and could imitate it.
        let figure = |tag| element(text.rsplit_once("<usage>")?.1, tag)?.parse().ok();
        let spent = |tokens| Spent {
            agent: Some(agent.clone()),
            tokens,
            duration_ms: figure("duration_ms").unwrap_or(0),
            model: None,
        };
        Some(Notification {
            spent: figure("subagent_tokens").map(spent),
            agent,
            call: name(element(text, "tool-use-id")).map(CallId),
            failed: element(text, "status").filter(|status| *status != "running")? == "failed",
        })
    };
    let frames = || prompt.split("<task-notification>").skip(1);
    ensure!(frames().count() <= MOST_ITEMS, "it has more notifications than the limit of {MOST_ITEMS} items");
    Ok(Event::Notified(frames().filter_map(notification).collect()))
}

fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    rest.split('<').next().map(str::trim)
}
