use crate::driver::Run;
use crate::support::Project;

#[test]
fn validate_applies_each_content_rule() {
    let project = Project::without_git();
    let wide = format!("## Task 1: a\nfiles:\n{}", (0..11).map(|n| format!("- f{n}\n")).collect::<String>());
    for (file, text, status, needle) in [
        ("analysis.md", "\u{feff}## A\r\n", 0, ""),
        ("investigation.md", "# A", 2, "heading"),
        ("design.md", "```\n## A\n```", 2, "heading"),
        ("tasks.md", "## Plan", 2, "## Task"),
        ("tasks.md", "## Task 1: a\ndepends_on: 2\n## Task 2: b\ndepends_on: 1", 2, "cycle"),
        ("tasks.md", &wide, 0, "11 files"),
        ("review-design.md", "## Verdict\r\n**REVISE**", 0, ""),
        ("review-tasks.md", "Verdict: APPROVE\nVerdict: REVISE", 2, "line 2"),
        ("review-1.md", "Status: PASS", 0, ""),
        ("review-1.md", "> Verdict: PASS", 2, "no verdict"),
        ("comprehensive-review.md", " \n", 2, "blank"),
        ("summary.md", "", 0, ""),
    ] {
        project.write(file, text);
        project.hookgate(&["validate", file]).assert_status(status).assert_stderr(needle);
    }
}

#[test]
fn bad_content_never_advances_a_run() {
    let run = Run::new(&[]);
    for (phase, file, text) in [
        ("phase-1", "analysis.md", "No heading"),
        ("phase-3b", "review-design.md", "Verdict: MAYBE"),
        ("phase-4", "tasks.md", "## Task 1: a\ndepends_on: 1"),
    ] {
        run.reach(phase).write(file, text);
        run.refused("report", "content: ");
        run.refused(&format!("state phase-complete WS {phase}"), "content: ");
    }
}

#[test]
fn findings_of_every_review_are_counted() {
    let run = Run::new(&[]);
    run.reach("phase-3b").answer("Verdict: APPROVE\n[CRITICAL] Token in the log\n[minor] Missing test");
    run.reach("phase-6").answer("Verdict: PASS\n- [MINOR] missing tests — a.rs:3");
    run.reach("phase-7").answer("[Major] Slow loop");
    let patterns = run.ok("patterns --json").json();
    let found = patterns
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["frequency"], it["pattern"].as_str().unwrap()));
    assert_eq!(found.collect::<Vec<_>>(), ["3 missing test", "1 token log", "1 slow loop"]);
}
