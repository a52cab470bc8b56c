//! The checks on shape, matchers and fields. The cases are in structure.txt.

use crate::findings;
use crate::support::{Project, source_path};

const HANDLER: &str = r#"{"type": "command", "command": "true"}"#;

#[test]
fn each_case_gives_exactly_its_finding_at_its_place() {
    let project = Project::without_git();
    for case in include_str!("structure.txt").lines().filter(|line| !line.starts_with('#')) {
        let (rule, settings) = case.split_once(" | ").unwrap();
        let settings = settings.replace("H]", &format!("{HANDLER}]")).replace("[H,", &format!("[{HANDLER},"));
        let expected = settings
            .split_once('‸')
            .map(|(before, _)| format!("{rule} .claude/settings.json:2:{}", before.chars().count() + 1));
        project.write(".claude/settings.json", format!("\u{feff}\r\n{}\r\n", settings.replace('‸', "")));
        assert_eq!(findings(&project, &[]), Vec::from_iter(expected), "{case}");
    }
}

#[test]
fn a_bad_guard_entry_is_said_to_switch_off_its_neighbours() {
    let project = Project::without_git();
    for (event, consequence) in
        [("PreToolUse", "other hooks are off too"), ("PostToolUse", "drops this entry")]
    {
        let settings = format!(r#"{{"hooks": {{"{event}": [{{"matcher": ["Bash"], "hooks": []}}]}}}}"#);
        project.raw(&["lint", "-"], settings).assert_status(1).assert_stdout(consequence);
    }
}

#[test]
fn what_init_writes_is_clean_and_no_gate_outgrows_it() {
    let project = Project::without_git();
    project
        .hookgate(&["lint", "--strict", source_path("hooks.json.example").to_str().unwrap()])
        .assert_status(0);
    project.hookgate(&["init", "--green", "true"]).assert_status(0);
    project.hookgate(&["lint", "--strict"]).assert_status(0);
    project.write(".claude/hookgate.toml", "[gate]\ngreen = 'true'\ntimeout = 86400");
    project.hookgate(&["lint", "--strict"]).assert_status(0);
    project.write(".claude/settings.json", project.read(".claude/settings.json").replace("86460", "3600"));
    project.hookgate(&["lint"]).assert_status(1).assert_stdout("hookgate-wiring");
}
