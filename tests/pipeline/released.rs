//! What a released version wrote must keep opening. The samples are never rewritten; a new format adds its own.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::driver::Run;
use crate::support::{Project, Reply, source_path};

const SAMPLES: &str = "testdata/released/0.1.0";
/// A minute after the samples were written.
const THEN: &str = "2027-01-02T12:01:00Z";
const TDD: &str = ".specs/20270102-tests-first";

fn project_with_samples() -> Project {
    let project = Project::without_git();
    project.write(".claude/hookgate.toml", "[gate]\ngreen = 'sh tests/run.sh'");
    project.write("tests/run.sh", "test -e code");
    let specs = source_path(SAMPLES).join("specs");
    assert!(project.program("cp").arg("-R").arg(specs).arg(".specs").status().unwrap().success());
    project
}

/// Installs a sample as the project's record of this name, and gives its text.
fn install(project: &Project, sample: &str, name: &str) -> String {
    project.hookgate(&["allow", "R2"]).assert_allowed();
    let ledger = PathBuf::from(project.sh(r#"find "$HOME" -name ledger.jsonl"#));
    let text = fs::read_to_string(source_path(SAMPLES).join("records").join(sample)).unwrap();
    let text = text.replace("/PROJECT", project.dir.to_str().unwrap());
    project.write(ledger.with_file_name(name), &text);
    text
}

fn back_then(project: &Project, args: &[&str]) -> Reply {
    project.command(args).env("HOOKGATE_NOW", THEN).output().unwrap().into()
}

/// Whether `new` has all that `old` has.
fn keeps(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| keeps(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() >= old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old))
        }
        _ => new == old,
    }
}

fn first_line(path: &Path) -> Value {
    serde_json::from_str(fs::read_to_string(path).unwrap().lines().next().unwrap()).unwrap()
}

#[test]
fn a_ledger_opens_whole() {
    let mut snapshot = first_line(&source_path(SAMPLES).join("records/compacted-ledger.jsonl"));
    // These served only to find out whether the agent has edited, and `editing` says that it has.
    let work = snapshot.pointer_mut("/ledger/sessions/s1/shifts/0").unwrap().as_object_mut().unwrap();
    work.retain(|key, _| !["tree", "baseline", "edited"].contains(&key.as_str()));
    for sample in ["ledger.jsonl", "compacted-ledger.jsonl"] {
        let project = project_with_samples();
        let text = install(&project, sample, "ledger.jsonl");
        let status = back_then(&project, &["status", "--json", "--workspace", TDD]).json();
        assert_eq!(status["runs"][0]["sessions"], json!(["s1"]), "{sample}");

        // After a torn line, the next write folds all that was read into a new snapshot.
        let ledger = PathBuf::from(project.sh(r#"find "$HOME" -name ledger.jsonl"#));
        project.write(&ledger, text + "[");
        back_then(&project, &["allow", "R1"]).assert_allowed();
        let new = first_line(&ledger).to_string().replace(project.dir.to_str().unwrap(), "/PROJECT");
        let new: Value = serde_json::from_str(&new).unwrap();
        for part in ["/ledger/sessions", "/ledger/runs", "/ledger/grants/0"] {
            assert!(
                keeps(new.pointer(part).unwrap(), snapshot.pointer(part).unwrap()),
                "{sample} {part}: {new:#}"
            );
        }
    }
}

#[test]
fn a_log_opens_whole() {
    let project = project_with_samples();
    let text = install(&project, "log.jsonl", "log.jsonl");
    let written: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(project.hookgate(&["log", "--json"]).json(), json!(written));
}

#[test]
fn a_halted_run_with_frozen_tests_goes_on() {
    let run = Run { project: project_with_samples(), workspace: TDD.to_owned() };
    run.refused("next --workspace WS", "Reason: lunch");
    run.ok("resume --workspace WS");
    run.write("green.md", "Done");
    run.project.write("tests/run.sh", "true");
    run.refused("report --workspace WS", "frozen-tests/tests/run.sh.frozen");
    run.project.write("tests/run.sh", "test -e code");
    run.project.write("code", "");
    run.ok("report --workspace WS").assert_stdout("review");
}

#[test]
fn a_pipeline_opens_whole_and_runs_to_its_end() {
    for name in ["20270102-in-steps", "20270102-the-whole-way"] {
        let run = Run { project: Project::without_git(), workspace: format!(".specs/{name}") };
        let read =
            |file| fs::read_to_string(source_path(SAMPLES).join("specs").join(name).join(file)).unwrap();
        for file in ["request.md", "pipeline.json", "state.json"] {
            run.write(file, &read(file));
        }
        let parsed = hookgate::pipeline::definition::Pipeline::parse(&read("pipeline.json")).unwrap();
        assert!(keeps(&json!(parsed), &serde_json::from_str(&read("pipeline.json")).unwrap()), "{name}");
        assert_eq!(run.reach("done").state()["currentPhaseStatus"], "completed");
    }
}
