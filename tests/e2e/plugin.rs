//! The repository as a plugin, in a project where `init` has not run.

use serde_json::json;

use crate::client::{bash, drive, executable, write};
use crate::support::{Project, source_path};

/// Copies the parts that the client reads, and gives the copy's path.
fn copy_of_plugin(project: &Project) -> String {
    let copy = project.root.join("plugin").display().to_string();
    let source = source_path("");
    project.sh(&format!(
        "mkdir '{copy}'; cd '{}'; cp -R .claude-plugin hooks skills '{copy}'",
        source.display()
    ));
    copy
}

#[test]
fn the_client_finds_no_fault_in_it() {
    let project = Project::new();
    let plugin = copy_of_plugin(&project);
    let validate = |manifest: &str| {
        bash(&format!("'{}' plugin validate --strict '{plugin}/.claude-plugin/{manifest}'", executable()))
    };
    let break_hooks = bash(&format!("echo '{{' > '{plugin}/hooks/hooks.json'"));
    let turns = [validate("plugin.json"), validate("marketplace.json"), break_hooks, validate("plugin.json")];
    let report = drive(&project, json!({"main": turns}));

    // Only the broken copy fails, which shows that the hooks were looked at.
    report.tool_calls[..3].iter().for_each(|call| call.assert_ran());
    report.failed_calls::<1>();
    report.assert_model_told("Validation passed", 2);
}

#[test]
fn a_block_and_the_skill_arrive_through_plugin_dir() {
    let project = Project::new();
    project.run_state("demo", json!({}));
    let args = ["--plugin-dir", &copy_of_plugin(&project)];
    let turns = [write("src/new.rs", "\n")];
    let report = drive(&project, json!({"args": args, "prompts": ["/hookgate:pipeline"], "main": turns}));

    report.assert_model_told("You drive a hookgate run", 1);
    report.tool_calls[0].assert_blocked("read-only");
    assert!(!project.path("src/new.rs").exists());
}

#[test]
fn installed_from_a_clone_it_guards_the_next_session() {
    let project = Project::new();
    let (claude, plugin) = (executable(), copy_of_plugin(&project));
    let install = bash(&format!(
        "'{claude}' plugin marketplace add '{plugin}' && '{claude}' plugin install hookgate@hookgate && hookgate doctor"
    ));
    drive(&project, json!({"main": [install]})).tool_calls[0].assert_ran();

    project.run_state("demo", json!({}));
    drive(&project, json!({"main": [write("src/new.rs", "\n")]})).tool_calls[0].assert_blocked("read-only");
}
