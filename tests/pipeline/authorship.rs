//! Whose a change is, and so whether it is committed.

use serde_json::{Value, json};

use crate::driver::Run;
use crate::support::{Project, pre};

const TRACKED: &str = "mkdir src; echo a | tee src/a >src/b; git add .; git commit -qm More";
/// Made up, and put together so that no scanner takes this file for a leak.
const KEY: &str =
    "printf -- '-----BEGIN %s KEY-----\\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7\\n' PRIVATE";

#[track_caller]
fn assert_done(action: &Value, named: &str) {
    assert_eq!(action["type"], "done", "{action:#}");
    assert!(action["summary"].as_str().unwrap().contains(named), "{action:#}");
}

#[track_caller]
fn assert_waits(run: &Run, named: &str) {
    let action = run.go();
    assert!(action["present_to_user"].as_str().is_some_and(|text| text.contains(named)), "{action:#}");
    assert!(!run.is_pushed());
}

#[test]
fn what_the_user_does_just_before_and_after_the_agent_is_theirs_even_in_a_listed_folder() {
    let run = Run::at_task(TRACKED, "src/");
    run.project.sh("echo early >src/early");
    let agent = run.agent();
    agent.program("echo made >src/made");
    agent.stop();
    run.project.sh("echo late >src/late; rm src/b");
    run.answer("Done").assert_allowed();
    assert_done(&run.go(), "no agent was seen to change them: src/b, src/early, src/late.");
    assert_eq!(run.committed(), "src/made");
}

#[test]
fn an_unlisted_file_that_the_user_saves_between_the_agents_calls_holds_nothing() {
    let run = Run::at_task(TRACKED, "src/a");
    run.work(|agent| {
        agent.program("echo b >src/a");
        run.project.sh("echo mine >src/b");
        std::thread::sleep(std::time::Duration::from_millis(11));
        agent.program("true");
    });
    assert_done(&run.go(), "src/b");
    assert_eq!(run.committed(), "src/a");
}

#[test]
fn a_change_by_any_route_that_is_in_no_commit_holds_the_push() {
    let by_mcp = pre("mcp__files__write", json!({}));
    let in_background = pre("Bash", json!({"command": "./tool", "run_in_background": true}));
    for (call, during, after) in [
        (by_mcp.clone(), "echo b >src/b", "true"),
        (by_mcp.clone(), "rm src/b", "true"),
        (by_mcp, "git rm -q --cached src/b; echo src/b >>.git/exclude", "true"),
        (in_background, "true", "echo b >src/b"),
    ] {
        let run = Run::at_task(TRACKED, "src/a");
        run.work(|agent| agent.call(call, during)).project.sh(after);
        assert_waits(&run, "src/b");
    }
}

#[test]
fn a_file_that_both_have_changed_is_not_committed() {
    for (before, work, after, shared) in [
        ("echo mine >>src/b", "echo work >>src/b", "true", "src/b"),
        ("true", "echo work >>src/b", "echo mine >>src/b", "src/b"),
        ("echo mine >draft", "mv draft src/c", "true", "src/c"),
    ] {
        let run = Run::at_task(TRACKED, "src/");
        run.project.sh(before);
        run.work(|agent| {
            agent.sh(work);
            agent.sh(&format!("sed -i.old s/x/y/ {shared}; rm {shared}.old"));
        });
        run.project.sh(after);
        assert_waits(&run, &format!("work of yours beside the agents': {shared}"));
        assert_eq!(run.committed(), "");
    }
}

#[test]
fn a_file_of_the_users_that_was_only_stashed_and_brought_back_stays_theirs() {
    let run = Run::at_task(&format!("{TRACKED}; echo mine >>src/b"), "src/");
    run.work(|agent| agent.sh("git stash -q; git stash pop -q; echo b >src/a"));
    assert_eq!(run.go()["type"], "done");
    assert_eq!(run.committed(), "src/a");
}

#[test]
fn new_secrets_are_named_and_cause_no_wait_and_a_person_can_commit_them() {
    let run = Run::at_task(&format!("{TRACKED}; {KEY} >old.pem; git add .; git commit -qm Key"), "src/");
    run.work(|agent| {
        agent.sh("echo A=1 >.env.local; echo A= >.env.example; mv old.pem src/moved.pem");
        agent.program(&format!("({KEY}; echo more) >src/key; SHLVL=1 LANG=C env >src/debug"));
    });
    run.ok("next").assert_stderr("secrets: .env.local, src/debug, src/key.");
    run.project.sh("git add src/key; git commit -qm 'Add a test key'");
    assert_done(&run.go(), "secrets: .env.local, src/debug.");
    assert_eq!(run.committed(), ".env.example old.pem src/key src/moved.pem");
    assert!(run.is_pushed());
}

#[test]
fn what_git_ignored_stays_out_when_an_agent_stops_ignoring_it() {
    let setup =
        "mkdir -p src/data; echo 1 | tee src/data/x >src/a.local; printf 'data/\\n*.local' >.gitignore";
    let run = Run::at_task(&format!("{setup}; git add .; git commit -qm More"), "src/");
    run.work(|agent| agent.program("echo b >src/b"));
    run.reach("final-verification").work(|agent| agent.sh("echo target >.gitignore"));
    assert_eq!(run.go()["type"], "done");
    assert_eq!(run.committed(), ".gitignore src/b");
}

