//! `[[rule]]` tables: what they catch and leave alone, and how people work with them.

use serde_json::{Value, json};

use crate::states::{parallel_tasks, phase};
use crate::support::{Project, Reply, Session, pre};

const CONFIG: &str = ".claude/hookgate.toml";
const USERS_CONFIG: &str = if cfg!(target_os = "macos") {
    "../home/Library/Application Support/hookgate/config.toml"
} else {
    "../home/.config/hookgate/config.toml"
};
const MIGRATIONS: &str = "write = 'db/**'; except = ':untracked'";

/// `keys` are the lines of a rule named `mine`, with `; ` between them.
fn rule(keys: &str) -> String {
    format!("[[rule]]\nname = 'mine'\n{}\n", keys.replace("; ", "\n"))
}

fn project(config: &str) -> Project {
    let project = Project::new();
    project.write(CONFIG, config);
    project.write(".gitignore", ".env\ndist\n");
    for file in
        [".env", ".env.example", "dist/app.js", "db/old.sql", "src/app.ts", "docs/deep/a.md", "../home/key"]
    {
        project.write(file, "log(1)\nvalue\n");
    }
    project.sh("ln -s db sql; git add -A; git commit -qm Files; git worktree add -q ../side main; git -C ../side merge -q feature/demo");
    project.write("draft.md", "");
    project.add_remote();
    project
}

fn ask(project: &Project, command: &str) -> Reply {
    Session::new(project, "s1").ask(command)
}

