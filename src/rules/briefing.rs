use super::event::Event;
use super::{Case, Decision, Level, Rule, RuleId, Scope};
use crate::config::Mode;
use crate::pipeline::run::Run;
use crate::pipeline::state::Status;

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

fn check(case: &Case, out: &mut Decision) {
    for run in case.all_runs().filter(|_| matches!(case.facts.event, Event::SessionStart(_))).take(5) {
        let is_own = case.scope(run) == Some(Scope::Everything);
        let whose = if is_own { "applies to this session" } else { "belongs to another session" };
        let position = if run.halt.is_some() { "halted".to_owned() } else { run.state.status.to_string() };
        let headline = format!(
            "The {} run {} ({}, {position}) {whose}.",
            run.pipeline.name,
            run.name(),
            run.state.current_phase
        );
        out.say(Level::Brief, headline)
            .about(run)
            .advise(format!("It forbids: {}.", bans(run, is_own, case).join("; ")));
    }
}

fn bans(run: &Run, is_own: bool, case: &Case) -> Vec<String> {
    let config = case.facts.config();
    let goes_on = run.halt.is_none() && run.state.status != Status::AwaitingHuman;
    let table = [
        (
            RuleId::ReadOnly,
            is_own && run.is_read_only(),
            "writes outside its workspace, as this phase is read-only".to_owned(),
        ),
        (
            RuleId::ParallelCommit,
            !run.parallel_tasks().is_empty(),
            "commits while its parallel tasks run".to_owned(),
        ),
        (RuleId::ProtectedBranch, true, format!("switching to {}", config.protected_branches.join(" or "))),
        (RuleId::Stop, is_own && goes_on, "stopping half-way".to_owned()),
        (
            RuleId::KillSwitch,
            is_own && run.halt.is_some(),
            "starting agents or advancing, until a person resumes it".to_owned(),
        ),
        (
            RuleId::SelfProtection,
            true,
            "editing its state, and the hookgate commands that are for people".to_owned(),
        ),
    ];
    table
        .into_iter()
        .filter(|(rule, is_on, _)| *is_on && config.mode(*rule) == Mode::Block)
        .map(|(.., ban)| ban)
        .collect()
}
