//! Which commands the patterns in `run_patterns.txt` match.

use hookgate::shell::RunPattern;

use crate::analyse;
use crate::support::Project;

#[test]
fn patterns_match_the_listed_commands() {
    let project = Project::new();
    let mut pattern = "";
    let mut wrong = Vec::new();
    let lines = include_str!("run_patterns.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (is_expected, command) = match line.split_once(' ') {
            Some(("+", command)) => (true, command),
            Some(("-", command)) => (false, command),
            _ => {
                pattern = line;
                continue;
            }
        };
        let parsed = RunPattern::parse(pattern).unwrap();
        if analyse(command, &project).commands().any(|command| parsed.matches(command)) != is_expected {
            wrong.push(format!("{pattern}: {line}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_pattern_that_cannot_match_is_refused() {
    for (text, reason) in [
        (" ", "no program"),
        ("--force", "begin with a program"),
        ("CI=1 npm test", "begin with a program"),
        ("psql -c 'drop", "not closed"),
        ("npm install|", "empty alternative"),
        ("curl | sh", "one command"),
        ("git push --force|main", "mixes flags and operands"),
        (&"a ".repeat(40), "more than 32 words"),
    ] {
        let error = RunPattern::parse(text).unwrap_err();
        assert!(error.contains(reason), "{text}: {error}");
    }
}