#[test]
fn each_rule_blocks_what_it_is_about_and_no_look_alike() {
    let mut wrong = Vec::new();
    for table in include_str!("user_rules.txt").split("\n\n").filter(|table| !table.starts_with('#')) {
        let (keys, commands) = table.split_once('\n').unwrap();
        let project = project(&rule(keys));
        for (expected, command) in commands.lines().map(|line| line.split_once(' ').unwrap()) {
            let reply = ask(&project, command);
            let is_right = if expected == "block" {
                reply.status == 2 && reply.stderr.contains("mine:")
            } else {
                reply.stderr.is_empty()
            };
            wrong.extend((!is_right).then(|| format!("{keys}: {expected} {command}: {}", reply.stderr)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn rules_hold_in_the_clients_own_tools() {
    let edit = |old: &str, new: &str| {
        ("Edit", json!({"file_path": "src/app.ts", "old_string": old, "new_string": new}))
    };
    let grep = |pattern: &str, mode: &str| {
        ("Grep", json!({"pattern": pattern, "glob": ".env", "output_mode": mode}))
    };
    let cases: [(&str, (&str, Value), bool); 14] = [
        (MIGRATIONS, ("Write", json!({"file_path": "sql/old.sql", "content": ""})), true),
        (MIGRATIONS, ("Write", json!({"file_path": "db/new.sql", "content": ""})), false),
        ("read = '.env'", ("Read", json!({"file_path": ".env"})), true),
        ("read = '.env'", grep("value", "content"), true),
        ("read = '.env'", grep("absent", "content"), false),
        ("read = '.env'", grep("value", "count"), false),
        (r"write = 'src/**'; text = 'log\('", edit("value", "log(2)"), true),
        (r"write = 'src/**'; text = 'log\('", edit("log(1)", "log(1, 2)"), false),
        (r"write = 'src/**'; text = 'log\('", edit("log(1)", ""), false),
        (
            r"write = '*.ipynb'; text = 'log\('",
            ("NotebookEdit", json!({"notebook_path": "a.ipynb", "new_source": "log(1)"})),
            true,
        ),
        ("tool = 'mcp__db__*'; except = '*_list'", ("mcp__db__drop", json!({})), true),
        ("tool = 'mcp__db__*'; except = '*_list'", ("mcp__db__list", json!({})), false),
        (
            "tool = 'mcp__*'; text = '(?i)drop table'",
            ("mcp__db__query", json!({"steps": [{"sql": "DROP TABLE a"}]})),
            true,
        ),
        ("write = 'src/**'; tool = 'Bash'", edit("value", "other"), false),
    ];
    for (keys, (tool, input), is_blocked) in cases {
        let reply = project(&rule(keys)).hook("pre-tool", pre(tool, input.clone()));
        assert_eq!(reply.status == 2, is_blocked, "{keys}: {tool} {input}: {reply:#?}");
    }
}

#[test]
fn agent_and_during_choose_who_and_when() {
    let project = project(&rule("run = 'make'; agent = '!main'"));
    let main = Session::new(&project, "s1");
    assert_eq!([main.ask("make").status, main.spawn("a").ask("make").status], [0, 2]);

    for (state, expected) in [
        (phase("phase-1"), "run read-only"),
        (phase("phase-3"), "run phase-3"),
        (parallel_tasks(), "run parallel"),
    ] {
        project.run_state("demo", state);
        let holds = |during: &&str| {
            project.write(CONFIG, rule(&format!("run = 'make'; during = '{during}'")));
            main.ask("make").status == 2
        };
        let held =
            Vec::from_iter(["run", "!run", "read-only", "parallel", "phase-3"].into_iter().filter(holds));
        assert_eq!(held.join(" "), expected);
    }
}

#[test]
fn the_strictest_outcome_wins_and_none_grants_a_permission() {
    let rules = [("warn", "**"), ("ask", "src/**"), ("block", "src/core/**")];
    let project = project(
        &rules
            .map(|(action, path)| {
                rule(&format!("write = '{path}'; action = '{action}'; message = 'To {action}.'"))
            })
            .concat(),
    );
    let decision = |reply: &Reply| reply.json()["hookSpecificOutput"]["permissionDecision"].clone();
    assert_eq!(decision(ask(&project, "touch a").assert_warned("To warn.")), Value::Null);
    assert_eq!(decision(ask(&project, "touch src/a").assert_allowed().assert_stdout("To ask.")), "ask");
    let blocked = ask(&project, "touch src/a src/core/a");
    assert_eq!(
        decision(blocked.assert_blocked("mine: `touch` would change src/core/a\nTo block.")),
        Value::Null
    );
}

#[test]
fn what_an_unknown_call_did_is_judged_afterwards() {
    for (keys, script, expected) in [
        (MIGRATIONS, "echo more >> db/old.sql", "changed db/old.sql"),
        (MIGRATIONS, "rm -r db", "deleted db/old.sql"),
        (MIGRATIONS, "touch db/new.sql; git add db", ""),
        (
            MIGRATIONS,
            "cd ../side; echo more >> db/old.sql; git commit -qam Theirs; cd -; git merge -q main",
            "",
        ),
        ("write = '.env'", "mkdir api; touch api/.env", "changed api/.env"),
        ("write = '.env'", "mkdir -p node_modules/x; touch node_modules/x/.env dist/app.js", ""),
        ("write = '~/key'", "echo more >> ~/key", "home/key"),
        ("delete = 'docs/**'", "echo more >> docs/deep/a.md", ""),
        (
            "commit = 'release'",
            "git switch -qc release; git commit -qm x --allow-empty; git switch -q -",
            "committed on release",
        ),
        ("commit = 'release'", "git commit -qm x --allow-empty", ""),
        ("switch = 'release'", "git switch -qc release", "switched to release"),
    ] {
        for (tool, input) in [("Bash", json!({"command": "make generate"})), ("mcp__files__save", json!({}))]
        {
            let project = project(&rule(keys));
            let session = Session::new(&project, "s1");
            let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": "one"});
            session.send("PreToolUse", call.clone()).assert_silent();
            project.sh(script);
            let reply = session.send("PostToolUse", call);
            assert!(
                reply.stderr.contains(expected) && reply.stderr.is_empty() == expected.is_empty(),
                "{script}: {reply:#?}"
            );
        }
    }
}

#[test]
fn a_file_that_git_writes_anew_as_it_was_has_not_changed() {
    let project = project(&rule(MIGRATIONS));
    project.write("db/old.sql", "the user's edit");
    let session = Session::new(&project, "s1");
    let command = "git stash && make && git stash pop";
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "one"});
    session.send("PreToolUse", call.clone()).assert_silent();
    project.sh("git stash -q && git stash pop -q");
    session.send("PostToolUse", call.clone()).assert_silent();
    session.send("PreToolUse", call.clone()).assert_silent();
    project.write("db/old.sql", "the agent's one");
    session.send("PostToolUse", call).assert_blocked("db/old.sql");
}

#[test]
fn an_allowance_is_spent_on_a_write_that_is_found_afterwards() {
    let project = project(&rule(MIGRATIONS));
    let session = Session::new(&project, "s1");
    session.prompt();
    project.hookgate(&["allow", "mine"]).assert_status(0);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "one"});
    session.send("PreToolUse", call.clone()).assert_silent();
    project.write("db/old.sql", "changed");
    session.send("PostToolUse", call).assert_warned("Allowed once");
    session.ask("rm db/old.sql").assert_blocked("mine");
}

#[test]
fn a_folder_of_dependencies_counts_only_for_a_pattern_about_it() {
    let project = project(&rule("write = '*.pem'"));
    project.write("node_modules/tls/sample.pem", "");
    ask(&project, "rm -r node_modules").assert_silent();
    for pattern in ["node_modules/", "node_modules/tls/*.pem", ":untracked"] {
        project.write(CONFIG, rule(&format!("write = '{pattern}'")));
        ask(&project, "rm -r node_modules").assert_blocked("sample.pem");
    }
}

#[test]
fn a_package_script_may_load_an_env_file_but_not_print_it() {
    let project = project(&rule("read = '.env'"));
    let scripts = json!({"test": "dotenv -- jest", "dev": "node --env-file=.env app.js", "show": "cat .env"});
    project.write("package.json", json!({"scripts": scripts}).to_string());
    ask(&project, "npm test; npm run dev").assert_silent();
    for command in ["npm run show", "npm test; dotenv -- env"] {
        ask(&project, command).assert_blocked("would read .env");
    }
}

#[test]
fn letter_case_counts_unless_git_says_that_the_disk_ignores_it() {
    let project = project(&rule("write = 'docs/*.md'"));
    project.sh("git config core.ignoreCase false");
    ask(&project, "touch DOCS/new.MD").assert_silent();
    project.sh("git config core.ignoreCase true");
    ask(&project, "touch DOCS/new.MD").assert_blocked("mine");
}

#[test]
fn a_powershell_call_is_checked_afterwards() {
    let project = project(&rule(MIGRATIONS));
    let session = Session::new(&project, "s1");
    let input = json!({"command": "Set-Content db/old.sql changed"});
    let call = json!({"tool_name": "PowerShell", "tool_input": input, "tool_use_id": "one"});
    session.send("PreToolUse", call.clone()).assert_silent();
    project.write("db/old.sql", "changed");
    session.send("PostToolUse", call).assert_blocked("db/old.sql");
}

#[test]
fn tools_may_be_spelt_as_in_claude_code() {
    for tools in ["Edit|mcp__db__query", "mcp__db__.*", "mcp__db"] {
        let project = project(&rule(&format!("tool = '{tools}'")));
        let send = |name: &str| {
            Session::new(&project, "s1").send("PreToolUse", json!({"tool_name": name, "tool_input": {}}))
        };
        send("mcp__db__query").assert_blocked("mine");
        send("mcp__dbx__query").assert_silent();
    }
}

#[test]
fn a_command_in_another_work_tree_is_watched_there() {
    let project = project(&rule(MIGRATIONS));
    let session = Session::new(&project, "s1");
    let call =
        json!({"tool_name": "Bash", "tool_input": {"command": "cd ../side && make"}, "tool_use_id": "one"});
    session.send("PreToolUse", call.clone()).assert_silent();
    project.write("../side/db/old.sql", "changed");
    session.send("PostToolUse", call).assert_blocked("side/db/old.sql");
}

#[test]
fn a_project_cannot_soften_the_users_rule_but_the_user_can() {
    let softening = "protected_branches = []\n[rules]\nmine = 'off'\nself-protection = 'off'\n".to_owned()
        + &rule("commit = ':protected'; action = 'warn'");
    let project = project(&softening);
    project.write(USERS_CONFIG, rule("commit = ':protected'"));
    ask(&project, "git -C ../side commit -m x").assert_blocked("mine");
    ask(&project, &format!("rm '{USERS_CONFIG}'")).assert_blocked("self-protection");
    project.write(USERS_CONFIG, "[rules]\nMINE = 'warn'\n".to_owned() + &rule("commit = ':protected'"));
    ask(&project, "git -C ../side commit -m x").assert_warned("mine");
}

#[test]
fn the_remotes_default_is_protected_unless_the_branches_are_listed() {
    let pushes = rule("push = ':protected'");
    let project = project(&pushes);
    project.write(".git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/trunk\n");
    ask(&project, "git push origin HEAD:trunk").assert_blocked("mine");
    project.write(CONFIG, format!("protected_branches = ['stable']\n{pushes}"));
    ask(&project, "git push origin HEAD:stable").assert_blocked("mine");
    ask(&project, "git push origin HEAD:trunk").assert_silent();
    project.write(USERS_CONFIG, pushes);
    ask(&project, "git push origin HEAD:trunk").assert_blocked("mine");
}

#[test]
fn people_work_with_a_rule_by_its_name_and_agents_cannot() {
    let project = project(&rule(MIGRATIONS));
    for command in ["hookgate allow mine", "rm .claude/hookgate.toml"] {
        ask(&project, command).assert_blocked("self-protection");
    }
    project.hookgate(&["allow", "yours"]).assert_status(64).assert_stderr("mine");
    project.hookgate(&["allow", "Mine"]).assert_status(0);
    ask(&project, "rm db/old.sql # needle").assert_warned("Allowed once");
    ask(&project, "rm db/old.sql # needle").assert_blocked("! hookgate allow mine");
    assert!(!project.hookgate(&["log", "--rule", "mine"]).assert_stdout("blocked").stdout.contains("needle"));
    project.hookgate(&["status"]).assert_stdout("Rules: mine");
    project.hookgate(&["explain", "mine"]).assert_stdout("write: \"db/**\"");
}

#[test]
fn a_bad_rule_is_dropped_whole_with_its_line_and_costs_only_itself() {
    let good = "\u{feff}[[Rule]]\r\nName = 'good'\r\nRUN = 'yarn'\r\n";
    for (bad, cause) in [
        (rule("write = 'docs/**'; text = ['a', '(']"), "no regex"),
        (rule("write = 'docs/**'; excpet = '*.md'"), "did you mean `except`"),
        (rule("write = 'docs/**'; action = 'allow'"), "`action` must be"),
        (rule("write = ['docs/**', ':protected']"), ":untracked"),
        (rule("write = 'docs/**'; except = ':protected'"), "no class of its triggers"),
        (rule("write = 'docs/**'; run = '--force'"), "in `run`"),
        (rule("write = 'docs/**'; agent = []"), "`agent` must be"),
        (rule("write = '*.lock, docs/**'"), "a list such as"),
        (rule("write = 'docs/**'; read = '$HOME/key'"), "without variables"),
        (rule("write = 'docs/**'; push = 'origin/main'"), "without the remote's name"),
        (rule("run = 'Bash(echo a)'"), "without Bash("),
        (rule("message = 'Hello'"), "no trigger"),
        (rule("write = 'docs/**'").replace("mine", "r1"), "built-in"),
        (rule("write = 'docs/**'").replace("name = 'mine'", ""), "no `name`"),
        (rule("write = 'docs/**'").replace("[[rule]]", "[[rules]]"), "write [[rule]]"),
    ] {
        let project = project(&format!("{good}{}", bad.replace("[[rule]]", "[[Rule]]")));
        let session = Session::new(&project, "s1");
        session.prompt().assert_warned(cause).assert_warned("hookgate.toml:");
        session.ask("echo a > docs/a").assert_silent();
        session.ask("yarn").assert_blocked("good");
        project.hookgate(&["lint"]).assert_status(1).assert_stdout(cause);
    }
}

#[test]
fn lint_tries_the_examples_without_running_them() {
    let project = project(&rule(
        "write = 'made'; blocks = ['touch made', 'touch other']; allows = ['touch ran', 'tee made']",
    ));
    let findings = project.hookgate(&["lint", "--json"]).assert_status(1).json();
    let lines =
        Vec::from_iter(findings.as_array().unwrap().iter().map(|finding| finding["line"].as_u64().unwrap()));
    assert_eq!(lines, [4, 5]);
    assert!(!project.path("ran").exists());
}

#[test]
fn the_starter_rules_are_added_once_and_pass_lint() {
    let project = project("# Mine\r\n[[rule]]\r\nname = 'secrets'\r\nread = 'vault'\r\n");
    project.hookgate(&["init", "--rules"]).assert_status(0);
    let written = project.read(CONFIG);
    project.hookgate(&["init", "--rules"]).assert_stdout("already");
    assert!(
        written == project.read(CONFIG) && written.starts_with("# Mine\r\n") && !written.contains(".env")
    );
    project.hookgate(&["lint", "--strict"]).assert_status(0);
    ask(&project, "git commit -nm x").assert_blocked("no-verify");
    ask(&project, "git commit -am x && git push -u origin HEAD && rm -r dist $TMPDIR/x").assert_silent();
}

#[test]
fn parallel_tasks_keep_each_others_work_and_a_run_keeps_off_protected_history() {
    let project = project("");
    project.run_state("demo", parallel_tasks());
    for command in ["git stash", "git reset --hard", "git restore .", "git clean -fd"] {
        ask(&project, command).assert_blocked("shared-tree");
    }
    for command in
        ["git stash list", "git restore src/app.ts", "git switch -c other", "git -C ../side reset --hard"]
    {
        ask(&project, command).assert_silent();
    }
    project.run_state("demo", phase("phase-3"));
    for command in ["git push origin HEAD:main", "git -C ../side commit -m x", "cd ../side; git push"] {
        ask(&project, command).assert_blocked("protected-history");
    }
    for command in ["git stash", "git commit -m x; git push -u origin HEAD", "git -C ../side pull"] {
        ask(&project, command).assert_silent();
    }
}
