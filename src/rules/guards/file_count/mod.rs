pub(super) mod assigned;
mod edited;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::base::words::some_of;
use crate::config::Limit;
use crate::pipeline::run::Run;
use crate::rules::event::Spawn;
use crate::rules::{Decision, Facts, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("file-count"),
    doc: "\
An agent should get at most `max_files_per_agent` files, and may get at most 15.

Counted are the distinct paths in the agent's prompt and its task's `files`. URLs, version numbers,
installed dependencies and the run's own artifacts are not files. Over the limit, hookgate warns and
suggests a split by folder. Over 15 it blocks, until a person runs `hookgate allow file-count`, which is
good for one agent.

Explore and Plan agents, agents of a read-only or review phase, and agents outside a run only get the
warning.

The distinct files that each subagent really edits are counted too, by the same two limits. Files that git
ignores, and those in `specs_dir` or outside the project, do not count.",
    allowable: true,
    in_force: |_, _| true,
    check,
    ..Rule::DEFAULT
};

const CAP: u64 = Limit::MaxFilesPerAgent.cap();

fn check(situation: &Situation, out: &mut Decision) {
    edited::check(situation, out);
    let Some(spawn) = situation.facts.event.upcoming_spawn() else { return };
    for run in situation.own_runs_or_none() {
        let files = assigned::of(spawn, run, situation.facts);
        let (count, limit) = (files.len() as u64, situation.limits(run).get(Limit::MaxFilesPerAgent));
        if count > CAP && situation.enforces_limits(run) && !only_reads(spawn, run, situation) {
            out.block(format!("Agent assigned {count} files (> {CAP}) — requires explicit override"))
                .about(run)
                .measure("files", count)
                .advise(format!(
                    "{} If one agent must have them all, ask the user to type: ! hookgate allow file-count",
                    split_by_folder(&files, limit, situation.facts)
                ));
        } else if count > limit {
            out.warn(format!("Agent assigned {count} files (> {limit}) — consider splitting by layer"))
                .about(run)
                .measure("files", count)
                .advise(split_by_folder(&files, limit, situation.facts));
        }
    }
}

fn only_reads(spawn: &Spawn, run: Option<&Run>, situation: &Situation) -> bool {
    situation.facts.client.only_reads(&spawn.agent_type)
        || run.and_then(Run::phase).is_some_and(|phase| phase.read_only || phase.reviews)
}

fn split_by_folder(files: &BTreeSet<PathBuf>, limit: u64, facts: &Facts) -> String {
    let mut folders = BTreeMap::<&Path, usize>::new();
    for folder in files.iter().filter_map(|file| file.parent()) {
        *folders.entry(folder).or_default() += 1;
    }
    let folders = folders.iter().map(|(folder, count)| format!("{}/ ({count})", facts.shown(folder)));
    format!("Split the work into agents of at most {limit} files, by folder: {}.", some_of(folders, 8))
}
