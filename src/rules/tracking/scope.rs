//! Which runs apply to a session, and keeping track of which session works on which run.

use serde::Serialize;

use crate::base::ids::{RunId, SessionId};
use crate::ledger::{Ledger, LedgerEntry, RunChange, Session, SessionChange};
use crate::pipeline::run::Run;
use crate::rules::event::{Beginning, Event, Tool};
use crate::rules::{Decision, Facts, RunFate, Situation};
use crate::shell::{Effect, Repo};

/// An attachment lasts a day, so it need not be renewed on every call.
const RENEW_AFTER_SECONDS: u64 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Everything,
    /// Another session works on the run, or its pipeline cannot be read, so only the work tree is protected.
    SharedTree,
}

impl Scope {
    /// Without its pipeline, a run's phases and limits are not known.
    pub fn narrowed_for(self, run: &Run) -> Self {
        if run.pipeline_fault.is_some() { Self::SharedTree } else { self }
    }
}

/// How much of `run` applies to the calling session; `None` if nothing does.
pub fn of(run: &Run, situation: &Situation) -> Option<Scope> {
    by_attachment(run, situation).map(|scope| scope.narrowed_for(run))
}

fn by_attachment(run: &Run, situation: &Situation) -> Option<Scope> {
    let (facts, ledger) = (situation.facts, situation.ledger);
    let session = predecessor(facts, ledger).map(|(_, cleared)| cleared).or(situation.session);
    if ledger.is_paused(&run.id) {
        return None;
    }
    if session.is_some_and(|session| session.attached.contains(&run.id)) || is_worked_on(run, situation) {
        return Some(Scope::Everything);
    }
    let has_left_branch = session.is_some_and(|session| session.left_branch_of.contains(&run.id));
    if run.is_idle(facts.now) || (run.is_on_another_branch() && !has_left_branch) {
        return None;
    }
    let is_claimed = facts.caller.session.is_some() && ledger.attached_to(&run.id).next().is_some();
    Some(if is_claimed { Scope::SharedTree } else { Scope::Everything })
}

/// Whether this call advances the run or writes in its workspace.
fn is_worked_on(run: &Run, situation: &Situation) -> bool {
    let is_edit = situation.facts.event.call().is_some_and(|call| matches!(call.tool, Tool::Edit(_)));
    let writes_in_workspace = || situation.writes().any(|write| write.path.starts_with(&run.workspace));
    situation.steps.iter().any(|step| step.run.id == run.id)
        || ((situation.is_before_call() || is_edit) && writes_in_workspace())
}

/// The runs that the session is attached to, and that are not among the unfinished ones.
pub fn attached_but_unseen<'a>(situation: &Situation<'a>) -> impl Iterator<Item = &'a RunId> + use<'a> {
    let unfinished = &situation.facts.runs.unfinished;
    let attached = situation.session.into_iter().flat_map(|session| &session.attached);
    attached.filter(move |id| unfinished.iter().all(|run| run.id != **id))
}

pub fn track(situation: &Situation, out: &mut Decision) {
    let facts = situation.facts;
    if let (Event::SessionEnd { by_clear }, Some(_)) = (&facts.event, situation.session) {
        return out.record(if *by_clear { SessionChange::Cleared } else { SessionChange::Ended });
    }
    if let Some((id, _)) = predecessor(facts, situation.ledger) {
        return out.record(SessionChange::Succeeded(id.clone()));
    }
    let finished =
        attached_but_unseen(situation).filter(|run| situation.probe.fate_of(run) == RunFate::Finished);
    out.entries.extend(finished.map(|run| LedgerEntry::Run(run.clone(), RunChange::Ended)));
    let is_attached = |run: &Run| situation.session.is_some_and(|session| session.attached.contains(&run.id));
    for run in facts.runs.unfinished.iter().filter(|run| !is_attached(run)) {
        if is_worked_on(run, situation) {
            out.record_if_allowed(SessionChange::Attached {
                run: run.id.clone(),
                client: facts.caller.process.clone(),
            });
        } else if situation.scope(run).is_some() && leaves_branch(run, situation) {
            out.record_if_allowed(SessionChange::LeftBranch(run.id.clone()));
        }
    }
    if situation.session.is_some_and(|session| facts.now.seconds_since(session.seen) >= RENEW_AFTER_SECONDS) {
        out.record(SessionChange::Seen);
    }
}

fn leaves_branch(run: &Run, situation: &Situation) -> bool {
    let moves_head = |effect: &Effect| match effect {
        Effect::Switch { repo: Repo::WorkTree(tree), .. } => tree == run.root.tree(),
        Effect::Switch { .. } => true,
        _ => false,
    };
    situation.is_before_call() && situation.analysis().effects().any(moves_head)
}

/// The session that this one takes over from, if it starts by `/clear`. That ran in the same process, and
/// its SessionEnd may have been lost.
pub fn predecessor<'a>(facts: &Facts, ledger: &'a Ledger) -> Option<(&'a SessionId, &'a Session)> {
    if !matches!(facts.event, Event::SessionStart(Beginning::Clear)) {
        return None;
    }
    let was_cleared = |session: &Session| match (&session.client, &facts.caller.process) {
        (Some(theirs), Some(ours)) => theirs == ours,
        _ => session.cleared,
    };
    let others = ledger.sessions.iter().filter(|(id, _)| Some(*id) != facts.caller.session.as_ref());
    others
        .filter(|(_, session)| was_cleared(session))
        .max_by_key(|(_, session)| (session.cleared, session.seen))
}
