use serde_json::json;

use crate::driver::{Run, outputs};
use crate::support::{Project, spawn};

fn dag(strategy: &str) -> Run {
    Run::of_spec(&format!(
        "nodes:\n- id: a\n- id: b\n- {{id: c, depends_on: [a]}}\nconfig: {{failure_strategy: {strategy}}}"
    ))
}

const STEPS: &str = "steps:\n- {name: a, prompt: x}\n- name: b\n  parallel:\n  - {name: c, skill: x}\n  - {name: d, action: x}\n";

#[test]
fn a_bad_spec_is_refused_with_its_file_and_line() {
    let project = Project::without_git();
    for (spec, line, cause) in [
        ("nodes:\n- id: a\n  depends_on: [b]\n- id: b\n  depends_on: [a]", 3, "cycle"),
        ("\u{feff}nodes:\r\n- id: é\r\n- id: b\r\n  depends_on: [z]", 4, "dependency"),
        ("guards: {max_dag_nodes: 1}\nnodes:\n- id: a\n- id: b", 4, "max_dag_nodes"),
        ("steps:\n- {name: a, prompt: x}\n- {name: a, prompt: x}", 3, "twice"),
        ("steps:\n- name: a", 2, "needs"),
        ("worker: {}\nconfig:\n  quality_gate: custom", 3, "all_pass"),
        ("phases:\n- id: a\n  artifact: ../a.md", 3, "plain file name"),
        ("phases:\n- id: a\n  verdict: approval\n  back_to: z", 4, "earlier phase"),
        ("name: a", 1, "needs"),
    ] {
        project.write("s.yaml", spec);
        project
            .hookgate(&["start", "--spec", "s.yaml"])
            .assert_blocked(&format!("s.yaml:{line}"))
            .assert_stderr(cause);
    }
    assert!(!project.path(".specs").exists());
}

#[test]
fn a_failed_node_follows_the_strategy() {
    for (strategy, retries, result) in [("stop", 0, "FAIL"), ("skip", 0, "PARTIAL"), ("retry", 2, "FAIL")] {
        let run = dag(strategy);
        assert_eq!(run.next()["parallel_task_ids"], json!(["1", "2"]));
        run.write("node-2.md", "Done");
        let mut reply = run.ok("report --failed 1");
        for left in (0..retries).rev() {
            run.ok("status").assert_stdout(&format!("{left} of 2 task 1 retries left"));
            reply = run.answer("Status: FAIL");
        }
        for line in ["[DAG Completion Gate]", "completed: 1/3", "failed: 1", "skipped: 1", result] {
            reply.assert_stdout(line);
        }
        if result == "FAIL" {
            run.refused("next", "halted: ");
            run.ok("resume");
            assert_eq!(outputs(&run.next()).len(), 1, "the node that passed runs again");
            run.reach("done").ok("next").assert_stdout("Result: PASS");
        }
    }
}

#[test]
fn a_node_that_does_not_say_it_went_well_does_not_pass() {
    dag("stop").answer("Status: FAILED - 3 tests fail").assert_stdout("Result: FAIL");
    for status in ["BLOCKED", "partial", "not done"] {
        dag("stop").answer(&format!("Status: {status}")).assert_blocked("`Status: X`");
    }
    dag("stop").answer("Status: done").assert_allowed();
}

#[test]
fn a_node_that_passed_before_a_halt_is_not_run_again() {
    let run = dag("stop");
    run.next();
    run.write("node-1.md", "Status: PASS");
    run.write("node-2.md", "So far, I have");
    run.ok("halt --reason max_iterations");
    run.ok("resume");
    assert_eq!(outputs(&run.next()).len(), 2, "a failing gate outweighs the node's own word");
    run.ok("halt");
    run.ok("resume");
    let action = run.next();
    assert!(matches!(outputs(&action)[..], [only] if only.ends_with("node-2.md")), "{action}");
    run.reach("done").ok("next").assert_stdout("completed: 3/3");
}

#[test]
fn single_steps_cannot_pass_a_failed_node() {
    let run = Run::of_spec("nodes: [{id: a}]");
    let complete = "state task-update WS 1 implStatus completed";
    run.next();
    run.refused(complete, "3a: ");
    run.write("node-1.md", "Status: FAIL");
    run.refused(complete, "says FAIL");
    run.write("node-1.md", "Status: PASS");
    run.ok(complete);
    run.write("node-1.md", "Status: FAIL");
    run.ok("state phase-complete WS dag").assert_stdout("Result: FAIL");
}

