//! Large input works, and input past a limit in docs/limits.md is turned away with its cause.

use serde_json::json;

use crate::states::{agent_start, agent_stop, phase, project_with};
use crate::support::{Project, Reply, bash, event, post, pre, spawn, write};

const MB: usize = 1 << 20;

#[test]
fn large_calls_are_judged() {
    let project = project_with(phase("phase-1"));
    let writes: String = (0..3000).map(|n| format!("touch src/{n}.rs\n")).collect();
    for payload in [
        pre("Write", json!({"file_path": "src/x.rs", "content": "x".repeat(20 * MB)})),
        bash(&format!("cat > src/x.rs <<'EOF'\n{}EOF", "a line of text\n".repeat(MB / 14))),
        bash(&writes),
    ] {
        project.hook("pre-tool", payload).assert_blocked("R1");
    }
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let payload = pre("Bash", json!({"command": "touch a", "prompt": "DEEP", "other": "DEEP"})).to_string();
    project.raw(&["hook"], payload.replace("\"DEEP\"", &deep)).assert_blocked("R1");
}

#[test]
fn a_megabyte_of_tiny_statements_is_followed_in_little_memory() {
    let project = project_with(phase("phase-1"));
    let command = format!("cd src; {}touch late.rs", "(a);".repeat(MB / 4));
    project.write("src/a.rs", "");
    project.write("../payload", bash(&command).to_string());
    let limited = project.program("sh").args(["-c", "ulimit -d 65536; hookgate hook < ../payload"]).output();
    Reply::from(limited.unwrap()).assert_blocked("src/late.rs");
}

#[test]
fn a_statement_past_the_limit_keeps_its_redirections_and_makes_no_command_of_its_arguments() {
    let project = project_with(phase("phase-1"));
    let echo = format!("echo {}", "touch ".repeat(260_000));
    project.hook("pre-tool", bash(&echo)).assert_warned("too large to follow");
    project.hook("pre-tool", bash(&format!("{echo} > a.rs"))).assert_blocked("change a.rs");
}

#[test]
fn a_payload_past_a_limit_is_allowed_and_not_recorded() {
    let project = project_with(phase("phase-1"));
    let (name, text, list) = ("n".repeat(1025), "t".repeat(2 * MB + 1), vec![json!({}); 1001]);
    let failure = json!({"tool_name": "Read", "error": text});
    for (payload, cause) in [
        (bash(&text), "command is longer"),
        (spawn(&text), "prompt is longer"),
        (agent_stop("a1", &text), "last_assistant_message is longer"),
        (post("Agent", json!({}), json!(text)), "tool_response is longer"),
        (event("PostToolUseFailure", failure), "error is longer"),
        (write("a/".repeat(2049)), "file_path is longer"),
        (event("Stop", json!({"cwd": "/a".repeat(2049)})), "cwd is longer"),
        (event("Stop", json!({"session_id": name})), "session_id is longer"),
        (agent_start(&name), "agent_id is longer"),
        (pre("Agent", json!({"subagent_type": name})), "subagent_type is longer"),
        (event("Stop", json!({"background_tasks": list})), "1000 items"),
        (event("PostToolBatch", json!({"tool_calls": list})), "1000 items"),
        (event("UserPromptSubmit", json!({"prompt": "<task-notification>".repeat(1001)})), "1000 items"),
    ] {
        project.hook("hook", payload).assert_warned(cause);
    }
    project.raw(&["hook"], vec![b' '; 64 * MB + 1]).assert_warned("64 MB");
    assert_eq!(project.sh("find ../home -type f"), "");
}

#[test]
fn a_command_that_cannot_be_followed_to_its_end_says_so() {
    let steps = (0..1001).map(|n| format!("hookgate state phase-log .specs/demo p{n}\n")).collect();
    for command in
        [format!("{}ls{}", "( ".repeat(500), " )".repeat(500)), "f() { f; f; }; f".to_owned(), steps]
    {
        project_with(phase("phase-1")).hook("pre-tool", bash(&command)).assert_warned("too large to follow");
        Project::new().hook("pre-tool", bash(&command)).assert_silent();
    }
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let aliases: String = (0..40).map(|n| format!("a{}: &a{0} [*a{n}, *a{n}]\n", n + 1)).collect();
    let tasks: String = (1..=1001).map(|n| format!("## Task {n}: a\n")).collect();
    let (deep, wide) = ("[".repeat(100_000), format!("[{}0]", "0,".repeat(250_000)));
    let (state, config, settings) =
        (".specs/demo/state.json", ".claude/hookgate.toml", ".claude/settings.json");
    let (start, validate) =
        (&["start", "Go", "--spec", "s.yaml"][..], &["validate", ".specs/demo/tasks.md"][..]);
    for (file, text, command, cause) in [
        (state, format!("{{\"error\": {deep}"), &["next"][..], "recursion limit"),
        (state, format!("{{\"error\": {wide}}}"), &["next"], "250000 values"),
        (config, format!("a = {deep}"), &["lint"], "recurs"),
        (config, "#".repeat(MB + 1), &["lint"], "limit of 1 MB"),
        (settings, deep.clone(), &["lint"], "recursion limit"),
        (settings, wide.clone(), &["lint"], "250000 values"),
        (settings, wide.clone(), &["init"], "250000 values"),
        ("s.yaml", deep.clone(), start, "recursion limit"),
        ("s.yaml", format!("a0: &a0 {}\n{aliases}", "x".repeat(10_000)), start, "budget"),
        (".specs/demo/tasks.md", tasks, validate, "1000 tasks"),
        (".specs/demo/tasks.md", " ".repeat(8 * MB + 1), validate, "limit of 8 MB"),
    ] {
        let project = project_with(phase("phase-1"));
        project.write(file, &text);
        let reply = project.hookgate(command);
        assert!(matches!(reply.status, 1 | 2), "{file}: {reply:?}");
        assert!(reply.stdout.contains(cause) || reply.stderr.contains(cause), "{file}: {reply:?}");
        assert!(project.read(file) == text);
    }
}

#[test]
fn columns_are_right_in_a_minified_file() {
    let project = Project::new();
    let text = r#"{"é":"\ud83d","hooks":{"Stopp":[],"日本":[],"Sto":[]}}"#;
    project.write(".claude/settings.json", text);
    let findings = project.hookgate(&["lint", "--json"]).json();
    let columns: Vec<_> =
        findings.as_array().unwrap().iter().map(|finding| finding["column"].clone()).collect();
    let column = |key| text[..text.find(key).unwrap()].chars().count() + 1;
    assert_eq!(columns, ["\"Stopp", "\"日本", "\"Sto\""].map(column));
}
