//! The filters of a rule that are about who acts, when and where, rather than about the act itself.

use crate::config::UserRule;
use crate::pipeline::run::Run;
use crate::rules::Situation;
use crate::rules::matching::{Act, Deed, Subject, names};
use crate::shell::{Effect, Repo};

/// What `agent` calls the one that is no subagent.
const MAIN_AGENT: &str = "main";

/// `tool`, `agent` and `during`.
pub fn fit_call(rule: &UserRule, situation: &Situation) -> bool {
    let tool = situation.facts.event.call().map_or("", |call| &call.name);
    let is_during = |value: &str| situation.own_runs().any(|run| is_during(value, run));
    (rule.tools.is_empty() || names::has(&rule.tools, tool))
        && (rule.agent.is_empty() || names::has(&rule.agent, agent_type(situation)))
        && (rule.during.is_empty() || names::holds(&rule.during, is_during))
}

/// `branch` is about the work tree of the act, after any switch that the call makes before it.
pub fn fit_branch(rule: &UserRule, act: &Act, subject: &Subject, situation: &Situation) -> bool {
    if rule.branch.is_empty() {
        return true;
    }
    let (ground, cwd) = (situation.probe.ground(), situation.facts.project.cwd.as_path());
    let own_place = match (&act.deed, subject) {
        (Deed::Branch(Repo::WorkTree(tree), _), _) => ground.roots.iter().find(|root| root.tree() == tree),
        (_, Subject::File(path)) => ground.root_of(path),
        _ => None,
    };
    let commands_place = || ground.root_of(act.command?.cwd.as_deref()?);
    let root =
        own_place.or_else(commands_place).or(ground.root_of(cwd)).unwrap_or(&situation.facts.project.root);
    let switched = situation.analysis().caused().filter_map(|(cause, effect)| match effect {
        Effect::Switch { repo: Repo::WorkTree(tree), branch, .. } if tree == root.tree() => {
            (cause?.id < act.command?.id).then(|| branch.clone())
        }
        _ => None,
    });
    let branch = switched.last().or_else(|| situation.probe.branch_of(root));
    let is_protected = |branch: &str| is_protected(branch, rule, situation);
    match branch {
        Some(branch) => names::has_branch(&rule.branch, &branch, &is_protected),
        None => names::holds(&rule.branch, |_| false),
    }
}

pub fn is_protected(branch: &str, rule: &UserRule, situation: &Situation) -> bool {
    let is_default = || situation.probe.default_branches().iter().any(|default| default == branch);
    situation.config().protects_for(rule, branch, is_default)
}

fn agent_type<'a>(situation: &Situation<'a>) -> &'a str {
    let caller = &situation.facts.caller;
    let known = || situation.agent().map(|agent| agent.profile.agent_type.as_str());
    caller.agent_type.as_deref().or_else(known).unwrap_or(if caller.agent.is_some() {
        ""
    } else {
        MAIN_AGENT
    })
}

fn is_during(value: &str, run: &Run) -> bool {
    match value.to_lowercase().replace('_', "-").as_str() {
        "run" => true,
        "read-only" | "readonly" => run.is_read_only(),
        "parallel" => !run.parallel_tasks().is_empty(),
        _ => fast_glob::glob_match(value, &run.state.current_phase),
    }
}
