//! A user's own `phases:`.

use super::fields::Fields;
use super::{SpecReader, file_stem};
use crate::gate::Colour;
use crate::pipeline::definition::{
    ANY_AGENT, BuiltinStep, Content, Counter, END, Effort, Phase, TASK_NUMBER, TaskWork,
};
use crate::pipeline::request::REQUEST_FILE;
use crate::pipeline::run::OWN_FILES;
use crate::pipeline::verdict::Scale;

const KEYS: &[&str] = &[
    "id",
    "description",
    "agent",
    "model",
    "prompt",
    "read_only",
    "artifact",
    "content",
    "verdict",
    "count_findings",
    "back_to",
    "checkpoint",
    "tasks",
    "commit",
    "gate",
    "skip_at",
];
const MOST_PHASES: usize = 100;
const CONTENTS: [(&str, Content); 4] = [
    ("any", Content::Any),
    ("not_blank", Content::NotBlank),
    ("heading", Content::Heading),
    ("tasks", Content::Tasks),
];

impl SpecReader {
    pub(super) fn phases(&mut self, root: Fields) {
        let items = root.sections("phases", KEYS);
        if items.len() > MOST_PHASES {
            return root.fault("phases", format!("a pipeline has at most {MOST_PHASES} phases"));
        }
        for item in items {
            let mut phase = read(item);
            let earlier = &mut self.pipeline.phases;
            if phase.id == END || earlier.iter().any(|other| other.id == phase.id) {
                item.fault("id", format!("the id `{}` is taken", phase.id));
            }
            check_artifact(&phase, earlier, item);
            check_tasks(&phase, earlier, item);
            close_loop(&mut phase, earlier, item);
            earlier.push(phase);
        }
    }
}

fn check_artifact(phase: &Phase, earlier: &[Phase], item: Fields) {
    let Some(name) = phase.artifact.as_deref() else { return };
    let is_taken = OWN_FILES.contains(&name)
        || name == REQUEST_FILE
        || earlier.iter().any(|other| other.artifact == phase.artifact);
    if is_taken || name.contains('/') || name.starts_with('.') {
        item.fault(
            "artifact",
            format!("`{name}` must be a plain file name that nothing else in the workspace has"),
        );
    }
    if phase.tasks.is_some() != name.contains(TASK_NUMBER) {
        item.fault(
            "artifact",
            format!("an artifact's name holds {TASK_NUMBER} if, and only if, its phase has `tasks`"),
        );
    }
}

fn check_tasks(phase: &Phase, earlier: &[Phase], item: Fields) {
    let Some(work) = phase.tasks else { return };
    let are_listed = earlier.iter().any(|other| other.content == Content::Tasks);
    let were_just_implemented = earlier.last().is_some_and(|other| other.tasks == Some(TaskWork::Implement));
    let (key, fault) = match work {
        _ if earlier.iter().any(|other| other.tasks == Some(work)) => {
            ("tasks", "only one phase can do this with the tasks")
        }
        TaskWork::Implement if phase.verdict.is_some() => {
            ("verdict", "a phase that implements tasks gives no verdict")
        }
        TaskWork::Implement if !are_listed => {
            ("tasks", "an earlier phase must list the tasks, with `content: tasks`")
        }
        TaskWork::Review if !were_just_implemented => {
            ("tasks", "the review of tasks must come right after `tasks: implement`")
        }
        _ => return,
    };
    item.fault(key, fault);
}

/// Gives a review or a checkpoint its author, and every phase from there on the review's counter.
fn close_loop(phase: &mut Phase, earlier: &mut [Phase], item: Fields) {
    if phase.verdict.is_none() && !phase.is_checkpoint() {
        if phase.back_to.is_some() {
            item.fault("back_to", "`back_to` needs `verdict` or `checkpoint`");
        }
        return;
    }
    let Some(author) = author_of(phase, earlier) else {
        if phase.verdict.is_some() || phase.back_to.is_some() {
            item.fault("back_to", "`back_to` must name an earlier phase, with no phase of tasks in between");
        }
        return;
    };
    phase.back_to = Some(earlier[author].id.clone());
    if phase.verdict.is_some() {
        let counter =
            if phase.tasks.is_some() { Counter::PerTask } else { Counter::Rounds(phase.id.clone()) };
        for redone in earlier[author..].iter_mut().chain([phase]) {
            redone.counter.get_or_insert_with(|| counter.clone());
        }
    }
}

fn author_of(judge: &Phase, earlier: &[Phase]) -> Option<usize> {
    let author = earlier.iter().rposition(|other| match &judge.back_to {
        Some(id) => other.id == *id,
        None => other.agent.is_some() && !other.reviews,
    })?;
    // Tasks are redone one by one, through their own review.
    let redoes_tasks = earlier[author..].iter().any(|other| other.tasks.is_some());
    (redoes_tasks == judge.tasks.is_some()).then_some(author)
}

fn read(item: Fields) -> Phase {
    let common = Phase {
        id: item.required("id"),
        back_to: item.text("back_to"),
        skip_at: skip_at(item),
        ..Phase::default()
    };
    if item.flag("checkpoint") {
        return Phase { step: Some(BuiltinStep::Checkpoint), ..common };
    }
    let tasks = item.choice("tasks", &[("implement", TaskWork::Implement), ("review", TaskWork::Review)]);
    let counts_findings = item.flag("count_findings");
    let needs_verdict = counts_findings || tasks == Some(TaskWork::Review);
    let verdict = item.choice("verdict", &[("approval", Scale::Approval), ("pass_fail", Scale::PassFail)]);
    let verdict = verdict.or(needs_verdict.then_some(Scale::PassFail));
    let stem = file_stem(&common.id);
    let usual_artifact =
        if tasks.is_some() { format!("{stem}-{TASK_NUMBER}.md") } else { format!("{stem}.md") };
    Phase {
        agent: Some(item.text("agent").unwrap_or(ANY_AGENT.to_owned())),
        model: item.text("model"),
        prompt: item.text("prompt").or_else(|| item.text("description")),
        read_only: item.flag("read_only"),
        artifact: Some(item.text("artifact").unwrap_or(usual_artifact)),
        content: item.choice("content", &CONTENTS).unwrap_or_default(),
        reviews: verdict.is_some(),
        commits: item.flag("commit"),
        gate: item.choice("gate", &[("red", Colour::Red), ("green", Colour::Green)]),
        verdict,
        counts_findings,
        tasks,
        ..common
    }
}

fn skip_at(item: Fields) -> Vec<Effort> {
    let names = item.texts("skip_at");
    let efforts: Option<Vec<_>> = names.iter().map(|(name, _)| Effort::named(name)).collect();
    if efforts.is_none() {
        item.fault("skip_at", "`skip_at` lists efforts: S, M or L");
    }
    efforts.unwrap_or_default()
}
