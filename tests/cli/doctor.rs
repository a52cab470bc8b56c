//! `hookgate doctor`.

use serde_json::{Value, json};

use crate::support::{BINARY, Project};

fn wired() -> Project {
    let project = Project::new();
    project.hookgate(&["init"]).assert_status(0);
    project
}

fn rewrite(project: &Project, old: &str, new: &str) {
    project.write(".claude/settings.json", project.read(".claude/settings.json").replace(old, new));
}

#[test]
fn a_fresh_set_up_is_well_and_proves_a_block() {
    wired()
        .hookgate(&["doctor"])
        .assert_status(0)
        .assert_stdout("✓ proof")
        .assert_stdout("The guards are on.");
    Project::new().hookgate(&["doctor"]).assert_status(1).assert_stdout("remedy: run `hookgate init`");
}

#[test]
fn each_problem_is_found_and_has_a_remedy() {
    type Damage = fn(&Project);
    let cases: [(&str, &str, Damage); 11] = [
        ("binary", "/gone/hookgate", |project| rewrite(project, "\"hookgate\"", "\"/gone/hookgate\"")),
        ("wiring", "not wired to Interrupt", |project| rewrite(project, "\"Interrupt\"", "\"Notification\"")),
        ("wiring", "more than once", |project| drop(project.hookgate(&["init", "--user"]))),
        ("settings", "whole file", |project| rewrite(project, "\"*\"", "[\"Bash\"]")),
        ("settings", "whole file", |project| rewrite(project, "\"hooks\": {", "\"model\": 5, \"hooks\": {")),
        ("settings", "disableAllHooks", |project| {
            project.write("../home/.claude/settings.json", r#"{"disableAllHooks": true}"#)
        }),
        ("settings", "times out passes", |project| {
            project.write(".claude/hookgate.toml", "[gate]\ngreen = 'a'\ntimeout = 900")
        }),
        ("claude-forge", "stop-hook.sh", |project| {
            let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "bash scripts/stop-hook.sh"}]}]}});
            project.write(".claude/settings.local.json", hooks.to_string());
        }),
        ("ledger", "ledger", |project| {
            [".local", "Library"].iter().for_each(|name| project.write(project.home.join(name), ""))
        }),
        ("runs", "cannot read", |project| project.write(".specs/a/state.json", "{")),
        ("proof", "not blocked", |project| {
            project.sh("mkdir old; printf '#!/bin/sh\n' > old/hookgate; chmod +x old/hookgate");
            rewrite(project, "\"hookgate\"", "\"${CLAUDE_PROJECT_DIR}/old/hookgate\"");
        }),
    ];
    for (check, needle, damage) in cases {
        let project = wired();
        damage(&project);
        let found = project.hookgate(&["doctor", "--json"]).assert_status(1).json();
        let is_it = |entry: &Value| {
            entry["check"] == check
                && entry["status"] == "problem"
                && entry["message"].as_str().unwrap().contains(needle)
                && entry["remedy"].is_string()
        };
        assert!(found.as_array().unwrap().iter().any(is_it), "{check}: {found:#}");
    }
}

#[test]
fn a_stale_run_is_a_note_and_shell_form_is_proved_too() {
    let project = wired();
    project.run_state("old", json!({"branch": "elsewhere"}));
    project.sh(&format!("mkdir 'my bin'; ln -s '{BINARY}' 'my bin/hookgate'"));
    let mut settings: Value = serde_json::from_str(&project.read(".claude/settings.json")).unwrap();
    settings["hooks"]["PreToolUse"][0]["hooks"][0] =
        json!({"type": "command", "command": "\"$CLAUDE_PROJECT_DIR/my bin/hookgate\" pre-tool"});
    project.write(".claude/settings.json", settings.to_string());
    project
        .hookgate(&["doctor"])
        .assert_status(0)
        .assert_stdout(".specs/old is stale")
        .assert_stdout("✓ proof");
}

