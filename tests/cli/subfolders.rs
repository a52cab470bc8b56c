//! Sessions and commands that start below the project's root.

use std::fs::File;

use serde_json::{Value, json};

use crate::states::{from, phase, stop};
use crate::support::{Project, Reply, bash, post, write};

const PACKAGE: &str = "packages/js";

/// With the user's hooks, and at the root a gate that fails.
fn with_package(project: Project) -> Project {
    project.write("packages/js/index.js", "");
    project.hookgate(&["init", "--user", "--green", "echo the root gate; false"]).assert_status(0);
    project
}

/// In a session that started in the package.
fn hook(project: &Project, mut payload: Value) -> Reply {
    let (folder, file) = (project.path(PACKAGE), project.root.join("payload.json"));
    payload["cwd"] = json!(folder);
    project.write(&file, from("s1", payload).to_string());
    let mut hook = project.command(&["hook"]);
    hook.current_dir(&folder).env("CLAUDE_PROJECT_DIR", &folder).stdin(File::open(file).unwrap());
    hook.output().unwrap().into()
}

fn stop_after_an_edit(project: &Project) -> Reply {
    let file = project.path("packages/js/index.js");
    hook(project, write(&file)).assert_allowed();
    project.write(&file, project.read(&file) + "changed");
    hook(project, post("Write", json!({"file_path": file}), json!({}))).assert_allowed();
    hook(project, stop())
}

fn typed_in_package(project: &Project, args: &[&str]) -> Reply {
    let mut command = project.command(args);
    command.env_remove("CLAUDE_PROJECT_DIR").current_dir(project.path(PACKAGE));
    command.output().unwrap().into()
}

fn set_up_package(project: &Project, options: &str) {
    project.sh(&format!("cd {PACKAGE}; CLAUDE_PROJECT_DIR=. hookgate init {options}"));
}

#[test]
fn the_roots_gate_holds_whatever_unrelated_files_the_subfolder_has() {
    for unrelated in ["notes.txt", ".claude/settings.json", ".claude/settings.local.json", ".specs/api.md"] {
        for project in [Project::new(), Project::without_git()].map(with_package) {
            let text = r#"{"permissions": {"allow": ["Bash(hookgate next *)"]}}"#;
            project.write(format!("{PACKAGE}/{unrelated}"), text);
            stop_after_an_edit(&project).assert_blocked("the root gate");
            typed_in_package(&project, &["gate"]).assert_stdout("the root gate");
            typed_in_package(&project, &["doctor"]).assert_status(0);
        }
    }
}

#[test]
fn the_roots_runs_hold_even_without_a_config() {
    let project = Project::new();
    project.write("packages/js/.specs/api.md", "");
    project.run_state("demo", phase("phase-1"));
    let workspace = project.path(".specs/demo");
    hook(&project, bash("echo x > index.js")).assert_blocked(workspace.to_str().unwrap());
    hook(&project, write(workspace.join("analysis.md"))).assert_silent();
    typed_in_package(&project, &["status"]).assert_stdout("demo");
}

#[test]
fn a_run_that_claude_forge_keeps_in_the_subfolder_holds_too() {
    let project = with_package(Project::new());
    project.run_state("demo", phase("phase-1"));
    project.sh("mv .specs packages/js/");
    hook(&project, bash("echo x > index.js")).assert_blocked("read-only");
    hook(&project, bash("echo x > .specs/demo/analysis.md")).assert_silent();
    typed_in_package(&project, &["abandon"]).assert_status(0);
    stop_after_an_edit(&project).assert_blocked("the root gate");
}

#[test]
fn a_subfolder_that_is_set_up_is_a_project_of_its_own() {
    let project = with_package(Project::new());
    set_up_package(&project, "");
    stop_after_an_edit(&project).assert_silent();
    typed_in_package(&project, &["doctor"]).assert_status(0).assert_stdout("does not apply here");

    set_up_package(&project, "--green 'echo its own gate; false'");
    stop_after_an_edit(&project).assert_blocked("its own gate");
    project
        .hookgate(&["doctor"])
        .assert_status(0)
        .assert_stdout("only to sessions that start in packages/js");
}

#[test]
fn a_nested_repository_is_a_project_of_its_own() {
    let project = with_package(Project::new());
    project.git(&["init", "--quiet", PACKAGE]);
    stop_after_an_edit(&project).assert_silent();
}

#[test]
fn an_agent_cannot_shed_the_roots_config() {
    let project = with_package(Project::new());
    project.run_state("demo", phase("phase-5"));
    for command in [
        "rm ../../.claude/hookgate.toml",
        "touch .claude/hookgate.toml",
        "touch ../.claude/hookgate.toml",
        r#"echo '{"disableAllHooks": true}' > .claude/settings.local.json"#,
    ] {
        hook(&project, bash(command)).assert_blocked("self-protection");
    }
}

#[test]
fn doctor_does_not_count_on_the_roots_settings() {
    for flags in [&[][..], &["--local"]] {
        let project = Project::new();
        project.write("packages/js/index.js", "");
        project.hookgate(&[&["init"], flags].concat()).assert_status(0);
        typed_in_package(&project, &["doctor"]).assert_status(1).assert_stdout("hookgate init --user");

        project.hookgate(&["init", "--user"]).assert_status(0);
        typed_in_package(&project, &["doctor"]).assert_status(0);
        project.hookgate(&["doctor"]).assert_status(0);
    }
}

#[test]
fn doctor_heeds_a_switch_in_the_subfolder_or_in_the_roots_private_file() {
    for file in ["packages/js/.claude/settings.json", ".claude/settings.local.json"] {
        let project = with_package(Project::new());
        project.write(file, r#"{"disableAllHooks": true}"#);
        typed_in_package(&project, &["doctor"]).assert_status(1).assert_stdout("disableAllHooks");
    }
}
