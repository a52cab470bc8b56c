//! Checking an artifact against its phase's rules.

use std::path::Path;

use serde::Serialize;

use super::definition::{Content, Phase, Pipeline};
use super::findings::{self, Finding, Severity};
use super::state_guards::StateGuard;
use super::task_list::{self, MOST_TASKS};
use super::tasks::{Task, Tasks};
use super::verdict::{self, Grade, Reading, Scale};
use crate::base::words::some_of;
use crate::config::{Limit, Limits};
use crate::formats::markdown;
use crate::sys::files;

/// An artifact's text: `Ok(None)` if there is no such file, `Err` with the cause if it cannot be read.
pub type Text = Result<Option<String>, String>;

/// What was found in one artifact. An error keeps its phase from completing; a warning does not.
#[derive(Debug, Default, Serialize)]
pub struct ArtifactCheck {
    pub file: String,
    pub missing: bool,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub grade: Option<Grade>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub tasks: Tasks,
}

pub fn read(path: &Path) -> Text {
    files::read_text_if_present(path).map_err(|error| error.to_string())
}

pub fn check(phase: &Phase, file: &str, text: Text, limits: &Limits) -> ArtifactCheck {
    let mut check = ArtifactCheck { file: file.to_owned(), ..ArtifactCheck::default() };
    match text {
        Ok(Some(text)) => check.read(phase, &text, limits),
        Ok(None) => {
            check.missing = true;
            check.errors.push("does not exist".to_owned());
        }
        Err(cause) => check.errors.push(format!("cannot be read: {cause}")),
    }
    check
}

/// What `phase` asks of its artifact, in words for the agent that writes it.
pub fn requirements(phase: &Phase, pipeline: &Pipeline) -> String {
    let mut sentences = Vec::from_iter(content_rule(phase));
    let verdict = phase.verdict.map(|scale| {
        format!(
            "Give exactly one line `Verdict: X`, where X is {}, and repeat it in your reply.",
            scale.choices()
        )
    });
    sentences.extend(verdict.as_deref());
    if phase.reviews {
        sentences.push("List each issue on a line of its own, as `[CRITICAL]`, `[MAJOR]` or `[MINOR]`, then `text — file:line`.");
    } else if pipeline.commits_work_of(phase) {
        sentences.push("List every file that you changed, in an earlier attempt too, under a line `files:`, as `- path` bullets.");
    }
    sentences.join(" ")
}

fn content_rule<'a>(phase: &Phase) -> Option<&'a str> {
    if phase.graph.is_some() {
        return Some("End it with the line `Status: PASS`, or `Status: FAIL` if you could not do the work.");
    }
    match phase.content {
        Content::Any => None,
        Content::NotBlank => Some("It must not be blank."),
        Content::Heading => Some("Organise it under `## ` headings."),
        Content::Tasks => Some(
            "Give each task a heading `## Task N: title`, and under it the lines `mode: sequential` (or `parallel`, or \
             `human_gate` for what only a person can do), `depends_on: [N, …]` and `files:` with one `- path` bullet per \
             file. Parallel tasks must not share a file.",
        ),
    }
}

impl ArtifactCheck {
    /// The state guard that its errors break.
    pub fn guard(&self) -> StateGuard {
        if self.missing { StateGuard::ArtifactExists } else { StateGuard::Content }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    fn read(&mut self, phase: &Phase, text: &str, limits: &Limits) {
        let is_heading = |line: &str| line.trim_start().starts_with("## ");
        match phase.content {
            Content::NotBlank if text.trim().is_empty() => self.errors.push("is blank".to_owned()),
            Content::Heading if !markdown::own_lines(text).any(|(_, line)| is_heading(line)) => {
                self.errors.push("has no `## ` heading".to_owned());
            }
            Content::Tasks => self.read_tasks(text, limits),
            _ => {}
        }
        if let Some(scale) = phase.verdict {
            self.read_verdict(verdict::read(text, scale), "Verdict", scale);
        } else if phase.graph.is_some() {
            // A node's output is free text, in which a bare FAIL may be about anything.
            match verdict::read_labelled(text, Scale::PassFail) {
                Reading::Missing => {}
                reading => self.read_verdict(reading, "Status", Scale::PassFail),
            }
        }
        if phase.reviews {
            self.findings = findings::read(text);
        }
    }

    fn read_verdict(&mut self, reading: Reading, label: &str, scale: Scale) {
        let fault = match reading {
            Reading::Found(grade) => {
                self.grade = Some(grade);
                return;
            }
            Reading::Missing => "has no verdict".to_owned(),
            Reading::Unknown(line) => format!("has an unknown verdict on line {line}"),
            Reading::Conflict(lines) => {
                format!(
                    "has conflicting verdicts on {}",
                    some_of(lines.iter().map(|line| format!("line {line}")), 10)
                )
            }
        };
        self.errors.push(format!("{fault}; it needs one line `{label}: X`, where X is {}", scale.choices()));
    }

    fn read_tasks(&mut self, text: &str, limits: &Limits) {
        let list = task_list::read(text);
        if list.tasks.0.len() > MOST_TASKS {
            return self.errors.push(format!("has more than the limit of {MOST_TASKS} tasks"));
        }
        if list.tasks.0.is_empty() {
            self.errors.push("has no `## Task N: title` heading".to_owned());
        }
        self.errors.extend(list.faults.iter().take(10).map(|(line, fault)| format!("line {line}: {fault}")));
        if let Some(cycle) = list.tasks.cycle() {
            self.errors.push(format!("line {}: {cycle}", list.lines[&cycle.0[0]]));
        }
        for (id, task) in list.tasks.iter() {
            let doubts = doubts_about(task, &list.tasks, limits);
            self.warnings
                .extend(doubts.iter().map(|doubt| format!("line {}: task {id} {doubt}", list.lines[&id])));
        }
        self.tasks = list.tasks;
    }
}

fn doubts_about(task: &Task, all: &Tasks, limits: &Limits) -> Vec<String> {
    let most = limits.get(Limit::MaxFilesPerAgent);
    let cap = Limit::MaxFilesPerAgent.cap();
    let files = task.files.len() as u64;
    let mut doubts = Vec::new();
    if files > cap {
        doubts.push(format!("has {files} files (> {cap}), so its agent will need an override"));
    } else if files > most {
        doubts.push(format!("has {files} files (> {most}) — consider splitting by layer"));
    }
    let unknown = task.depends_on.iter().filter(|other| all.get(**other).is_none());
    doubts.extend(unknown.map(|other| format!("depends on task {other}, which does not exist")));
    doubts
}
