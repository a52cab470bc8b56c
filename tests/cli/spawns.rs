//! The guards on starting an agent.

use serde_json::{Value, json};

use crate::states::{REPORT, files, phase, project_with};
use crate::support::{Project, bash, post, pre, spawn};

#[test]
fn each_loop_warns_at_its_last_iteration_and_blocks_past_it() {
    let loops: [fn(u32) -> _; 3] = [
        |n| json!({"currentPhase": "phase-3", "revisions": {"designRevisions": n, "taskRevisions": 9}}),
        |n| json!({"currentPhase": "phase-4b", "revisions": {"taskRevisions": n, "designRevisions": 9}}),
        |n| {
            let passed = json!({"implRetries": 9, "reviewStatus": "completed_pass"});
            json!({"currentPhase": "phase-6", "tasks": {"1": passed, "2": {"implRetries": n}}})
        },
    ];
    for state in loops {
        let project = project_with(state(1));
        project.hook("pre-tool", spawn("Go")).assert_silent();
        project.run_state("demo", state(2));
        project.hook("pre-tool", spawn("Go")).assert_warned("[Guard] ⚠ Iteration 3/3 — final attempt");
        project.run_state("demo", state(3));
        project
            .hook("pre-tool", spawn("Go"))
            .assert_blocked("[Guard] 🛑 Max iterations reached — pipeline stopped");
    }
}

#[test]
fn resume_grants_a_fresh_budget_without_touching_the_counter() {
    let revised = |n: u32| json!({"currentPhase": "phase-3", "revisions": {"designRevisions": n}});
    let project = project_with(revised(3));
    let before = project.read(".specs/demo/state.json");
    project.hook("pre-tool", spawn("Go")).assert_blocked("hookgate resume");
    project.hookgate(&["resume"]).assert_status(0);
    project.hook("pre-tool", spawn("Go")).assert_silent();
    assert_eq!(project.read(".specs/demo/state.json"), before);
    project.run_state("demo", revised(6));
    project.hook("pre-tool", spawn("Go")).assert_blocked("Max iterations");
}

#[test]
fn a_limit_over_its_cap_is_clamped_with_a_warning() {
    let project = project_with(json!({"currentPhase": "phase-3", "revisions": {"designRevisions": 4}}));
    project.write(".claude/hookgate.toml", "[guards]\nmax_iterations = 99");
    project.hook("pre-tool", spawn("Go")).assert_warned("Iteration 5/5").assert_warned("clamped to 5");
}

#[test]
fn too_many_files_warn_then_block_until_a_person_allows_one_agent() {
    let project = project_with(phase("phase-3"));
    let not_files =
        "./src/api/m0.rs design.md impl-2.md .specs/demo/notes.md https://example.com/a.rs v1.2.3";
    project.hook("pre-tool", spawn(&(files(10) + not_files))).assert_silent();
    (project.hook("pre-tool", spawn(&files(12))))
        .assert_warned("[Guard] ⚠ Agent assigned 12 files (> 10) — consider splitting by layer")
        .assert_warned("src/api/ (6), src/db/ (6)");
    let wide = || project.hook("pre-tool", spawn(&files(16)));
    wide().assert_blocked("[Guard] 🛑 Agent assigned 16 files (> 15) — requires explicit override");
    project.hookgate(&["allow", "file-count"]).assert_status(0);
    wide().assert_warned("Allowed once");
    wide().assert_blocked("explicit override");
}

#[test]
fn a_tasks_files_count_for_the_agent_that_gets_it() {
    let wide: Vec<_> = files(16).split_whitespace().map(str::to_owned).collect();
    let project = project_with(
        json!({"currentPhase": "phase-5", "tasks": {"1": {"files": ["a.rs"]}, "2": {"files": wide}}}),
    );
    project.hook("pre-tool", spawn("Implement Task 2.")).assert_blocked("16 files");
    project.hook("pre-tool", spawn("Implement Task 1, which task 2 needs.")).assert_silent();
}

#[test]
fn agents_that_only_read_and_agents_outside_a_run_get_the_warning() {
    let explore = pre("Task", json!({"subagent_type": "Explore", "prompt": files(20)}));
    project_with(phase("phase-3")).hook("pre-tool", explore).assert_warned("20 files");
    for project in [project_with(phase("phase-2")), project_with(phase("phase-7")), Project::new()] {
        project.hook("pre-tool", spawn(&files(20))).assert_warned("20 files");
    }
    let strict = Project::new();
    strict.write(".claude/hookgate.toml", "enforce = 'always'");
    strict.hook("pre-tool", spawn(&files(20))).assert_blocked("20 files");
}

#[test]
fn a_forge_run_keeps_its_agents_in_one_work_tree() {
    let isolated = || pre("Agent", json!({"prompt": "Go", "isolation": "worktree"}));
    project_with(phase("phase-3")).hook("pre-tool", isolated()).assert_blocked("worktree");
    Project::new().hook("pre-tool", isolated()).assert_silent();
}

#[test]
fn starting_the_first_phase_without_an_effort_warns() {
    let project = project_with(json!({"effort": null, "currentPhaseStatus": "pending"}));
    let start = |prefix: &str, phase: &str| {
        pre(&format!("{prefix}phase_start"), json!({"workspace": ".specs/demo", "phase": phase}))
    };
    for prefix in ["mcp__forge-state__", "mcp__plugin_claude-forge_forge-state__"] {
        project
            .hook("pre-tool", start(prefix, "phase-1"))
            .assert_warned("effort")
            .assert_stderr("effort is not set");
        project.hook("pre-tool", start(prefix, "phase-2")).assert_silent();
    }
    let script = bash("bash scripts/state-manager.sh phase-start .specs/demo phase-1");
    project.hook("pre-tool", script).assert_warned("effort is not set");
    project.run_state("demo", json!({"effort": "S"}));
    project.hook("pre-tool", start("mcp__forge-state__", "phase-1")).assert_silent();
}

#[test]
fn a_spawn_without_an_id_frees_its_slot_too() {
    let project = project_with(phase("phase-3"));
    let send = |mut payload: Value| {
        payload["tool_use_id"] = Value::Null;
        project.hook("hook", payload)
    };
    for _ in 0..4 {
        send(spawn("Go")).assert_silent();
    }
    send(spawn("Go")).assert_blocked("4/4");
    send(post("Agent", json!({}), json!(REPORT))).assert_silent();
    send(spawn("Go")).assert_silent();
    send(spawn("Go")).assert_blocked("4/4");
}
