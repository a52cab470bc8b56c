//! Whole runs, entered through the `/pipeline` skill, with no permission but what `init` gives.

use serde_json::Value;

use crate::client::{Report, guarded_project, stub};
use crate::orchestrator::Mode::{Background, Foreground};
use crate::orchestrator::{Orchestrator, Work};
use crate::support::{BRANCH, Project};

const REQUEST: &str = "Add the user's `greet` and $(part) commands";
const START: &str = r"hookgate start --json -- 'Add the user'\''s `greet` and $(part) commands'";
const NOTES: &str = "## Notes\n\nAll is as expected.\n";
const PASS: &str = "Verdict: PASS\n";
const TASKS: &str = "## Task 1: Greet\nmode: parallel\nfiles:\n- greet.sh\n\n\
                     ## Task 2: Part\nmode: parallel\nfiles:\n- part.sh\n";
const DAG: &str = "\
nodes:
  - {id: plan, prompt: Plan it.}
  - {id: left, prompt: Do one half., depends_on: [plan]}
  - {id: right, prompt: Do the other., depends_on: [plan]}
  - {id: join, prompt: Join them., depends_on: [left, right]}
config: {failure_strategy: retry}
";
/// The scripted model charges one token for a request and one for its reply, and the client counts the last.
const TOKENS_PER_AGENT: u64 = 2;

fn run_name(project: &Project) -> String {
    project.sh("basename .specs/*/")
}

fn state(project: &Project) -> Value {
    project.state(&run_name(project))
}

/// `expected` has each report's phase, and the number of agents that finished in it.
#[track_caller]
fn assert_completed_with_usage(project: &Project, expected: &[(&str, u64)]) {
    let state = state(project);
    assert_eq!(state["currentPhaseStatus"], "completed", "{state:#}");
    let log = state["phaseLog"].as_array().unwrap();
    let spent: Vec<_> = log.iter().filter(|entry| entry["tokens"] != 0).collect();
    let tokens: Vec<_> = spent
        .iter()
        .map(|entry| (entry["phase"].as_str().unwrap(), entry["tokens"].as_u64().unwrap()))
        .collect();
    let expected: Vec<_> =
        expected.iter().map(|(phase, agents)| (*phase, agents * TOKENS_PER_AGENT)).collect();
    assert_eq!(tokens, expected, "{log:#?}");
    assert!(spent.iter().all(|entry| entry["duration_ms"].as_u64() > Some(0)), "{log:#?}");
}

fn design_up_to_the_checkpoint(project: &Project) -> Report {
    Orchestrator::asked(&format!("/pipeline {REQUEST}"))
        .runs(START)
        .step(Background, &[Work::writes("analysis.md", NOTES)])
        .step(Foreground, &[Work::writes("investigation.md", NOTES)])
        .step(Foreground, &[Work::writes("design.md", NOTES)])
        .step(Background, &[Work::writes("review-design.md", "Verdict: REVISE\n\n[MAJOR] No tests.\n")])
        .step(Foreground, &[Work::writes("design.md", "## Design\n\nNow with tests.\n")])
        .step(Foreground, &[Work::writes("review-design.md", "Verdict: APPROVE\n")])
        .next()
        .runs("hookgate approve")
        .runs("hookgate state phase-complete ${match:${PROJECT}/.specs/[\\w-]+} checkpoint-a")
        .reports()
        .play(project)
}

fn implement_and_deliver(project: &Project) -> Report {
    let greet =
        Work::writes("impl-1.md", NOTES).editing("greet.sh", "echo hi\n").editing("undeclared.sh", ":\n");
    let part = |script| Work::writes("impl-2.md", NOTES).editing("part.sh", script);
    let failed = Work::writes("review-2.md", "Verdict: FAIL\n\n[CRITICAL] A typo — part.sh:1\n");
    Orchestrator::asked("/pipeline")
        .step(Foreground, &[Work::writes("tasks.md", TASKS)])
        .step(Background, &[greet, part("echo by\n")])
        .step(Foreground, &[Work::writes("review-1.md", PASS), failed])
        .step(Foreground, &[Work::writes("impl-2.md", NOTES).editing("part_test.sh", "sh part.sh\n")])
        .step(Background, &[Work::writes("review-2.md", PASS)])
        .step(Foreground, &[Work::writes("comprehensive-review.md", NOTES)])
        .step(Foreground, &[Work::writes("final-verification.md", NOTES)])
        .next()
        // A script cannot undo JSON's escapes, so it takes `shell` from the plain form.
        .runs("hookgate next")
        .runs("${match:gh pr create .*}")
        .reports()
        .step(Foreground, &[Work::writes("summary.md", NOTES)])
        .next()
        .play(project)
}

