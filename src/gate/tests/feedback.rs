use super::*;
use crate::gate::Fault;
use crate::gate::green::Green;

fn fault(results: &[CommandResult]) -> Fault {
    Fault::Commands(results.iter().filter_map(|result| Green::default().finding(result)).collect())
}

/// Failures with the message that `message` gives for each number.
fn failing(count: usize, message: impl Fn(usize) -> String) -> Suite {
    let mut suite = suite(&(0..count).map(|n| format!("-a.py:case_{n}@{n} ")).collect::<String>());
    for (n, test) in suite.tests.iter_mut().enumerate() {
        if let Outcome::Failed(complaint) = &mut test.outcome {
            complaint.message = message(n);
        }
    }
    suite
}

#[test]
fn each_failure_has_its_place_from_the_root_and_its_assertion() {
    let fault = fault(&[CommandResult { dir: "pkg/py".to_owned(), ..ran(suite("+a.py:x -../a.py:y@7")) }]);
    assert_eq!(fault.cause(), "`pytest` in pkg/py has 1 failing test: y");
    assert_eq!(fault.evidence(), "- y (pkg/a.py:7)\n    y is wrong");
}

#[test]
fn like_failures_do_not_crowd_out_the_one_that_differs() {
    let suite = failing(61, |n| if n < 60 { "the database is down" } else { "off by one" }.to_owned());
    let evidence = fault(&[ran(suite)]).evidence();
    assert_eq!(evidence.matches("the database is down").count(), 1, "{evidence}");
    assert!(evidence.contains("and 57 more") && evidence.contains("off by one"), "{evidence}");
}

#[test]
fn feedback_keeps_to_its_size_however_much_fails() {
    let long = |n| format!("mistake {n} {}\n", "é".repeat(500)).repeat(50);
    let log = Some(format!("/{}.log", "folder/".repeat(20)).into());
    for result in [ran(failing(200, long)), ran(failing(12, long)), result("make", 2, &long(0), Vec::new())] {
        for commands in [1, 2, 4, 9] {
            let fault = fault(&vec![CommandResult { log: log.clone(), ..result.clone() }; commands]);
            let text = format!("{}\n{}", fault.remedy(), fault.evidence());
            assert!(text.lines().count() <= 34 && text.chars().count() <= 6000, "{text}");
            assert!(text.contains("mistake 0"), "{text}");
        }
    }
}

#[test]
fn without_names_the_first_failure_and_the_end_are_shown() {
    let chatter = "a step\n".repeat(500);
    let output = format!("{chatter}Error: 41 is not 42\n{chatter}1 failed\n");
    let evidence = fault(&[result("pytest | tail", 0, &output, vec![only_summary("-a:x")])]).evidence();
    assert!(evidence.contains("41 is not 42") && evidence.ends_with("1 failed"), "{evidence}");
}
