//! The files that a subagent really edits.

use serde_json::json;

use crate::states::{agent_start, files, inside, phase, project_with};
use crate::support::{Project, Reply, bash, event, spawn, write};

fn edit(project: &Project, agent: &str, file: usize) -> Reply {
    project.hook("pre-tool", inside(agent, write(project.path(format!("src/f{file}.rs")))))
}

#[test]
fn a_warning_past_the_limit_and_a_block_past_the_cap() {
    let project = project_with(phase("phase-3"));
    for file in 1..=15 {
        let reply = edit(&project, "a", file);
        if file == 11 {
            reply.assert_warned("11 files (> 10)")
        } else {
            reply.assert_silent()
        };
    }
    edit(&project, "a", 16).assert_blocked("16 files (> 15)");
    project.hook("pre-tool", inside("a", bash("touch src/new.rs"))).assert_blocked("16 files");
    edit(&project, "a", 1).assert_silent();
    edit(&project, "b", 16).assert_silent();
    project.hookgate(&["allow", "file-count"]).assert_status(0);
    edit(&project, "a", 16).assert_warned("Allowed once");
    edit(&project, "a", 17).assert_silent();
}

#[test]
fn an_override_at_the_spawn_covers_that_agents_edits() {
    let project = project_with(phase("phase-3"));
    project.hookgate(&["allow", "file-count"]).assert_status(0);
    project.hook("pre-tool", spawn(&files(20))).assert_allowed();
    project.hook("hook", agent_start("a")).assert_silent();
    for file in 1..=20 {
        edit(&project, "a", file).assert_silent();
    }
}

#[test]
fn failed_edits_ignored_files_and_artifacts_do_not_count() {
    let project = project_with(phase("phase-3"));
    project.write(".gitignore", "out/\n");
    for file in 0..12 {
        let mut attempt = inside("a", write(project.path(format!("src/f{file}.rs"))));
        attempt["tool_use_id"] = format!("call{file}").into();
        project.hook("pre-tool", attempt).assert_silent();
        let denied = event("PostToolBatch", json!({"tool_calls": [{"tool_use_id": format!("call{file}")}]}));
        project.hook("hook", inside("a", denied)).assert_silent();
        let scratch = format!("touch out/{file} .specs/demo/{file}.md \"$TMPDIR/{file}\"");
        project.hook("pre-tool", inside("a", bash(&scratch))).assert_silent();
    }
}
