use super::{Case, Decision, Rule, RuleId};

pub const RULE: Rule = Rule {
    id: RuleId::Effort,
    name: "effort",
    doc: "\
Warns when a `forge` run starts phase-1 with no effort set.

The effort (S, M or L) decides which phases are skipped.",
    switchable: true,
    allowable: false,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    for step in case.facts.upcoming_steps().iter().filter(|step| step.verb == "phase_start") {
        let run = &step.run;
        if let Some(phase) = step.phase.as_deref().and_then(|id| run.pipeline.phase(id))
            && phase.needs_effort
            && run.state.effort.as_deref().is_none_or(str::is_empty)
            && case.scope(run).is_some()
        {
            out.warn(format!("{} is starting, but effort is not set", phase.id))
                .about(run)
                .advise("Set it to S, M or L first: it decides which phases are skipped.");
        }
    }
}
