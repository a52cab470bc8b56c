use super::event::Event;
use super::{Action, Case, Decision, Level, Rule, RuleId};
use crate::pipeline::definition::Step;
use crate::pipeline::state::Status;

pub const RULE: Rule = Rule {
    id: RuleId::FinalCommit,
    name: "final-commit",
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
    allowable: false,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    let facts = case.facts;
    let completes_last_phase = |step: &&super::Step| {
        let phase = step.phase.as_deref().and_then(|id| step.run.pipeline.phase(id));
        step.verb == "phase_complete" && phase.is_some_and(|phase| phase.step == Some(Step::PostToSource))
    };
    let Some(step) = facts.steps.iter().find(completes_last_phase) else { return };
    let (run, phase) = (&step.run, step.phase.as_deref().unwrap_or_default());
    let has_no_code = run.state.task_type.as_deref() == Some("investigation");
    if !matches!(facts.event, Event::AfterTool(..)) || has_no_code || case.ledger.is_paused(&run.id) {
        return;
    }
    let is_confirmed = match run.state.status {
        Status::Completed => true,
        Status::Abandoned => false,
        _ => run.state.has_completed(phase),
    };
    if is_confirmed {
        out.actions.push(Action::FinalCommit(Box::new(run.clone())));
    } else {
        let headline =
            format!("No final commit: {}/state.json does not show {phase} as completed", run.name());
        out.say(Level::Inform, headline).about(run);
    }
}
