use crate::base::digest::Digest;
use crate::base::words::clipped;
use crate::ledger::agents::AgentChange;
use crate::ledger::{LedgerEntry, RunChange, SessionChange};
use crate::pipeline::halt::{self, Halt, HaltReason};
use crate::pipeline::run::Run;
use crate::rules::event::Tool;
use crate::rules::steps::Verb;
use crate::rules::{Action, Decision, Rule, RuleId, Severity, Situation};

pub const RULE: Rule = Rule {
    id: RuleId(halt::RULE_NAME),
    doc: "\
A halted run starts no agent and does not advance, until a person resumes it.

`hookgate halt [--reason R]` halts a run, and so do the guards: `max_iterations`, `timeout` and
`stuck_detected`. No call under way is cut. Each running agent is told at its next call to finish and
report; it may still write in the workspace. Stop is allowed. The user sees a summary, and `halt.json` in
the workspace keeps the reason, the progress and the issues that remain.

`hookgate resume` lifts the halt, with a fresh budget.",
    in_force: |run, _| run.halt.is_some(),
    forbids: Some(|_, _| "starting agents or advancing, until a person resumes it".to_owned()),
    check,
    ..Rule::DEFAULT
};

const MOST_REFUSALS: u32 = 3;
const OUTPUT_KEPT_CHARACTERS: usize = 1000;
const FOR_PARENT: &str = "Tell the user where the work stands, and end your turn. Only they can continue the \
    run, by typing: ! hookgate resume";

fn check(situation: &Situation, out: &mut Decision) {
    for run in situation.own_runs() {
        keep_last_output(run, situation, out);
        let Some(halt) = &run.halt else { continue };
        let headline = format!("Kill switch: {} is halted ({})", run.name(), clipped(&halt.reason, 200));
        if situation.facts.caller.agent.is_some() {
            wind_down(headline, run, situation, out);
            continue;
        }
        if situation.starts_agent() || advances(run, situation) {
            out.block(headline).about(run).advise(FOR_PARENT);
        }
        let summary = out.say(Severity::Halt, Halt::BANNER).about(run).advise(halt.summary(run));
        summary.once = Some(announcement(run, &halt.terminated_at));
    }
}

/// Halts the run on a guard's behalf.
pub fn pull(run: &Run, reason: HaltReason, situation: &Situation, out: &mut Decision) {
    if run.halt.is_none() {
        out.actions.push((RULE.id, Action::Halt(Box::new(run.clone()), reason)));
        if situation.facts.caller.agent.is_none() {
            out.record(SessionChange::Told(announcement(run, &situation.facts.now.to_string())));
        }
    }
}

fn announcement(run: &Run, halted_at: &str) -> Digest {
    Digest::of(&(RULE.id.name(), &run.id, halted_at))
}

/// hookgate's own commands refuse for themselves, and explain more.
fn advances(run: &Run, situation: &Situation) -> bool {
    let mut steps = situation.upcoming_steps().iter().filter(|step| step.run.id == run.id);
    steps.any(|step| step.verb != Verb::OwnLoop)
}

fn wind_down(headline: String, run: &Run, situation: &Situation, out: &mut Decision) {
    let (Some(tool), Some(id)) = (situation.facts.event.upcoming(), &situation.facts.caller.agent) else {
        return;
    };
    let headline = format!("{headline} — finish and report now");
    let advice = "Make no more changes. Reply with what is done and what is left.";
    match tool {
        Tool::Handback => {}
        Tool::Edit(_) if situation.writes().all(|write| write.path.starts_with(&run.workspace)) => {
            out.warn(headline).about(run).advise(advice);
        }
        _ => {
            let ignores_refusals = situation.agent().is_some_and(|agent| agent.refusals >= MOST_REFUSALS);
            out.block(headline).about(run).advise(advice).ending_turn(ignores_refusals);
            out.record(SessionChange::Agents(AgentChange::Refused(id.clone())));
        }
    }
}

/// For `worker_last_output`, should the run be halted.
fn keep_last_output(run: &Run, situation: &Situation, out: &mut Decision) {
    let Some(report) = situation.facts.event.report() else { return };
    let is_work = run.phase().is_some_and(|phase| !phase.reviews);
    let output = clipped(report.text.trim(), OUTPUT_KEPT_CHARACTERS);
    if is_work && !output.is_empty() && situation.ledger.last_output(&run.id) != Some(&output) {
        out.entries.push(LedgerEntry::Run(run.id.clone(), RunChange::Output(output)));
    }
}
