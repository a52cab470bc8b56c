//! The loop breaker, and the two advisories.

use serde_json::{Value, json};

use crate::states::{REPORT, agent_start, agent_stop, inside, phase, project_with, typed};
use crate::support::{Project, Reply, bash, event, post, pre, write};

fn fail(project: &Project, command: &str, error: &str) -> Reply {
    project.hook("pre-tool", bash(command)).assert_allowed();
    let failure = json!({"tool_name": "Bash", "tool_input": {"command": command}, "error": error});
    project.hook("post-bash", event("PostToolUseFailure", failure))
}

fn ran(command: &str) -> Value {
    post("Bash", json!({"command": command}), json!({}))
}

fn stuck_project() -> Project {
    let project = project_with(phase("phase-3"));
    for attempt in 1..=4 {
        let reply = fail(
            &project,
            "make ship",
            &format!("Exit code 2\n10:00:0{attempt} /tmp/x{attempt}/a: bad ({attempt}ms)"),
        );
        if attempt < 3 {
            reply.assert_silent()
        } else {
            reply.assert_warned("Stuck")
        };
    }
    project
}

#[test]
fn advice_at_the_third_failure_and_a_block_on_the_fifth_call() {
    let project = stuck_project();
    project.hook("post-bash", ran("cat Makefile")).assert_silent();
    project.hook("pre-tool", inside("other", bash("make ship"))).assert_silent();
    let reworded = pre("Bash", json!({"command": "make ship", "description": "Once more"}));
    project.hook("pre-tool", reworded).assert_blocked("nothing has changed");
    project.hook("pre-tool", bash("make ship")).assert_blocked("Stuck");
    project.hook("pre-tool", bash("make ship")).assert_blocked("Stuck").assert_stdout("stuck_detected");
}

#[test]
fn any_change_allows_the_call_again() {
    let edit = post("Edit", json!({"file_path": "src/x.rs"}), json!({}));
    for change in [
        edit,
        ran("touch a"),
        ran("npm install"),
        ran("sleep 5"),
        ran("ulimit -n 4096"),
        ran("git add -A"),
        typed(),
    ] {
        let project = stuck_project();
        project.hook("hook", change).assert_silent();
        fail(&project, "make ship", "Exit code 2\n10:00:09 /tmp/x/a: bad (9ms)").assert_silent();
    }
}

#[test]
fn a_change_counts_although_the_disk_already_shows_it() {
    for command in [
        "chmod +x README.md",
        "mkdir -p src",
        "rm -f .git/index.lock",
        "git branch a",
        "find . -name a -delete",
    ] {
        let project = stuck_project();
        project.hook("post-bash", ran(command)).assert_silent();
        project.hook("pre-tool", bash("make ship")).assert_silent();
        let project = stuck_project();
        fail(&project, &format!("{command} && make other"), "Exit code 2").assert_silent();
        project.hook("pre-tool", bash("make ship")).assert_silent();
    }
}

#[test]
fn ordinary_work_never_trips_it() {
    let project = project_with(phase("phase-3"));
    for round in 0..6 {
        fail(&project, "cargo test", &format!("{round} failed")).assert_silent();
        fail(&project, "sleep 2; test -f ready", "Exit code 1").assert_silent();
    }
    for _ in 0..6 {
        project.advance_clock(90);
        fail(&project, "test -f ready", "Exit code 1").assert_silent();
    }
    for _ in 0..6 {
        project.hook("pre-tool", write(project.path("src/x.rs"))).assert_silent();
        project.hook("hook", post("Write", json!({"file_path": "src/x.rs"}), json!({}))).assert_silent();
        fail(&project, "cargo test", "1 failed").assert_silent();
    }
}

#[test]
fn a_command_that_logs_its_failure_is_still_the_same_failure() {
    let project = Project::new();
    for attempt in 1..=6 {
        let reply = fail(&project, "git push > push.log", "rejected");
        if attempt < 3 {
            reply.assert_silent()
        } else {
            reply.assert_warned("Stuck")
        };
    }
}

#[test]
fn repeated_failures_of_one_agent_type_suggest_the_next_model() {
    let project = Project::new();
    let input =
        |model: &str, prompt: &str| json!({"subagent_type": "coder", "model": model, "prompt": prompt});
    let failed = |prompt| {
        event("PostToolUseFailure", json!({"tool_name": "Agent", "tool_input": input("haiku", prompt)}))
    };
    project.hook("hook", failed("a")).assert_silent();
    project.hook("hook", failed("b")).assert_warned("from haiku to sonnet");
    project.hook("pre-tool", pre("Agent", input("haiku", "c"))).assert_warned("from haiku to sonnet");
    project.hook("pre-tool", pre("Agent", input("sonnet", "c"))).assert_silent();
    project.hook("post-agent", post("Agent", input("sonnet", "c"), json!(REPORT))).assert_silent();
    project.hook("pre-tool", pre("Agent", input("haiku", "d"))).assert_silent();
}

#[test]
fn an_agent_far_behind_its_siblings_draws_splitting_advice() {
    for (files, advice) in [(1, "split the rest"), (11, "strongly advised")] {
        let project = Project::new();
        for agent in ["quick", "slow"] {
            project.hook("hook", agent_start(agent)).assert_silent();
        }
        for file in 0..files {
            project
                .hook("pre-tool", inside("slow", write(project.path(format!("f{file}.rs")))))
                .assert_allowed();
        }
        project.advance_clock(50);
        project.hook("post-agent", agent_stop("quick", REPORT)).assert_silent();
        project.advance_clock(49);
        project.hook("pre-tool", bash("ls")).assert_silent();
        project.advance_clock(1);
        project.hook("pre-tool", bash("ls")).assert_warned(advice);
        project.hook("pre-tool", bash("ls")).assert_silent();
    }
}

#[test]
fn two_failures_in_one_notification_both_count() {
    let project = Project::new();
    let mut prompt = String::new();
    for agent in ["a", "b"] {
        project.hook("hook", agent_start(agent)).assert_silent();
        prompt += &format!(
            "<task-notification><task-id>{agent}</task-id><status>failed</status></task-notification>"
        );
    }
    project
        .hook("hook", event("UserPromptSubmit", json!({"prompt": prompt})))
        .assert_warned("failed 2 times");
}

#[test]
fn looking_is_no_change_however_it_is_spelt() {
    let project = stuck_project();
    for command in ["git --no-pager log -1", "git -C . status", "git branch", "env A=1 sha256sum README.md"] {
        project.hook("post-bash", ran(command)).assert_silent();
    }
    project.hook("pre-tool", bash("make ship")).assert_blocked("nothing has changed");
}
