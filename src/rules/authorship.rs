//! Telling a run what its agents do to the work tree, so that its commits can tell their work from the user's.

use super::event::{Call, Event, Tool};
use super::{Action, Case, Decision, Facts};
use crate::delivery::{Activity, CallNote};
use crate::pipeline::run::{Owner, Run};
use crate::shell::{UNKNOWN_PART, Write, WriteKind};

/// It comes after the rules have spoken: a call that is blocked does not begin, nor does an agent that is
/// sent back stop.
pub fn track(case: &Case, out: &mut Decision) {
    let goes_on = matches!(case.facts.event, Event::BeforeTool(_) | Event::AgentStop(..)) && out.blocks();
    if goes_on {
        return;
    }
    // A pause lifts the guards, but the agents' work is theirs all the same.
    let is_attached = |run: &Run| case.session.is_some_and(|session| session.attached.contains(&run.id));
    let is_own = |run: &&Run| case.own_runs().any(|own| own.id == run.id) || is_attached(run);
    for run in case.facts.runs.unfinished.iter().filter(|run| run.owner == Owner::Hookgate).filter(is_own) {
        if let Some(activity) = activity_in(run, case.facts) {
            out.actions.push(Action::Note(Box::new(run.clone()), activity));
        }
    }
}

fn activity_in(run: &Run, facts: &Facts) -> Option<Activity> {
    Some(match &facts.event {
        Event::BeforeTool(call) => {
            let note = CallNote { is_opaque: is_opaque(call, facts), ..note_of(call, run, facts) };
            (note.is_opaque || !note.writes.is_empty()).then_some(Activity::CallBegan(note))?
        }
        Event::AfterTool(call, _) if call.lingers => Activity::CallLingers(call.id.clone()),
        Event::AfterTool(call, _) | Event::ToolFailed(call, _) => {
            let is_opaque = !matches!(call.tool, Tool::Edit(_));
            may_write(call)
                .then(|| Activity::CallEnded(CallNote { is_opaque, ..note_of(call, run, facts) }))?
        }
        Event::CallsOver(calls) => Activity::CallsOver(calls.iter().map(|(id, _)| id.clone()).collect()),
        Event::Notified(news) => {
            Activity::CommandsEnded(news.iter().filter_map(|news| news.call.clone()).collect())
        }
        Event::AgentStart { .. } => Activity::AgentStarted(facts.agent.clone()?),
        Event::AgentStop(report, _) => Activity::AgentStopped(report.agent.clone()?),
        Event::Stop { .. } | Event::Typed | Event::Interrupt { .. } => Activity::TurnOver,
        Event::SessionEnd { by_clear: false } => Activity::SessionOver,
        _ => return None,
    })
}

fn note_of(call: &Call, run: &Run, facts: &Facts) -> CallNote {
    let has_happened = !matches!(facts.event, Event::ToolFailed(..));
    let writes = facts.file_writes().chain(folders_brought(facts)).filter(|_| has_happened);
    let in_tree = writes
        .filter(|write| !write.path.starts_with(&run.workspace))
        .filter_map(|write| write.path.strip_prefix(run.root.tree()).ok())
        .filter(|inside| inside.file_name().is_some());
    CallNote {
        id: call.id.clone(),
        agent: facts.agent.clone(),
        for_commit: run.works_towards_commit(),
        is_opaque: false,
        writes: in_tree.map(|path| path.to_string_lossy().into_owned()).collect(),
    }
}

fn may_write(call: &Call) -> bool {
    matches!(call.tool, Tool::Edit(_) | Tool::Shell(_) | Tool::External | Tool::Other)
}

/// Whether the call may change files that it does not name. Git can also change how a file differs from HEAD.
fn is_opaque(call: &Call, facts: &Facts) -> bool {
    let is_vague = |write: &Write| {
        write.kind == WriteKind::Within || write.path.to_string_lossy().contains(UNKNOWN_PART)
    };
    match call.tool {
        Tool::Shell(_) => {
            facts.has_unknown_effects()
                || facts.writes().any(is_vague)
                || facts
                    .invocations()
                    .any(|invocation| invocation.program == "git" && !invocation.only_looks())
        }
        Tool::External | Tool::Other => true,
        _ => false,
    }
}

/// The new folders of a move or a copy. What later fills a folder that was merely made may be anyone's.
fn folders_brought(facts: &Facts) -> impl Iterator<Item = &Write> {
    // `git mv` is reported as an `mv` too.
    let is_transfer = facts.invocations().any(|call| matches!(call.program.as_str(), "cp" | "mv"));
    facts.writes().filter(move |write| is_transfer && write.kind == WriteKind::Folder)
}
