use crate::pipeline::definition::BuiltinStep;
use crate::pipeline::state::Status;
use crate::rules::event::{Event, Tool};
use crate::rules::steps::{self, RunStep, Verb};
use crate::rules::{Action, Decision, Rule, RuleId, Severity, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("final-commit"),
    doc: "\
Commits a run's summary and state, and pushes them.

It acts after a command that gave a program the arguments `phase-complete WORKSPACE post-to-source`, if
`state.json` confirms that. It commits `summary.md` and `state.json`, and nothing else, on the run's own
branch and never on a protected one.

In claude-forge's runs they are amended into the last commit, which is pushed with a lease. They get a new
commit if the last one is on a protected branch or has another author, or if the remote refuses a forced
push. In hookgate's own runs they always do, and the push is held as any other is.

It does not push under `skipPr`, and does nothing for a version 1 `investigation`. Running it twice is
harmless.",
    switchable: true,
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    // The run may be finished by now, so any workspace is reason enough to read the command.
    if !matches!(situation.facts.event, Event::AfterTool(..)) || !situation.facts.runs.has_workspaces {
        return;
    }
    let is_shell = situation.facts.event.call().is_some_and(|call| matches!(call.tool, Tool::Shell(_)));
    let steps = if is_shell { steps::of_call(situation) } else { Vec::new() };
    let completes_last_phase = |step: &&RunStep| {
        let phase = step.subject.as_deref().and_then(|id| step.run.pipeline.phase(id));
        step.verb == Verb::PhaseComplete
            && phase.is_some_and(|phase| phase.step == Some(BuiltinStep::PostToSource))
    };
    let Some(step) = steps.iter().find(completes_last_phase) else { return };
    let run = &step.run;
    let phase = step.subject.as_deref().unwrap_or_default();
    let has_no_code = run.state.task_type.as_deref() == Some("investigation");
    if has_no_code || situation.ledger.is_paused(&run.id) {
        return;
    }
    let is_confirmed = match run.state.status {
        Status::Completed => true,
        Status::Abandoned => false,
        _ => run.state.has_completed(phase),
    };
    if is_confirmed {
        out.act(Action::FinalCommit(Box::new(run.clone())));
    } else {
        let headline =
            format!("No final commit: {}/state.json does not show {phase} as completed", run.name());
        out.say(Severity::Note, headline).about(run);
    }
}
