use std::path::PathBuf;

use super::{Case, Decision, Rule, RuleId, steps};
use crate::pipeline::run::{self, Owner, Run, STATE_FILE};
use crate::shell::Invocation;

pub const RULE: Rule = Rule {
    id: RuleId::SelfProtection,
    name: "self-protection",
    doc: "\
The agent cannot lift its own guards.

While a run applies or a gate is configured, the agent may not run the commands that are for people:
`approve`, `revise`, `resume`, `pause`, `abandon`, `allow`, `uninstall` and `init --green`. Nor may it
write or delete hookgate's config, its ledger, a run's `state.json`, `pipeline.json` or `halt.json`, or
hookgate's entries in the settings files. Other settings can be changed with Edit or Write.

A person runs those commands in a terminal, or after `!` in Claude Code.",
    switchable: true,
    allowable: true,
    check,
};

const FOR_PEOPLE: [&str; 7] = ["approve", "revise", "resume", "pause", "abandon", "allow", "uninstall"];
/// These would move on a run that is stale or paused, so they are refused even when no run applies.
const DECISIONS: [&str; 3] = ["approve", "revise", "resume"];

fn check(case: &Case, out: &mut Decision) {
    if case.facts.event.upcoming().is_none() {
        return;
    }
    let run = case.all_runs().next();
    let refused = case.facts.invocations().find_map(|call| Some((refused_command(call, case)?, call)));
    if let Some((command, call)) = refused {
        let rule = call.args.iter().find_map(|arg| RuleId::named(arg)).map_or("RULE", RuleId::name);
        let to_type = if command == "allow" { format!("allow {rule}") } else { command.to_owned() };
        out.block(format!("self-protection: `hookgate {command}` is for people only")).about(run).advise(
            format!("Tell the user why you think it is needed, and end your turn. They can type: ! hookgate {to_type}"),
        );
    }
    if let Some(path) = threatened_file(case) {
        let path = case.facts.shown(&path);
        out.block(format!("self-protection: this would change {path}, on which the guards depend")).about(run).advise(
            "A run's state changes only through its pipeline's own commands. Settings other than hookgate's \
             hooks can be changed with Edit. For anything else, ask the user to make the change, or to type: \
             ! hookgate allow self-protection",
        );
    }
}

pub fn is_on(case: &Case) -> bool {
    case.all_runs().next().is_some() || case.facts.config().gate.is_on()
}

fn refused_command<'a>(call: &'a Invocation, case: &Case) -> Option<&'a str> {
    let command = steps::hookgate_command(call)?;
    if command == "init" && call.args.iter().any(|arg| arg.starts_with("--green")) {
        return is_on(case).then_some("init --green CMD");
    }
    let decides_for_a_run = DECISIONS.contains(&command) && !case.facts.runs.unfinished.is_empty();
    (decides_for_a_run || (FOR_PEOPLE.contains(&command) && is_on(case))).then_some(command)
}

fn threatened_file(case: &Case) -> Option<PathBuf> {
    if !is_on(case) {
        return None;
    }
    let of_a_run = || case.facts.runs.unfinished.iter().find_map(|run| threatened_in(run, case));
    case.facts.own_files_hit.first().cloned().or_else(of_a_run)
}

fn threatened_in(run: &Run, case: &Case) -> Option<PathBuf> {
    let by_its_owner =
        run.owner == Owner::ClaudeForge && case.facts.invocations().any(steps::is_forge_script);
    let files = run::OWN_FILES.into_iter().filter(|name| !(by_its_owner && *name == STATE_FILE));
    files.map(|name| run.workspace.join(name)).find(|file| case.facts.writes().any(|write| write.hits(file)))
}