#[test]
fn status_draws_a_graph_before_and_after_it_starts() {
    let run = dag("stop");
    run.ok("status").assert_stdout("3 c ← 1 (pending)");
    run.answer("Done");
    run.ok("status").assert_stdout("✓ 1 a (completed)");
}

#[test]
fn single_steps_cannot_leave_out_a_node() {
    let run = Run::of_spec(STEPS);
    run.refused(r#"state task-init WS {"1":{}}"#, "current-phase: ");
    run.answer("Done");
    run.write("step-2-b-1.md", "Done");
    run.refused("state phase-complete WS b", "3a: ");
}

#[test]
fn confirm_mode_waits_between_steps() {
    let run = Run::of_spec(&format!("mode: confirm\n{STEPS}"));
    run.answer("Done");
    assert_eq!(run.next()["type"], "checkpoint");
    run.ok("approve");
    assert_eq!(outputs(&run.next()).len(), 2);
    run.reach("done");
}

#[test]
fn the_quality_gate_counts_findings() {
    for (gate, findings, result) in [
        ("all_pass", "[Minor] a\n[Minor] b\n[Minor] c", "PASS"),
        ("all_pass", "[Major] a", "FAIL"),
        ("all_pass", "No [CRITICAL] or [MAJOR] issues.\n[MINOR] a", "PASS"),
        ("majority_pass", "[Major] a\n[Minor] b", "PASS"),
        ("majority_pass", "[Major] a\n[Minor] b\n[Minor] c", "FAIL"),
        ("majority_pass", "[Critical] a", "FAIL"),
    ] {
        let run = Run::of_spec(&format!("worker: {{agent: w}}\nconfig: {{quality_gate: {gate}}}"));
        let reply = run.reach("review").answer(&format!("Status: PASS\n{findings}"));
        reply.assert_stdout("[Quality Gate Check]").assert_stdout(&format!("Result: {result}"));
        assert_eq!(run.next()["type"] == "done", result == "PASS");
    }
}

#[test]
fn a_review_loop_halts_at_max_iterations_until_it_is_resumed() {
    let phases = "phases:\n- {id: work}\n- {id: review, verdict: pass_fail}\n- {id: sign, checkpoint: true}";
    for shape in ["worker: {agent: w}", phases] {
        let run = Run::of_spec(&format!("guards: {{max_iterations: 2}}\n{shape}"));
        run.reach("review").answer("Verdict: FAIL");
        run.ok("status").assert_stdout("1 of 2 review iterations left");
        run.reach("review").answer("Verdict: FAIL").assert_stdout("Max iterations reached");
        run.refused("next", "max_iterations");
        run.ok("resume");
        run.reach("review").answer("Verdict: FAIL");
        run.reach("done");
    }
}

#[test]
fn every_phase_of_a_rejected_round_is_done_again() {
    let run =
        Run::of_spec("phases:\n- {id: plan}\n- {id: build}\n- {id: check, verdict: approval, back_to: plan}");
    assert!(run.reach("check").next()["prompt"].as_str().unwrap().starts_with("Review the work"));
    run.answer("Verdict: REVISE");
    run.answer("A new plan").assert_allowed();
    run.refused("report", "`hookgate next` first");
    assert!(run.next()["prompt"].as_str().unwrap().starts_with("Do the `build` part"));
    assert!(run.next()["input_files"].to_string().contains("check.md"));
    run.reach("check").refused("report", "3a: ");
}

#[test]
fn max_parallel_steps_limits_a_parallel_block_and_nothing_else() {
    let agents = "[{name: a, prompt: x}, {name: b, prompt: x}, {name: c, prompt: x}, {name: d, prompt: x}, {name: e, prompt: x}]";
    let (block, nodes) = (
        format!("steps: [{{name: all, parallel: {agents}}}]"),
        format!("nodes: {}", agents.replace("name", "id")),
    );
    for (guard, shape, most) in [
        ("max_parallel_steps: 2", &block, 2),
        ("max_parallel_steps: 2", &nodes, 4),
        ("max_parallel_agents: 5", &block, 4),
        ("max_parallel_agents: 5", &nodes, 5),
        ("max_parallel_agents: 5, max_parallel_steps: 5", &block, 4),
    ] {
        let run = Run::of_spec(&format!("guards: {{{guard}}}\n{shape}"));
        assert_eq!(outputs(&run.next()).len(), most, "{guard} {shape}");
        run.ok("status").assert_stdout(&format!("{most} of {most} agent slots"));
        for _ in 0..most {
            run.project.hook("pre-tool", spawn("Go")).assert_allowed();
        }
        run.project.hook("pre-tool", spawn("Go")).assert_blocked(&format!("Parallel agents {most}/{most}"));
    }
}
