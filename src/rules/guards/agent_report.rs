use crate::ledger::SessionChange;
use crate::pipeline::definition::Phase;
use crate::pipeline::run::Run;
use crate::pipeline::verdict::{self, Reading};
use crate::rules::event::{Event, Report};
use crate::rules::{Decision, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("agent-report"),
    doc: "\
Warns the orchestrator, once, when an agent's report is too short or lacks its verdict.

While a phase is in progress, a report needs 50 characters, and a reviewer's needs a verdict. A labelled
verdict (`Verdict: APPROVE`) counts anywhere in a line, a bare upper-case one counts if it is the only
one, and lower-case prose never does.

For a background agent the warning arrives with the orchestrator's next event.",
    switchable: true,
    check,
    ..Rule::DEFAULT
};

const LEAST_CHARACTERS: usize = 50;

fn check(situation: &Situation, out: &mut Decision) {
    let Some(report) = situation.facts.event.report() else { return };
    for run in situation.own_runs().filter(|run| run.halt.is_none()) {
        let Some(phase) = run.phase_in_progress() else { continue };
        let faults: Vec<_> = shortness(report).into_iter().chain(indecision(report, run, phase)).collect();
        if !faults.is_empty() {
            return warn(report, &faults.join(" and "), run, out);
        }
    }
    withdraw_warning(situation, out);
}

fn warn(report: &Report, faults: &str, run: &Run, out: &mut Decision) {
    let agent = format!("{} agent", report.agent_type);
    let warning = out.warn(format!(
        "WARNING: in {}, the {}'s report {faults}",
        run.state.current_phase,
        agent.trim_start()
    ));
    warning
        .about(run)
        .advise("Check the agent's artifact before you go on, and run it again if that is incomplete.");
    if let Some(agent) = &report.agent {
        warning.once_per(agent);
    }
}

/// For an agent that was sent back, and has now done better.
fn withdraw_warning(situation: &Situation, out: &mut Decision) {
    let Event::AgentStop(Report { agent: Some(agent), .. }, _) = &situation.facts.event else { return };
    let mut queued = situation.session.iter().flat_map(|session| &session.notices);
    if queued.any(|notice| notice.about == *agent && notice.rule == RULE.id.into()) {
        out.record(SessionChange::Dequeued(agent.clone(), RULE.id.into()));
    }
}

fn shortness(report: &Report) -> Option<String> {
    let length = report.text.trim().chars().take(LEAST_CHARACTERS).count();
    (length < LEAST_CHARACTERS).then(|| format!("is empty or too short ({length} characters)"))
}

fn indecision(report: &Report, run: &Run, phase: &Phase) -> Option<String> {
    let scale = phase.verdict.filter(|_| !is_from_author(report, run, phase))?;
    match verdict::read(&report.text, scale) {
        Reading::Found(_) => None,
        Reading::Conflict(_) => {
            Some(format!("has conflicting verdicts; expected one of {}", scale.choices()))
        }
        _ => Some(format!("has no verdict; expected {}", scale.choices())),
    }
}

/// claude-forge has the author redo the work while the review phase is still the current one.
fn is_from_author(report: &Report, run: &Run, review: &Phase) -> bool {
    let author = review.back_to.as_deref().and_then(|id| run.pipeline.phase(id)?.agent.as_ref());
    author.is_some_and(|author| Some(author) != review.agent.as_ref() && report.agent_type.ends_with(author))
}
