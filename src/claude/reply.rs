//! The one place that prints a hook's reply.

use std::io::Write;

use serde::Serialize;

use crate::base::exit::Exit;
use crate::base::words;
use crate::hook::HookCall;
use crate::pipeline::run::Run;
use crate::rules::event::Event;
use crate::rules::{Audience, Decision, Severity, Verdict};
use crate::sys::terminal;

/// Past 10,000 characters, Claude Code puts context in a file and shows only a preview.
const MOST_CONTEXT: usize = 9_500;

pub struct Reply {
    pub exit: Exit,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct ReplyJson<'a> {
    #[serde(rename = "continue", skip_serializing_if = "Option::is_none")]
    goes_on: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop_reason: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    system_message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<EventOutput<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EventOutput<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "String::is_empty")]
    additional_context: String,
    /// Only ever `ask`, since hookgate grants no permission.
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    permission_decision_reason: String,
}

impl Reply {
    pub fn to(event_name: &str, call: &HookCall, decision: &Decision) -> Self {
        let output = ReplyJson::of(event_name, call, decision);
        // With a blank stdout, Claude Code drops a Stop block whose text says "No such file".
        let needs_json = !output.is_empty() || (decision.blocks() && ends_a_turn(&call.facts.event));
        let stdout = if needs_json { output.json() } else { String::new() };
        if decision.blocks() {
            return Self { exit: Exit::Refused, stdout, stderr: said(decision, Verdict::blocks) };
        }
        let mut stderr = said(decision, |_| true);
        if call.facts.manual && decision.verdicts.iter().all(is_remark) {
            stderr = format!("{stderr}\n{}", why_allowed(call));
        }
        Self { exit: Exit::Done, stdout, stderr }
    }

    /// Allows a call that could not be judged.
    pub fn unchecked(why: &str) -> Self {
        let text = format!(
            "[Guard] ⚠ hookgate allowed this call unchecked: {}",
            terminal::one_line(&words::clipped(why, 500))
        );
        Self {
            exit: Exit::Done,
            stdout: ReplyJson { system_message: text.clone(), ..ReplyJson::default() }.json(),
            stderr: text,
        }
    }

    /// A closed stream changes nothing: the exit status carries the verdict.
    pub fn send(self) -> Exit {
        if !self.stdout.is_empty() {
            std::io::stdout().write_all((self.stdout + "\n").as_bytes()).ok();
        }
        if !self.stderr.trim().is_empty() {
            std::io::stderr().write_all(format!("{}\n", self.stderr.trim()).as_bytes()).ok();
        }
        self.exit
    }
}

impl<'a> ReplyJson<'a> {
    fn of(event_name: &'a str, call: &HookCall, decision: &Decision) -> Self {
        let facts = &call.facts;
        // Context given at the end of a turn would make the turn go on, which only a relayed warning may do.
        let context = said(decision, |verdict| {
            let is_for_model = is_remark(verdict) && verdict.audience != Audience::User;
            is_for_model && (verdict.is_relayed || !ends_a_turn(&facts.event))
        });
        let question = said(decision, |verdict| verdict.severity == Severity::Ask);
        let is_read = facts.caller.is_listening || facts.manual;
        let forced_stop = decision.verdicts.iter().find(|verdict| verdict.ends_turn && verdict.blocks());
        Self {
            goes_on: forced_stop.map(|_| false),
            stop_reason: forced_stop.map(|verdict| terminal::printable(&verdict.text()).into_owned()),
            system_message: said(decision, |verdict| {
                is_read && is_remark(verdict) && verdict.audience != Audience::Model
            }),
            hook_specific_output: (!context.is_empty() || !question.is_empty()).then(|| EventOutput {
                hook_event_name: event_name,
                additional_context: words::clipped(&context, MOST_CONTEXT),
                permission_decision: (!question.is_empty()).then_some("ask"),
                permission_decision_reason: question,
            }),
        }
    }

    fn is_empty(&self) -> bool {
        self.goes_on.is_none() && self.system_message.is_empty() && self.hook_specific_output.is_none()
    }

    fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// Whether it leaves the call to go ahead.
fn is_remark(verdict: &Verdict) -> bool {
    !matches!(verdict.severity, Severity::Block | Severity::Ask)
}

fn ends_a_turn(event: &Event) -> bool {
    matches!(event, Event::Stop { .. } | Event::AgentStop(..))
}

/// The texts of the verdicts that are `wanted`.
fn said(decision: &Decision, wanted: impl Fn(&Verdict) -> bool) -> String {
    let verdicts = decision.verdicts.iter().filter(|verdict| wanted(verdict));
    terminal::printable(&verdicts.map(Verdict::text).collect::<Vec<_>>().join("\n")).into_owned()
}

fn why_allowed(call: &HookCall) -> String {
    let describe = |run: &Run| format!("{} ({}, {})", run.name(), run.state.current_phase, run.state.status);
    let runs = call.inspect(|situation| words::some_of(situation.all_runs().map(describe), 5));
    let project = &call.facts.project;
    let why = match call.facts.runs.unfinished.len() {
        _ if !runs.is_empty() => format!("no rule of {runs} forbids it"),
        _ if project.config.has_rules_on() => "no rule forbids it".to_owned(),
        0 => format!(
            "there is no unfinished run in {}",
            project.root.path.join(&project.config.specs_dir).display()
        ),
        _ => "every unfinished run is stale or paused (see `hookgate status`)".to_owned(),
    };
    terminal::one_line(&format!("hookgate: allowed: {why}. A manual check records nothing.")).into_owned()
}
