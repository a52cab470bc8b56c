//! `init` and `uninstall`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hookgate::base::digest::Digest;
use hookgate::claude::settings::weakens;
use serde_json::{Value, json};

use crate::support::{BINARY, Project, Reply, source_path};

const SETTINGS: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const SKILL: &str = ".claude/skills/pipeline/SKILL.md";
const RULES: [&str; 3] = ["Bash(hookgate start *)", "Bash(hookgate next *)", "Bash(hookgate report *)"];

fn example() -> String {
    fs::read_to_string(source_path("hooks.json.example")).unwrap()
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap()
}

fn project_with(settings: impl AsRef<[u8]>) -> Project {
    let project = Project::without_git();
    project.write(SETTINGS, settings);
    project
}

#[track_caller]
fn after(project: &Project, command: &str) -> String {
    project.hookgate(&[command]).assert_status(0);
    project.read(SETTINGS)
}

fn stop_hooks(handlers: Value) -> String {
    format!("{:#}", json!({"model": "opus", "hooks": {"Stop": [{"hooks": handlers}]}}))
}

#[test]
fn an_empty_project_gets_the_example_and_uninstall_leaves_no_trace() {
    let project = Project::without_git();
    assert_eq!(after(&project, "init"), example());
    project.hookgate(&["init"]).assert_status(0).assert_stdout("up to date");

    project.hookgate(&["uninstall"]).assert_status(0).assert_stdout("Removed");
    assert!(!project.path(".claude").exists());
    project.hookgate(&["uninstall"]).assert_status(0).assert_stdout("no hooks");
}

#[test]
fn a_blank_file_counts_as_no_settings() {
    assert_eq!(after(&project_with("\u{feff} \n"), "init"), example());
}

