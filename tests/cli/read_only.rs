//! R1.

use serde_json::json;

use crate::states::{phase, project_with};
use crate::support::{Project, bash, post, pre, write};

#[test]
fn only_the_workspace_and_scratch_files_may_be_written() {
    let project = project_with(phase("phase-1"));
    project.run_state("waiting", json!({"currentPhaseStatus": "awaiting_human", "branch": "other"}));
    project.run_state("done", json!({"currentPhaseStatus": "completed"}));
    project.write(".gitignore", "target/\n*.log\n");
    project.sh("ln -s ../../src .specs/demo/link; ln -s ../../src/new.rs .specs/demo/dangling
                mkdir target; git init -q target/clone");
    let blocked = [
        "src/x.rs",
        ".specs/demo/../../src/a.rs",
        ".specs/demo-v2/notes.md",
        ".specs/demo/link/new/file.rs",
        ".specs/demo/dangling",
        ".specs/done/summary.md",
        ".github/workflows/ci.yml",
        "/etc/hookgate-test",
    ];
    for path in blocked {
        project.hook("pre-tool", write(project.path(path))).assert_blocked("read-only");
    }
    let allowed = [
        ".specs/demo/new/notes.md",
        ".specs/waiting/notes.md",
        "target/a",
        "target/clone/a",
        "src/debug.log",
        ".git/info/exclude",
        "/dev/null",
        "../tmp/a",
    ];
    for path in allowed {
        project.hook("pre-tool", write(project.path(path))).assert_silent();
    }
}

#[test]
fn claude_codes_plans_and_memory_are_exempt_but_not_its_settings() {
    let project = project_with(phase("phase-2"));
    for (path, status) in
        [("plans/a.md", 0), ("projects/p/memory/a.md", 0), ("projects/p/a", 2), ("CLAUDE.md", 2)]
    {
        project.write("../payload", write(format!("/no-such-home/.claude/{path}")).to_string());
        let script = "CLAUDE_CONFIG_DIR=/no-such-home/.claude hookgate pre-tool <../payload || echo $?";
        assert_eq!(project.sh(script).parse().unwrap_or(0), status, "{path}");
    }
}

#[test]
fn every_writing_tool_is_covered() {
    let project = project_with(phase("phase-1"));
    let path = project.path("src/x.rs");
    for payload in [
        pre("Edit", json!({"file_path": path})),
        pre("MultiEdit", json!({"file_path": path})),
        pre("NotebookEdit", json!({"notebook_path": path})),
        pre("Monitor", json!({"command": "touch src/x.rs"})),
        bash("sed -i s/a/b/ src/x.rs"),
        bash("echo a > src/x.rs"),
        bash("rm -rf .git"),
    ] {
        project.hook("pre-tool", payload).assert_blocked("R1");
    }
    project.hook("pre-tool", bash("sed -n 1p src/x.rs 2>/dev/null")).assert_silent();
    project.hook("pre-tool", pre("Read", json!({"file_path": path}))).assert_silent();
}

#[test]
fn the_phase_must_be_read_only_and_in_progress() {
    for patch in [phase("phase-3"), json!({"currentPhaseStatus": "pending"})] {
        let project = project_with(patch);
        project.hook("pre-tool", write(project.path("src/x.rs"))).assert_silent();
    }
}

#[test]
fn a_project_named_through_a_link_keeps_its_workspace() {
    let project = Project::without_git();
    project.run_state("demo", json!({}));
    project.sh("ln -s project ../link");
    for (path, status) in [(".specs/demo/a.md", "0"), ("src/a.rs", "2")] {
        project.write("../payload", write(project.root.join("link").join(path)).to_string());
        let script = "s=0; CLAUDE_PROJECT_DIR=$PWD/../link/ hookgate pre-tool <../payload || s=$?; echo $s";
        assert_eq!(project.sh(script), status, "{path}");
    }
}

#[test]
fn a_repository_that_ignores_the_whole_project_exempts_nothing() {
    let project = Project::without_git();
    project.run_state("demo", json!({}));
    project.sh("git init -q -b feature/demo ..; echo '*' > ../.gitignore");
    project.hook("pre-tool", write(project.path("src/a.rs"))).assert_blocked("R1");
}

#[test]
fn the_way_back_to_the_runs_branch_is_open_however_it_is_spelt() {
    let project = Project::new();
    project.hookgate(&["start", "Add an export", "--branch", "export"]).assert_status(0);
    let action = project.hookgate(&["next", "--json"]).json();
    // Writing in the workspace binds the session to the run, whichever branch it is on.
    project.hook("pre-tool", write(project.path(action["output_file"].as_str().unwrap()))).assert_allowed();
    project.sh("git config alias.sw switch; git branch other; git switch -qc aside");
    project.sh("echo more >> README.md; git commit -qam Aside");
    for command in ["git -C . switch export", "git sw export", "env A=1 git checkout -q export && git branch"]
    {
        project.hook("pre-tool", bash(command)).assert_allowed();
    }
    for command in [
        "git switch other",
        "git switch --discard-changes export",
        "git switch --disc export",
        "git checkout --mer export",
        "git checkout --forc aside",
        "git switch export && rm README.md",
    ] {
        project.hook("pre-tool", bash(command)).assert_blocked("R1");
    }

    let command = "git switch export && ./no-such-program --quiet || true";
    project.hook("pre-tool", bash(command)).assert_allowed();
    project.sh(command);
    project.hook("post-bash", post("Bash", json!({"command": command}), json!({}))).assert_silent();
}
