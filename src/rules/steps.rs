//! Recognising the calls by which an agent drives a run.

use std::path::Path;

use super::event::Tool;
use crate::shell::{Effect, Invocation, UNKNOWN_PART};

/// Programs that take words without acting on them.
const TEXT_TOOLS: &str = "echo printf grep egrep fgrep rg ag ack cat sed awk git jq man test true false [ :";
/// claude-forge's version 1 keeps its state with this script.
const FORGE_SCRIPT: &str = "state-manager.sh";
/// The tool with which claude-forge makes a run.
const START: &str = "init";

/// A step as a call spells it, before its workspace has been looked up.
#[derive(Debug)]
pub struct Request<'a> {
    /// In snake case.
    pub verb: String,
    /// `None` for the only unfinished run.
    pub workspace: Option<&'a str>,
    pub phase: Option<&'a str>,
    pub cwd: Option<&'a Path>,
    pub by_hookgate: bool,
}

pub fn requested<'a>(tool: &'a Tool, effects: &'a [Effect]) -> Vec<Request<'a>> {
    if let Tool::Forge { verb, workspace, phase } = tool {
        let (workspace, phase) = (workspace.as_deref(), phase.as_deref());
        let request = Request { verb: verb.clone(), workspace, phase, cwd: None, by_hookgate: false };
        return advances(verb).then_some(request).into_iter().collect();
    }
    let invocations =
        effects.iter().filter_map(|effect| if let Effect::Run(run) = effect { Some(run) } else { None });
    invocations.filter_map(|invocation| single_step(invocation).or_else(|| loop_step(invocation))).collect()
}

fn advances(verb: &str) -> bool {
    let changes_state = ["phase_", "task_", "set_", "clear_"].iter().any(|prefix| verb.starts_with(prefix));
    let others = ["checkpoint", "skip_phase", "revision_bump", "inline_revision_bump"];
    let of_loop = ["pipeline_next_action", "pipeline_report_result"];
    (changes_state && verb != "phase_stats")
        || others.contains(&verb)
        || of_loop.contains(&verb)
        || verb == START
}

/// Whether this call makes a run, which can therefore be looked up only afterwards.
pub fn starts_run(tool: &Tool) -> bool {
    matches!(tool, Tool::Forge { verb, .. } if verb == START)
}

pub fn is_forge_script(invocation: &Invocation) -> bool {
    [&invocation.program].into_iter().chain(invocation.args.first()).any(|word| word.ends_with(FORGE_SCRIPT))
}

/// `… phase-complete WORKSPACE PHASE`, whichever program is given it. Verbs that other programs have too,
/// such as `checkpoint`, count only for those that keep a run's state.
fn single_step(invocation: &Invocation) -> Option<Request<'_>> {
    let by_hookgate = hookgate_command(invocation).is_some();
    let keeps_state = hookgate_command(invocation) == Some("state") || is_forge_script(invocation);
    let is_verb = |arg: &String| {
        ["phase-start", "phase-complete", "phase-log", "task-init", "task-update"].contains(&arg.as_str())
            || (keeps_state && advances(&arg.replace('-', "_")))
    };
    let (before, step) = invocation.args.split_at(invocation.args.iter().position(is_verb)?);
    let is_text_tool = |word: &String| TEXT_TOOLS.split(' ').any(|tool| tool == word);
    if is_text_tool(&invocation.program) || before.iter().any(is_text_tool) {
        return None;
    }
    let mut operands = step[1..].iter().map(String::as_str).filter(|arg| *arg != "--");
    Some(Request {
        verb: step[0].replace('-', "_"),
        workspace: Some(operands.next()?).filter(|path| !path.contains(UNKNOWN_PART)),
        phase: operands.next(),
        cwd: invocation.cwd.as_deref(),
        by_hookgate,
    })
}

fn loop_step(invocation: &Invocation) -> Option<Request<'_>> {
    let verb = hookgate_command(invocation).filter(|verb| ["next", "report"].contains(verb))?;
    let mut rest = invocation.args.iter().skip_while(|arg| !arg.starts_with("--workspace"));
    let workspace =
        rest.next().and_then(|flag| flag.strip_prefix("--workspace=").or(rest.next().map(String::as_str)));
    Some(Request {
        verb: verb.to_owned(),
        workspace,
        phase: None,
        cwd: invocation.cwd.as_deref(),
        by_hookgate: true,
    })
}

/// The subcommand, if this runs hookgate for more than its help.
pub fn hookgate_command(invocation: &Invocation) -> Option<&str> {
    let asks_for_help =
        invocation.args.iter().take_while(|arg| *arg != "--").any(|arg| arg == "--help" || arg == "-h");
    let subcommand = invocation.args.iter().find(|arg| !arg.starts_with('-'))?;
    (invocation.program == "hookgate" && !asks_for_help).then_some(subcommand)
}
