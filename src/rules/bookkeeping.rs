//! What the engine learns from the hooks, so that nothing depends on a model remembering to log it:
//! the files edited since the last commit, and what each agent has spent.

use super::event::{AgentOutcome, Event};
use super::{Case, Decision, Facts};
use crate::ledger::{Entry, RunChange, Spent};
use crate::paths;
use crate::pipeline::run::{Owner, Run};
use crate::shell::{Write, WriteKind};

/// Beyond this, a commit takes only the declared files, and the ledger stays quick to read.
const MOST_EDITED: usize = 500;

pub fn track(case: &Case, out: &mut Decision) {
    for run in case.own_runs().filter(|run| run.owner == Owner::Hookgate) {
        note_edits(run, case, out);
        let known = case.ledger.runs.get(&run.id).map_or(&[][..], |record| &record.spent);
        let news = spending(&case.facts.event).into_iter().filter(|spent| !known.contains(spent));
        out.entries.extend(news.map(|spent| Entry::Run(run.id.clone(), RunChange::Spent(spent.clone()))));
    }
}

fn note_edits(run: &Run, case: &Case, out: &mut Decision) {
    if !works_towards_commit(run) {
        return;
    }
    let known = case.ledger.runs.get(&run.id).map(|record| &record.edited);
    let room = MOST_EDITED.saturating_sub(known.map_or(0, |known| known.len()));
    let new = (case.facts.file_writes().chain(folders_brought(case.facts)).map(|write| &write.path))
        .filter(|path| path.starts_with(run.root.tree()) && !path.starts_with(&run.workspace))
        .map(|path| paths::shown(path, &run.root.path))
        .filter(|path| known.is_none_or(|known| !known.contains(path)));
    out.admissions.extend(new.take(room).map(|path| Entry::Run(run.id.clone(), RunChange::Edited(path))));
}

/// The new folders of a move or a copy. What later fills a folder that was merely made may be anyone's.
fn folders_brought(facts: &Facts) -> impl Iterator<Item = &Write> {
    // `git mv` is reported as an `mv` too.
    let is_transfer = facts.invocations().any(|call| matches!(call.program.as_str(), "cp" | "mv"));
    facts.writes().filter(move |write| is_transfer && write.kind == WriteKind::Folder)
}

/// What is edited in a phase that only plans is nobody's task. What mends a failed commit belongs in it.
fn works_towards_commit(run: &Run) -> bool {
    let (_, remaining) = run.pipeline.split_at(&run.state.current_phase);
    let review_commits = remaining.get(1).is_some_and(|next| next.commits && next.reviews);
    run.state.needs_batch_commit
        || run.phase_in_progress().is_some_and(|phase| phase.commits || review_commits)
}

fn spending(event: &Event) -> Vec<&Spent> {
    match event {
        Event::AfterTool(_, Some(AgentOutcome::Finished(report))) => report.spent.iter().collect(),
        Event::AfterTool(_, Some(AgentOutcome::Launched(launch))) => launch.spent.iter().collect(),
        Event::Notified(notifications) => {
            notifications.iter().filter_map(|news| news.spent.as_ref()).collect()
        }
        _ => Vec::new(),
    }
}
