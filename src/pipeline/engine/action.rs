//! What `next` asks the orchestrator to do, in claude-forge's shapes.

use std::fmt;

use serde::Serialize;

use crate::base::quoting::shell_line;
use crate::pipeline::definition::is_default;

/// The one thing that the orchestrator must do next.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum NextAction {
    SpawnAgent {
        phase: String,
        /// With several tasks, this repeats the first.
        #[serde(flatten)]
        first: Assignment,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        parallel_task_ids: Vec<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        parallel_tasks: Vec<Assignment>,
    },
    Checkpoint {
        phase: String,
        name: String,
        present_to_user: String,
        options: &'static [&'static str],
        #[serde(skip_serializing_if = "Option::is_none")]
        post_method: Option<PostMethod>,
    },
    HumanGate {
        phase: String,
        name: String,
        present_to_user: String,
        options: &'static [&'static str],
    },
    Exec {
        phase: String,
        /// One program and its arguments.
        commands: Vec<String>,
        /// The same, quoted for a shell, so that no model has to quote the request.
        shell: String,
    },
    Done {
        summary: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        summary_path: Option<String>,
    },
}

/// One agent's work.
#[derive(Clone, Debug, Serialize)]
pub struct Assignment {
    /// The task's number.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    pub agent: String,
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    pub prompt: String,
    pub input_files: Vec<String>,
    pub output_file: String,
}

/// How the summary can be posted to an issue, for a tracker that has no command.
#[derive(Debug, Serialize)]
pub struct PostMethod {
    pub body_source: String,
    pub instruction: String,
}

impl NextAction {
    /// The action that starts these agents; `None` if there are none.
    pub(super) fn spawn(phase: &str, assignments: Vec<Assignment>) -> Option<Self> {
        let first = assignments.first()?.clone();
        let parallel_tasks = if assignments.len() > 1 { assignments } else { Vec::new() };
        let parallel_task_ids = parallel_tasks.iter().filter_map(|task| task.id.clone()).collect();
        Some(Self::SpawnAgent { phase: phase.to_owned(), first, parallel_task_ids, parallel_tasks })
    }

    pub(super) fn exec(phase: &str, commands: Vec<String>) -> Self {
        Self::Exec { phase: phase.to_owned(), shell: shell_line(&commands), commands }
    }
}

/// The action in words, for a person at a terminal.
impl fmt::Display for NextAction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SpawnAgent { phase, first, parallel_tasks, .. } => {
                let all =
                    if parallel_tasks.is_empty() { std::slice::from_ref(first) } else { parallel_tasks };
                for Assignment { agent, prompt, .. } in all {
                    writeln!(out, "{phase}: start the {agent} agent with this prompt.\n\n{prompt}\n")?;
                }
                write!(out, "Then run `hookgate report`.")
            }
            Self::Checkpoint { present_to_user, .. } | Self::HumanGate { present_to_user, .. } => {
                out.write_str(present_to_user)
            }
            Self::Exec { phase, shell, .. } => {
                write!(
                    out,
                    "{phase}: run this, then `hookgate report`, with --failed if it fails.\n\n{shell}"
                )
            }
            Self::Done { summary, .. } => out.write_str(summary),
        }
    }
}
