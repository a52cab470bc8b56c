use crate::ledger::SessionChange;
use crate::pipeline::run::Run;
use crate::rules::{
    self, Action, Breach, Decision, Observation, Rule, RuleId, Scope, Severity, Situation, Watched, steps,
};

pub const RULE: Rule = Rule {
    id: RuleId("afterwards"),
    doc: "\
Finds the breaches of R1, R2, R5, protected-history and your own rules that a call's text cannot show.

When a call has unknown effects, as `make gen`, PowerShell or an MCP tool has, hookgate compares the branch,
HEAD and, in a read-only phase, the work tree before and after the call, whether it succeeds or fails.
In a read-only phase it also compares the stashes, the branches and the ignored files that R1 protects.
A breach gives exit 2 and names what changed. Nothing is reverted, and a person's editor or another
agent may have made the change. What a background command does after its call returns is not seen.

Calls whose effects are known pay nothing for this.",
    switchable: true,
    check,
    ..Rule::DEFAULT
};

pub const CAVEAT: &str =
    "Nothing was reverted, and the user or another agent may have done this rather than your command.";

fn check(situation: &Situation, out: &mut Decision) {
    let is_guarded = situation.is_before_call() && situation.all_runs().next().is_some();
    if is_guarded && (situation.has_unknown_effects() || steps::are_too_many(situation)) {
        let watched = situation.scoped_runs().map(|(run, scope)| watched(run, scope, situation));
        out.act_if_allowed(Action::Watch(watched.collect()));
    }
    for seen in situation.probe.observations() {
        report(seen, situation, out);
        if seen.left_branch {
            out.record(SessionChange::LeftBranch(seen.run.clone()));
        }
    }
}

fn watched(run: &Run, scope: Scope, situation: &Situation) -> Watched {
    let rules = situation.rules_in_force(run, scope).into_iter();
    let judging = rules.filter_map(|rule| Some((rule.id, rule.afterwards?.compares_files)));
    Watched { run: run.clone(), rules: judging.collect() }
}

/// Lets each rule that was in force when the call began judge what it did.
fn report(seen: &Observation, situation: &Situation, out: &mut Decision) {
    // A moved HEAD explains changed files, so the later rules speak first.
    for rule in seen.rules.iter().rev().filter_map(|name| rules::named(&name.0)) {
        let Some(afterwards) = rule.afterwards else { continue };
        for Breach { headline, advice } in (afterwards.judge)(seen, situation) {
            let verdict = out.say_as(rule.id, Severity::Block, headline);
            verdict.advise(format!("{CAVEAT} {advice}"));
            verdict.run = Some(seen.run.clone());
        }
    }
}
