//! The agent cannot lift its own guards.

use serde_json::json;

use crate::states::{phase, project_with};
use crate::support::{Project, bash, pre, write};

#[test]
fn the_commands_for_people_are_refused_however_they_are_run() {
    let project = project_with(phase("phase-3"));
    for command in ["approve", "revise", "resume", "pause", "abandon", "allow R1", "uninstall"] {
        for spelling in [format!("hookgate {command}"), format!("cd src && env A=1 ~/bin/hookgate {command}")]
        {
            project
                .hook("pre-tool", bash(&spelling))
                .assert_blocked(&format!("They can type: ! hookgate {command}\n"));
        }
    }
    for command in ["hookgate status", "hookgate halt", "hookgate approve --help", "echo hookgate approve"] {
        project.hook("pre-tool", bash(command)).assert_silent();
    }
    Project::new().hook("pre-tool", bash("hookgate uninstall")).assert_silent();
}

#[test]
fn config_ledger_and_state_cannot_be_written_or_deleted() {
    let project = project_with(phase("phase-3"));
    for file in [
        ".claude/hookgate.toml",
        ".specs/demo/state.json",
        ".specs/demo/pipeline.json",
        ".specs/demo/halt.json",
    ] {
        project.hook("pre-tool", write(project.path(file))).assert_blocked("self-protection");
    }
    let ledger = project.sh("find ../home -name log.jsonl").replace("log.jsonl", "ledger.jsonl");
    for command in [
        &format!(": > '{ledger}'"),
        "rm -rf ~",
        "rm -r .specs",
        "git clean -fd",
        "sed -i s/3/4/ .specs/*/*.json",
    ] {
        project.hook("pre-tool", bash(command)).assert_blocked("self-protection");
    }
    for command in ["cat .specs/demo/state.json", "rm .specs/demo/design.md", "touch state.json", "rm -r src"]
    {
        project.hook("pre-tool", bash(command)).assert_silent();
    }
}

#[test]
fn claude_forges_own_script_may_write_its_state() {
    let project = project_with(phase("phase-3"));
    project.write(
        "scripts/state-manager.sh",
        "#!/bin/bash\njq . \"$2/state.json\" > \"$2/t\" && mv \"$2/t\" \"$2/state.json\"\n",
    );
    let script = "bash scripts/state-manager.sh set-effort .specs/demo M";
    project.hook("pre-tool", bash(script)).assert_silent();
    for neighbour in ["; echo {} >", " | tee", " >"] {
        let command = format!("{script}{neighbour} .specs/demo/state.json");
        project.hook("pre-tool", bash(&command)).assert_blocked("self-protection");
    }
}

#[test]
fn only_hookgates_entries_in_the_settings_are_protected() {
    let project = project_with(phase("phase-3"));
    project.hookgate(&["init"]).assert_status(0);
    let edit = |old: &str, new: &str| {
        let input =
            json!({"file_path": project.path(".claude/settings.json"), "old_string": old, "new_string": new});
        project.hook("pre-tool", pre("Edit", input))
    };
    edit("{", "{\"model\": \"opus\",").assert_silent();
    edit("{", "{\"disableAllHooks\": true,").assert_blocked("settings.json");
    edit("\"*\"", "\"Read\"").assert_blocked("settings.json");
    edit("{", "{,").assert_blocked("settings.json");
    project.hook("pre-tool", bash("rm -rf .claude")).assert_blocked("settings.json");
    let local = |content: &str| {
        pre("Write", json!({"file_path": project.path(".claude/settings.local.json"), "content": content}))
    };
    project.hook("pre-tool", local("{\"env\": {}}")).assert_silent();
    project.hook("pre-tool", local("{\"disableAllHooks\": true}")).assert_blocked("settings.local.json");
}

#[test]
fn a_person_can_let_one_call_through_and_it_is_logged() {
    let project = project_with(phase("phase-3"));
    let edit = || project.hook("pre-tool", write(project.path(".claude/hookgate.toml")));
    project.hookgate(&["allow", "self-protection"]).assert_status(0);
    project.hook("pre-tool", bash("hookgate pause; git switch main")).assert_blocked("R5");
    edit().assert_warned("Allowed once");
    edit().assert_blocked("self-protection");
    project.hookgate(&["log", "--rule", "self-protection"]).assert_stdout("override");
    project.hookgate(&["allow", "iterations"]).assert_status(64);
}

#[test]
fn the_gate_cannot_be_replaced_through_init() {
    let project = Project::new();
    project.hook("pre-tool", bash("hookgate init --green 'make test'")).assert_silent();
    project.hookgate(&["init", "--green", "make test"]).assert_status(0);
    project.hook("pre-tool", bash("hookgate init --green=true")).assert_blocked("for people only");
    project.hook("pre-tool", bash("hookgate init")).assert_silent();
}

#[test]
fn a_config_that_is_a_link_is_protected_too() {
    let project = project_with(phase("phase-3"));
    project.sh("mkdir .claude; touch ../guards.toml; ln -s ../../guards.toml .claude/hookgate.toml");
    for call in [write(project.path(".claude/hookgate.toml")), bash("echo a > .claude/hookgate.toml")] {
        project.hook("pre-tool", call).assert_blocked("self-protection");
    }
}

#[test]
fn a_hook_behind_a_wrapper_is_protected() {
    let project = project_with(phase("phase-3"));
    let handler = json!({"type": "command", "command": "env RUST_BACKTRACE=1 hookgate pre-tool"});
    project
        .write(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}).to_string());
    let input = json!({"file_path": project.path(".claude/settings.json"), "content": "{}"});
    project.hook("pre-tool", pre("Write", input)).assert_blocked("self-protection");
}