#[test]
fn init_only_inserts_and_uninstall_gives_every_byte_back() {
    let theirs = r#"[{"hooks": [{"type": "command", "command": "say done"}]}]"#;
    for original in [
        "{}".to_owned(),
        r#"{"model":"opus","env":{"A":"1"}}"#.to_owned(),
        "{ \"z\" : 1.50, \"a\" : 1E3, \"é\" : \"\\u00e9\\/\" }\n\n".to_owned(),
        "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}\r\n".to_owned(),
        format!("{{\n    \"hooks\": {{\n        \"Stop\": {theirs}\n    }},\n\n    \"z\": []\n}}"),
        format!(r#"{{"hooks": {{"Stop": {theirs}}}, "hooks": {{}}}}"#),
        format!(r#"{{"hooks": {{"Stop": {theirs}, "Stop": []}}}}"#),
    ] {
        let project = project_with(&original);
        let installed = after(&project, "init");

        let mut rest = installed.chars();
        assert!(original.chars().all(|old| rest.any(|new| new == old)), "{original} became {installed}");
        for (event, groups) in parsed(&example())["hooks"].as_object().unwrap() {
            let found = parsed(&installed)["hooks"][event].as_array().unwrap().clone();
            assert!(found.ends_with(groups.as_array().unwrap()), "{event} in {installed}");
        }
        assert_eq!(after(&project, "init"), installed);
        assert_eq!(after(&project, "uninstall"), original);
    }
}

#[test]
fn new_lines_follow_the_files_style() {
    let restyled = |text: String| text.replace("  ", "\t").replace('\n', "\r\n");
    let project = project_with(restyled("{\n  \"a\": 1\n}\n".to_owned()));
    assert_eq!(after(&project, "init"), restyled(example().replacen('{', "{\n  \"a\": 1,", 1)));
}

#[test]
fn older_and_hand_written_entries_are_brought_up_to_date() {
    for old in [
        json!({"type": "command", "command": "hookgate stop"}),
        json!({"type": "command", "command": "hookgate"}),
        json!({"type": "command", "command": "command -v hookgate >/dev/null || exit 0; exec hookgate stop"}),
        json!({"type": "command", "command": " /opt/bin/hookgate  hook ", "timeout": 5}),
        json!({"type": "command", "command": "\"$HOME/my tools\"/hookgate stop"}),
        json!({"type": "command", "command": "/my tools/hookgate", "args": ["stop"], "timeout": 30}),
        json!({"type": "command", "command": "hookgate", "args": ["stop"], "timeout": 5}),
        json!({"type": "command", "command": "hookgate", "args": ["stop"], "timeout": 30, "async": true}),
    ] {
        let project = project_with(stop_hooks(json!([old, old])));
        assert_eq!(parsed(&after(&project, "init"))["hooks"], parsed(&example())["hooks"], "{old}");
    }
}

/// `is_alone` says whether the command holds nothing of the user's own, so that `uninstall` may remove it.
#[test]
fn every_call_of_a_hook_is_protected_and_one_that_stands_alone_is_uninstalled() {
    for (command, is_alone) in [
        ("env RUST_BACKTRACE=1 hookgate stop", true),
        ("RUST_BACKTRACE=1 timeout 900 hookgate stop", true),
        ("\"$(git rev-parse --show-toplevel)\"/bin/hookgate stop", true),
        ("make && hookgate stop", false),
        ("hookgate stop; say done", false),
        ("command -v hookgate >/dev/null || make install; hookgate stop", false),
        ("bash -c 'make; hookgate stop'", false),
    ] {
        let settings = stop_hooks(json!([{"type": "command", "command": command}]));
        assert!(weakens(&settings, "{}"), "{command} is not protected");
        assert!(!weakens(&settings, &settings.replace("opus", "sonnet")), "{command}");
        let is_removed = after(&project_with(&settings), "uninstall") != settings;
        assert_eq!(is_removed, is_alone, "{command}");
    }
    for command in ["hookgate status", "echo hookgate stop", "command -v hookgate"] {
        assert!(!weakens(&stop_hooks(json!([{"type": "command", "command": command}])), "{}"), "{command}");
    }
}

#[test]
fn a_longer_timeout_is_kept() {
    let patient = example().replace("\"timeout\": 30", "\"timeout\": 900");
    assert_eq!(after(&project_with(&patient), "init"), patient);
}

#[test]
fn other_handlers_in_the_same_group_stay() {
    let ours = json!({"type": "command", "command": "hookgate stop"});
    let [a, b, c, d] =
        ["hookgate status", "make && hookgate stop", "echo hookgate stop", "not-hookgate stop"]
            .map(|command| json!({"type": "command", "command": command}));
    let project = project_with(stop_hooks(json!([ours, a, b, ours, c, d, ours])));
    assert_eq!(after(&project, "uninstall"), stop_hooks(json!([a, b, c, d])));
}

#[test]
fn a_file_that_cannot_be_used_is_refused_and_left_alone() {
    for (text, place) in [
        ("{\n  \"a\": 1,\n}", "line 2 column 9"),
        ("{\n  // note\n}", "line 2 column 3"),
        ("{'a': 1}", "line 1 column 2"),
        ("{\"a\":\u{a0}1}", "line 1 column 6"),
        ("{\"a\": ", "line 1"),
        ("[]", "line 1 column 1"),
        ("{\n \"hooks\": null}", "line 2 column 11"),
        ("{\"hooks\": {\"PreToolUse\": [],\n\"Stop\": {}}}", "line 2 column 9"),
        (&"[".repeat(100_000), "line 1"),
    ] {
        let project = project_with(text);
        project.hookgate(&["init"]).assert_status(1).assert_stderr(SETTINGS).assert_stderr(place);
        assert_eq!(project.read(SETTINGS), text);
    }
    project_with("{,}").hookgate(&["uninstall"]).assert_status(1).assert_stderr("line 1 column 2");
    project_with(b"\xff\xfe{\0}\0").hookgate(&["init"]).assert_status(1).assert_stderr("cannot read");
}

#[test]
fn a_linked_file_stays_linked_and_keeps_its_permissions() {
    let project = Project::without_git();
    project.sh(
        "mkdir .claude; echo {} >mine.json; chmod 640 mine.json; ln -s ../mine.json .claude/settings.json",
    );
    for (command, expected) in [("init", example()), ("uninstall", "{}\n".to_owned())] {
        assert_eq!(after(&project, command), expected);
        assert!(project.path(SETTINGS).is_symlink());
        assert_eq!(project.path("mine.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn each_scope_finds_its_file_from_a_subfolder() {
    let project = Project::new();
    project.write("src/lib.rs", "");
    for (args, file) in [
        (&["init"][..], project.path(SETTINGS)),
        (&["init", "--local"], project.path(LOCAL)),
        (&["init", "--user"], project.home.join(SETTINGS)),
    ] {
        let mut command = project.command(args);
        command.env_remove("CLAUDE_PROJECT_DIR").current_dir(project.path("src"));
        Reply::from(command.output().unwrap()).assert_status(0);
        assert_eq!(parsed(&project.read(file))["hooks"], parsed(&example())["hooks"]);
    }
    project.hookgate(&["init", "--user", "--local"]).assert_status(64);
}

/// As a person types it, with no word from Claude Code on where the project is.
#[track_caller]
fn typed_in(project: &Project, folder: &str, args: &[&str]) {
    let mut command = project.command(args);
    command.env_remove("CLAUDE_PROJECT_DIR").current_dir(project.path(folder));
    Reply::from(command.output().unwrap()).assert_status(0);
}

#[test]
fn in_a_nested_project_every_command_means_the_same_one() {
    for project in [Project::new(), Project::without_git()] {
        project.write("app/.claude/settings.json", r#"{"model": "opus"}"#);
        project.write("app/src/main.rs", "");
        typed_in(&project, "app/src", &["init", "--green", "test -f main.rs"]);
        assert!(!project.path(".claude").exists() && !project.path("app/src/.claude").exists());
        typed_in(&project, "app", &["doctor"]);
        for command in ["gate", "uninstall"] {
            typed_in(&project, "app/src", &[command]);
        }
        assert_eq!(project.read("app/.claude/settings.json"), r#"{"model": "opus"}"#);
    }
}

#[test]
fn the_users_settings_mark_no_project_even_if_home_is_a_link() {
    let project = Project::without_git();
    project.sh("rmdir ../home; ln -s project ../home; mkdir new");
    project.write(SETTINGS, "{}");
    typed_in(&project, "new", &["init"]);
    assert_eq!((project.read(SETTINGS), project.read("new/.claude/settings.json")), ("{}".into(), example()));
}

#[test]
fn in_the_home_folder_only_the_users_hooks_can_be_set_up() {
    let project = Project::without_git();
    let at_home = |args: &[&str]| {
        let mut command = project.command(&[&["init"], args].concat());
        Reply::from(command.env_remove("CLAUDE_PROJECT_DIR").current_dir(&project.home).output().unwrap())
    };
    for args in [&[][..], &["--local"], &["--green", "true"], &["--user", "--green", "true"]] {
        at_home(args).assert_status(1).assert_stderr("hookgate init --user");
        assert!(!project.home.join(".claude").exists());
    }
    at_home(&["--user"]).assert_status(0);
}

#[test]
fn a_users_line_that_only_begins_like_hookgates_stays() {
    let endings = ["exit 0; exec hookgate stop; make", "make", "echo '{\"systemMessage\":\"a\"}'; say '{}'"];
    let theirs = endings.map(
        |ending| json!({"type": "command", "command": format!("command -v hookgate >/dev/null || {ending}")}),
    );
    let settings = stop_hooks(json!(theirs));
    assert_eq!(after(&project_with(&settings), "uninstall"), settings);
}

#[test]
fn a_byte_order_mark_takes_up_no_column() {
    project_with("\u{feff}{]").hookgate(&["init"]).assert_status(1).assert_stderr("line 1 column 2");
}

#[test]
fn off_path_only_private_settings_get_the_full_path() {
    let project = Project::without_git();
    let off_path = |args| Reply::from(project.command(args).env("PATH", "/nowhere").output().unwrap());

    off_path(&["init"]).assert_status(0).assert_stderr("not on PATH");
    assert_eq!(project.read(SETTINGS), example());

    off_path(&["init", "--local"]).assert_status(0).assert_stdout("not on PATH");
    let local = parsed(&project.read(LOCAL));
    let line = local["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(line.contains(fs::canonicalize(BINARY).unwrap().to_str().unwrap()), "{line}");
}

#[test]
fn each_scope_gets_the_skill_and_its_rules_and_loses_them_again() {
    let source = fs::read_to_string(source_path("skills/pipeline/SKILL.md")).unwrap();
    assert!(source.contains(&format!("\nallowed-tools: {}\n", RULES.join(", "))));
    let project = Project::without_git();
    for (flags, base, rules) in [
        (&[][..], &project.dir, LOCAL),
        (&["--local"], &project.dir, LOCAL),
        (&["--user"], &project.home, SETTINGS),
    ] {
        project.hookgate(&[&["init"], flags].concat()).assert_status(0);
        assert!(project.read(base.join(SKILL)).starts_with(&source));
        assert_eq!(parsed(&project.read(base.join(rules)))["permissions"], json!({"allow": RULES}));
        project.hookgate(&[&["uninstall"], flags].concat()).assert_status(0);
        assert!(!base.join(".claude").exists());
    }
}

#[test]
fn the_skill_stays_while_the_projects_other_file_has_hooks() {
    let project = Project::without_git();
    project.sh("hookgate init; hookgate init --local; hookgate uninstall --local");
    assert!(project.path(SKILL).exists());
    assert_eq!(parsed(&project.read(LOCAL)), json!({"permissions": {"allow": RULES}}));
}

#[test]
fn a_skill_that_the_user_wrote_or_edited_is_never_touched() {
    for make_theirs in [
        format!("echo 'Deploy.' >{SKILL}"),
        format!("echo 'Be brief.' >>{SKILL}"),
        format!("sed s/twice/once/ {SKILL} >edited; mv edited {SKILL}"),
        format!("printf '\\377' >{SKILL}"),
        format!("mv {SKILL} mine.md; ln -s \"$PWD/mine.md\" {SKILL}"),
    ] {
        let project = Project::without_git();
        project.sh(&format!("hookgate init; {make_theirs}"));
        let theirs = fs::read(project.path(SKILL)).unwrap();
        for command in ["init", "uninstall"] {
            project.hookgate(&[command]).assert_status(0).assert_stdout("Kept your own");
            assert_eq!(fs::read(project.path(SKILL)).unwrap(), theirs, "{make_theirs}");
        }
    }
}

#[test]
fn a_command_of_the_same_name_is_not_hidden() {
    let project = Project::without_git();
    project.write(".claude/commands/pipeline.md", "Deploy.\n");
    project.hookgate(&["init"]).assert_status(0).assert_stdout("commands/pipeline.md");
    assert!(!project.path(SKILL).exists());
}

#[test]
fn an_unedited_older_skill_is_updated_and_files_beside_it_stay() {
    let digest = Digest::of_bytes(b"Old.\n");
    let old = format!("Old.\n\n<!-- hookgate init updates this file until you edit it: {digest} -->\n");
    for old in [old.replace('\n', "\r\n"), old] {
        let project = Project::without_git();
        project.write(SKILL, old);
        project.write(".claude/skills/pipeline/notes.md", "Mine.\n");
        project.hookgate(&["init"]).assert_status(0).assert_stdout("Updated");
        assert!(project.read(SKILL).contains("hookgate next --json"));
        project.hookgate(&["uninstall"]).assert_status(0);
        assert_eq!(project.sh("find .claude -type f"), ".claude/skills/pipeline/notes.md");
    }
}

#[test]
fn permission_rules_join_the_users_and_leave_without_trace() {
    for original in [
        r#"{"model":"opus"}"#,
        r#"{"permissions": {"deny": ["Bash(rm *)"]}}"#,
        "\u{feff}{\r\n\t\"permissions\": {\"allow\": [\r\n\t\t\"Bash(hookgate status)\"\r\n\t]}\r\n}",
        r#"{"permissions": {"allow": ["Read"]}, "permissions": {}}"#,
    ] {
        let project = Project::without_git();
        project.write(LOCAL, original);
        project.sh("hookgate init; hookgate init");
        let theirs = parsed(original)["permissions"]["allow"].as_array().cloned().unwrap_or_default();
        let expected = [theirs, RULES.map(Value::from).to_vec()].concat();
        assert_eq!(parsed(&project.read(LOCAL))["permissions"]["allow"], json!(expected));
        project.hookgate(&["uninstall"]).assert_status(0);
        assert_eq!(project.read(LOCAL), original);
    }
}

#[test]
fn unusable_permissions_stop_init_before_it_writes() {
    for text in ["[]", r#"{"permissions": []}"#, r#"{"permissions": {"allow": "Read"}}"#] {
        let project = Project::without_git();
        project.write(LOCAL, text);
        project.hookgate(&["init"]).assert_status(1).assert_stderr(LOCAL).assert_stderr("line 1");
        assert_eq!(
            (project.sh("find .claude -type f").as_str(), project.read(LOCAL).as_str()),
            (LOCAL, text)
        );
    }
}

#[test]
fn another_work_trees_private_file_stays_private() {
    let project = Project::new();
    project.sh("hookgate init; git worktree add -q ../other; cd ../other; hookgate init");
    project.hookgate(&["uninstall"]).assert_status(0);
    assert_eq!(project.git(&["-C", "../other", "check-ignore", LOCAL]), LOCAL);
}

#[test]
fn the_private_file_is_kept_out_of_commits() {
    let project = Project::new();
    project.write(".git/info/exclude", "*.log");
    project.sh("hookgate init; hookgate init; touch a.log; git add --all");
    assert_eq!(project.git(&["diff", "--cached", "--name-only"]), format!("{SETTINGS}\n{SKILL}"));
    project.hookgate(&["uninstall"]).assert_status(0);
    assert_eq!(project.read(".git/info/exclude"), "*.log");

    project.sh(&format!("hookgate init; git add --force {LOCAL}"));
    project.hookgate(&["init"]).assert_status(0).assert_stderr("git tracks it");
}

#[test]
fn uninstall_in_the_home_folder_takes_the_users_permission_rules_too() {
    let project = Project::new();
    for args in [&["init", "--user"][..], &["uninstall"]] {
        let mut command = project.command(args);
        assert!(
            command
                .current_dir(&project.home)
                .env_remove("CLAUDE_PROJECT_DIR")
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    assert!(!project.home.join(".claude/settings.json").exists());
}
