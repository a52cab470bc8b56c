//! Which runs apply to a session, and keeping track of which session works on which run.

use serde::Serialize;

use super::event::{Beginning, Event};
use super::{Case, Decision, Facts};
use crate::base::ids::SessionId;
use crate::ledger::{Entry, Ledger, RunChange, Session, SessionChange};
use crate::pipeline::run::Run;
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

pub fn of(run: &Run, facts: &Facts, ledger: &Ledger, session: Option<&Session>) -> Option<Scope> {
    let scope = by_attachment(run, facts, ledger, session)?;
    Some(scope.narrowed_for(run))
}

fn by_attachment(run: &Run, facts: &Facts, ledger: &Ledger, session: Option<&Session>) -> Option<Scope> {
    if ledger.is_paused(&run.id) {
        return None;
    }
    if session.is_some_and(|session| session.attached.contains(&run.id)) || is_worked_on(run, facts) {
        return Some(Scope::Everything);
    }
    let is_held = session.is_some_and(|session| session.held.contains(&run.id));
    if run.is_idle(facts.now) || (run.is_on_another_branch() && !is_held) {
        return None;
    }
    let is_claimed = !facts.manual && ledger.attached_to(&run.id).next().is_some();
    Some(if is_claimed { Scope::SharedTree } else { Scope::Everything })
}

/// Whether this call advances the run or writes in its workspace.
fn is_worked_on(run: &Run, facts: &Facts) -> bool {
    facts.steps.iter().any(|step| step.run.id == run.id)
        || facts.writes().any(|write| write.path.starts_with(&run.workspace))
}

pub fn track(case: &Case, out: &mut Decision) {
    let facts = case.facts;
    if let (Event::SessionEnd { by_clear }, Some(_)) = (&facts.event, case.session) {
        return out.record(if *by_clear { SessionChange::Cleared } else { SessionChange::Ended });
    }
    if let Some((id, _)) = predecessor(facts, case.ledger) {
        return out.record(SessionChange::Succeeded(id.clone()));
    }
    out.entries.extend(facts.finished.iter().map(|run| Entry::Run(run.clone(), RunChange::Ended)));
    let is_attached = |run: &Run| case.session.is_some_and(|session| session.attached.contains(&run.id));
    for run in facts.runs.unfinished.iter().filter(|run| !is_attached(run)) {
        if is_worked_on(run, facts) {
            out.admit(SessionChange::Attached { run: run.id.clone(), client: facts.client_process.clone() });
        } else if case.scope(run).is_some() && leaves_branch(run, facts) {
            out.admit(SessionChange::Held(run.id.clone()));
        }
    }
    if case.session.is_some_and(|session| facts.now.seconds_since(session.seen) >= RENEW_AFTER_SECONDS) {
        out.record(SessionChange::Seen);
    }
}

fn leaves_branch(run: &Run, facts: &Facts) -> bool {
    let moves_head = |effect: &Effect| match effect {
        Effect::Switch { repo: Repo::WorkTree(tree), .. } => tree == run.root.tree(),
        Effect::Switch { .. } => true,
        _ => false,
    };
    facts.effects.iter().any(moves_head)
}

/// The session that this one takes over from, if it starts by `/clear`. That ran in the same process, and
/// its SessionEnd may have been lost.
pub fn predecessor<'a>(facts: &Facts, ledger: &'a Ledger) -> Option<(&'a SessionId, &'a Session)> {
    if !matches!(facts.event, Event::SessionStart(Beginning::Clear)) {
        return None;
    }
    let was_cleared = |session: &Session| match (&session.client, &facts.client_process) {
        (Some(theirs), Some(ours)) => theirs == ours,
        _ => session.cleared,
    };
    let others = ledger.sessions.iter().filter(|(id, _)| Some(*id) != facts.session.as_ref());
    others
        .filter(|(_, session)| was_cleared(session))
        .max_by_key(|(_, session)| (session.cleared, session.seen))
}
