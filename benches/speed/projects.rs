//! The projects that the cases run in.

use std::fs;

use serde_json::Value;

use crate::support::{BRANCH, Project, source_path};

pub const STATE: &str = ".specs/run/state.json";

/// One run in the state of this sample, among finished ones.
pub fn with_runs(sample: &str, workspaces: usize) -> Project {
    let project = Project::new();
    project.write(STATE, state(sample));
    let finished = state("completed");
    (1..workspaces).for_each(|number| project.write(format!(".specs/done-{number}/state.json"), &finished));
    project
}

pub fn parallel(workspaces: usize) -> Project {
    with_runs("phase-5-parallel", workspaces)
}

pub fn read_only() -> Project {
    with_runs("phase-1-in-progress", 1)
}

pub fn state(sample: &str) -> String {
    let text = fs::read(source_path(&format!("testdata/states/{sample}.json"))).unwrap();
    let mut state: Value = serde_json::from_slice(&text).unwrap();
    state["branch"] = BRANCH.into();
    format!("{state:#}")
}

/// After `init`, with a gate and this many committed files.
pub fn gated(files: usize) -> Project {
    let project = Project::new();
    for number in 0..files {
        project.write(
            format!("src/a{}/b{}/f{number}.rs", number % 50, number / 50 % 40),
            format!("fn f{number}() {{}}\n"),
        );
    }
    project.hookgate(&["init", "--green", "true"]).assert_status(0);
    // Git reads a file again for as long as it is no older than the index.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    project.sh("git add -A; git -c gc.auto=0 commit -qm Files");
    project
}

/// With a gate, and a run of hookgate's own in its first phase.
pub fn started(pipeline: &str) -> Project {
    let project = gated(10);
    project.hookgate(&["start", "Add retries", "--pipeline", pipeline]).assert_status(0);
    project.hookgate(&["next"]).assert_status(0);
    project
}

/// Takes back the entries of the last call, and leaves the ledger's snapshot.
pub fn forget_entries(project: &Project) {
    let folders = [".local/state/hookgate", "Library/Application Support/hookgate"]
        .map(|folder| project.home.join(folder));
    for records in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        let ledger = records.path().join("ledger.jsonl");
        if fs::remove_file(&ledger).is_ok() {
            fs::write(ledger, "{\"version\":1,\"ledger\":{}}\n").unwrap();
        }
    }
}
