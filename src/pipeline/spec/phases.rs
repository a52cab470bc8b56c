//! A user's own `phases:`.

use super::fields::Fields;
use super::{Reader, file_stem};
use crate::gate::Colour;
use crate::pipeline::definition::{Content, Counter, END, Phase, Step, TASK_NUMBER, TaskWork};
use crate::pipeline::request::REQUEST_FILE;
use crate::pipeline::run::OWN_FILES;
use crate::pipeline::verdict::Scale;

const KEYS: &str = "id description agent model prompt read_only artifact content verdict count_findings back_to checkpoint tasks commit gate skip_at";
const MOST_PHASES: usize = 100;

impl Reader {
    pub(super) fn phases(&mut self, root: Fields) {
        let items = root.sections("phases", KEYS);
        if items.len() > MOST_PHASES {
            return root.fault("phases", format!("a pipeline has at most {MOST_PHASES} phases"));
        }
        for item in items {
            let mut phase = read(item);
            self.check(&phase, item);
            self.close_loop(&mut phase, item);
            self.pipeline.phases.push(phase);
        }
    }

    fn check(&self, phase: &Phase, item: Fields) {
        let earlier = &self.pipeline.phases;
        if phase.id == END || earlier.iter().any(|other| other.id == phase.id) {
            item.fault("id", format!("the id `{}` is taken", phase.id));
        }
        if let Some(name) = phase.artifact.as_deref() {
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
        let has = |wanted: &dyn Fn(&Phase) -> bool| earlier.iter().any(wanted);
        match phase.tasks {
            Some(work) if has(&|other| other.tasks == Some(work)) => {
                item.fault("tasks", "only one phase can do this with the tasks".to_owned())
            }
            Some(TaskWork::Implement) if phase.verdict.is_some() => {
                item.fault("verdict", "a phase that implements tasks gives no verdict".to_owned())
            }
            Some(TaskWork::Implement) if !has(&|other| other.content == Content::Tasks) => {
                item.fault("tasks", "an earlier phase must list the tasks, with `content: tasks`".to_owned());
            }
            Some(TaskWork::Review)
                if earlier.last().is_none_or(|other| other.tasks != Some(TaskWork::Implement)) =>
            {
                item.fault(
                    "tasks",
                    "the review of tasks must come right after `tasks: implement`".to_owned(),
                );
            }
            _ => {}
        }
    }

    /// Gives a review its author, and every phase between the two the review's counter.
    fn close_loop(&mut self, phase: &mut Phase, item: Fields) {
        if phase.verdict.is_none() && !phase.is_checkpoint() {
            return phase
                .back_to
                .iter()
                .for_each(|_| item.fault("back_to", "`back_to` needs `verdict` or `checkpoint`".to_owned()));
        }
        let earlier = &mut self.pipeline.phases;
        let is_author = |other: &Phase| {
            phase.back_to.as_ref().map_or(other.agent.is_some() && !other.reviews, |id| other.id == *id)
        };
        // Tasks are redone one by one, through their own review.
        let is_redoable = |author: &usize| {
            phase.tasks.is_some() == earlier[*author..].iter().any(|other| other.tasks.is_some())
        };
        let Some(author) = earlier.iter().rposition(is_author).filter(is_redoable) else {
            if phase.verdict.is_some() || phase.back_to.is_some() {
                item.fault(
                    "back_to",
                    "`back_to` must name an earlier phase, with no phase of tasks in between".to_owned(),
                );
            }
            return;
        };
        phase.back_to = Some(earlier[author].id.clone());
        if phase.verdict.is_some() {
            phase.counter = Some(if phase.tasks.is_some() {
                Counter::PerTask
            } else {
                Counter::Rounds(phase.id.clone())
            });
            earlier[author..]
                .iter_mut()
                .for_each(|other| other.counter = other.counter.take().or(phase.counter.clone()));
        }
    }
}

fn read(item: Fields) -> Phase {
    let (id, back_to) = (item.required("id"), item.text("back_to"));
    let skip_at =
        item.texts("skip_at").into_iter().map(|(effort, _)| effort.to_uppercase()).collect::<Vec<_>>();
    if skip_at.iter().any(|effort| !["S", "M", "L"].contains(&effort.as_str())) {
        item.fault("skip_at", "`skip_at` lists efforts: S, M or L".to_owned());
    }
    if item.flag("checkpoint") {
        return Phase { id, back_to, skip_at, step: Some(Step::Checkpoint), ..Phase::default() };
    }
    let tasks = item.choice("tasks", &[("implement", TaskWork::Implement), ("review", TaskWork::Review)]);
    let counts_findings = item.flag("count_findings");
    let verdict = item.choice("verdict", &[("approval", Scale::Approval), ("pass_fail", Scale::PassFail)]);
    let verdict = verdict.or((counts_findings || tasks == Some(TaskWork::Review)).then_some(Scale::PassFail));
    let contents = [
        ("any", Content::Any),
        ("not_blank", Content::NotBlank),
        ("heading", Content::Heading),
        ("tasks", Content::Tasks),
    ];
    let usual_artifact =
        format!("{}{}.md", file_stem(&id), tasks.map(|_| format!("-{TASK_NUMBER}")).unwrap_or_default());
    Phase {
        agent: Some(item.text("agent").unwrap_or("general-purpose".to_owned())),
        model: item.text("model"),
        prompt: item.text("prompt").or_else(|| item.text("description")),
        read_only: item.flag("read_only"),
        artifact: Some(item.text("artifact").unwrap_or(usual_artifact)),
        content: item.choice("content", &contents).unwrap_or_default(),
        reviews: verdict.is_some(),
        commits: item.flag("commit"),
        gate: item.choice("gate", &[("red", Colour::Red), ("green", Colour::Green)]),
        id,
        verdict,
        counts_findings,
        back_to,
        tasks,
        skip_at,
        ..Phase::default()
    }
}
