//! The other half of the file-count rule: the files that a subagent really edits.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::event::{Call, Event};
use super::{Case, Decision, RuleId};
use crate::base::ids::AgentId;
use crate::config::Limit;
use crate::ledger::SessionChange;
use crate::ledger::agents::AgentChange;

const CAP: u64 = Limit::MaxFilesPerAgent.cap();
/// Far past the cap, the exact count no longer matters.
const MOST_RECORDED: usize = 64;

pub fn check(case: &Case, out: &mut Decision) {
    let (Some(id), Some(call)) = (&case.facts.agent, case.facts.event.call()) else { return };
    let counts = |path: &PathBuf| !case.facts.scratch.contains(path);
    let earlier = earlier(case);
    let mut new = by_this_call(case);
    new.retain(|path| counts(path) && !earlier.contains(path));
    let recorded =
        new.iter().take(MOST_RECORDED.saturating_sub(earlier.len())).map(|path| case.facts.shown(path));
    let edit = |path, call| SessionChange::Agents(AgentChange::Edited { agent: id.clone(), path, call });
    match case.facts.event {
        Event::BeforeTool(_) if !new.is_empty() => {
            let count = earlier.iter().filter(|path| counts(path)).count() + new.len();
            judge(count as u64, id, case, out);
            recorded.for_each(|path| out.admit(edit(path, call.id.clone())));
        }
        Event::AfterTool(..) => {
            announced_by(call, case).chain(recorded).for_each(|path| out.record(edit(path, None)))
        }
        _ => {}
    }
}

/// The paths that were put down to `call` before it ran.
fn announced_by(call: &Call, case: &Case) -> impl Iterator<Item = String> {
    let edited = case.agent().into_iter().flat_map(|agent| &agent.edited);
    edited.filter(|(_, by)| by.is_some() && *by == call.id).map(|(path, _)| path.clone())
}

fn judge(count: u64, id: &AgentId, case: &Case, out: &mut Decision) {
    let is_uncapped = case.agent().is_some_and(|agent| agent.brief.uncapped);
    for run in case.own_runs_or_none().filter(|_| !is_uncapped) {
        let limit = case.limits(run).get(Limit::MaxFilesPerAgent);
        if count > CAP && case.enforces_limits(run) {
            out.block(format!("Agent editing {count} files (> {CAP}) — requires explicit override")).about(run).advise(
                "Finish the files that you have already edited, and report the rest as work for another agent. \
                 If one agent must do it all, the user can type: ! hookgate allow file-count",
            );
            if case.ledger.has_grant(RuleId::FileCount) {
                out.admit(SessionChange::Agents(AgentChange::Uncapped(id.clone())));
            }
        } else if count > limit {
            out.warn(format!("Agent editing {count} files (> {limit}) — consider splitting by layer"))
                .about(run)
                .advise("Finish the part that you are on, and report the rest as work for another agent.")
                .once_per(id);
        }
    }
}

/// The paths that would put the agent over its limit, unless git ignores some of them.
pub fn over_the_limit(case: &Case) -> BTreeSet<PathBuf> {
    let mut paths = earlier(case);
    let before = paths.len();
    paths.extend(by_this_call(case));
    let least = case.own_runs_or_none().map(|run| case.limits(run).get(Limit::MaxFilesPerAgent)).min();
    if paths.len() > before && Some(paths.len() as u64) > least { paths } else { BTreeSet::new() }
}

fn earlier(case: &Case) -> BTreeSet<PathBuf> {
    let edited = case.agent().into_iter().flat_map(|agent| &agent.edited);
    edited.map(|(path, _)| case.facts.project.root.path.join(path)).collect()
}

/// The project's own files that a subagent's call changes.
fn by_this_call(case: &Case) -> BTreeSet<PathBuf> {
    let facts = case.facts;
    if facts.agent.is_none() {
        return BTreeSet::new();
    }
    facts
        .file_writes()
        .map(|write| &write.path)
        .filter(|path| facts.project.is_content(path))
        .cloned()
        .collect()
}
