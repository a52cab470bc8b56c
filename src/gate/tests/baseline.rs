use super::*;
use crate::gate::baseline::Baseline;
use crate::gate::every_step;
use crate::gate::green::Green;
use crate::runners::Subtest;

fn is_green_after(recorded: &str, later: CommandResult) -> bool {
    let baseline = Baseline::of(&[&ran(suite(recorded))]).unwrap();
    Green { baseline, ..Green::default() }.finding(&later).is_none()
}

#[test]
fn only_the_recorded_failures_are_excused() {
    for (recorded, later, expected) in [
        ("-a:old +a:x", "-a:old +a:x", true),
        ("-a:old@3 +a:x", "-a:old@9 +a:x", true),
        ("-a:old +a:x", "+a:old +a:x", true),
        ("-a:old +a:x", "-a:old -a:x", false),
        ("-a:old +b:old", "+a:old -b:old", false),
        ("-a:twin@3 +a:twin", "-a:twin@3 +a:twin", true),
        ("-a:twin@3 +a:twin", "+a:twin -a:twin@7", false),
        ("-a:twin", "-a:twin -a:twin", false),
    ] {
        assert_eq!(is_green_after(recorded, ran(suite(later))), expected, "{recorded}, then {later}");
    }
    let elsewhere = CommandResult { dir: "other".to_owned(), ..ran(suite("-a:old")) };
    assert!(!is_green_after("-a:old", elsewhere));
}

#[test]
fn a_run_that_may_hide_a_failure_is_neither_recorded_nor_excused() {
    let known = || ran(suite("-a:old +a:x"));
    let and = |other| CommandResult { suites: vec![suite("-a:old"), other], ..known() };
    for (result, advice) in [
        (ran(stopped("-a:old")), "drop -x"),
        (ran(unfinished("-a:old")), "incomplete"),
        (CommandResult { is_whole: false, ..known() }, "incomplete"),
        (and(only_summary("-b:y")), "does not name 1 failing test"),
        (and(broken(Cause::MissingCode, "b")), "b does not load"),
        (CommandResult { ending: Ending::TimedOut, ..known() }, "timed out"),
        (CommandResult { ending: Ending::Exited(139), ..known() }, "status 139"),
        (CommandResult { steps: Steps::InDoubt("list them".to_owned()), ..known() }, "list them"),
        (CommandResult { suites: Vec::new(), ..known() }, "names no test"),
    ] {
        let reasons = Baseline::of(&[&result]).unwrap_err();
        assert!(reasons[0].contains(advice), "{reasons:?} lacks {advice}");
        assert!(!is_green_after("-a:old +a:x", result), "{advice}");
    }
}

#[test]
fn every_step_is_known_to_have_run_only_if_a_runner_comes_last() {
    let dir = tempfile::tempdir().unwrap();
    let scripts =
        r#"{"test": "jest", "all": "jest && eslint .", "ci": "npm test", "e2e": "jest", "poste2e": "tsc"}"#;
    for (name, text) in [
        ("package.json", &*format!(r#"{{"scripts": {scripts}}}"#)),
        ("one.sh", "set -e\ncd src\nexec pytest \"$@\"\n"),
        ("two.sh", "set -e\npytest\nmypy .\n"),
        (".mocharc.yml", "bail: true\n"),
        ("ci.json", r#"{"bail": 1}"#),
    ] {
        std::fs::write(dir.path().join(name), text).unwrap();
    }
    let all_ran = |command, has_reports| {
        every_step::examine(&result(command, 1, "", vec![suite("-a:old")]), dir.path(), has_reports)
            == Steps::AllRan
    };
    for command in [
        "pytest",
        "cd src && CI=1 uv run python -m pytest tests 2>&1 | tee log",
        "ruff check . && timeout 60 pytest || true",
        "pytest\necho done",
        "sh one.sh -q",
        ". .venv/bin/activate && pytest",
        "bash -ec 'go test ./...'",
        "npm run ci",
        "yarn jest",
        "npm test -- --ci",
    ] {
        assert!(all_ran(command, false), "{command}");
    }
    for command in [
        "pytest && ruff check .",
        "pytest; ruff check .",
        "pytest && grep -q good notes",
        "pytest a && pytest b",
        "ruff check . || bad=1; pytest || bad=1; exit $bad",
        "for d in a b; do pytest $d || exit 1; done",
        "ls | xargs -n1 pytest",
        "sh two.sh",
        "sh missing.sh",
        "npm run all",
        "npm run e2e",
        "npm test --workspaces",
        "pnpm -r exec jest",
        "mocha",
        "jest --config ci.json",
        "jest --config=ci.json",
        "python run_all.py",
        "tox",
    ] {
        assert!(!all_ran(command, false), "{command}");
    }
    for (command, expected) in
        [("phpunit", true), ("./gradlew test --continue", true), ("mvn test", false), ("tox", false)]
    {
        assert_eq!(all_ran(command, true), expected, "{command}");
    }
}

#[test]
fn a_known_subtest_excuses_no_other() {
    let failing = |labels: &[&str]| {
        let subtest = |label: &&str| Subtest { label: (*label).to_owned(), complaint: Complaint::default() };
        let mut suite = suite("-a:rows +a:x");
        suite.tests[0].subtests = labels.iter().map(subtest).collect();
        ran(suite)
    };
    let green = Green { baseline: Baseline::of(&[&failing(&["(1)", "(2)"])]).unwrap(), ..Green::default() };
    for (labels, expected) in [
        (&["(1)", "(2)"][..], true),
        (&["(2)"], true),
        (&["(1)", "(3)"], false),
        (&["(1)", ""], false),
        (&[], false),
    ] {
        assert_eq!(green.finding(&failing(labels)).is_none(), expected, "{labels:?}");
    }
}