#[test]
fn claude_forges_plugin_is_a_problem_until_its_hooks_are_gone() {
    let project = wired();
    let installed =
        json!({"plugins": {"claude-forge@market": [{"installPath": project.home.join("forge")}]}});
    project.write("../home/.claude/plugins/installed_plugins.json", installed.to_string());
    project.write("../home/.claude/settings.json", r#"{"enabledPlugins": {"claude-forge@market": true}}"#);
    project.write("../home/forge/hooks/hooks.json", "scripts/stop-hook.sh");
    project.hookgate(&["doctor"]).assert_status(1).assert_stdout("claude-forge plugin");
    project.write("../home/forge/hooks/hooks.json", r#"{"hooks": {}}"#);
    project.hookgate(&["doctor"]).assert_status(0);
}

#[test]
fn an_entry_of_hookgates_that_cannot_work_is_a_problem() {
    type Damage = fn(&mut Value);
    let cases: [(&str, Damage); 7] = [
        ("`timeout` must be", |settings| settings["hooks"]["Stop"][0]["hooks"][0]["timeout"] = json!("400")),
        ("never run", |settings| settings["hooks"]["Stop"][0]["hooks"][0]["if"] = json!("Bash")),
        ("--dry-run", |settings| {
            settings["hooks"]["Stop"][0]["hooks"][0]["args"] = json!(["stop", "--dry-run"])
        }),
        ("not expanded", |settings| {
            settings["hooks"]["Stop"][0]["hooks"][0]["command"] = json!("$HOME/hookgate")
        }),
        ("`matcher` must be", |settings| settings["hooks"]["Stop"][0]["matcher"] = json!([])),
        ("not array", |settings| settings["hooks"]["Stop"] = settings["hooks"]["Stop"][0].take()),
        ("outside `hooks`", |settings| settings["Stop"] = settings["hooks"]["Stop"].take()),
    ];
    let project = wired();
    let sound: Value = serde_json::from_str(&project.read(".claude/settings.json")).unwrap();
    for (needle, damage) in cases {
        let mut settings = sound.clone();
        damage(&mut settings);
        project.write(".claude/settings.json", settings.to_string());
        project.hookgate(&["doctor"]).assert_status(1).assert_stdout("✗ settings").assert_stdout(needle);
    }
}

const MANAGED: &str = "../managed/managed-settings.json";

fn plugin() -> Value {
    json!({"hookgate@hookgate": true})
}

#[test]
fn a_managed_switch_that_turns_hookgate_off_is_named() {
    for (key, value) in [
        ("disableAllHooks", json!(true)),
        ("allowManagedHooksOnly", json!(true)),
        ("strictPluginOnlyCustomization", json!(true)),
        ("strictPluginOnlyCustomization", json!(["skills", "hooks"])),
    ] {
        let project = wired();
        // The user's word does not count, and a bad entry does not cost a managed file.
        project.write(".claude/settings.local.json", json!({key: false}).to_string());
        project.write(MANAGED, json!({key: value, "model": 5}).to_string());
        let reply = project.hookgate(&["doctor"]);
        reply.assert_status(1).assert_stdout(&format!("✗ settings: {key} in "));
        assert_eq!(reply.assert_stdout("managed-settings.json").stdout.matches('✗').count(), 1);
    }
}

#[test]
fn the_last_managed_file_decides() {
    let project = wired();
    let set = |name: &str, value: bool| {
        let text = json!({"disableAllHooks": value}).to_string();
        project.write(format!("../managed/managed-settings{name}"), text);
        project.hookgate(&["doctor"])
    };
    project.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    set(".json", false).assert_status(0);
    set(".d/10-off.json", true).assert_status(1).assert_stdout("10-off.json");
    set(".d/20-on.json", false).assert_status(0);
    set(".d/30-off.json.bak", true).assert_status(0);
}

#[test]
fn what_a_switch_spares_still_guards() {
    let hooks =
        serde_json::from_str::<Value>(&wired().read(".claude/settings.json")).unwrap()["hooks"].take();
    let none = || json!({});
    for (managed, local, status) in [
        (json!({"allowManagedHooksOnly": true, "hooks": hooks}), json!({"hooks": hooks}), 0),
        (json!({"allowManagedHooksOnly": true, "enabledPlugins": plugin()}), none(), 0),
        (json!({"allowManagedHooksOnly": true}), json!({"enabledPlugins": plugin()}), 1),
        (json!({"strictPluginOnlyCustomization": true}), json!({"enabledPlugins": plugin()}), 0),
        (json!({"strictPluginOnlyCustomization": ["skills"]}), json!({"hooks": hooks}), 0),
        (json!({"hooks": hooks}), json!({"disableAllHooks": true}), 0),
        (json!({"hooks": hooks, "disableAllHooks": true}), none(), 1),
        (json!({"hooks": hooks}), json!({"hooks": hooks}), 1),
        (none(), json!({"allowManagedHooksOnly": true, "hooks": hooks}), 0),
    ] {
        let project = Project::without_git();
        project.write(MANAGED, managed.to_string());
        project.write(".claude/settings.local.json", local.to_string());
        let reply = project.hookgate(&["doctor"]);
        assert_eq!(reply.status, status, "{managed} with {local}: {reply:#?}");
    }
}

#[test]
fn managed_settings_that_cannot_be_read_are_a_note() {
    let project = wired();
    project.write(MANAGED, "{");
    project.hookgate(&["doctor"]).assert_status(0).assert_stdout("! settings");
}

#[test]
fn a_mistake_in_someone_elses_hook_turns_no_guard_off() {
    let project = wired();
    let theirs = json!({"type": "command", "command": "exit 2", "if": "Bash(git push:*)"});
    let hooks = json!({"PreToolUse": [{"hooks": [theirs]}], "Stop": [{"hooks": [{"type": "shell"}]}], "Claude Code ignores the whole file": []});
    project.write(".claude/settings.local.json", json!({"hooks": hooks}).to_string());
    project.hookgate(&["doctor"]).assert_status(0);
}
