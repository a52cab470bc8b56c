//! Recognising the calls by which an agent drives a run.

use std::path::Path;

use super::Situation;
use super::event::{MOST_ITEMS, Tool};
use crate::pipeline::run::Run;
use crate::shell::{Command, Effect, UNKNOWN_PART};

/// claude-forge's version 1 keeps its state with this script.
const FORGE_SCRIPT: &str = "state-manager.sh";

/// One step of a run, made through hookgate, claude-forge's tools or its script.
#[derive(Debug)]
pub struct RunStep {
    pub run: Run,
    pub verb: Verb,
    /// The phase's id or, for [`Verb::TaskUpdate`], the task's number.
    pub subject: Option<String>,
    pub by_hookgate: bool,
}

/// What a step does to its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    PhaseStart,
    PhaseComplete,
    SkipPhase,
    TaskUpdate,
    SetAutoApprove,
    /// claude-forge's own loop, which asks for the next action or reports one.
    ForgeLoop,
    /// `hookgate next` or `hookgate report`.
    OwnLoop,
    /// Any other change to the state.
    Other,
}

/// A step as a call spells it, before its workspace has been looked up.
#[derive(Debug, PartialEq)]
struct SpelledStep<'a> {
    verb: Verb,
    /// `None` for the only unfinished run.
    workspace: Option<&'a str>,
    subject: Option<&'a str>,
    cwd: Option<&'a Path>,
    by_hookgate: bool,
}

impl Verb {
    /// The verb of a tool or a subcommand, if that changes a run's state.
    fn named(name: &str) -> Option<Self> {
        let name = name.replace('-', "_");
        let changes_state =
            ["phase_", "task_", "set_", "clear_"].iter().any(|prefix| name.starts_with(prefix));
        Some(match name.as_str() {
            "phase_start" => Self::PhaseStart,
            "phase_complete" => Self::PhaseComplete,
            "skip_phase" => Self::SkipPhase,
            "task_update" => Self::TaskUpdate,
            "set_auto_approve" => Self::SetAutoApprove,
            "pipeline_next_action" | "pipeline_report_result" => Self::ForgeLoop,
            "init" | "checkpoint" | "revision_bump" | "inline_revision_bump" => Self::Other,
            "phase_stats" => return None,
            _ => return changes_state.then_some(Self::Other),
        })
    }
}

/// The first [`MOST_ITEMS`] steps of the event's call whose runs exist.
pub fn of_call(situation: &Situation) -> Vec<RunStep> {
    spelled(situation).into_iter().take(MOST_ITEMS).filter_map(|step| look_up(step, situation)).collect()
}

/// Whether the call has more steps than are followed.
pub fn are_too_many(situation: &Situation) -> bool {
    situation.commands().nth(MOST_ITEMS).is_some() && spelled(situation).len() > MOST_ITEMS
}

pub fn is_forge_script(command: &Command) -> bool {
    command.program.ends_with(FORGE_SCRIPT)
}

/// The subcommand, if this runs hookgate for more than its help.
pub fn hookgate_subcommand(command: &Command) -> Option<&str> {
    let asks_for_help = command.has_option("--help") || command.has_option("-h");
    if command.program == "hookgate" && !asks_for_help { command.subcommand() } else { None }
}

fn spelled<'a>(situation: &Situation<'a>) -> Vec<SpelledStep<'a>> {
    match situation.facts.event.call().map(|call| &call.tool) {
        Some(Tool::Forge { verb, workspace, phase }) => {
            Vec::from_iter(Verb::named(verb).map(|verb| SpelledStep {
                verb,
                workspace: workspace.as_deref(),
                subject: phase.as_deref(),
                cwd: None,
                by_hookgate: false,
            }))
        }
        Some(Tool::Shell(_)) => {
            let steps = situation
                .commands()
                .filter_map(|command| loop_step(command).or_else(|| single_step(command, situation)));
            steps.collect()
        }
        _ => Vec::new(),
    }
}

fn loop_step(command: &Command) -> Option<SpelledStep<'_>> {
    matches!(hookgate_subcommand(command)?, "next" | "report").then(|| SpelledStep {
        verb: Verb::OwnLoop,
        workspace: command.option_value("--workspace"),
        subject: None,
        cwd: command.cwd.as_deref(),
        by_hookgate: true,
    })
}

/// `… phase-complete WORKSPACE PHASE`, whichever program may act on it. Verbs that other programs have
/// too, such as `checkpoint`, count only for those that keep a run's state.
fn single_step<'a>(command: &'a Command, situation: &Situation) -> Option<SpelledStep<'a>> {
    let keeps_state = hookgate_subcommand(command) == Some("state") || is_forge_script(command);
    let is_verb = |word: &String| {
        let is_distinctive = matches!(
            word.as_str(),
            "phase-start" | "phase-complete" | "phase-log" | "task-init" | "task-update"
        );
        is_distinctive || (keeps_state && Verb::named(word).is_some())
    };
    let at = command.operands.iter().position(is_verb)?;
    let [verb, workspace, rest @ ..] = &command.operands[at..] else { return None };
    let by_hookgate = hookgate_subcommand(command).is_some();
    if !by_hookgate && !may_act_on_its_words(command, situation) {
        return None;
    }
    Some(SpelledStep {
        verb: Verb::named(verb)?,
        workspace: Some(workspace.as_str()).filter(|path| !path.contains(UNKNOWN_PART)),
        subject: rest.first().map(String::as_str),
        cwd: command.cwd.as_deref(),
        by_hookgate,
    })
}

/// A program whose effects are all known, such as `echo` or `git`, only handles the words as text. An
/// interpreter leaves them to its script.
fn may_act_on_its_words(command: &Command, situation: &Situation) -> bool {
    let analysis = situation.analysis();
    let is_its_unknown = |(cause, effect): (Option<&Command>, &Effect)| {
        matches!(effect, Effect::Unknown(_)) && cause.is_some_and(|cause| cause.id == command.id)
    };
    let is_its_script = |other: &Command| {
        !other.is_modelled && analysis.lineage(other).nth(1).is_some_and(|parent| parent.id == command.id)
    };
    !command.is_modelled || (analysis.caused().any(is_its_unknown) && !analysis.commands().any(is_its_script))
}

fn look_up(step: SpelledStep, situation: &Situation) -> Option<RunStep> {
    let facts = situation.facts;
    let run = match (step.workspace, facts.runs.unfinished.as_slice()) {
        (Some(workspace), _) => {
            situation.probe.run_named(Path::new(workspace), step.cwd.unwrap_or(&facts.project.cwd))?
        }
        (None, [only]) => only.clone(),
        (None, _) => return None,
    };
    Some(RunStep {
        run,
        verb: step.verb,
        subject: step.subject.map(str::to_owned),
        by_hookgate: step.by_hookgate,
    })
}
