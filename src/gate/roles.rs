//! What part each step of a command plays, as far as its words tell.

use crate::shell::{self, Step};

/// Programs that run tests, whatever their arguments.
const RUNNERS: &[&str] = &[
    "pytest",
    "py.test",
    "unittest",
    "jest",
    "jest.js",
    "vitest",
    "vitest.mjs",
    "mocha",
    "mocha.js",
    "_mocha",
    "nextest",
    "cargo-nextest",
    "gotestsum",
    "rspec",
];
/// Programs that run tests if they are also given this word.
const RUNNER_MODES: &[(&str, &str)] = &[
    ("cargo", "test"),
    ("cargo", "t"),
    ("go", "test"),
    ("bun", "test"),
    ("deno", "test"),
    ("node", "--test"),
    ("tsx", "--test"),
    ("react-scripts", "test"),
    ("manage.py", "test"),
];
/// Programs that start their command any number of times.
const REPEATERS: &[&str] =
    &["xargs", "find", "parallel", "fd", "tox", "nox", "turbo", "nx", "lerna", "pnpm", "yarn"];
/// Programs, subcommands and script names that check or build the code without testing it.
const CHORES: &str = "lint clippy fmt format ruff mypy pyright flake8 pylint black isort eslint prettier biome tsc \
    typecheck vet gofmt golangci-lint staticcheck shellcheck rubocop build install mkdir rm cp touch";
const BOOKKEEPING: &[&str] = &["cd", "set", "unset", "umask", "echo", "printf", "true", ":", "exit", "wait"];
const COPIERS: &[&str] = &["tee", "cat"];
const FILTERS: &[&str] = &["head", "tail", "sed", "cut"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// One run of a test runner.
    Runner,
    /// A linter, a build or the like.
    Chore,
    /// It checks nothing, as `echo` or a `tee` behind a pipe.
    Bookkeeping,
    Unknown,
}

pub fn of(step: &Step) -> Role {
    let names: Vec<&str> = step.words.iter().map(|word| file_name(word)).collect();
    let program = names[0];
    let passes_on = step.is_piped_into && (COPIERS.contains(&program) || FILTERS.contains(&program));
    if BOOKKEEPING.contains(&program) || passes_on {
        return Role::Bookkeeping;
    }
    let is_chore = |name: &&str| CHORES.split(' ').any(|chore| name.split(':').next() == Some(chore));
    // Whichever comes first: `pip install pytest` is a chore, and `pytest build` is not.
    let first_chore = names.iter().position(is_chore).unwrap_or(usize::MAX);
    match (0..names.len()).find(|&index| starts_runner(&names[index..])) {
        Some(index) if index < first_chore && !is_repeated(&names[..index]) => Role::Runner,
        _ if matches!(
            names[..],
            ["cargo", "check", ..] | ["npm", "ci", ..] | ["." | "source", "activate"]
        ) =>
        {
            Role::Chore
        }
        _ if first_chore < names.len()
            && !names.iter().any(|name| name.starts_with("test") && *name != "tests") =>
        {
            Role::Chore
        }
        _ => Role::Unknown,
    }
}

fn starts_runner(names: &[&str]) -> bool {
    // `bun run test` and `deno task test` start a script.
    let is_script = matches!(names, ["bun", "run", ..] | ["deno", "task", ..]);
    let is_in_mode = |(program, mode): &(&str, &str)| names[0] == *program && names[1..].contains(mode);
    RUNNERS.contains(&names[0]) || (!is_script && RUNNER_MODES.iter().any(is_in_mode))
}

/// Whether the words before a runner's name may start it more than once.
fn is_repeated(launcher: &[&str]) -> bool {
    let is_plain = matches!(launcher, ["pnpm" | "yarn"] | ["pnpm" | "yarn", "exec" | "run"]);
    !is_plain && launcher.iter().any(|name| REPEATERS.contains(name))
}

pub fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

pub fn is_runner_program(program: &str) -> bool {
    let program = file_name(program);
    RUNNERS.contains(&program) || RUNNER_MODES.iter().any(|(runner, _)| *runner == program)
}

/// Whether `command` is known to run no test.
pub fn only_does_chores(command: &str) -> bool {
    let Some(steps) = shell::steps(command) else { return false };
    let roles: Vec<Role> = steps.iter().map(of).collect();
    roles.contains(&Role::Chore) && roles.iter().all(|role| matches!(role, Role::Chore | Role::Bookkeeping))
}

/// Whether `command` is named like a test suite. The shell's own `test` is none.
pub fn sounds_like_tests(command: &str) -> bool {
    let has_such_word =
        |step: &Step| step.words.iter().any(|word| word.contains("test") || word.contains("spec"));
    let steps = shell::steps(command).unwrap_or_default();
    steps.iter().any(|step| of(step) != Role::Bookkeeping && step.words[0] != "test" && has_such_word(step))
}

/// Whether `command` sends its output through something that may drop a runner's summary, as `head` does.
pub fn filters_output(command: &str) -> bool {
    let steps = shell::steps(command).unwrap_or_default();
    let keeps_the_end = |program: &str| COPIERS.contains(&program) || program == "tail";
    steps.iter().any(|step| step.is_piped_into && !keeps_the_end(file_name(&step.words[0])))
}
