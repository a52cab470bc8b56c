//! Noticing that an agent has changed the work tree, so that only such turns are gated.

use super::event::{Event, Tool};
use super::{Case, Decision};
use crate::ledger::{AgentId, SessionChange, Shift};
use crate::shell::{Write, WriteKind};

pub fn track(case: &Case, out: &mut Decision) {
    if !case.facts.config().gate.is_on() {
        return;
    }
    let old = shift_of(case, case.facts.agent.as_ref());
    let new = after_event(old.clone(), case);
    if new == old {
        return;
    }
    match case.facts.event.upcoming() {
        Some(_) => out.admit(SessionChange::Shift(new)),
        None => out.record(SessionChange::Shift(new)),
    }
}

fn after_event(mut shift: Shift, case: &Case) -> Shift {
    let facts = case.facts;
    let edits = edits(case).any(|write| !facts.scratch.contains(&write.path));
    match &facts.event {
        Event::BeforeTool(call) => {
            shift.baseline = shift.baseline.or(facts.baseline);
            // An editing tool may yet be denied or fail, and then it has changed nothing.
            let is_tentative = matches!(call.tool, Tool::Edit(_)) && call.id.is_some();
            if !is_tentative {
                shift.edited |= edits;
            } else if edits && !shift.has_edited() {
                shift.editing = call.id.clone();
            }
        }
        Event::AfterTool(..) => shift.edited |= edits || (is_unpredictable(case) && shift.baseline.is_none()),
        Event::ToolFailed(call, _) if call.id == shift.editing => shift.editing = None,
        Event::CallsOver(calls) => {
            shift.editing = shift.editing.filter(|id| calls.iter().all(|(over, _)| over != id))
        }
        Event::Typed => shift = Shift { tree: shift.tree, ..Shift::default() },
        _ => {}
    }
    shift
}

pub fn shift_of(case: &Case, agent: Option<&AgentId>) -> Shift {
    let known =
        case.session.and_then(|session| session.shifts.iter().find(|shift| shift.agent.as_ref() == agent));
    Shift {
        agent: agent.cloned(),
        tree: case.facts.project.gate_tree(),
        ..known.cloned().unwrap_or_default()
    }
}

/// Whether the call must be looked at, because its agent is not yet known to have changed anything.
pub fn is_watching(case: &Case) -> bool {
    case.facts.config().gate.is_on() && !shift_of(case, case.facts.agent.as_ref()).edited
}

/// Whether only a comparison can tell, and there is nothing to compare with yet.
pub fn needs_baseline(case: &Case) -> bool {
    let is_first = shift_of(case, case.facts.agent.as_ref()).baseline.is_none();
    is_watching(case) && is_first && case.facts.event.upcoming().is_some() && is_unpredictable(case)
}

/// The call's writes to the tree that the gate tests. Some may yet turn out to be ignored files.
pub fn edits<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Write> {
    let (project, is_watching) = (&case.facts.project, is_watching(case));
    case.facts.file_writes().filter(move |write| is_watching && project.is_content(&write.path))
}

fn is_unpredictable(case: &Case) -> bool {
    case.facts.has_unknown_effects() || case.facts.writes().any(|write| write.kind == WriteKind::Within)
}
