//! The formats, the exit status, and `--fix`.

use crate::support::Project;

fn with_settings(text: &str) -> Project {
    let project = Project::without_git();
    project.write(".claude/settings.json", text);
    project
}

#[test]
fn text_is_in_rustcs_style_and_a_warning_fails_only_when_strict() {
    let project = with_settings("{\"hooks\": {\"Stop\": [\n  {\"matcher\": \"x\", \"hooks\": []}]}}");
    let expected = "\
warning[matcher-ignored]: Stop ignores matchers, so this hook fires every time
 --> .claude/settings.json:2:15
  |
2 |   {\"matcher\": \"x\", \"hooks\": []}]}}
  |               ^^^
  |
  = help: remove the matcher, and test the payload inside the hook

0 errors, 1 warning
";
    assert_eq!(project.hookgate(&["lint"]).assert_status(0).stdout, expected);
    project.hookgate(&["lint", "--strict"]).assert_status(1);
    project.hookgate(&["explain", "matcher-ignored"]).assert_stdout("fires every time");
}

#[test]
fn a_files_text_stays_text_in_every_format() {
    let project = Project::without_git();
    project.write("a, b.json", "{\"hooks\": {\"x\\n::error::100%\\u001b[2J\u{202e}\": []}}");
    let lint = |format: &str| project.hookgate(&["lint", "--format", format, "a, b.json"]);
    let github = lint("github").stdout;
    assert!(
        github
            .starts_with("::error file=a%2C b.json,line=1,col=12,title=unknown-event::`x%0A::error::100%25"),
        "{github}"
    );
    assert_eq!(github.lines().count(), 1);
    assert!(!(github + &lint("text").stdout).contains(['\u{1b}', '\u{202e}']));
    let sarif = lint("sarif").json();
    let run = &sarif["runs"][0];
    assert_eq!(
        (&sarif["version"], &run["tool"]["driver"]["rules"][0]["id"]),
        (&"2.1.0".into(), &run["results"][0]["ruleId"])
    );
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2C%20b.json"
    );
}

#[test]
fn fixes_keep_all_other_bytes_and_settle_in_one_pass() {
    let settings = |event: &str, matcher: &str, timeout: &str| {
        format!(
            "\u{feff}{{ \"hooks\" :{{\r\n\t\"{event}\":[{{\"matcher\":{matcher},\"hooks\":[{{\"type\":\"command\",\"command\":\"true\",\"timeout\":{timeout}}}]}}]}}}}"
        )
    };
    let project = with_settings(&settings("preToolUse", "[\"edit\", \"Write\"]", "\"15000\""));
    for _ in 0..2 {
        project.hookgate(&["lint", "--fix", "--strict"]).assert_status(0);
        assert_eq!(project.read(".claude/settings.json"), settings("PreToolUse", "\"Edit|Write\"", "15"));
    }
}
