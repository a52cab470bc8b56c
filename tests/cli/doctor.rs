//! `hookgate doctor`.

use serde_json::{Value, json};

use crate::support::{BINARY, Project, Reply, source_path};

const GATE: &str = "[gate]\ngreen = 'true'\n";

fn wired() -> Project {
    let project = Project::new();
    project.hookgate(&["init"]).assert_status(0);
    project
}

fn released_settings() -> String {
    std::fs::read_to_string(source_path("testdata/settings-0.1.0.json")).unwrap()
}

fn install_plugin(project: &Project, hooks: &str) {
    let installed = json!({"plugins": {"hookgate@hookgate": [{"installPath": project.home.join("plugin")}]}});
    project.write("../home/.claude/plugins/installed_plugins.json", installed.to_string());
    project.write("../home/plugin/hooks/hooks.json", hooks);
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
    let cases: [(&str, &str, Damage); 17] = [
        ("binary", "/gone/hookgate", |project| rewrite(project, " hookgate ", " /gone/hookgate ")),
        ("wiring", "not wired to StopFailure", |project| {
            rewrite(project, "\"StopFailure\"", "\"Notification\"")
        }),
        ("wiring", "more than once", |project| {
            project.write("../home/.claude/settings.json", released_settings())
        }),
        ("wiring", "not installed", |project| {
            project.write(".claude/settings.json", json!({"enabledPlugins": plugin()}).to_string())
        }),
        ("client", "CLAUDE_CODE_SIMPLE", |project| {
            project.write(".claude/settings.local.json", r#"{"env": {"CLAUDE_CODE_SIMPLE": "1"}}"#)
        }),
        ("proof", "not blocked", |project| {
            project.write(".claude/settings.local.json", r#"{"env": {"PATH": "/nowhere"}}"#)
        }),
        ("git", "index", |project| project.write(".git/index", "damaged")),
        ("config", "home folder", |project| project.write("../home/.claude/hookgate.toml", GATE)),
        ("config", "not in .claude/", |project| project.write("hookgate.toml", GATE)),
        ("settings", "whole file", |project| rewrite(project, "\"*\"", "[\"Bash\"]")),
        ("settings", "whole file", |project| rewrite(project, "\"hooks\": {", "\"model\": 5, \"hooks\": {")),
        ("settings", "disableAllHooks", |project| {
            project.write("../home/.claude/settings.json", r#"{"disableAllHooks": true}"#)
        }),
        ("settings", "times out passes", |project| {
            project.write(".claude/hookgate.toml", "[gate]\ngreen = 'a'\ntimeout = 9000");
            rewrite(project, "86460", "3600");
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
            rewrite(project, " hookgate ", " ${CLAUDE_PROJECT_DIR}/old/hookgate ");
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
    // Some of these faults need the exec form.
    let sound: Value = serde_json::from_str(&released_settings()).unwrap();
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
        (json!({"hooks": hooks}), json!({"hooks": hooks}), 0),
        (json!({"hooks": hooks}), json!({"enabledPlugins": plugin()}), 1),
        (none(), json!({"allowManagedHooksOnly": true, "hooks": hooks}), 0),
    ] {
        let project = Project::without_git();
        install_plugin(&project, &json!({"hooks": hooks}).to_string());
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

#[test]
fn an_older_plugin_guards_and_is_worth_updating() {
    let project = Project::new();
    install_plugin(&project, &released_settings());
    project.write("../home/.claude/settings.json", json!({"enabledPlugins": plugin()}).to_string());
    project.hookgate(&["doctor"]).assert_status(0).assert_stdout("claude plugin update");
}

fn doctor_with(project: &Project, variable: &str, value: &str) -> Reply {
    project.command(&["doctor"]).env(variable, value).output().unwrap().into()
}

#[test]
fn a_client_that_is_too_old_is_a_problem_and_an_unknown_one_a_note() {
    let project = wired();
    for (version, status, line) in [
        ("1.0.200", 1, "✗ client: Claude Code 1.0.200"),
        ("2.1.99", 1, "✗ client"),
        ("2.1.138", 1, "✗ client"),
        ("2.1.139", 0, "✓ client"),
        ("2.10.0-beta.1", 0, "✓ client"),
        ("nightly", 0, "! client"),
    ] {
        doctor_with(&project, "STUB_CLAUDE_VERSION", version).assert_status(status).assert_stdout(line);
    }
    doctor_with(&project, "CLAUDE_CODE_SAFE_MODE", "true").assert_status(1).assert_stdout("runs no hooks");
    doctor_with(&project, "CLAUDE_CODE_SAFE_MODE", "0").assert_status(0);
}

#[test]
fn a_repository_that_git_distrusts_is_a_problem_until_the_remedy_is_applied() {
    let project = wired();
    let doctor = || doctor_with(&project, "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    let refused = doctor();
    let remedy = refused.assert_status(1).stdout.split('`').find(|part| part.contains("safe.directory"));
    project.sh(remedy.unwrap());
    doctor().assert_status(0);
}

#[test]
fn a_packages_config_that_is_not_read_is_named() {
    for project in [Project::new(), Project::without_git()] {
        project.hookgate(&["init"]).assert_status(0);
        project.write("node_modules/tool/.claude/hookgate.toml", GATE);
        project.write("testdata/sample/.claude/hookgate.toml", GATE);
        project.write("packages/js/.claude/hookgate.toml", "[gate]\n# green = 'npm test'\n");
        project.hookgate(&["doctor"]).assert_status(0);

        project.write("packages/js/.claude/hookgate.toml", GATE);
        project.hookgate(&["doctor"]).assert_status(1).assert_stdout("✗ config: packages/js/.claude/");
    }
}

#[test]
fn a_linked_work_tree_loads_the_main_checkouts_private_settings() {
    let project = Project::new();
    project.hookgate(&["init", "--local"]).assert_status(0);
    let wired = project.read(".claude/settings.local.json");
    for tree in ["../linked", ".claude/worktrees/x"] {
        project.git(&["worktree", "add", "--quiet", "--detach", tree]);
        let doctor = |version: &str| -> Reply {
            let mut command = project.command(&["doctor"]);
            command.current_dir(project.path(tree)).env_remove("CLAUDE_PROJECT_DIR");
            command.env("STUB_CLAUDE_VERSION", version).output().unwrap().into()
        };
        project.write(".claude/settings.local.json", &wired);
        doctor("2.1.358").assert_status(0);
        doctor("2.1.139").assert_status(1);
        for (setting, cause) in [
            (r#""disableAllHooks": true"#, "disableAllHooks"),
            (r#""env": {"PATH": "/nowhere"}"#, "`env.PATH`"),
        ] {
            project.write(".claude/settings.local.json", wired.replacen('{', &format!("{{{setting},"), 1));
            doctor("2.1.358").assert_status(1).assert_stdout(cause);
        }
    }
}

#[test]
fn shared_hooks_off_the_path_get_a_remedy_that_works() {
    let project = wired();
    let doctor =
        |path: &str| -> Reply { project.command(&["doctor"]).env("PATH", path).output().unwrap().into() };
    let reply = doctor("/usr/bin:/bin");
    reply.assert_status(1).assert_stdout("exited with status 0 and said nothing");
    assert!(!reply.stdout.contains("--local"), "{reply:?}");
    let (_, remedy) = reply.stdout.split_once("remedy: put ").unwrap();
    let (folder, _) = remedy.split_once(" first on the PATH").unwrap();
    doctor(&format!("{folder}:/usr/bin:/bin")).assert_status(0);
}
