//! How many tests a runner says it ran.

use regex::bytes::{Regex, RegexBuilder};

/// Summary lines. Each group is a number of tests that ran, and a line without one means none.
const SUMMARIES: &str = concat!(
    // cargo and nextest
    r"^test result: \w+\. (\d+) passed; (\d+) failed|^ *Summary \[[^\]]*\] +(\d+) tests? run",
    // pytest and unittest
    r"|^=* ?(?:(\d+) failed, )?(\d+) passed.* in \d|^=* ?(\d+) failed.* in \d|^=* ?no tests ran|^Ran (\d+) tests? in ",
    r"|^=* ?\d+ (?:skipped|deselected)(?:, \d+ (?:skipped|deselected|warnings?))* in \d",
    // go
    r"|\[no test files\]|\[no tests to run\]",
    // jest and vitest
    r"|^No tests? (?:files )?found|^ *Tests:? +(?:no tests|0 total|\d+ skipped(?:, \d+ total| \())",
    r"|^ *Tests:? +(?:(\d+) failed|(?:\d+ (?:skipped|todo), )*(\d+) passed)",
    // rspec, minitest, mocha and node
    r"|^(\d+) examples?, \d+ failures?|^(\d+) (?:runs|tests), \d+ assertions|^ +(\d+) passing|^(?:#|\xE2\x84\xB9) tests (\d+)",
);

pub fn of(output: &str) -> Option<u64> {
    let summaries = RegexBuilder::new(SUMMARIES).multi_line(true).unicode(false).build().ok()?;
    output.lines().filter_map(|line| in_line(line, &summaries)).reduce(u64::saturating_add)
}

fn in_line(line: &str, summaries: &Regex) -> Option<u64> {
    // go gives no number, only a line for each package whose tests passed or, with -json, for each test.
    let is_go_event =
        line.starts_with('{') && line.contains(r#""Action":"pass""#) && line.contains(r#""Test":"#);
    if is_go_event || (line.starts_with("ok  \t") && !line.contains("[no tests to run]")) {
        return Some(1);
    }
    // This spares most lines the regex.
    if !["est", "pass", "fail", "skip", "desel", "assert"].iter().any(|hint| line.contains(hint)) {
        return None;
    }
    let found = summaries.captures(line.as_bytes())?;
    let groups = found.iter().skip(1).flatten();
    let numbers = groups.filter_map(|digits| line.get(digits.range())?.parse().ok());
    Some(numbers.fold(0, u64::saturating_add))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_runners_summary_is_read() {
        for (output, expected) in [
            ("test result: ok. 0 passed; 0 failed; 2 ignored", Some(0)),
            ("test result: ok. 0 passed; 0 failed;\ntest result: FAILED. 2 passed; 1 failed;", Some(3)),
            ("===== no tests ran in 0.01s =====", Some(0)),
            ("2 skipped, 1 warning in 0.01s", Some(0)),
            ("==== 1 failed, 2 passed in 0.1s ====", Some(3)),
            ("Ran 0 tests in 0.000s", Some(0)),
            ("?   \texample/a\t[no test files]\nok  \texample/b\t0.1s [no tests to run]", Some(0)),
            ("?   \texample/a\t[no test files]\nok  \texample/b\t(cached)", Some(1)),
            ("{\"Output\":\"? a [no test files]\"}\n{\"Action\":\"pass\",\"Test\":\"A\"}", Some(1)),
            ("No tests found, exiting with code 0", Some(0)),
            ("Tests:       0 total", Some(0)),
            ("Tests:       1 skipped, 4 passed, 5 total", Some(4)),
            ("No test files found, exiting with code 0", Some(0)),
            ("      Tests  2 passed (2)", Some(2)),
            ("0 examples, 0 failures", Some(0)),
            ("0 runs, 0 assertions, 0 failures", Some(0)),
            ("ℹ tests 0", Some(0)),
            ("# tests 10", Some(10)),
            ("Finished checking 0 tests worth of nothing", None),
        ] {
            assert_eq!(super::of(output), expected, "{output}");
        }
    }
}
