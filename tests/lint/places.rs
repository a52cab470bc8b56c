//! Which files are found, and as what.

use crate::findings;
use crate::support::Project;

const UNKNOWN_EVENT: &str = r#"{"hooks": {"Nope": []}}"#;
const FRONT_MATTER: &str = "---\r\ndescription: a: b\r\nhooks:\r\n  Stop:\r\n    - hooks:\r\n        - type: command\r\n          command: \"true\"\r\n          once: true\r\n  Nope: []\r\nname: x\r\n---\r\n";

#[test]
fn a_project_is_searched_for_everything_that_holds_hooks() {
    let project = Project::without_git();
    for file in [
        ".claude/settings.local.json",
        "p/hooks/hooks.json",
        "p/more.json",
        "node_modules/x/.claude/settings.json",
        ".vscode/settings.json",
        "other.json",
    ] {
        project.write(file, UNKNOWN_EVENT);
    }
    project.write("p/.claude-plugin/plugin.json", r#"{"hooks": "./more.json"}"#);
    project.write("q/.claude-plugin/plugin.json", UNKNOWN_EVENT);
    project.write(".claude/hooks.json", r#"{"hooks": {}}"#);
    project.write(".claude/skills/a/SKILL.md", FRONT_MATTER);
    project.write(".claude/agents/a.md", FRONT_MATTER);
    project.write(".claude/hookgate.toml", "\u{feff}[guards]\nmax_iterations = 9\nmax_retrys = 1\n");
    project.write(".claude/workflows/a.yaml", "nodes:\n  - id: a\n    depends_on: [a]\n");
    project.write(".github/workflows/ci.yml", "steps: 1\nmode: 2\n");
    let expected = [
        "once-ignored .claude/agents/a.md:8:11",
        "unknown-event .claude/agents/a.md:9:3",
        "config-over-cap .claude/hookgate.toml:2:18",
        "config-unknown-key .claude/hookgate.toml:3:1",
        "wrong-file .claude/hooks.json:1:2",
        "unknown-event .claude/settings.local.json:1:12",
        "unknown-event .claude/skills/a/SKILL.md:9:3",
        "spec-graph .claude/workflows/a.yaml:3:17",
        "unknown-event p/hooks/hooks.json:1:12",
        "unknown-event p/more.json:1:12",
        "unknown-event q/.claude-plugin/plugin.json:1:12",
    ];
    assert_eq!(findings(&project, &[]), expected);
    assert_eq!(findings(&project, &["other.json"]), ["unknown-event other.json:1:12"]);
}

#[test]
fn what_cannot_be_read_is_an_error_and_not_a_clean_result() {
    let project = Project::without_git();
    project.hookgate(&["lint", "missing.json"]).assert_status(1).assert_stderr("missing.json");
    project.write(".claude/settings.json", b"\xff\xfe{\0}\0");
    project.hookgate(&["lint"]).assert_status(1).assert_stderr("not UTF-8");
    project.raw(&["lint", "-"], "[".repeat(100_000)).assert_status(1).assert_stdout("invalid-json");
}

#[test]
fn rules_can_be_ignored_and_events_declared() {
    let project = Project::without_git();
    project.write(".claude/settings.json", UNKNOWN_EVENT);
    assert!(findings(&project, &["--ignore", "unknown-event"]).is_empty());
    assert!(findings(&project, &["--known-event", "Nope"]).is_empty());
    for setting in ["ignore = 'unknown-event'", "known_events = ['Nope']"] {
        project.write(".claude/hookgate.toml", format!("[lint]\n{setting}"));
        assert!(findings(&project, &[]).is_empty());
    }
    project.write(".claude/hookgate.toml", "[lint]\nignore = ['unknown', 'unknown-event']");
    assert_eq!(findings(&project, &[]), ["config-unknown-key .claude/hookgate.toml:2:12"]);
    project.hookgate(&["lint", "--ignore", "unknown-evnt"]).assert_status(64).assert_stderr("unknown-event");
}

#[test]
fn a_config_or_spec_that_cannot_be_read_is_invalid() {
    for (file, text, line) in [
        (".claude/hookgate.toml", "[gate]\ngreen = \n", 2),
        (".claude/hookgate.toml", "[guards]\n\nmax_parallel_agents = \"many\"\n", 3),
        (".claude/workflows/a.yaml", "nodes: ]\n", 1),
    ] {
        let project = Project::without_git();
        project.write(file, text);
        let found = findings(&project, &[file]);
        let expected = format!("config-invalid {file}:{line}:");
        assert!(matches!(&found[..], [only] if only.starts_with(&expected)), "{text}: {found:?}");
        project.hookgate(&["lint", file]).assert_status(1);
    }
}
