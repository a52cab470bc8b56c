//! The user's own rules, as the agent and the user meet them.

use serde_json::json;

use crate::client::{bash, call, drive, guarded_project};

const RULES: &str = r#"
[[rule]]
name = "secrets"
read = ".env"

[[rule]]
name = "confirm"
write = "release.txt"
action = "ask"
message = "This ships it."

[[rule]]
name = "site"
write = "docs/**"
action = "warn"
message = "Rebuild the site."
"#;

#[test]
fn a_rule_blocks_asks_or_warns() {
    let project = guarded_project();
    project.write(".claude/hookgate.toml", RULES);
    project.write(".env", "TOKEN=made-up\n");
    let read = call("Read", json!({"file_path": "${PROJECT}/.env"}));
    let turns =
        json!([read, bash("cat .env"), bash("touch release.txt"), bash("mkdir docs; touch docs/a"), "Done."]);
    let report = drive(&project, json!({"main": turns}));

    let [by_tool, by_command, asked] = report.failed_calls();
    by_tool.assert_blocked("secrets: Read would read .env");
    by_command.assert_blocked("secrets: `cat` would read .env");
    asked.assert_asked("This ships it.");
    report.assert_model_told("Rebuild the site.", 1).assert_model_told("made-up", 0);
    assert!(project.path("docs/a").exists() && !project.path("release.txt").exists());
}
