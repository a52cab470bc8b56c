use crate::config::Mode;
use crate::rules::event::Event;
use crate::rules::{Audience, Decision, Rule, RuleId, Scope, Severity, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("briefing"),
    doc: "\
Tells the model which run applies and what it forbids.

It speaks when a session starts, and again after `/clear` and after compaction. With no run it is silent.",
    switchable: true,
    check,
    ..Rule::DEFAULT
};

const MOST_RUNS: usize = 5;

fn check(situation: &Situation, out: &mut Decision) {
    let (Event::SessionStart(_), config) = (&situation.facts.event, situation.config()) else { return };
    for (run, scope) in situation.scoped_runs().take(MOST_RUNS) {
        let whose = match scope {
            Scope::Everything => "applies to this session",
            Scope::SharedTree => "belongs to another session",
        };
        let status = if run.halt.is_some() { "halted".to_owned() } else { run.state.status.to_string() };
        let (pipeline, name, phase) = (&run.pipeline.name, run.name(), &run.state.current_phase);
        let blocking =
            situation.rules_in_force(run, scope).into_iter().filter(|rule| rule.mode(config) == Mode::Block);
        let bans: Vec<_> = blocking.filter_map(|rule| Some(rule.forbids?(run, config))).collect();
        let briefing =
            out.say(Severity::Note, format!("The {pipeline} run {name} ({phase}, {status}) {whose}."));
        briefing.only_for(Audience::Model).about(run);
        if !bans.is_empty() {
            briefing.advise(format!("It forbids: {}.", bans.join("; ")));
        }
    }
}
