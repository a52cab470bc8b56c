//! Telling the session's duty when its calls run, so that a change to the tree can be traced to them.

use crate::duty::{CallEvent, CallNote, Reach, Whereabouts};
use crate::rules::event::{Beginning, Call, Event, Tool};
use crate::rules::guards::gate;
use crate::rules::{Action, Decision, DutyAction, Situation};
use crate::shell::{Command, Effect, Repo, Write, WriteKind};

/// It comes after the rules have spoken: a call that is blocked does not begin, nor does an agent that is
/// sent back stop.
pub fn track(situation: &Situation, out: &mut Decision) {
    let goes_on =
        matches!(situation.facts.event, Event::BeforeTool(_) | Event::AgentStop(..)) && out.blocks();
    if !goes_on && gate::follows_changes(situation) {
        actions(situation).into_iter().for_each(|action| out.act_as(gate::RULE.id, Action::Duty(action)));
    }
}

fn actions(situation: &Situation) -> Vec<DutyAction> {
    let agent = situation.facts.caller.agent.clone();
    let note = |event| vec![DutyAction::Note(event)];
    match &situation.facts.event {
        Event::BeforeTool(call) => Vec::from_iter(beginning(call, situation)),
        event @ (Event::AfterTool(call, _) | Event::ToolFailed(call, _)) if may_write(&call.tool) => {
            note(CallEvent::Returned {
                id: call.id.clone(),
                succeeded: matches!(event, Event::AfterTool(..)),
                lingers: call.lingers,
                took_ms: call.took_ms,
            })
        }
        Event::PermissionAsked => note(CallEvent::Asked(agent)),
        Event::CallsOver(calls) => note(CallEvent::Over(calls.iter().map(|(id, _)| id.clone()).collect())),
        Event::Notified(news) => {
            let commands =
                CallEvent::CommandsEnded(news.iter().filter_map(|news| news.call.clone()).collect());
            let agents = news.iter().map(|news| CallEvent::AgentOver(news.agent.clone()));
            agents.chain([commands]).map(DutyAction::Note).collect()
        }
        Event::AgentStop(..) | Event::ApiError => {
            note(agent.map_or(CallEvent::TurnOver, CallEvent::AgentOver))
        }
        // The turn lasts until those agents end, and its gate is still to come.
        Event::Typed if situation.has_background_agents() => Vec::new(),
        Event::Typed => vec![DutyAction::Note(CallEvent::TurnOver), DutyAction::BeginTurn],
        Event::SessionStart(Beginning::Clear) => vec![DutyAction::Start { by_clear: true }],
        Event::SessionStart(Beginning::Start) => {
            vec![DutyAction::Note(CallEvent::AllOver), DutyAction::Start { by_clear: false }]
        }
        Event::SessionEnd { by_clear: true } => {
            vec![DutyAction::Note(CallEvent::TurnOver), DutyAction::HandOver]
        }
        Event::SessionEnd { by_clear: false } => note(CallEvent::AllOver),
        _ => Vec::new(),
    }
}

/// An agent that a call starts makes calls of its own.
fn may_write(tool: &Tool) -> bool {
    matches!(
        tool,
        Tool::Edit(_) | Tool::Shell(_) | Tool::External | Tool::Forge { .. } | Tool::OtherShell | Tool::Other
    )
}

fn beginning(call: &Call, situation: &Situation) -> Option<DutyAction> {
    let reach = reach_of(call, situation)?;
    let paths_of = |kind| {
        let writes = situation.writes().filter(|write| write.kind == kind);
        writes.map(|write| write.path.to_string_lossy().into_owned()).collect()
    };
    let note = CallNote {
        id: call.id.clone(),
        agent: situation.facts.caller.agent.clone(),
        reach,
        trees: Vec::new(),
        writes: paths_of(WriteKind::File),
        removes: paths_of(WriteKind::Remove),
        reports_return: !matches!(call.tool, Tool::OtherShell | Tool::Other),
        detaches: situation.analysis().detaches,
        changes_packages: situation.commands().any(|command| command.changes_packages()),
        checks_out: situation.analysis().caused().any(is_checkout),
        branches: situation.analysis().effects().filter_map(branch_visited).collect(),
    };
    Some(DutyAction::BeginCall(Box::new(note), whereabouts(reach, situation)))
}

fn is_checkout((command, effect): (Option<&Command>, &Effect)) -> bool {
    matches!(effect, Effect::Write(_) | Effect::Switch { .. })
        && command.is_some_and(|command| command.program == "git" && !command.only_reads)
}

fn branch_visited(effect: &Effect) -> Option<String> {
    if let Effect::Switch { branch, .. } = effect { Some(branch.clone()) } else { None }
}

/// `None` for a call that is known to change nothing.
fn reach_of(call: &Call, situation: &Situation) -> Option<Reach> {
    let is_vague = |write: &Write| write.kind == WriteKind::Within || write.known_part() != write.path;
    let only_reads = || {
        situation.analysis().effects().next().is_none()
            && situation.commands().all(|command| command.only_reads || command.program == "sleep")
    };
    match &call.tool {
        Tool::Edit(_) => Some(Reach::Edit),
        Tool::Shell(_) if only_reads() => None,
        Tool::Shell(_) if !situation.has_unknown_effects() && !situation.writes().any(is_vague) => {
            Some(Reach::Named)
        }
        tool => may_write(tool).then_some(Reach::Anything),
    }
}

fn whereabouts(reach: Reach, situation: &Situation) -> Whereabouts {
    let of_effect = |effect: &Effect| match effect {
        Effect::Write(write) => Some(write.path.clone()),
        Effect::Commit { repo: Repo::WorkTree(tree), .. }
        | Effect::Switch { repo: Repo::WorkTree(tree), .. } => Some(tree.clone()),
        _ => None,
    };
    let mut paths = Vec::from_iter(situation.analysis().effects().filter_map(of_effect));
    paths.extend(situation.commands().filter_map(|command| command.cwd.clone()));
    if reach != Reach::Edit {
        paths.push(situation.facts.project.cwd.clone());
    }
    Whereabouts { paths, is_vague: reach == Reach::Anything }
}
