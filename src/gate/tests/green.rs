use super::*;
use crate::gate::finding::Kind;
use crate::gate::green::{self, Green};
use crate::gate::reports;

#[test]
fn a_status_of_zero_hides_nothing_that_a_runner_said() {
    for (command, suite, expected) in [
        ("pytest", suite("+a:x ~a:y"), None),
        ("pytest || true", suite("+a:x -a:y"), Some(Kind::Failed)),
        ("pytest | tail -1", only_summary("-a:y"), Some(Kind::Failed)),
        ("pytest || true", broken(Cause::Syntax, "a"), Some(Kind::Failed)),
        ("pytest || true", unfinished("+a:x"), Some(Kind::Unfinished)),
        ("pytest | tee log", unfinished("+a:x"), Some(Kind::Unfinished)),
        ("pytest | head", unfinished("+a:x"), None),
        ("pytest | head", unfinished("-a:x"), Some(Kind::Failed)),
    ] {
        let finding = Green::default().finding(&result(command, 0, "", vec![suite]));
        assert_eq!(finding.map(|finding| finding.kind), expected, "{command}");
    }
}

#[test]
fn output_that_is_not_understood_is_judged_by_its_status() {
    for (status, output, expected) in [
        (0, "FAILED to reach the cache; 0 tests were cached", None),
        (0, "check.sh: 2: cowsay: not found", None),
        (0, "/bin/sh: 1: pytest: not found", Some(Kind::Error)),
        (1, "all is well", Some(Kind::Failed)),
        (1, "user 7: not found", Some(Kind::Failed)),
        (2, "make: *** [Makefile:3: test] Error 127", Some(Kind::Error)),
        (139, "", Some(Kind::Error)),
    ] {
        let finding = Green::default().finding(&result("sh check.sh", status, output, Vec::new()));
        assert_eq!(finding.map(|finding| finding.kind), expected, "{output}");
    }
}

#[test]
fn only_what_could_be_a_suite_stands_in_for_a_passed_test() {
    for (command, output, expected) in [
        ("sh examples.sh", "All 12 are fine.", true),
        ("sh test.sh", "", true),
        ("make lint test", "fine", true),
        ("true", "", false),
        ("test -f x", "", false),
        ("ruff check src tests", "All checks passed!", false),
        ("cd web && npm run lint:css", "> stylelint", false),
        ("cargo fmt --check && cargo clippy", "Finished", false),
    ] {
        assert_eq!(
            green::may_have_passed_a_test(&result(command, 0, output, Vec::new())),
            expected,
            "{command}"
        );
    }
    assert!(!green::may_have_passed_a_test(&ran(suite("~a:x"))));
}

#[test]
fn the_proof_counts_tests_or_else_names_the_command() {
    let script = result("sh check.sh", 0, "", Vec::new());
    assert_eq!(green::proof(&[&script]), "`sh check.sh` passed");
    let tests = ran(suite("+a:w +a:x ~a:y -a:z"));
    assert_eq!(green::proof(&[&tests, &script]), "2 tests passed, 1 skipped, 1 known failure");
}

#[test]
fn a_report_replaces_what_the_output_says_of_the_same_tests_and_no_more() {
    let joined = |printed| result("run", 0, "", reports::joined(vec![suite("+a:x -a:y")], printed));
    assert_eq!(joined(vec![by_counts("+a:x -a:y")]).counts(), Counts { passed: 1, failed: 1, skipped: 0 });
    assert_eq!(joined(vec![by_counts("+a:x -a:y"), suite("-b:z")]).counts().failed, 2);
    assert_eq!(joined(vec![stopped("+a:x -a:y")]).stopped_early(), Some("drop -x"));
}
