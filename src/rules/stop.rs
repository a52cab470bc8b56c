use super::event::Event;
use super::{Case, Decision, Level, Rule, RuleId, timeout, turn};
use crate::base::quoting::shell_word;
use crate::ledger::{SessionChange, Stops};
use crate::pipeline::run::{Owner, Run};
use crate::pipeline::state::Status;

pub const RULE: Rule = Rule {
    id: RuleId::Stop,
    name: "stop",
    doc: "\
No stopping half-way through a run.

Stop is blocked until the run is completed, abandoned, halted or waiting for a person. It is allowed while
subagents still run, and once the run has used up its `timeout_pipeline`.

After three blocks without the run advancing, hookgate lets go and tells the user. From then on, and
after an interrupt, Stop stays allowed until the run advances, so a question in mid-run is simply
answered. A prompt that is typed before the last turn has stopped counts as an interrupt. Where nothing
can be counted, the second Stop of a turn (`stop_hook_active`) is allowed.",
    switchable: true,
    allowable: false,
    check,
};

const MOST_BLOCKS: u32 = 3;
const FORGE_ADVICE: &str = "Go on with the pipeline: mcp__forge-state__pipeline_next_action gives the next step. \
    If the user wants it ended, call mcp__forge-state__abandon.";

fn check(case: &Case, out: &mut Decision) {
    // A failing gate keeps its own count, and its last failure halts the run.
    let is_gates_turn =
        out.verdicts.iter().any(|verdict| verdict.rule == RuleId::Gate && verdict.level != Level::Warn);
    let is_giving_up =
        matches!(case.facts.event, Event::Stop { .. }) && !case.waits_for_agents() && !is_gates_turn;
    if !is_giving_up && !is_interrupt(case) {
        return;
    }
    for run in case.own_runs().filter(|run| must_go_on(run)) {
        if is_giving_up && timeout::is_up(case, run) {
            let_go_out_of_time(run, case, out);
            continue;
        }
        let stops = stops_so_far(case, run);
        if stops.released {
            continue;
        }
        let stops =
            if is_giving_up { answer(stops, run, case, out) } else { Stops { released: true, ..stops } };
        out.record(SessionChange::Stops(run.id.clone(), stops));
    }
}

/// Holds the agent or lets it go, and gives the new count.
fn answer(stops: Stops, run: &Run, case: &Case, out: &mut Decision) -> Stops {
    let cannot_count = !case.facts.recording;
    let released = stops.blocks >= MOST_BLOCKS || (cannot_count && case.facts.was_sent_back);
    if released {
        let_go(run, out);
    } else {
        hold(run, out);
    }
    Stops { blocks: stops.blocks + 1, released, ..stops }
}

fn is_interrupt(case: &Case) -> bool {
    match &case.facts.event {
        Event::Interrupt { .. } => true,
        // A subagent's call is also cut short when its parent stops it.
        Event::ToolFailed(_, failure) => failure.is_interrupt && case.facts.agent.is_none(),
        _ => turn::follows_interrupt(case),
    }
}

pub fn must_go_on(run: &Run) -> bool {
    run.state.status != Status::AwaitingHuman && run.halt.is_none()
}

pub fn is_released(case: &Case, run: &Run) -> bool {
    stops_so_far(case, run).released
}

/// The count since the run last advanced.
fn stops_so_far(case: &Case, run: &Run) -> Stops {
    let progress = run.state.progress();
    let mut counts = case.session.iter().flat_map(|session| &session.stops);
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
    out.say(Level::Tell, format!("Stop allowed, because the run is not advancing: {}", position(run)))
        .about(run)
        .advise("Ask Claude to continue it, or end it with: ! hookgate abandon");
}

fn let_go_out_of_time(run: &Run, case: &Case, out: &mut Decision) {
    out.say(Level::Tell, format!("Stop allowed, because the run's time is up: {}", position(run)))
        .about(run)
        .advise("To give it a fresh budget, type: ! hookgate resume")
        .once_per((&run.id, case.ledger.resumptions(&run.id)));
}

fn position(run: &Run) -> String {
    format!("{} is still active ({}, {})", run.name(), run.state.current_phase, run.state.status)
}
