//! Telling a run what its agents do to the work tree, so that its commits can tell their work from the user's.

use crate::delivery::{Activity, CallNote};
use crate::pipeline::run::{Owner, Run};
use crate::rules::event::{Call, Event, Tool};
use crate::rules::{Action, Decision, Situation};
use crate::shell::{Command, Effect, UNKNOWN_PART, Write, WriteKind};

/// It comes after the rules have spoken: a call that is blocked does not begin, nor does an agent that is
/// sent back stop.
pub fn track(situation: &Situation, out: &mut Decision) {
    let goes_on =
        matches!(situation.facts.event, Event::BeforeTool(_) | Event::AgentStop(..)) && out.blocks();
    if goes_on {
        return;
    }
    // A pause lifts the guards, but the agents' work is theirs all the same.
    let is_attached = |run: &Run| situation.session.is_some_and(|session| session.attached.contains(&run.id));
    let is_own = |run: &&Run| situation.own_runs().any(|own| own.id == run.id) || is_attached(run);
    for run in
        situation.facts.runs.unfinished.iter().filter(|run| run.owner == Owner::Hookgate).filter(is_own)
    {
        if let Some(activity) = activity_in(run, situation) {
            out.act(Action::Note(Box::new(run.clone()), activity));
        }
    }
}

fn activity_in(run: &Run, situation: &Situation) -> Option<Activity> {
    let facts = situation.facts;
    Some(match &facts.event {
        Event::BeforeTool(call) => {
            let note = CallNote { is_opaque: is_opaque(call, situation), ..note_of(call, run, situation) };
            (note.is_opaque || !note.writes.is_empty()).then_some(Activity::CallBegan(note))?
        }
        Event::AfterTool(call, _) if call.lingers => Activity::CallLingers(call.id.clone()),
        Event::AfterTool(call, _) | Event::ToolFailed(call, _) => {
            let is_opaque = !matches!(call.tool, Tool::Edit(_));
            may_write(call)
                .then(|| Activity::CallEnded(CallNote { is_opaque, ..note_of(call, run, situation) }))?
        }
        Event::CallsOver(calls) => Activity::CallsOver(calls.iter().map(|(id, _)| id.clone()).collect()),
        Event::Notified(news) => {
            Activity::CommandsEnded(news.iter().filter_map(|news| news.call.clone()).collect())
        }
        Event::AgentStart { .. } => Activity::AgentStarted(facts.caller.agent.clone()?),
        Event::AgentStop(report, _) => Activity::AgentStopped(report.agent.clone()?),
        Event::Stop { .. } | Event::Typed | Event::Interrupt { .. } => Activity::TurnOver,
        Event::SessionEnd { by_clear: false } => Activity::SessionOver,
        _ => return None,
    })
}

fn note_of(call: &Call, run: &Run, situation: &Situation) -> CallNote {
    // A command is read before it runs, and need not be read again.
    let is_finished_edit =
        matches!((&situation.facts.event, &call.tool), (Event::AfterTool(..), Tool::Edit(_)));
    let mut writes = Vec::new();
    if situation.is_before_call() || is_finished_edit {
        writes.extend(situation.file_writes().chain(folders_brought(situation)));
    }
    let in_tree = writes
        .into_iter()
        .filter(|write| !write.path.starts_with(&run.workspace))
        .filter_map(|write| write.path.strip_prefix(run.root.tree()).ok())
        .filter(|inside| inside.file_name().is_some());
    CallNote {
        id: call.id.clone(),
        agent: situation.facts.caller.agent.clone(),
        for_commit: run.works_towards_commit(),
        is_opaque: false,
        writes: in_tree.map(|path| path.to_string_lossy().into_owned()).collect(),
    }
}

fn may_write(call: &Call) -> bool {
    matches!(call.tool, Tool::Edit(_) | Tool::Shell(_) | Tool::External | Tool::OtherShell | Tool::Other)
}

/// Whether the call may change files that it does not name. Git can also change how a file differs from HEAD.
fn is_opaque(call: &Call, situation: &Situation) -> bool {
    let is_vague = |write: &Write| {
        write.kind == WriteKind::Within || write.path.to_string_lossy().contains(UNKNOWN_PART)
    };
    match call.tool {
        Tool::Shell(_) => {
            situation.has_unknown_effects()
                || situation.writes().any(is_vague)
                || situation.commands().any(|command| command.program == "git" && !command.only_reads)
        }
        Tool::External | Tool::OtherShell | Tool::Other => true,
        _ => false,
    }
}

/// The new folders of a move or a copy. What later fills a folder that was merely made may be anyone's.
fn folders_brought<'a>(situation: &Situation<'a>) -> impl Iterator<Item = &'a Write> + use<'a> {
    // `git mv` is reported as an `mv` too.
    let is_transfer = |command: &Command| matches!(command.program.as_str(), "cp" | "mv");
    situation.analysis().caused().filter_map(move |(cause, effect)| match effect {
        Effect::Write(write) if write.kind == WriteKind::Folder && cause.is_some_and(is_transfer) => {
            Some(write)
        }
        _ => None,
    })
}
