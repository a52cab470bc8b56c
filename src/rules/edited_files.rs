//! The other half of the file-count rule: the files that a subagent really edits.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::event::Event;
use super::{Case, Decision, RuleId};
use crate::config::Limit;
use crate::ledger::SessionChange;
use crate::ledger::agents::AgentChange;
use crate::shell::WriteKind;

const CAP: u64 = Limit::MaxFilesPerAgent.cap();
/// Far past the cap, the exact count no longer matters.
const MOST_RECORDED: usize = 64;

pub fn check(case: &Case, out: &mut Decision) {
    let (Some(id), Some(call)) = (&case.facts.agent, case.facts.event.call()) else { return };
    let (earlier, is_content) = (earlier(case), |path: &PathBuf| !case.facts.scratch.contains(path));
    let new: Vec<_> = by_this_call(case).filter(|path| !earlier.contains(path) && is_content(path)).collect();
    let room = MOST_RECORDED.saturating_sub(earlier.len());
    let edited = |path: &PathBuf, call| {
        SessionChange::Agents(AgentChange::Edited { agent: id.clone(), path: case.facts.shown(path), call })
    };
    if let Event::AfterTool(..) = case.facts.event {
        let pending = case
            .agent()
            .into_iter()
            .flat_map(|agent| &agent.edited)
            .filter(|(_, by)| by.is_some() && *by == call.id);
        let pending: Vec<_> = pending.map(|(path, _)| case.facts.project.root.path.join(path)).collect();
        pending.iter().chain(new.iter().take(room)).for_each(|path| out.record(edited(path, None)));
    } else if case.facts.event.upcoming().is_some() && !new.is_empty() {
        judge((earlier.iter().filter(|path| is_content(path)).count() + new.len()) as u64, case, out);
        new.iter().take(room).for_each(|path| out.admit(edited(path, call.id.clone())));
    }
}

fn judge(count: u64, case: &Case, out: &mut Decision) {
    let Some(id) = &case.facts.agent else { return };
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

/// The project's own files, each once.
fn by_this_call(case: &Case) -> impl Iterator<Item = PathBuf> {
    let (facts, project) = (case.facts, &case.facts.project);
    let writes = facts
        .writes()
        .filter(|write| facts.agent.is_some() && matches!(write.kind, WriteKind::File | WriteKind::Remove));
    let is_content = |path: &PathBuf| project.is_content(path);
    writes.map(|write| write.path.clone()).filter(is_content).collect::<BTreeSet<_>>().into_iter()
}
