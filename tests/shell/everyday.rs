//! The hook's verdicts on the commands in `everyday.txt`, in a project that has four languages.

use hookgate::shell::Effect;
use serde_json::json;

use crate::effects;
use crate::support::{self, Project};

const FILES: &str = "Cargo.toml Cargo.lock package.json package-lock.json pyproject.toml uv.lock requirements.in \
    go.mod main.go src/lib.rs src/main.rs src/index.ts src/app.py src/__pycache__/app.pyc tests/test_app.py \
    .gitmodules .github/workflows/ci.yml node_modules/.bin/eslint dist/index.js";

fn project() -> Project {
    let project = Project::new();
    FILES.split(' ').for_each(|name| project.write(name, ""));
    project.write(".gitignore", "target/\nnode_modules/\ndist/\n.venv/\n__pycache__/\n");
    project.git(&["add", "."]);
    project.add_remote();
    project.git(&["remote", "set-head", "origin", "main"]);
    project.run_state("20270102-demo", json!({}));
    project
}

fn is_judged_as(label: &str, command: &str, project: &Project) -> bool {
    let status = || project.hook("pre-tool", support::bash(command)).status;
    let has = |wanted: fn(&Effect) -> bool| effects(command, project).iter().any(wanted);
    match label {
        "keeps" => status() == 0,
        "writes" => status() == 2,
        "hides" => has(|effect| matches!(effect, Effect::Unknown(_))),
        "commits" => has(|effect| matches!(effect, Effect::Commit { .. })),
        "switches" => has(|effect| matches!(effect, Effect::Switch { branch, .. } if branch == "main")),
        _ => panic!("{label} is no label"),
    }
}

#[test]
fn everyday_commands_are_judged_as_labelled() {
    let project = project();
    let lines =
        include_str!("everyday.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let cases = lines.map(|line| line.split_once(' ').unwrap());
    let misjudged = cases.filter(|(label, command)| !is_judged_as(label, command, &project));
    let misjudged: Vec<_> = misjudged.map(|(label, command)| format!("{label} {command}")).collect();
    assert!(misjudged.is_empty(), "{misjudged:#?}");
}
