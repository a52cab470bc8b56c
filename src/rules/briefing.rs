use super::event::Event;
use super::{Case, Decision, Level, Rule, RuleId, Scope, in_force};
use crate::config::{Config, Mode};

pub const RULE: Rule = Rule {
    id: RuleId::Briefing,
    name: "briefing",
    doc: "\
Tells the model which run applies and what it forbids.

It speaks when a session starts, and again after `/clear` and after compaction. With no run it is silent.",
    switchable: true,
    allowable: false,
    check,
};

const MOST_RUNS: usize = 5;

fn check(case: &Case, out: &mut Decision) {
    let (Event::SessionStart(_), config) = (&case.facts.event, case.facts.config()) else { return };
    for (run, scope) in case.scoped_runs().take(MOST_RUNS) {
        let whose = match scope {
            Scope::Everything => "applies to this session",
            Scope::SharedTree => "belongs to another session",
        };
        let status = if run.halt.is_some() { "halted".to_owned() } else { run.state.status.to_string() };
        let (pipeline, name, phase) = (&run.pipeline.name, run.name(), &run.state.current_phase);
        let blocking =
            in_force(run, scope, config).into_iter().filter(|rule| config.mode(*rule) == Mode::Block);
        let bans: Vec<_> = blocking.filter_map(|rule| ban(rule, config)).collect();
        let briefing =
            out.say(Level::Brief, format!("The {pipeline} run {name} ({phase}, {status}) {whose}."));
        briefing.about(run);
        if !bans.is_empty() {
            briefing.advise(format!("It forbids: {}.", bans.join("; ")));
        }
    }
}

/// The limits are left out: each warns before it blocks.
fn ban(rule: RuleId, config: &Config) -> Option<String> {
    let ban = match rule {
        RuleId::ReadOnly => "writes outside its workspace, as this phase is read-only",
        RuleId::ParallelCommit => "commits while its parallel tasks run",
        RuleId::ProtectedBranch => &format!("switching to {}", config.protected_branches.join(" or ")),
        RuleId::SelfProtection => "editing its state, and the hookgate commands that are for people",
        RuleId::KillSwitch => "starting agents or advancing, until a person resumes it",
        RuleId::Stop => "stopping half-way",
        _ => return None,
    };
    Some(ban.to_owned())
}
