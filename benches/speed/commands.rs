//! The commands that people and orchestrators run.

use std::fs;

use crate::projects::{STATE, gated, parallel, read_only, state, with_runs};
use crate::support::{Project, bash, source_path};
use crate::{Case, Entry};

pub const CASES: &[Entry] = &[
    ("next", || Case::new(parallel(1), &["next", "--json"])),
    ("report", || advancing(&["report"])),
    ("state phase-complete", || advancing(&["state", "phase-complete", ".specs/run", "phase-1"])),
    ("status", || Case::new(parallel(1), &["status"])),
    ("status: 2,000 workspaces", || Case::new(parallel(2000), &["status"])),
    ("start (asks git)", || {
        Case::new(Project::new(), &["start", "Add retries"])
            .resetting(|project| drop(fs::remove_dir_all(project.path(".specs"))))
    }),
    ("approve", || at_checkpoint("approve")),
    ("revise", || at_checkpoint("revise")),
    ("abandon", || at_checkpoint("abandon")),
    ("halt", || {
        Case::new(parallel(1), &["halt"])
            .resetting(|project| drop(fs::remove_file(project.path(".specs/run/halt.json"))))
    }),
    ("pause", || Case::new(parallel(1), &["pause"])),
    ("resume", || Case::new(parallel(1), &["resume"])),
    ("allow", || Case::new(parallel(1), &["allow", "R2"])),
    ("explain", || Case::new(parallel(1), &["explain", "git commit -am wip"])),
    ("limits", || Case::new(parallel(1), &["limits"])),
    ("log: 100 records", || log(100)),
    ("log: 10,000 records", || log(10_000)),
    ("patterns", || Case::new(parallel(1), &["patterns"])),
    ("validate: 20 tasks", || tasks(20)),
    ("validate: 1,000 tasks", || tasks(1000)),
    ("lint: one project", || Case::new(gated(0), &["lint"])),
    ("lint: 100 configs", || configs(100)),
    ("lint: 1,000 configs", || configs(1000)),
    ("gate: passed before (asks git)", || Case::new(gated(100), &["gate"])),
    ("doctor", || Case::new(gated(0), &["doctor"])),
    ("init (asks git)", || {
        Case::new(Project::new(), &["init"]).resetting(|project| drop(project.hookgate(&["uninstall"])))
    }),
    ("uninstall", || {
        Case::new(Project::new(), &["uninstall"]).resetting(|project| drop(project.hookgate(&["init"])))
    }),
    ("completions", || Case::new(Project::new(), &["completions", "bash"])),
];

fn restoring(case: Case, sample: &str) -> Case {
    let state = state(sample);
    case.resetting(move |project| {
        // Truncating a file in place would make the file system flush it.
        fs::remove_file(project.path(STATE)).unwrap();
        project.write(STATE, &state);
    })
}

fn advancing(args: &[&str]) -> Case {
    let project = read_only();
    project.write(".specs/run/analysis.md", "## Findings\n\nThe exporter streams rows.\n");
    restoring(Case::new(project, args), "phase-1-in-progress")
}

fn at_checkpoint(command: &str) -> Case {
    const SAMPLE: &str = "checkpoint-a-awaiting-human";
    restoring(Case::new(with_runs(SAMPLE, 1), &[command]), SAMPLE)
}

fn log(records: usize) -> Case {
    let project = parallel(1);
    project.hook("pre-tool", bash("git commit")).assert_status(2);
    let file = project.sh("find ../home -name log.jsonl");
    project.write(&file, project.read(&file).repeat(records));
    Case::new(project, &["log"])
}

fn tasks(count: usize) -> Case {
    let project = Project::new();
    let task = |n: usize| {
        format!(
            "## Task {n}: Part {n}\n\n**Mode:** parallel\ndepends_on: [{}]\nfiles:\n- src/p{n}.rs\n\n",
            n / 2
        )
    };
    project.write("tasks.md", (1..=count).map(task).collect::<String>());
    Case::new(project, &["validate", "tasks.md"])
}

/// Projects with hookgate's own wiring and one mistake each.
fn configs(count: usize) -> Case {
    let project = Project::new();
    let settings = fs::read_to_string(source_path("hooks.json.example")).unwrap();
    let settings = settings.replacen("\"PreToolUse\"", "\"BeforeToolUse\"", 1);
    (0..count).for_each(|number| project.write(format!("p{number}/.claude/settings.json"), &settings));
    Case::new(project, &["lint", "."]).exiting(1)
}
