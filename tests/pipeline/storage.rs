use std::fs;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::driver::Run;
use crate::support::{Project, source_path};

fn writer(run: &Run, phase: &str) -> Child {
    run.project.command(&["state", "phase-log", &run.workspace, phase]).stderr(Stdio::null()).spawn().unwrap()
}

fn logged(run: &Run) -> usize {
    run.state()["phaseLog"].as_array().unwrap().len()
}

#[test]
fn concurrent_writers_lose_no_update() {
    let run = Run::new(&[]);
    let writers: Vec<_> = (0..24).map(|n| writer(&run, &format!("part-{n}"))).collect();
    writers.into_iter().for_each(|mut writer| assert!(writer.wait().unwrap().success()));
    assert_eq!(logged(&run), 24);
}

#[test]
fn a_killed_writer_leaves_the_old_state_or_the_new() {
    let run = Run::new(&[]);
    let mut state = run.state();
    state["ballast"] = "x".repeat(400_000).into();
    run.write("state.json", &state.to_string());
    let folder = run.project.path(&run.workspace);
    let seen =
        || (fs::read_dir(&folder).unwrap().count(), folder.join("state.json").metadata().unwrap().len());
    for _ in 0..12 {
        let (entries, before) = (logged(&run), seen());
        let mut writer = writer(&run, "part");
        // Kill at the first sign of writing.
        while seen() == before && writer.try_wait().unwrap().is_none() {}
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!([entries, entries + 1].contains(&logged(&run)));
        assert_eq!(run.state()["ballast"], state["ballast"]);
    }
    run.ok("next");
}

#[test]
fn claude_forge_states_are_rewritten_whole_and_can_be_finished() {
    for entry in fs::read_dir(source_path("testdata/states")).unwrap() {
        let mut old: Value = serde_json::from_slice(&fs::read(entry.unwrap().path()).unwrap()).unwrap();
        old["unknown"] = json!({"kept": [1]});
        let run = Run { project: Project::without_git(), workspace: ".specs/demo".to_owned() };
        run.write("state.json", &old.to_string());
        run.ok("state phase-log WS extra");
        let mut new = run.state();
        assert_eq!(new["phaseLog"].as_array_mut().unwrap().pop().unwrap()["phase"], "extra");
        new["timestamps"]["lastUpdated"] = old["timestamps"]["lastUpdated"].clone();
        assert_eq!(new.to_string(), old.to_string());

        let is_over = ["completed", "abandoned"].contains(&old["currentPhaseStatus"].as_str().unwrap());
        assert_eq!(run.next()["phase"], if is_over { Value::Null } else { old["currentPhase"].clone() });
        assert_eq!(run.reach("done").state()["unknown"], old["unknown"]);
    }
}
