//! What the engine learns from the hooks, so that nothing depends on a model remembering to log it:
//! what each agent has spent.

use crate::ledger::{LedgerEntry, RunChange, Spent};
use crate::pipeline::run::Owner;
use crate::rules::event::{AgentOutcome, Event};
use crate::rules::{Decision, Situation};

pub fn track(situation: &Situation, out: &mut Decision) {
    for run in situation.own_runs().filter(|run| run.owner == Owner::Hookgate) {
        let known = situation.ledger.runs.get(&run.id).map_or(&[][..], |record| &record.spent);
        let news = spending(&situation.facts.event).into_iter().filter(|spent| !known.contains(spent));
        out.entries
            .extend(news.map(|spent| LedgerEntry::Run(run.id.clone(), RunChange::Spent(spent.clone()))));
    }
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
