//! What a run that awaits a person asks of them.

use super::Engine;
use super::action::{NextAction, PostMethod};
use crate::base::quoting::shell_line;
use crate::pipeline::definition::{BuiltinStep, Counter, Phase};
use crate::pipeline::state::Retries;

/// The commands with which a person can answer.
type Options = &'static [&'static str];

const YES_OR_NO: Options = &["approve", "abandon"];
const OR_REVISE: Options = &["approve", "revise", "abandon"];
const OR_RETRY: Options = &["approve", "resume", "abandon"];

struct Question {
    name: String,
    text: String,
    options: Options,
    post_method: Option<PostMethod>,
}

impl Question {
    fn new(name: &str, text: String, options: Options) -> Self {
        Self { name: name.to_owned(), text, options, post_method: None }
    }
}

impl Engine<'_> {
    pub(super) fn question(&self, phase: &Phase) -> NextAction {
        if let Some((id, task)) = self.state.human_gate() {
            let text = format!("Task {id} needs a person: {}. Approve when it is done.", task.title);
            let present_to_user = self.with_commands(&text, YES_OR_NO);
            return NextAction::HumanGate {
                phase: phase.id.clone(),
                name: id.to_string(),
                present_to_user,
                options: YES_OR_NO,
            };
        }
        let special = match phase.step {
            Some(BuiltinStep::PostToSource) => self.about_posting(phase),
            Some(BuiltinStep::PullRequest) => self.about_pull_request(phase),
            _ => self.exhausted_counters(phase).first().map(|retries| about_retry_limit(phase, retries)),
        };
        let Question { name, text, options, post_method } =
            special.unwrap_or_else(|| self.about_going_on(phase));
        let present_to_user = self.with_commands(&text, options);
        NextAction::Checkpoint { phase: phase.id.clone(), name, present_to_user, options, post_method }
    }

    pub(super) fn with_commands(&self, text: &str, options: Options) -> String {
        let workspace = self.workspace_word();
        let commands: String =
            options.iter().map(|option| format!("\n  ! hookgate {option} --workspace {workspace}")).collect();
        format!("{text} Type one of:{commands}\nThen go on with: /pipeline")
    }

    fn about_posting(&self, phase: &Phase) -> Option<Question> {
        let url = self.request().source?.url;
        let body_source = self.workspace.path(self.summary_file());
        let text = format!(
            "Post {body_source} to {url}, or have Claude do it. Approve when it is posted, or to skip it."
        );
        let instruction = format!("If the user asks for it, post {body_source} as a comment on {url}.");
        let options = if self.command_of(phase).is_some() { OR_RETRY } else { YES_OR_NO };
        Some(Question {
            post_method: Some(PostMethod { body_source, instruction }),
            ..Question::new(&phase.id, text, options)
        })
    }

    fn about_pull_request(&self, phase: &Phase) -> Option<Question> {
        let first = if self.state.branch_pushed { "" } else { "push the branch and " };
        let text = format!(
            "The pull request could not be opened. To open it yourself, {first}run:\n  {}\n\
             Approve when it is open, or to go on without one. Resume to have it tried again.",
            shell_line(&self.command_of(phase)?)
        );
        Some(Question::new(&phase.id, text, OR_RETRY))
    }

    fn about_going_on(&self, phase: &Phase) -> Question {
        let id = &phase.id;
        let author = phase.back_to.as_deref().and_then(|author| self.pipeline.phase(author));
        match author.and_then(|author| author.artifact.as_deref()) {
            Some(file) => {
                Question::new(id, format!("{id}: Please review {}.", self.workspace.path(file)), OR_REVISE)
            }
            None => Question::new(id, format!("{id}: Go on?"), YES_OR_NO),
        }
    }
}

/// The question once a review has used up its retries, under claude-forge's name for it.
fn about_retry_limit(review: &Phase, retries: &Retries) -> Question {
    let name = match (retries.task, &review.counter) {
        (Some(task), _) => format!("impl-retry-limit-{task}"),
        (None, Some(Counter::Design)) => "design-retry-limit".to_owned(),
        (None, _) => "task-retry-limit".to_owned(),
    };
    let text = format!(
        "{} has sent back {} {} times. Approving accepts the work as it is; \
         for another round, use `! hookgate revise \"NOTE\"` instead.",
        review.id, retries.name, retries.count
    );
    Question::new(&name, text, YES_OR_NO)
}