#[test]
fn a_forge_run_goes_from_request_to_remote() {
    let project = guarded_project();
    let remote = project.add_remote();
    stub(&project, "gh", r#"printf '%s\n' "$@" >"$HOME/gh-arguments""#);
    project.write("README.md", "# The user's unfinished edit\n");

    let report = design_up_to_the_checkpoint(&project);
    report.assert_model_told(&format!("<arguments>{REQUEST}</arguments>"), 1);
    report.assert_model_told("Then go on with: /pipeline", 1);
    let [approve, complete, refused_report] = report.failed_calls();
    approve.assert_blocked("for people only");
    complete.assert_blocked("only a person can pass this checkpoint");
    refused_report.assert_blocked("waits for a person");
    let waiting = state(&project);
    assert_eq!(
        [&waiting["currentPhase"], &waiting["currentPhaseStatus"]],
        ["checkpoint-a", "awaiting_human"]
    );

    project.hookgate(&["approve"]).assert_status(0);
    let [] =
        implement_and_deliver(&project).assert_model_told("The forge run is completed.", 1).failed_calls();

    assert_completed_with_usage(
        &project,
        &[
            ("phase-1", 1),
            ("phase-2", 1),
            ("phase-3", 1),
            ("phase-3b", 1),
            ("phase-3", 1),
            ("phase-3b", 1),
            ("phase-4", 1),
            ("phase-5", 2),
            ("phase-6", 2),
            ("phase-5", 1),
            ("phase-6", 1),
            ("phase-7", 1),
            ("final-verification", 1),
            ("final-summary", 1),
        ],
    );
    let state = state(&project);
    assert_eq!([&state["revisions"]["designRevisions"], &state["tasks"]["2"]["implRetries"]], [1, 1]);
    assert!(project.read(project.home.join("gh-arguments")).ends_with(&format!("--body\n{REQUEST}\n")));

    let pushed = |args: &[&str]| project.git(&[&["--git-dir", remote.to_str().unwrap()], args].concat());
    assert_eq!(pushed(&["rev-parse", BRANCH]), project.git(&["rev-parse", "HEAD"]));
    let files_of =
        |subject| pushed(&["log", BRANCH, "--grep", subject, "--format=", "--name-only", "--", ":!.specs"]);
    assert_eq!(files_of("^Greet; Part$"), "greet.sh\npart.sh\nundeclared.sh");
    assert_eq!(files_of("^Part$"), "part_test.sh");
    let pushed_state = pushed(&["show", &format!("{BRANCH}:.specs/{}/state.json", run_name(&project))]);
    assert_eq!(serde_json::from_str::<Value>(&pushed_state).unwrap(), state);
    assert_eq!(project.git(&["diff", "HEAD", "--name-only"]), "README.md");
}

#[test]
fn a_dag_run_retries_a_node_whose_agent_died() {
    let project = guarded_project();
    project.write("dag.yaml", DAG);
    let node = |output| Work::writes(output, "Status: PASS\n");
    let report = Orchestrator::asked("/pipeline --spec dag.yaml")
        .runs("hookgate start --json --spec dag.yaml")
        .step(Foreground, &[node("node-1.md")])
        .next()
        .spawns(Background, &[node("node-2.md"), Work::dies_before("node-3.md")])
        .runs("hookgate report --failed 3")
        .step(Background, &[node("node-3.md")])
        .step(Foreground, &[node("node-4.md")])
        .next()
        .play(&project);

    let [] = report.assert_model_told("Nodes completed: 4/4", 2).failed_calls();
    assert_eq!(state(&project)["tasks"]["3"]["implRetries"], 1);
    assert_completed_with_usage(&project, &[("dag", 1), ("dag", 1), ("dag", 1), ("dag", 1)]);
}

#[test]
fn a_worker_reviewer_run_passes_in_its_second_round() {
    let project = guarded_project();
    let report = Orchestrator::asked("/pipeline Add a greeting --pipeline worker-reviewer")
        .runs("hookgate start --json --pipeline worker-reviewer -- 'Add a greeting'")
        .step(Background, &[Work::writes("work.md", NOTES).editing("greet.sh", "echo hi\n")])
        .step(Foreground, &[Work::writes("review.md", "Verdict: FAIL\n\n[MAJOR] No test — greet.sh:1\n")])
        .step(Foreground, &[Work::writes("work.md", NOTES).editing("greet_test.sh", "sh greet.sh\n")])
        .step(Foreground, &[Work::writes("review.md", "It looks fine.\n")])
        .spawns(Background, &[Work::writes("review.md", PASS)])
        .reports()
        .next()
        .play(&project);

    let [without_verdict] = report.failed_calls();
    without_verdict.assert_blocked("review.md");
    report.assert_model_told("[Quality Gate Check]", 2);
    report.assert_model_told("Result: FAIL", 1).assert_model_told("Result: PASS", 1);
    assert_completed_with_usage(&project, &[("work", 1), ("review", 1), ("work", 1), ("review", 2)]);
}

#[test]
fn without_the_permission_rules_the_skill_gets_no_further_than_its_first_turn() {
    let project = guarded_project();
    project.sh("rm .claude/settings.local.json");
    let report = Orchestrator::asked(&format!("/pipeline {REQUEST}"))
        .runs(START)
        .step(Background, &[Work::writes("analysis.md", NOTES)])
        .play(&project);

    let [_] = report.assert_model_told("This command requires approval", 1).failed_calls();
    assert_eq!(state(&project)["currentPhase"], "phase-1");
}
