//! The checks on commands. The cases are in commands.txt.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::findings;
use crate::support::Project;

const SETTINGS: &str = ".claude/settings.json";
const SKILL: &str = ".claude/skills/tidy/SKILL.md";
const MARK: char = '‸';

fn settings(event: &str, handler: &str) -> String {
    let mut handler = match handler.strip_prefix("fields ") {
        Some(fields) => serde_json::from_str(fields).unwrap(),
        None => json!({"command": handler}),
    };
    handler["type"] = "command".into();
    let (event, matcher) = event.split_once(':').unwrap_or((event, ""));
    json!({"env": {"TOOL_ARGS": "-q"}, "hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}})
        .to_string()
}

/// Writes the text without its mark, and returns where that stood.
fn write_marked(project: &Project, path: &str, text: &str) -> Option<String> {
    project.write(path, text.replace(MARK, ""));
    let lines: Vec<_> = text.split_once(MARK)?.0.split('\n').collect();
    Some(format!("{path}:{}:{}", lines.len(), lines.last()?.chars().count() + 1))
}

fn project_with_scripts() -> Project {
    let project = Project::without_git();
    for path in ["hook.sh", "my tools/ok.sh", "plain.sh", "guard.py", "bare.py"] {
        project.write(path, "");
    }
    for path in ["hook.sh", "my tools/ok.sh", "bare.py"] {
        fs::set_permissions(project.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }
    project.write("lib.sh", "TOOL_NAME=$(jq -r .tool_name)\n");
    project
}

#[test]
fn each_case_gives_exactly_its_finding_at_its_place() {
    let (project, mut wrong) = (project_with_scripts(), Vec::new());
    for case in include_str!("commands.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let text = case.replace('⏎', "\n").replace('␍', "\r");
        let [rule, event, handler] = text.splitn(3, " | ").collect::<Vec<_>>()[..] else { panic!("{case}") };
        let (handler, script) = handler.split_once('⇒').unwrap_or((handler, ""));
        let handler = if handler.is_empty() { r#""$CLAUDE_PROJECT_DIR"/hook.sh"# } else { handler.trim() };
        let mut config = settings(event, handler);
        if rule == "async-cannot-block" {
            config = config.replace(":true", ":‸true");
        }
        let config = config.replace("\"«", "‸\"");
        let place = write_marked(&project, SETTINGS, &config).or(write_marked(
            &project,
            "hook.sh",
            script.trim_start(),
        ));
        let found = findings(&project, &[]);
        let is_right = match (&found[..], place) {
            ([], None) => rule == "-",
            ([only], Some(place)) => *only == format!("{rule} {place}"),
            ([only], None) => only.starts_with(&format!("{rule} ")),
            _ => false,
        };
        wrong.extend((!is_right).then(|| format!("{case}\n    {found:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn fixes_keep_json_valid_and_settle() {
    let project = project_with_scripts();
    for (before, after) in [
        ("sh $CLAUDE_PROJECT_DIR/hook.sh", r#"sh "$CLAUDE_PROJECT_DIR"/hook.sh"#),
        (
            "cd ${CLAUDE_PROJECT_DIR:-.} && ls \"é\" $CLAUDE_PROJECT_DIR",
            r#"cd "${CLAUDE_PROJECT_DIR:-.}" && ls "é" "$CLAUDE_PROJECT_DIR""#,
        ),
        ("./hook.sh -q", r#""$CLAUDE_PROJECT_DIR"/hook.sh -q"#),
        (r#"sh "my tools/ok.sh""#, r#"sh "$CLAUDE_PROJECT_DIR"/"my tools/ok.sh""#),
        (
            r#"fields {"command": "sh", "args": ["./hook.sh"]}"#,
            r#"fields {"command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/hook.sh"]}"#,
        ),
    ] {
        project.write(SETTINGS, settings("Stop", before));
        project.hookgate(&["lint", "--fix", "--strict"]).assert_status(0);
        assert_eq!(project.read(SETTINGS), settings("Stop", after));
    }
}

#[test]
fn fixes_keep_every_style_of_yaml_valid() {
    let project = project_with_scripts();
    let skill = |command: &str| {
        format!(
            "---\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: {command}\n---\n"
        )
    };
    for (before, after) in [
        ("./hook.sh", r#""\"$CLAUDE_PROJECT_DIR\"/hook.sh""#),
        ("sh hook.sh # why", r#"sh "$CLAUDE_PROJECT_DIR"/hook.sh # why"#),
        ("'./hook.sh'", r#"'"$CLAUDE_PROJECT_DIR"/hook.sh'"#),
        (r#""./hook.sh""#, r#""\"$CLAUDE_PROJECT_DIR\"/hook.sh""#),
        (">-\n            ./hook.sh", ">-\n            \"$CLAUDE_PROJECT_DIR\"/hook.sh"),
        (
            "|\n            \"date\"\n            ./hook.sh",
            "|\n            \"date\"\n            \"$CLAUDE_PROJECT_DIR\"/hook.sh",
        ),
    ] {
        project.write(SKILL, skill(before));
        project.hookgate(&["lint", "--fix", "--strict"]).assert_status(0);
        assert_eq!(project.read(SKILL), skill(after));
    }
}

#[test]
fn what_is_a_mistake_depends_on_the_kind_of_file() {
    for (path, command, expected) in [
        (".claude/settings.local.json", "/home/user/bin/check", None),
        ("hooks/hooks.json", "/home/user/bin/check", Some("machine-specific-path")),
        ("hooks/hooks.json", r#""${CLAUDE_PLUGIN_ROOT}"/hook.sh"#, None),
        ("hooks/hooks.json", r#""${CLAUDE_PLUGIN_ROOT}"/gone.sh"#, Some("script-missing")),
        ("hooks/hooks.json", r#""$CLAUDE_PROJECT_DIR"/gone.sh"#, None),
    ] {
        let project = project_with_scripts();
        project.write(".claude-plugin/plugin.json", r#"{"name": "sample"}"#);
        project.write(path, settings("Stop", command));
        let found: Value = project.hookgate(&["lint", "--format", "json"]).json();
        assert_eq!((found[0]["rule"].as_str(), found.get(1)), (expected, None), "{path}: {command}");
    }
}

#[test]
fn what_is_too_large_to_check_gets_a_warning() {
    let long = format!("#{}\n", "x".repeat(128 << 10));
    let script = r#""$CLAUDE_PROJECT_DIR"/hook.sh"#;
    let warning = Some("too-large-to-check");
    for (command, text, expected) in [
        (format!("true {long}"), String::new(), warning),
        (script.to_owned(), format!("#!/bin/bash\n{long}"), warning),
        (format!(r#". {script}; log "$TOOL_NAME""#), long.clone(), warning),
        ("sh -c true; ".repeat(70), String::new(), warning),
        ("sh -c true; ".repeat(60), String::new(), None),
        // These would not be read at any size.
        (script.to_owned(), format!("#!/usr/bin/env node\n{long}"), None),
        (script.to_owned(), format!("#!/usr/bin/env node\r\n{long}"), Some("script-crlf")),
    ] {
        let project = project_with_scripts();
        project.write(SETTINGS, settings("Stop", &command));
        project.write("hook.sh", text);
        let reply = project.hookgate(&["lint", "--json"]);
        let found = reply.assert_status(i32::from(expected == Some("script-crlf"))).json();
        assert_eq!((found[0]["rule"].as_str(), found.get(1)), (expected, None), "{:.40}", command);
    }
}

#[test]
fn a_script_is_read_whatever_its_comments_are_encoded_in() {
    let project = project_with_scripts();
    project.write(SETTINGS, settings("PreToolUse", r#""$CLAUDE_PROJECT_DIR"/hook.sh"#));
    project.write("hook.sh", b"#!/bin/sh\n# caf\xe9\nlog $TOOL_NAME");
    assert_eq!(findings(&project, &[]), ["made-up-variable hook.sh:3:5"]);
}

#[test]
fn a_missing_script_is_found_behind_the_wrappers_that_the_guards_know() {
    let is_reported = |command: &str| {
        let project = Project::without_git();
        project.write(SETTINGS, settings("PostToolUse", command));
        project.hookgate(&["lint"]).stdout.contains("script-missing")
    };
    for wrapper in
        ["timeout -k 1 5", "command", "stdbuf -oL", "setsid nice -n 5", "exec env A=1", "poetry run"]
    {
        assert!(is_reported(&format!("{wrapper} \"$CLAUDE_PROJECT_DIR\"/gone.sh")), "{wrapper}");
    }
    for command in ["command -v ./gone.sh", "env -C tools ./gone.sh", "nice npx owner/tool", "uvx owner/tool"]
    {
        assert!(!is_reported(command), "{command}");
    }
}
