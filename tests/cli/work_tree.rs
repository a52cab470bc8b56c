//! R2 and R5.

use serde_json::json;

use crate::states::{parallel_tasks, phase, project_with};
use crate::support::bash;

#[test]
fn commits_are_judged_by_what_the_command_does() {
    let project = project_with(parallel_tasks());
    for command in [
        "cat <<X\n$(git commit -m a)\nX",
        "git --no-pager -C . commit -am a",
        "v=commit; git $v -m a",
        "sh -c 'git commit -m a'",
        "git pull",
    ] {
        project.hook("pre-tool", bash(command)).assert_blocked("batch-commit");
    }
    for command in ["ls # then git commit", "cat <<'X'\n$(git commit -m a)\nX", "git add -A"] {
        project.hook("pre-tool", bash(command)).assert_silent();
    }
}

#[test]
fn parallel_tasks_run_when_started_or_due() {
    let task = |mode: &str, status: &str, after: &[u32]| json!({"executionMode": mode, "implStatus": status, "depends_on": after});
    for (tasks, status, batch_due, expected) in [
        (json!({"1": task("parallel", "in_progress", &[])}), "pending", false, 2),
        (json!({"1": task("parallel", "pending", &[])}), "in_progress", false, 2),
        (json!({"1": task("parallel", "pending", &[])}), "pending", false, 0),
        (json!({"1": task("parallel", "pending", &[])}), "in_progress", true, 0),
        (json!({"1": task("parallel", "completed", &[])}), "in_progress", false, 0),
        (json!({"2": task("sequential", "", &[]), "10": task("parallel", "", &[])}), "in_progress", false, 0),
        (json!({"1": task("parallel", "", &[2]), "2": task("sequential", "", &[])}), "in_progress", false, 0),
    ] {
        let project = project_with(json!({
            "currentPhase": "phase-5", "currentPhaseStatus": status, "needsBatchCommit": batch_due, "tasks": tasks
        }));
        project.hook("pre-tool", bash("git commit -m a")).assert_status(expected);
    }
}

#[test]
fn head_may_not_move_onto_a_protected_branch() {
    let project = project_with(phase("phase-3"));
    project.sh("git init -q ../unrelated");
    for command in [
        "git switch \"main\"",
        "cd src && git switch main",
        "git checkout -",
        "git checkout --detach origin/main",
        "git rebase x main",
        "cd \"$(cat somewhere)\" && git switch master",
    ] {
        project.hook("pre-tool", bash(command)).assert_blocked("main or master");
    }
    for command in [
        "git -C ../unrelated switch main",
        "git checkout main -- README.md",
        "git switch -c x main",
        "git commit -m \"notes\n\nnever git checkout main\"",
    ] {
        project.hook("pre-tool", bash(command)).assert_silent();
        project.hookgate(&["explain", command]).assert_stdout("Verdict: allowed");
    }
}

#[test]
fn the_commands_that_a_block_suggests_are_allowed() {
    let project = project_with(phase("phase-1"));
    let reply = project.hook("pre-tool", bash("git switch main"));
    let suggestions: Vec<_> = reply.assert_blocked("R5").stderr.split('`').skip(1).step_by(2).collect();
    assert!(!suggestions.is_empty());
    for command in suggestions {
        project.hook("pre-tool", bash(command)).assert_silent();
    }
}

#[test]
fn the_config_chooses_the_branches_and_the_mode() {
    let project = project_with(phase("phase-3"));
    project.write(".claude/hookgate.toml", "protected_branches = ['trunk', 'release/*']");
    project.hook("pre-tool", bash("git switch release/1")).assert_blocked("trunk or release/*");
    project.hook("pre-tool", bash("git switch main")).assert_silent();
    project.write(".claude/hookgate.toml", "\u{feff}[rules]\r\nr5 = ' Warn'\r\n");
    project.hook("pre-tool", bash("git switch main")).assert_warned("R5");
    project.write(".claude/hookgate.toml", "[rules]\nR5 = 'off'");
    project.hook("pre-tool", bash("git switch main")).assert_silent();
}
