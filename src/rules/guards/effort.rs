use crate::rules::steps::Verb;
use crate::rules::{Decision, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("effort"),
    doc: "\
Warns when a `forge` run starts phase-1 with no effort set.

The effort (S, M or L) decides which phases are skipped.",
    switchable: true,
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    for step in situation.upcoming_steps().iter().filter(|step| step.verb == Verb::PhaseStart) {
        let run = &step.run;
        if let Some(phase) = step.subject.as_deref().and_then(|id| run.pipeline.phase(id))
            && phase.needs_effort
            && run.state.effort.as_deref().is_none_or(str::is_empty)
            && situation.scope(run).is_some()
        {
            out.warn(format!("{} is starting, but effort is not set", phase.id))
                .about(run)
                .advise("Set it to S, M or L first: it decides which phases are skipped.");
        }
    }
}
