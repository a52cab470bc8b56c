use std::path::{Path, PathBuf};

use crate::base::words::is_same_name;
use crate::config;
use crate::config::SELF_PROTECTION;
use crate::pipeline::run::{self, Owner, Run, STATE_FILE};
use crate::rules::event::Tool;
use crate::rules::{self, Decision, Rule, RuleId, Situation, steps};
use crate::shell::{Command, Write};

pub const RULE: Rule = Rule {
    id: RuleId(SELF_PROTECTION),
    doc: "\
The agent cannot lift its own guards.

While a run applies, or a gate or a rule is configured, the agent may not run the commands for people:
`approve`, `revise`, `resume`, `pause`, `abandon`, `allow`, `baseline`, `uninstall` and `init --green`. Nor
may it write or delete hookgate's config, its baseline, its ledger, a run's `state.json`, `pipeline.json` or
`halt.json`, or hookgate's entries in the settings files. Other settings can be changed with Edit or Write.

A person runs those commands in a terminal, or after `!` in Claude Code.",
    switchable: true,
    allowable: true,
    in_force: |_, _| true,
    binds_other_sessions: true,
    forbids: Some(|_, _| "editing its state, and the hookgate commands that are for people".to_owned()),
    check,
    ..Rule::DEFAULT
};

const FOR_PEOPLE: [&str; 8] =
    ["approve", "revise", "resume", "pause", "abandon", "allow", "baseline", "uninstall"];
/// These would move on a run that is stale or paused, so they are refused even when no run applies.
const DECISIONS: [&str; 3] = ["approve", "revise", "resume"];

fn check(situation: &Situation, out: &mut Decision) {
    let has_runs = !situation.facts.runs.unfinished.is_empty();
    if !situation.is_before_call() || !(has_runs || is_on(situation)) {
        return;
    }
    let run = situation.runs_under(&RULE).next();
    if let Some((subcommand, command)) =
        situation.commands().find_map(|command| Some((refused(command, situation)?, command)))
    {
        let own_names = situation.config().rules.iter().map(|rule| rule.name.as_str());
        let mut names = rules::all().map(|rule| rule.id.name()).chain(own_names);
        let rule =
            names.find(|name| command.operands.iter().any(|word| is_same_name(word, name))).unwrap_or("RULE");
        let to_type = if subcommand == "allow" { format!("allow {rule}") } else { subcommand.to_owned() };
        let advice = format!(
            "Tell the user why you think it is needed, and end your turn. They can type: ! hookgate {to_type}"
        );
        out.block(format!("self-protection: `hookgate {subcommand}` is for people only"))
            .about(run)
            .advise(advice);
    }
    if let Some(path) = threatened_file(situation) {
        let headline = format!(
            "self-protection: this would change {}, on which the guards depend",
            situation.facts.shown(&path)
        );
        out.block(headline).about(run).advise(
            "A run's state changes only through its pipeline's own commands. Settings other than hookgate's \
             hooks can be changed with Edit. For anything else, ask the user to make the change, or to type: \
             ! hookgate allow self-protection",
        );
    }
}

fn is_on(situation: &Situation) -> bool {
    let config = situation.config();
    situation.runs_under(&RULE).next().is_some() || config.gate.is_on() || config.has_rules_on()
}

/// The subcommand, if this is one of hookgate's that the agent may not run.
fn refused<'a>(command: &'a Command, situation: &Situation) -> Option<&'a str> {
    let subcommand = steps::hookgate_subcommand(command)?;
    if subcommand == "init" && command.has_option("--green") {
        return is_on(situation).then_some("init --green CMD");
    }
    let decides_for_a_run = DECISIONS.contains(&subcommand) && !situation.facts.runs.unfinished.is_empty();
    (decides_for_a_run || (FOR_PEOPLE.contains(&subcommand) && is_on(situation))).then_some(subcommand)
}

fn threatened_file(situation: &Situation) -> Option<PathBuf> {
    if !is_on(situation) || situation.writes().next().is_none() {
        return None;
    }
    let project = &situation.facts.project;
    let configs = project
        .governing_folders()
        .flat_map(|folder| [config::PROJECT_FILE, config::BASELINE_FILE].map(|file| folder.join(file)));
    let mut own_files = configs.chain(situation.probe.user_config()).chain(project.records.clone());
    let settings =
        project.governing_folders().flat_map(|folder| situation.facts.client.settings_files(folder));
    let mut settings = settings.chain(situation.probe.user_settings());

    own_files
        .find(|file| is_written(file, situation))
        .or_else(|| settings.find(|file| is_written(file, situation) && is_weakened(file, situation)))
        .or_else(|| situation.facts.runs.unfinished.iter().find_map(|run| threatened_in(run, situation)))
}

/// Whether the call writes at or below `path`, under any name, or removes it.
fn is_written(path: &Path, situation: &Situation) -> bool {
    let real = situation.probe.real_path(path);
    situation.writes().any(|write| {
        write.path.starts_with(&real)
            || ((write.hits(&real) || write.hits(path)) && situation.probe.exists(path))
    })
}

fn is_weakened(settings_file: &Path, situation: &Situation) -> bool {
    let client = situation.facts.client;
    let old = situation.probe.read(settings_file).unwrap_or_default();
    if let Some(Tool::Edit(_)) = situation.facts.event.upcoming() {
        return situation.probe.text_after_edit(&old).is_some_and(|new| client.weakens(&old, &new));
    }
    // What a command leaves in the file is seldom known, so any hook in it counts as lost.
    let written = situation.analysis().content_of(&situation.probe.real_path(settings_file));
    let mut texts = situation.commands().flat_map(Command::words).chain(written);
    client.weakens(&old, "") || texts.any(|text| client.names_off_switch(text))
}

fn threatened_in(run: &Run, situation: &Situation) -> Option<PathBuf> {
    let is_threatened = |name: &&str| {
        let file = run.workspace.join(name);
        let is_owners = |write: &Write| *name == STATE_FILE && is_by_forge(write, run, situation);
        situation.writes().any(|write| write.hits(&file) && !is_owners(write))
    };
    run::OWN_FILES.into_iter().find(is_threatened).map(|name| run.workspace.join(name))
}

/// Whether only claude-forge's own script makes this write, in a run of its own.
fn is_by_forge(write: &Write, run: &Run, situation: &Situation) -> bool {
    // A redirection of the script's output is the script's command's, and is not the script's doing.
    let is_inside_script =
        |command: &Command| situation.analysis().lineage(command).skip(1).any(steps::is_forge_script);
    run.owner == Owner::ClaudeForge
        && situation.causes_of(write).all(|cause| cause.is_some_and(is_inside_script))
}