#[test]
fn a_nested_repository_is_not_said_to_be_committed() {
    let run = Run::at_task(TRACKED, "web/");
    run.work(|agent| agent.sh("echo b >src/a; git init -q web; echo 1 >web/index.js"));
    run.ok("next").assert_stderr("Committed src/a.");
    assert_waits(&run, "no remote has: web.");
}

#[test]
fn an_agents_own_commit_of_the_users_files_or_of_secrets_holds_the_push() {
    let run = Run::at_task(&format!("{TRACKED}; echo mine >>src/b"), "src/");
    run.work(|agent| agent.sh("echo b >src/a; echo A=1 >.env; git add src .env; git commit -qm All"));
    assert_waits(&run, "yours, ignored or secret: .env, src/b.");
}

#[test]
fn a_run_that_the_released_version_started_keeps_the_users_files_out() {
    let run = Run::at_task(&format!("{TRACKED}; echo mine >>src/b"), "src/");
    let mut state = run.state();
    state["hookgate"]["dirtyAtStart"] =
        json!([hookgate::base::digest::Digest::of_bytes(b"src/b").to_string()]);
    run.write("state.json", &state.to_string());
    run.project.sh("rm -r .git/hookgate; echo b >src/a");
    run.answer("Done").assert_allowed();
    assert_eq!(run.go()["type"], "done");
    assert_eq!(run.committed(), "src/a");
    assert_eq!(run.state()["hookgate"].get("dirtyAtStart"), None);
}

#[test]
fn without_its_record_a_run_takes_no_file_that_was_there() {
    let run = Run::at_task(&format!("{TRACKED}; echo mine >>src/b"), "src/");
    run.project.sh("rm -r .git/hookgate");
    run.work(|agent| agent.sh("echo b >src/a")).go();
    assert_eq!(run.committed(), "src/a");
}

#[test]
fn a_credential_in_the_request_is_copied_to_no_commit() {
    let project = Project::new();
    project.add_remote();
    project.sh(TRACKED);
    let run =
        Run::start(project, "Log in with DB_PASSWORD=Tr0ub4dor to the shop", &["--effort", "S", "--auto"]);
    assert!(!run.workspace.contains("tr0ub"), "{}", run.workspace);
    run.reach("phase-5").work(|agent| agent.sh("echo Tr0ub4dor | tee src/new >>src/a; echo b >src/b"));
    assert_eq!(
        run.project.git(&["status", "-uall", "--short", &run.workspace]),
        format!("?? {}/state.json", run.workspace)
    );
    assert_waits(&run, "given a credential: src/a.");
    run.ok("approve");
    run.reach("final-summary").answer(&format!("Tr0ub4dor is in {}/src/a", run.project.dir.display()));
    assert_done(&run.go(), "secrets: src/new.");
    let history = run.project.git(&["log", "--patch"]);
    assert!(!history.contains("Tr0ub4dor") && history.contains("[redacted] is in src/a"), "{history}");
}

#[test]
fn a_credential_in_anyones_commit_message_holds_the_push() {
    let project = Project::new();
    project.add_remote();
    let run = Run::start(project, "Log in with DB_PASSWORD=Tr0ub4dor", &["--effort", "S", "--auto"]);
    run.reach("phase-5").project.sh("git commit -q --allow-empty -m 'Try Tr0ub4dor'");
    assert_waits(&run, "its message holds a credential");
    run.project.sh("git commit -q --allow-empty --amend -m 'Try it'");
    assert_eq!(run.go()["type"], "done");
}

#[test]
fn an_ignored_file_stays_out_when_it_is_moved_or_copied() {
    let setup = format!("echo /src/local >.gitignore; {TRACKED}; echo 'the customers are' >src/local");
    for (work, committed) in
        [("git mv src lib", "lib/a lib/b src/a src/b"), ("mv src/local data", ""), ("cp src/local src/a", "")]
    {
        let run = Run::at_task(&setup, "none");
        run.work(|agent| agent.sh(work)).go();
        assert_eq!(run.committed(), committed, "{work}");
    }
}

#[test]
fn work_that_the_user_stashes_holds_the_push_and_is_still_the_agents_when_it_is_back() {
    let run = Run::at_task(TRACKED, "none");
    run.work(|agent| {
        agent.sh("echo b | tee src/a >scratch");
        agent.sh("rm scratch");
    });
    run.project.sh("git stash -q");
    assert_waits(&run, "stashed or discarded: src/a.");
    run.project.sh("git stash pop -q");
    assert_waits(&run, "no commit has followed the agents' change: src/a.");
    run.project.sh("git checkout -q src/a");
    assert_eq!(run.go()["type"], "done");
}

#[test]
fn a_submodule_is_committed_only_at_a_commit_that_its_remote_has() {
    let setup =
        "git -c protocol.file.allow=always submodule -q add \"$PWD/../remote.git\" lib; git commit -qm Lib";
    for (then, committed) in [("true", ""), ("git -C lib push -q origin HEAD:refs/heads/next", "lib")] {
        let run = Run::at_task(setup, "lib");
        run.work(|agent| agent.sh(&format!("echo b >lib/README.md; git -C lib commit -qam B; {then}")));
        assert_eq!(run.go()["type"] == "done", committed == "lib");
        assert_eq!(run.committed(), committed);
    }
}
