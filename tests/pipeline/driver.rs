//! Plays the orchestrator and its agents in the `next` and `report` loop.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Project, Reply, bash};

pub const TWO_TASKS: &str = "## Task 1: One\nfiles: a.rs\n## Task 2: Two\nfiles: b.rs\n";

pub struct Run {
    pub project: Project,
    pub workspace: String,
}

impl Run {
    /// A run outside git, which is quicker.
    pub fn new(options: &[&str]) -> Self {
        Self::start(Project::without_git(), "Add an export", options)
    }

    pub fn of_spec(spec: &str) -> Self {
        let project = Project::without_git();
        project.write("spec.yaml", spec);
        Self::start(project, "Add an export", &["--spec", "spec.yaml"])
    }

    #[track_caller]
    pub fn start(project: Project, request: &str, options: &[&str]) -> Self {
        let started =
            project.hookgate(&[&["start", request, "--json"], options].concat()).assert_allowed().json();
        Self { workspace: started["workspace"].as_str().unwrap().to_owned(), project }
    }

    /// A forge run whose next action is to implement these tasks.
    pub fn with_tasks(project: Project, tasks: &str) -> Self {
        let run = Self::start(project, "Add an export", &["--auto"]);
        run.reach("phase-4").answer(tasks).assert_allowed();
        run
    }

    /// Runs a command line of plain words, in which `WS` is the workspace.
    pub fn call(&self, line: &str) -> Reply {
        self.project.hookgate(&line.replace("WS", &self.workspace).split(' ').collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Reply {
        self.call(line).assert_allowed().clone()
    }

    #[track_caller]
    pub fn refused(&self, line: &str, needle: &str) {
        let before = self.files();
        let reply = self.call(line);
        reply.assert_blocked(needle);
        assert_eq!(self.files(), before, "{line} changed the project");
        self.assert_remedy(&reply.stderr);
    }

    /// A refusal must say what to do, and the hook must allow each command that it gives the agent.
    #[track_caller]
    fn assert_remedy(&self, refusal: &str) {
        let remedy: Vec<_> = refusal.lines().skip_while(|line| line.starts_with("[Guard]")).collect();
        assert!(!remedy.is_empty(), "no remedy: {refusal}");
        let quoted = remedy.iter().flat_map(|line| line.split('`').skip(1).step_by(2));
        for command in quoted.filter(|text| text.starts_with("hookgate ") || text.starts_with("git ")) {
            self.project.raw(&["pre-tool"], bash(command).to_string()).assert_allowed();
        }
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        self.ok("next --json").json()
    }

    pub fn write(&self, name: &str, text: &str) {
        self.project.write(Path::new(&self.workspace).join(name), text);
    }

    pub fn state(&self) -> Value {
        serde_json::from_str(&self.project.read(format!("{}/state.json", self.workspace))).unwrap()
    }

    /// Has every agent of the next action write `text`, and reports.
    #[track_caller]
    pub fn answer(&self, text: &str) -> Reply {
        outputs(&self.next()).into_iter().for_each(|file| self.write(file, text));
        self.call("report")
    }

    /// Does good work and approves it, until `phase` has started or the run is `done`.
    #[track_caller]
    pub fn reach(&self, phase: &str) -> &Self {
        for _ in 0..40 {
            let action = self.next();
            match action["type"].as_str().unwrap() {
                kind if kind == phase || action["phase"] == phase => return self,
                "done" => break,
                "checkpoint" | "human_gate" => self.ok("approve"),
                _ => {
                    outputs(&action).into_iter().for_each(|file| self.write(file, good(file)));
                    self.ok("report")
                }
            };
        }
        panic!("the run never reached {phase}: {:#}", self.state());
    }

    /// Every file of the project.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.project.dir.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    files.insert(path.clone(), fs::read(path).unwrap());
                }
            }
        }
        files
    }
}

pub fn outputs(action: &Value) -> Vec<&str> {
    let agents = action["parallel_tasks"].as_array().map_or(std::slice::from_ref(action), Vec::as_slice);
    agents.iter().filter_map(|agent| agent["output_file"].as_str()).collect()
}

pub fn good(file: &str) -> &'static str {
    match file.rsplit('/').next().unwrap() {
        "tasks.md" => TWO_TASKS,
        "review-design.md" | "review-tasks.md" => "Verdict: APPROVE",
        _ => "## Result\nStatus: PASS\n",
    }
}
