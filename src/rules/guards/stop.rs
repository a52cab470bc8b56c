use super::timeout;
use crate::base::quoting::shell_word;
use crate::ledger::{SessionChange, Stops};
use crate::pipeline::run::{Owner, Run};
use crate::pipeline::state::Status;
use crate::rules::event::Event;
use crate::rules::guards::gate;
use crate::rules::tracking::turn;
use crate::rules::{Audience, Decision, Rule, RuleId, Severity, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("stop"),
    doc: "\
No stopping half-way through a run.

Stop is blocked until the run is completed, abandoned, halted or waiting for a person. It is allowed while
subagents still run, and once the run has used up its `timeout_pipeline`.

After three blocks without the run advancing, hookgate lets go and tells the user. From then on, and
after an interrupt, Stop stays allowed until the run advances, so a question in mid-run is simply
answered. A prompt that is typed before the last turn has stopped counts as an interrupt. Where nothing
can be counted, the second Stop of a turn (`stop_hook_active`) is allowed.",
    switchable: true,
    in_force: |run, _| run.state.status != Status::AwaitingHuman && run.halt.is_none(),
    forbids: Some(|_, _| "stopping half-way".to_owned()),
    check,
    ..Rule::DEFAULT
};

const MOST_BLOCKS: u32 = 3;
const FORGE_ADVICE: &str = "Go on with the pipeline: mcp__forge-state__pipeline_next_action gives the next step. \
    If the user wants it ended, call mcp__forge-state__abandon.";

fn check(situation: &Situation, out: &mut Decision) {
    // A failing gate keeps its own count, and its last failure halts the run.
    let is_gates_turn = out.verdicts.iter().any(|verdict| {
        let has_let_go = verdict.audience == Audience::User && verdict.severity == Severity::Warning;
        verdict.rule == gate::RULE.id && (verdict.blocks() || has_let_go)
    });
    let is_giving_up = matches!(situation.facts.event, Event::Stop { .. })
        && !situation.waits_for_agents()
        && !is_gates_turn;
    if !is_giving_up && !is_interrupt(situation) {
        return;
    }
    for run in situation.runs_under(&RULE) {
        if is_giving_up && timeout::is_up(situation, run) {
            let_go_out_of_time(run, situation, out);
            continue;
        }
        let stops = stops_so_far(situation, run);
        if stops.released {
            continue;
        }
        let stops =
            if is_giving_up { answer(stops, run, situation, out) } else { Stops { released: true, ..stops } };
        out.record(SessionChange::Stops(run.id.clone(), stops));
    }
}

/// Holds the agent or lets it go, and gives the new count.
fn answer(stops: Stops, run: &Run, situation: &Situation, out: &mut Decision) -> Stops {
    let cannot_count = !situation.facts.recording;
    let released = stops.blocks >= MOST_BLOCKS || (cannot_count && situation.facts.caller.was_sent_back);
    if released {
        let_go(run, out);
    } else {
        hold(run, out);
    }
    Stops { blocks: stops.blocks + 1, released, ..stops }
}

fn is_interrupt(situation: &Situation) -> bool {
    match &situation.facts.event {
        Event::Interrupt { .. } => true,
        // A subagent's call is also cut short when its parent stops it.
        Event::ToolFailed(_, failure) => failure.is_interrupt && situation.facts.caller.agent.is_none(),
        _ => turn::follows_interrupt(situation),
    }
}

pub fn is_released(situation: &Situation, run: &Run) -> bool {
    stops_so_far(situation, run).released
}

/// The count since the run last advanced.
fn stops_so_far(situation: &Situation, run: &Run) -> Stops {
    let progress = run.state.progress();
    let mut counts = situation.session.iter().flat_map(|session| &session.stops);
    let current = counts.find(|(id, stops)| *id == run.id && stops.progress == progress);
    current.map_or(Stops { progress, ..Stops::default() }, |(_, stops)| *stops)
}

fn hold(run: &Run, out: &mut Decision) {
    let advice = match run.owner {
        Owner::ClaudeForge => FORGE_ADVICE.to_owned(),
        Owner::Hookgate => format!(
            "Run `hookgate next --json --workspace {}` and do what it says. If the run cannot go on, tell the \
             user why; they can pause or abandon it.",
            shell_word(&run.name())
        ),
    };
    out.block(format!("stop: the run {}", position(run))).about(run).advise(advice);
}

fn let_go(run: &Run, out: &mut Decision) {
    out.warn_user(format!("Stop allowed, because the run is not advancing: {}", position(run)))
        .about(run)
        .advise("Ask Claude to continue it, or end it with: ! hookgate abandon");
}

fn let_go_out_of_time(run: &Run, situation: &Situation, out: &mut Decision) {
    out.warn_user(format!("Stop allowed, because the run's time is up: {}", position(run)))
        .about(run)
        .advise("To give it a fresh budget, type: ! hookgate resume")
        .once_per((&run.id, situation.ledger.resumptions(&run.id)));
}

fn position(run: &Run) -> String {
    format!("{} is still active ({}, {})", run.name(), run.state.current_phase, run.state.status)
}
