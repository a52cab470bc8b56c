use std::path::PathBuf;

use super::{Case, Decision, Rule, RuleId, steps};
use crate::pipeline::run::{self, Owner, Run, STATE_FILE};

pub const RULE: Rule = Rule {
    id: RuleId::SelfProtection,
    name: "self-protection",
    doc: "\
The agent cannot lift its own guards.

While a run applies or a gate is configured, the agent may not run the commands that are for people:
`approve`, `revise`, `resume`, `pause`, `abandon`, `allow` and `uninstall`. Nor may it write or delete
hookgate's config, its ledger, a run's `state.json`, `pipeline.json` or `halt.json`, or hookgate's entries
in the settings files. Other settings can be changed with Edit or Write.

A person runs those commands in a terminal, or after `!` in Claude Code.",
    switchable: true,
    allowable: true,
    check,
};

const FOR_PEOPLE: [&str; 7] = ["approve", "revise", "resume", "pause", "abandon", "allow", "uninstall"];
/// These would move on a run that is stale or paused, so they are refused even when no run applies.
const DECISIONS: [&str; 3] = ["approve", "revise", "resume"];
/// claude-forge's version 1 keeps its state with this script.
const FORGE_SCRIPT: &str = "state-manager.sh";

fn check(case: &Case, out: &mut Decision) {
    let facts = case.facts;
    if facts.event.upcoming().is_none() {
        return;
    }
    let (is_on, has_runs) = (is_on(case), !facts.runs.unfinished.is_empty());
    let is_refused =
        |command: &&str| (is_on && FOR_PEOPLE.contains(command)) || (has_runs && DECISIONS.contains(command));
    if let Some(command) = facts.invocations().filter_map(steps::hookgate_command).find(is_refused) {
        out.block(format!("self-protection: `hookgate {command}` is for people only")).about(case.all_runs().next()).advise(
            format!("Tell the user why you think it is needed, and end your turn. They can type: ! hookgate {command}"),
        );
    }
    let run_files = facts.runs.unfinished.iter().flat_map(|run| threatened_in(run, case));
    if let Some(path) = facts.own_files_hit.iter().cloned().chain(run_files).next().filter(|_| is_on) {
        out.block(format!("self-protection: this would change {}, on which the guards depend", facts.shown(&path)))
            .about(case.all_runs().next())
            .advise(
                "A run's state changes only through its pipeline's own commands. Settings other than hookgate's \
                 hooks can be changed with Edit. For anything else, ask the user to make the change, or to type: \
                 ! hookgate allow self-protection",
            );
    }
}

pub fn is_on(case: &Case) -> bool {
    case.all_runs().next().is_some() || case.facts.config().gate.is_on()
}

fn threatened_in(run: &Run, case: &Case) -> Option<PathBuf> {
    let mut words =
        case.facts.invocations().flat_map(|call| [&call.program].into_iter().chain(call.args.first()));
    let by_its_owner = run.owner == Owner::ClaudeForge && words.any(|word| word.ends_with(FORGE_SCRIPT));
    let files = run::OWN_FILES.into_iter().filter(|name| !(by_its_owner && *name == STATE_FILE));
    files.map(|name| run.workspace.join(name)).find(|file| case.facts.writes().any(|write| write.hits(file)))
}
