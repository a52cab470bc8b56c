//! The calls that Claude Code makes.

use serde_json::{Value, json};

use crate::projects::{forget_entries, gated, parallel, read_only, started, with_runs};
use crate::support::{Project, bash, event, post, pre, spawn};
use crate::{Case, Entry};

const SEARCH: &str = "cd . && grep -rn 'impl Display' . | sort | head -n 40; git diff --stat main";
const COMMIT: &str = "git add src tests && git commit -m \"$(cat <<'EOF'\nRetry on 503\n\nIt's bounded (three times).\nEOF\n)\"";
const LOOP: &str = "for f in *.md; do if [ -f \"$f\" ]; then echo \"== ${f%.md}\"; sed -n '1,20p' \"$f\"; fi; done 2>/dev/null";
const FAILURE: &str = "Exit code 2\nfailed after 1.5s";
const REPORT: &str = "The retry loop now backs off, and the two new tests cover its bounds.\n";

/// The most frequent come first.
pub const USUAL: &[Entry] = &[
    ("pre-tool: Bash, no run", || pre_tool(Project::new(), bash(SEARCH))),
    ("stop: no run", || Case::hook(Project::new(), "stop", event("Stop", json!({})))),
    ("pre-tool: Read", || pre_tool(parallel(1), pre("Read", json!({"file_path": "a.rs"})))),
    ("pre-tool: Write", || pre_tool(parallel(1), write_of(100))),
    ("post-bash", || {
        let output = json!({"stdout": "a\n".repeat(999)});
        Case::hook(parallel(1), "post-bash", post("Bash", json!({"command": SEARCH}), output))
    }),
    ("hook: PostToolBatch", || {
        Case::hook(parallel(1), "hook", event("PostToolBatch", json!({"tool_calls": [{"tool_use_id": "a"}]})))
    }),
    ("pre-tool: Bash, allowed", || pre_tool(parallel(1), bash(SEARCH))),
    ("pre-tool: Bash, no run, with a gate", || pre_tool(gated(10), bash(SEARCH))),
    ("pre-tool: Bash, in a `tdd` run", || pre_tool(started("tdd"), bash(LOOP))),
    ("pre-tool: Bash, unknown effects", || pre_tool(parallel(1), bash("cargo test -q 2>&1 | tail"))),
    ("pre-tool: commit, blocked", || pre_tool(parallel(1), bash(COMMIT)).exiting(2)),
    ("pre-tool: commit, 20 workspaces", || pre_tool(parallel(20), bash(COMMIT)).exiting(2)),
    ("pre-tool: Write, blocked by R1 (asks git)", || pre_tool(read_only(), write_of(100)).exiting(2)),
    ("pre-tool: Agent, admitted", || {
        pre_tool(parallel(1), spawn("Do task 2 in src/a.rs.")).resetting(forget_entries)
    }),
    ("post-bash: failed call", || {
        let failure = json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "error": FAILURE});
        Case::hook(parallel(1), "post-bash", event("PostToolUseFailure", failure)).resetting(forget_entries)
    }),
    ("post-agent: review", || review(1)),
    ("hook: SessionStart", || {
        Case::hook(parallel(1), "hook", event("SessionStart", json!({"source": "startup"})))
    }),
    ("stop: blocked", || {
        Case::hook(parallel(1), "stop", event("Stop", json!({}))).exiting(2).resetting(forget_entries)
    }),
];

pub const LARGE: &[Entry] = &[
    ("pre-tool: commit, 200 workspaces", || pre_tool(parallel(200), bash(COMMIT)).exiting(2)),
    ("pre-tool: commit, 2,000 workspaces", || pre_tool(parallel(2000), bash(COMMIT)).exiting(2)),
    ("pre-tool: Write, 2 MB", || pre_tool(parallel(1), write_of(2 << 20))),
    ("pre-tool: Write, 20 MB", || pre_tool(parallel(1), write_of(20 << 20))),
    ("pre-tool: heredoc, 100 KB", || pre_tool(parallel(1), heredoc(100 << 10))),
    ("pre-tool: heredoc, 1 MB", || pre_tool(parallel(1), heredoc(1000 << 10))),
    ("pre-tool: script, 100 lines", || pre_tool(parallel(1), script(100))),
    ("pre-tool: script, 1,000 lines", || pre_tool(parallel(1), script(1000))),
    ("pre-tool: script, 10,000 lines", || pre_tool(parallel(1), script(10_000))),
    ("pre-tool: 1 MB of `a;b;`", || pre_tool(parallel(1), bash(&"a;b;".repeat(1 << 18)))),
    ("pre-tool: 1 MB of arguments", || pre_tool(parallel(1), bash(&format!("ls{}", " a".repeat(1 << 19))))),
    ("post-agent: review, 100 KB", || review(1400)),
    ("stop: gate, 5,000 unchanged files, against `git status`", || unchanged_tree(5000)),
    ("stop: gate, 50,000 unchanged files, against `git status`", || unchanged_tree(50_000)),
];

fn pre_tool(project: Project, payload: Value) -> Case {
    Case::hook(project, "pre-tool", payload)
}

fn write_of(bytes: usize) -> Value {
    let line = "    let text = \"a line\";\n";
    pre("Write", json!({"file_path": "src/a.rs", "content": line.repeat(bytes / line.len())}))
}

fn heredoc(bytes: usize) -> Value {
    let line = "Run `git commit` with $HOME set.\n";
    bash(&format!("cat > notes.md <<'EOF'\n{}EOF", line.repeat(bytes / line.len())))
}

fn script(lines: usize) -> Value {
    bash(
        &(0..lines)
            .map(|number| format!("grep -c a src/f{number}.rs | tee -a count{number}.txt\n"))
            .collect::<String>(),
    )
}

fn review(lines: usize) -> Case {
    let report = json!({"agent_id": "a", "agent_type": "impl-reviewer", "last_assistant_message": REPORT.repeat(lines) + "Verdict: PASS"});
    Case::hook(with_runs("phase-6-review", 1), "post-agent", event("SubagentStop", report))
}

fn unchanged_tree(files: usize) -> Case {
    let project = gated(files);
    project.run_state("run", json!({"currentPhase": "final-verification"}));
    let case = Case::hook(project, "stop", event("Stop", json!({}))).exiting(2).resetting(forget_entries);
    Case { yardstick: Some(&["git", "status"]), ..case }
}
