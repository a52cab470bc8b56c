//! `exec` actions. A shell function stands in for `gh`.

use serde_json::json;

use crate::driver::Run;
use crate::support::{Project, bash, event};

const ISSUE: &str = "https://github.com/o/r/issues/7";

fn with_remote(request: &str) -> Run {
    let project = Project::new();
    project.add_remote();
    Run::start(project, request, &["--effort", "S"])
}

#[test]
fn the_request_stays_text_in_commands_and_commits() {
    for request in [
        "Fix 'it' \"now\"; $(touch a) `touch b` * > c && touch d",
        "Add the user's export | touch a",
        "'$HOME' isn't ~ or {a,b}! # really'",
        "Add it --amend \\ $(touch a)\n\nand a second line",
    ] {
        let run = with_remote(request);
        run.reach("phase-5").project.write("code", "new");
        run.answer("files: code").assert_allowed();
        let (action, title) = (run.reach("pr-creation").next(), request.lines().next().unwrap());
        assert_eq!(action["commands"], json!(["gh", "pr", "create", "--title", title, "--body", request]));

        let shell = action["shell"].as_str().unwrap();
        assert_eq!(shell.matches('\\').count(), request.matches('\\').count() * 2, "{shell}");
        let script = format!("gh() {{ printf '%s|%s|%s' $# \"$4\" \"$6\"; }}; {shell}");
        assert_eq!(run.project.sh(&script), format!("6|{title}|{request}"));
        assert_eq!(run.project.git(&["log", "-1", "--format=%B"]), title);
        assert_eq!(run.project.sh("ls"), "README.md\ncode");
    }
}

#[test]
fn a_failed_command_goes_to_a_person_who_can_retry_it_or_go_on() {
    for phase in ["pr-creation", "post-to-source"] {
        let run = with_remote(ISSUE);
        let command = run.reach(phase).next();
        run.ok("report --failed");
        assert_eq!(run.next()["options"], json!(["approve", "resume", "abandon"]));
        run.project.hook("stop", event("Stop", json!({}))).assert_allowed();
        run.refused("report", "3e: ");
        let by_agent = bash(&format!("hookgate state phase-complete {} {phase}", run.workspace));
        run.project.hook("pre-tool", by_agent).assert_blocked("3e: ");

        run.ok("resume");
        assert_eq!(run.next(), command);
        run.ok("report --failed");
        run.ok("approve");
        assert_ne!(run.next()["phase"], phase);
        assert_eq!(run.reach("done").state()["currentPhaseStatus"], "completed");
    }
}

#[test]
fn a_push_that_cannot_be_made_does_not_end_the_run() {
    let run = with_remote("Add an export");
    run.project.sh("rm -r ../remote.git");
    run.reach("final-verification").answer("Fine").assert_allowed();
    run.call("next").assert_status(1).assert_stderr("`hookgate report --failed`");
    run.ok("report --failed");
    run.ok("next").assert_stdout("push the branch");
    assert_eq!(run.reach("done").state()["currentPhaseStatus"], "completed");
}
