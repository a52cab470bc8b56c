//! What a command's text tells that its output does not.

use super::assemble::has_failed;
use super::text::starts_with_any;
use super::{Suite, bun, deno, go, jest, minitest, mocha, node, pytest, rspec, unittest, vitest};

/// A runner, the word that starts it, and its options that stop it at a failure.
const RUNNERS: [(&str, &str, &[&str]); 11] = [
    (pytest::NAME, "pytest", &["-x", "--exitfirst", "--maxfail", "--sw", "--stepwise"]),
    (unittest::NAME, "unittest", &["-f", "--failfast"]),
    (go::NAME, "go", &["-failfast", "--failfast", "-test.failfast"]),
    (jest::NAME, "jest", &["-b", "--bail"]),
    (vitest::NAME, "vitest", &["--bail"]),
    (mocha::NAME, "mocha", &["-b", "--bail"]),
    (node::NAME, "node", &[]),
    (bun::NAME, "bun", &["--bail"]),
    (deno::NAME, "deno", &["--fail-fast"]),
    (rspec::NAME, "rspec", &["--fail-fast", "--next-failure"]),
    (minitest::NAME, "rails", &["-f", "--fail-fast"]),
];

/// What to change, if `suite` failed and `command` has an option that stops its runner at a failure.
pub fn stops_at_first_failure(command: &str, suite: &Suite) -> Option<String> {
    has_failure(suite).then(|| advice(command, &suite.runner))?
}

fn has_failure(suite: &Suite) -> bool {
    let is_counted = suite.counts.is_some_and(|counts| counts.failed > 0);
    is_counted || !suite.breakages.is_empty() || suite.tests.iter().any(has_failed)
}

fn advice(command: &str, runner: &str) -> Option<String> {
    let (_, program, options) = RUNNERS.iter().find(|(name, ..)| *name == runner)?;
    for step in command.split([';', '&', '|', '\n']) {
        let mut has_started = false;
        for word in step.split([' ', '\t', '"', '\'']) {
            has_started |= file_name(word) == *program;
            // A long option may reach the runner through a script or a variable.
            let is_meant = |option: &&&str| (has_started || option.len() > 2) && sets(word, option);
            if let Some(option) = options.iter().find(is_meant) {
                return Some(format!("remove {option}"));
            }
        }
    }
    None
}

fn sets(word: &str, option: &str) -> bool {
    if let [b'-', letter] = option.as_bytes() {
        // Short options may be joined, as in -xvs, up to one that takes a value.
        let letters = word.strip_prefix('-').unwrap_or_default().bytes();
        return letters.take_while(|byte| b"bfilqsvx".contains(byte)).any(|byte| byte == *letter);
    }
    let mut parts = word.split('=').skip_while(|part| *part != option);
    parts.next().is_some() && !matches!(parts.next(), Some("0" | "false"))
}

fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// Notes the options in the commands that make and npm echo among `lines`.
pub fn note_echoed_options(suites: &mut [Suite], lines: &[&str]) {
    let is_echo =
        |line: &&&str| line.contains(" -") && !starts_with_any(line, &[" ", "\t", "E ", "usage", "#"]);
    for (runner, program, _) in RUNNERS {
        let is_open = |suite: &&mut Suite| {
            suite.runner == runner && suite.stopped_early.is_none() && has_failure(suite)
        };
        let open: Vec<_> = suites.iter_mut().filter(is_open).collect();
        if open.is_empty() {
            continue;
        }
        let starts_runner = |line: &&&str| line.split(' ').take(6).any(|word| file_name(word) == program);
        let found = lines.iter().filter(is_echo).filter(starts_runner).find_map(|line| advice(line, runner));
        for suite in open {
            suite.stopped_early.clone_from(&found);
        }
    }
}

/// The runner, if `command` surely does nothing but start it once. npm echoes its script in `output`.
pub fn sole_runner(command: &str, output: &str) -> Option<&'static str> {
    let words = sole_step(command)?;
    if words.first() == Some(&"npm") {
        let mut echoes = output.lines().filter_map(|line| line.strip_prefix("> "));
        let (Some(_title), Some(script), None) = (echoes.next(), echoes.next(), echoes.next()) else {
            return None;
        };
        return started_runner(&sole_step(script)?);
    }
    started_runner(&words)
}

/// The words of the only step in `command` that can run tests, without its variables.
fn sole_step(command: &str) -> Option<Vec<&str>> {
    if command.contains(['`', '(']) {
        return None;
    }
    let steps = command.split("2>&1").flat_map(|part| part.split([';', '&', '|', '\n']));
    let steps =
        steps.map(|step| step.split_whitespace().skip_while(|word| word.contains('=')).collect::<Vec<_>>());
    let bystanders = ["cd", "true", ":", "tail", "tee", "cat", "grep"];
    let mut steps = steps.filter(|words| words.first().is_some_and(|word| !bystanders.contains(word)));
    steps.next().filter(|_| steps.next().is_none())
}

fn started_runner(words: &[&str]) -> Option<&'static str> {
    let launchers = ["npx", "uv", "poetry", "pipenv", "run", "bundle", "exec", "-m"];
    let mut names = words.iter().map(|word| file_name(word));
    let program = names.find(|name| !launchers.contains(name) && !name.starts_with("python"))?;
    // Without --test, node runs a script, which may start any number of runners.
    let runs_tests = program != "node" || words.contains(&"--test");
    RUNNERS.iter().find(|(_, word, _)| *word == program && runs_tests).map(|(name, ..)| *name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_that_stop_a_runner_are_found() {
        for (runner, command, expected) in [
            (pytest::NAME, "python -m pytest -svx | tail -1", Some("remove -x")),
            (pytest::NAME, "PYTEST_ADDOPTS=--maxfail=2 make test", Some("remove --maxfail")),
            (pytest::NAME, "set -x; pytest -rx --maxfail=0", None),
            (unittest::NAME, "python3 -m unittest -vf", Some("remove -f")),
            (unittest::NAME, "python3 -m unittest && rm -f log", None),
            (go::NAME, "GOFLAGS='-p=1 -failfast' go test ./...", Some("remove -failfast")),
            (go::NAME, "go test -failfast=false", None),
            (mocha::NAME, "npm test -- --bail", Some("remove --bail")),
            (mocha::NAME, "tsc -b && mocha", None),
        ] {
            assert_eq!(advice(command, runner).as_deref(), expected, "{command}");
        }
    }

    #[test]
    fn a_sole_runner_is_told_from_several() {
        for (command, output, expected) in [
            ("cd api && CI=1 uv run pytest -sq 2>&1 | tail -9 || true", "", Some(pytest::NAME)),
            ("npm test", "> test\n> mocha\n", Some(mocha::NAME)),
            ("npm test", "> test\n> mocha a; mocha b\n", None),
            ("npm test --workspaces", "> test\n> mocha\n> test\n> mocha\n", None),
            ("pytest a\npytest b", "", None),
            ("node all.js", "", None),
            ("make test", "pytest\n", None),
        ] {
            assert_eq!(sole_runner(command, output), expected, "{command}");
        }
    }
}
