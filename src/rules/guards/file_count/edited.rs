//! The other half of the file-count rule: the files that a subagent really edits.

use crate::base::ids::AgentId;
use crate::config::Limit;
use crate::ledger::SessionChange;
use crate::ledger::agents::AgentChange;
use crate::rules::event::{Call, Event, Tool};
use crate::rules::{Decision, Situation};
use crate::shell::{Write, WriteKind};

const CAP: u64 = Limit::MaxFilesPerAgent.cap();
/// Far past the cap, the exact count no longer matters.
const MOST_RECORDED: usize = 64;

pub fn check(situation: &Situation, out: &mut Decision) {
    let (Some(id), Some(call)) = (&situation.facts.caller.agent, situation.facts.event.call()) else {
        return;
    };
    let earlier = earlier(situation);
    // A command is read before it runs, and need not be read again.
    let is_new_information = situation.is_before_call() || matches!(call.tool, Tool::Edit(_));
    let mut new = if is_new_information { situation.work_tree_writes() } else { Vec::new() };
    new.retain(|write| earlier.iter().all(|other| other.path != write.path));
    new.sort_by_key(|write| &write.path);
    new.dedup_by_key(|write| &write.path);
    let counted_earlier = without_ignored(&earlier, &mut new, situation);

    let room = MOST_RECORDED.saturating_sub(earlier.len());
    let recorded = new.iter().take(room).map(|write| situation.facts.shown(&write.path));
    let edit = |path, call| SessionChange::Agents(AgentChange::Edited { agent: id.clone(), path, call });
    match situation.facts.event {
        Event::BeforeTool(_) if !new.is_empty() => {
            judge((counted_earlier + new.len()) as u64, id, situation, out);
            recorded.for_each(|path| out.record_if_allowed(edit(path, call.id.clone())));
        }
        Event::AfterTool(..) => {
            announced_by(call, situation).chain(recorded).for_each(|path| out.record(edit(path, None)))
        }
        _ => {}
    }
}

/// Drops the ignored files from `new`, and counts the others in `earlier`. Git is asked only once the
/// agent would otherwise be over its limit.
fn without_ignored(earlier: &[Write], new: &mut Vec<&Write>, situation: &Situation) -> usize {
    let least_limit =
        situation.own_runs_or_none().map(|run| situation.limits(run).get(Limit::MaxFilesPerAgent)).min();
    if new.is_empty() || Some((earlier.len() + new.len()) as u64) <= least_limit {
        return earlier.len();
    }
    let all: Vec<_> = earlier.iter().chain(new.iter().copied()).collect();
    let counted = situation.unignored(&all);
    new.retain(|write| counted.contains(write));
    counted.len() - new.len()
}

/// The paths that were put down to `call` before it ran.
fn announced_by(call: &Call, situation: &Situation) -> impl Iterator<Item = String> {
    let edited = situation.agent().into_iter().flat_map(|agent| &agent.edited);
    edited.filter(|(_, by)| by.is_some() && *by == call.id).map(|(path, _)| path.clone())
}

fn judge(count: u64, id: &AgentId, situation: &Situation, out: &mut Decision) {
    let is_uncapped = situation.agent().is_some_and(|agent| agent.profile.uncapped);
    for run in situation.own_runs_or_none().filter(|_| !is_uncapped) {
        let limit = situation.limits(run).get(Limit::MaxFilesPerAgent);
        if count > CAP && situation.enforces_limits(run) {
            out.block(format!("Agent editing {count} files (> {CAP}) — requires explicit override")).about(run).advise(
                "Finish the files that you have already edited, and report the rest as work for another agent. \
                 If one agent must do it all, the user can type: ! hookgate allow file-count",
            );
            if situation.has_grant(&super::RULE) {
                out.record_if_allowed(SessionChange::Agents(AgentChange::Uncapped(id.clone())));
            }
        } else if count > limit {
            out.warn(format!("Agent editing {count} files (> {limit}) — consider splitting by layer"))
                .about(run)
                .advise("Finish the part that you are on, and report the rest as work for another agent.")
                .once_per(id);
        }
    }
}

/// The files that the agent has edited so far.
fn earlier(situation: &Situation) -> Vec<Write> {
    let edited = situation.agent().into_iter().flat_map(|agent| &agent.edited);
    edited
        .map(|(path, _)| Write { path: situation.facts.project.root.path.join(path), kind: WriteKind::File })
        .collect()
}
