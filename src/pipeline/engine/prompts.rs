//! What each agent is told: its role, what to read, and exactly what its artifact must hold.

use super::Engine;
use super::action::Assignment;
use crate::config::Limit;
use crate::pipeline::artifact;
use crate::pipeline::definition::{ANY_AGENT, Content, Phase, TaskWork};
use crate::pipeline::request::REQUEST_FILE;
use crate::pipeline::tasks::TaskId;

const LEAVE_THE_TESTS: &str =
    "Do not run the tests: hookgate runs them when you finish, and sends back any failure.";

/// The built-in prompt for an agent of this name.
pub fn role(agent: &str) -> Option<&'static str> {
    Some(match agent {
        "situation-analyst" => {
            "Describe how the code that the request touches works today: files, interfaces, tests and conventions. If the request is an issue's address, read the issue first and restate it."
        }
        "investigator" => {
            "Find what could make this change go wrong: root causes, edge cases, callers affected, and open questions."
        }
        "architect" => {
            "Design the smallest change that meets the request: approach, interfaces, files, tests, and what you rejected. Write no code yet."
        }
        "design-reviewer" => {
            "Check the design against the request and the code. Ask for a revision only over what would make the work wrong or incomplete."
        }
        "task-decomposer" => {
            "Split the design into numbered tasks, each small enough for one agent and each with its tests and its test of success."
        }
        "task-reviewer" => {
            "Check that the tasks cover the design, that their order and dependencies hold, and that parallel ones share no file."
        }
        "implementer" => "Implement this one task, with its tests, and no other.",
        "impl-reviewer" => "Review this one task's changes against its description and the design.",
        "comprehensive-reviewer" => {
            "Review all the changes together, for what the reviews of single tasks cannot see: gaps, repetition and inconsistency."
        }
        "verifier" => {
            "Build the project and run its checks. Fix what this work broke, and what the last review calls critical."
        }
        "test-writer" => {
            "Write tests for the request that fail because the behaviour is missing, in test files of their own. Do not implement it."
        }
        "test-passer" => {
            "Make the new tests pass with the simplest sound change. The tests are frozen: do not edit them."
        }
        "reviewer" => "Review the work against the request, by reading the changes themselves.",
        "worker" => "Do what the request asks.",
        _ => return None,
    })
}

/// The prompt of a phase whose spec gives none.
fn usual_prompt(phase: &Phase, agent: &str) -> String {
    let fallback = if phase.reviews { role("reviewer") } else { None };
    let role = role(agent).or(fallback);
    role.map_or_else(|| format!("Do the `{}` part of the request.", phase.id), str::to_owned)
}

/// A paragraph that lists `paths` under `lead`; `None` if there are none.
fn file_list(lead: &str, paths: &[String]) -> Option<String> {
    (!paths.is_empty()).then(|| format!("{lead}\n- {}", paths.join("\n- ")))
}

impl Engine<'_> {
    pub(super) fn assignment(&self, phase: &Phase, task: Option<TaskId>) -> Assignment {
        let node = task.and_then(|id| phase.node(id));
        let agent =
            node.and_then(|node| node.agent.as_deref()).or(phase.agent.as_deref()).unwrap_or(ANY_AGENT);
        let own_prompt = node.map(|node| node.prompt.as_str()).or(phase.prompt.as_deref());
        let output_file = self.workspace.path(&phase.artifacts(task.as_slice()).concat());
        let inputs = self.paths(&self.inputs(phase, task));
        let feedback = self.paths(&self.feedback(phase, task));
        let to_do = if phase.reviews { "Check that the work now deals" } else { "Deal" };
        let paragraphs = [
            task.and_then(|id| self.title(id)),
            Some(own_prompt.map_or_else(|| usual_prompt(phase, agent), |prompt| prompt.trim().to_owned())),
            file_list("Read first:", &inputs),
            file_list(&format!("The last attempt was sent back. {to_do} with every point in:"), &feedback),
            self.bounds(phase),
            self.pipeline.hook_runs_tests.then(|| LEAVE_THE_TESTS.to_owned()),
            Some(format!(
                "Write your result to {output_file}\n{}",
                artifact::requirements(phase, self.pipeline)
            )),
            Some("Finish with a reply of two or three sentences on what you did.".to_owned()),
        ];
        Assignment {
            id: task.map(|id| id.to_string()),
            agent: agent.to_owned(),
            model: node.and_then(|node| node.model.clone()).or_else(|| phase.model.clone()),
            prompt: paragraphs.iter().flatten().map(|text| text.trim_end()).collect::<Vec<_>>().join("\n\n"),
            input_files: [inputs, feedback].concat(),
            output_file,
        }
    }

    fn paths(&self, names: &[String]) -> Vec<String> {
        names.iter().map(|name| self.workspace.path(name)).collect()
    }

    fn title(&self, id: TaskId) -> Option<String> {
        Some(format!("Task {id}: {}", self.state.tasks.get(id)?.title))
    }

    /// The sentence that limits what the agent may do, if its phase has one.
    fn bounds(&self, phase: &Phase) -> Option<String> {
        Some(match phase.content {
            Content::Tasks => {
                format!("Keep each task to at most {} files.", self.limits.get(Limit::MaxFilesPerAgent))
            }
            _ if phase.read_only || phase.reviews => "Change no other file.".to_owned(),
            _ if self.pipeline.commits_work_of(phase) => "Do not commit: hookgate does.".to_owned(),
            _ => return None,
        })
    }

    /// The request and what earlier phases made, less the verdicts that have had their effect.
    fn inputs(&self, phase: &Phase, task: Option<TaskId>) -> Vec<String> {
        let (earlier, _) = self.pipeline.split_at(&phase.id);
        let mut names = vec![REQUEST_FILE.to_owned()];
        for source in earlier.iter().filter(|source| source.agent.is_some() || source.graph.is_some()) {
            match (&source.graph, source.tasks, task) {
                (Some(graph), ..) => {
                    names.extend((1..).take(graph.nodes.len()).map(|id| source.artifact_of(TaskId(id))))
                }
                (_, Some(TaskWork::Implement), Some(id)) => names.push(source.artifact_of(id)),
                (_, None, _) if source.verdict.is_none() => names.extend(source.artifact.clone()),
                _ => {}
            }
        }
        if let Some(task) = task.and_then(|id| self.state.tasks.get(id))
            && !phase.reviews
        {
            names.extend(phase.artifacts(&task.depends_on));
        }
        names.retain(|name| self.exists(name));
        names
    }

    /// The files that say why the work was sent back. A reviewer gets a person's note, but no other review:
    /// that may be about work that is still to be redone.
    fn feedback(&self, phase: &Phase, task: Option<TaskId>) -> Vec<String> {
        let is_for_agent = |file: &&String| !phase.reviews || self.pipeline.producer_of(file).is_none();
        let reviews = self.state.engine.superseded.iter().filter(is_for_agent).cloned();
        reviews.chain(task.and_then(|id| self.failed_review_of(id))).collect()
    }
}
