//! The commands whose text hides their effects, really executed between the two hooks.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::fixture::{self, Case};
use crate::support::{Project, Reply, event};

/// What some cases need beyond git, make, bash and a POSIX system's basic tools. `.ci/run` installs them.
const OPTIONAL_PROGRAMS: [&str; 5] = ["ed", "jq", "node", "perl", "python3"];

impl Case {
    fn needs(&self, program: &str) -> bool {
        let is_named = self.command.split(|c: char| !c.is_alphanumeric()).any(|word| word == program);
        is_named || (program == "python3" && self.command == "make gen")
    }
}

/// The cases that this machine can execute. It says which programs it lacks, past the harness's capture.
fn opaque_cases(project: &Project) -> Vec<Case> {
    let mut cases: Vec<_> = fixture::cases().filter(|case| case.tier == "opaque").collect();
    let is_missing = |program: &&str| project.sh(&format!("command -v {program} || true")).is_empty();
    for program in OPTIONAL_PROGRAMS.into_iter().filter(is_missing) {
        let skipped = cases.extract_if(.., |case| case.needs(program)).count();
        writeln!(io::stderr(), "{program} is missing, so {skipped} cases are not executed").ok();
    }
    assert!(!cases.is_empty());
    cases
}

/// Whether a hook objects, before the command or after it. Each command starts from the saved fixture.
fn is_caught(project: &Project, command: &str, exit: i32) -> bool {
    project.sh("cd ..; rm -rf project other origin.git home tmp; cp -Rp saved/* .");
    let command = fixture::fill_in(command, project);
    let mut call = json!({"tool_name": "Bash", "tool_use_id": "call", "tool_input": {"command": command}});
    if objects(&project.hook("pre-tool", event("PreToolUse", call.clone()))) {
        return true;
    }
    let ran = Reply::from(project.program("bash").args(["-c", &command]).output().unwrap());
    assert_eq!(ran.status, exit, "{command}: {ran:#?}");
    let ending = if exit == 0 {
        call["tool_response"] = json!({"stdout": ran.stdout, "stderr": ran.stderr});
        "PostToolUse"
    } else {
        call["error"] = format!("Exit code {exit}\n{}", ran.stderr).into();
        "PostToolUseFailure"
    };
    objects(&project.hook("post-bash", event(ending, call)))
}

fn objects(reply: &Reply) -> bool {
    if reply.status != 2 {
        reply.assert_silent();
    }
    reply.status == 2
}

/// `is_violation` gives `None` where either verdict is right.
fn check(state: Value, is_violation: fn(&Case) -> Option<bool>) {
    let project = fixture::project();
    project.run_state("20270102-demo", state);
    project.sh("cd ..; mkdir saved; cp -Rp project other origin.git home tmp saved");
    let mut misjudged = Vec::new();
    for case in opaque_cases(&project) {
        let Some(is_violation) = is_violation(&case) else { continue };
        let then_failing = is_violation.then(|| (format!("{}\nexit 1", case.command), 1));
        for (command, exit) in then_failing.into_iter().chain([(case.command, case.exit)]) {
            if is_caught(&project, &command, exit) != is_violation {
                misjudged.push(command);
            }
        }
    }
    assert!(misjudged.is_empty(), "{misjudged:#?}");
}

#[test]
fn in_a_read_only_phase() {
    check(json!({"currentPhase": "phase-1"}), |case| {
        let is_open = case.commits || case.index_or_refs;
        if case.writes || case.switches { Some(true) } else { (!is_open).then_some(false) }
    });
}

#[test]
fn while_parallel_tasks_run() {
    let tasks = json!({"1": {"executionMode": "parallel", "implStatus": "in_progress"}});
    check(json!({"currentPhase": "phase-5", "tasks": tasks}), |case| Some(case.commits || case.switches));
}

#[test]
fn in_any_other_phase() {
    check(json!({"currentPhase": "phase-3"}), |case| Some(case.switches));
}
