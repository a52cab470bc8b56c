//! The formats, the exit status, and `--fix`.

use std::fs::File;
use std::io::Read;
use std::process::Command;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};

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

/// What the command prints when its stdout is a pseudo-terminal.
fn on_terminal(mut command: Command) -> String {
    let screen = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
    let name = pty::ptsname(&screen, Vec::new()).unwrap();
    let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC;
    let mut child = command.stdout(rustix::fs::open(name, flags, Mode::empty()).unwrap()).spawn().unwrap();
    // The reading ends, on Linux with an error, once nobody holds the terminal open.
    drop(command);
    let mut printed = Vec::new();
    File::from(screen).read_to_end(&mut printed).ok();
    child.wait().unwrap();
    String::from_utf8(printed).unwrap()
}

#[test]
fn only_text_on_a_terminal_has_colour_and_no_color_turns_it_off() {
    let project = with_settings(r#"{"hooks": {"Nope": []}}"#);
    let has_colour = |printed: String| {
        assert!(printed.contains("unknown-event"), "{printed}");
        printed.contains("\u{1b}[")
    };
    for (format, no_color, expected) in
        [("text", None, true), ("text", Some(""), true), ("text", Some("1"), false), ("json", None, false)]
    {
        let mut command = project.command(&["lint", "--format", format]);
        command.envs(no_color.map(|value| ("NO_COLOR", value)));
        assert_eq!(has_colour(on_terminal(command)), expected, "{format} with {no_color:?}");
    }
    assert!(!has_colour(project.hookgate(&["lint"]).stdout));
}

#[test]
fn a_long_line_is_cut_around_the_finding_and_keeps_its_column() {
    let filler = "é".repeat(200);
    let project = with_settings(&format!(r#"{{"a": "{filler}", "hooks": {{"Nope": []}}, "b": "{filler}"}}"#));
    let text = project.hookgate(&["lint"]).assert_stdout("settings.json:1:221").stdout.clone();
    let column_of = |needle| text.lines().find_map(|line| Some(line.split_once(needle)?.0.chars().count()));
    assert_eq!(column_of("\"Nope\"").unwrap(), column_of("^^^^^^").unwrap(), "{text}");
    assert_eq!(text.matches('…').count(), 2, "{text}");
}

#[test]
fn the_mark_stands_under_its_text_after_tabs_and_wide_characters() {
    with_settings("\t{\"漢\": 1, \"model\": 5}")
        .hookgate(&["lint"])
        .assert_stdout(&format!("1 |     {{\"漢\": 1, \"model\": 5}}\n  | {}^\n", " ".repeat(23)));
}

#[test]
fn a_long_line_is_cut_but_its_column_is_the_files() {
    let padding = "é".repeat(500);
    let project =
        with_settings(&format!(r#"{{"model":"{padding}","hooks":{{"Stopp":[]}},"agent":"{padding}"}}"#));
    let text = project.hookgate(&["lint"]).stdout;
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines[1], " --> .claude/settings.json:1:522");
    assert!(lines[3].starts_with("1 | …") && lines[3].ends_with('…'), "{text}");
    let column_of = |line: &str, part: &str| line[..line.find(part).unwrap()].chars().count();
    assert_eq!(column_of(lines[3], "\"Stopp"), column_of(lines[4], "^^^^^^^"), "{text}");
}
