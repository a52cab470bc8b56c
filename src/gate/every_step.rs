//! Whether every step of a command ran although tests failed. Only then may a baseline excuse them.
//!
//! That is known if the command, with its scripts spelt out, comes down to one test runner with nothing
//! behind it. A later step may have been left out, or its failure may hide behind the runner's.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::result::{CommandResult, Steps};
use super::roles::{self, Role, file_name};
use crate::base::quoting::shell_word;
use crate::base::words::clipped;
use crate::runners;
use crate::shell::{self, Step, UNKNOWN_PART};
use crate::sys::files;
use crate::sys::process::Process;

const MOST_DEPTH: usize = 6;
const LIST_THEM: &str = "list the commands separately, with the test runner on its own";
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh"];
/// Tools that stop at the first module whose tests fail, unless given one of these options.
const BUILD_TOOLS: &[(&[&str], &[&str])] = &[
    (&["mvn", "mvnw"], &["-Dmaven.test.failure.ignore", "--fail-never", "-fn"]),
    (&["gradle", "gradlew"], &["--continue"]),
];
/// Programs that run steps of their own, which cannot be looked up.
const TASK_RUNNERS: &str =
    "make gmake just task rake tox nox turbo nx lerna npm pnpm yarn xargs find sh bash";
/// Where a runner can be told to stop at a failure, with nothing in its output to show it.
const BAIL_CONFIGS: &[(&str, &str)] = &[
    (
        "mocha",
        ".mocharc.json .mocharc.jsonc .mocharc.yml .mocharc.yaml .mocharc.js .mocharc.cjs package.json",
    ),
    ("jest", "jest.config.js jest.config.cjs jest.config.mjs jest.config.ts jest.config.json package.json"),
    (
        "vitest",
        "vitest.config.js vitest.config.mjs vitest.config.ts vitest.config.mts vite.config.js vite.config.ts",
    ),
];

/// A step that is no script, with the folder in which it runs.
struct Leaf {
    step: Step,
    dir: PathBuf,
}

/// `dir` is where the command ran. `has_reports` is true if its tests were read from JUnit XML.
pub fn examine(result: &CommandResult, dir: &Path, has_reports: bool) -> Steps {
    let mut leaves = Vec::new();
    let doubt = match spell_out(&result.command, dir, 0, &mut leaves) {
        Some(()) => doubt(result, &leaves, has_reports),
        None => Some(format!("it has a loop, a function or a script that cannot be followed; {LIST_THEM}")),
    };
    doubt.map_or(Steps::AllRan, Steps::InDoubt)
}

/// The step that runs the tests, if no other step of `command` or of its scripts can run any.
pub fn sole_runner(command: &str, dir: &Path) -> Option<String> {
    let mut leaves = Vec::new();
    spell_out(command, dir, 0, &mut leaves)?;
    leaves.retain(|leaf| matches!(roles::of(&leaf.step), Role::Runner | Role::Unknown));
    match &leaves[..] {
        [only] if roles::of(&only.step) == Role::Runner => Some(only.step.words.join(" ")),
        _ => None,
    }
}

fn doubt(result: &CommandResult, leaves: &[Leaf], has_reports: bool) -> Option<String> {
    let role = |leaf: &Leaf| roles::of(&leaf.step);
    let working: Vec<&Leaf> = leaves.iter().filter(|leaf| role(leaf) != Role::Bookkeeping).collect();
    let Some(index) = working.iter().position(|leaf| role(leaf) != Role::Chore) else {
        return Some(format!("none of its steps is known to run tests; {LIST_THEM}"));
    };
    let runner = working[index];
    let program = file_name(&runner.step.words[0]);
    let is_task_runner = TASK_RUNNERS.split(' ').any(|name| name == program);
    if role(runner) != Role::Runner && (!has_reports || is_task_runner) {
        return Some(format!("nothing says which steps `{}` has; {LIST_THEM}", shown(&runner.step)));
    }
    if let Some(later) = working.get(index + 1) {
        return Some(format!(
            "`{}` comes after `{}`, so it may not have run, or may have failed unseen; {LIST_THEM}",
            shown(&later.step),
            shown(&runner.step)
        ));
    }
    let exits_with_variable = |leaf: &Leaf| matches!(&leaf.step.words[..], [exit, status] if exit == "exit" && status.contains(UNKNOWN_PART));
    if index > 0 && leaves.iter().any(exits_with_variable) {
        return Some(format!("its status may be that of `{}`; {LIST_THEM}", shown(&working[0].step)));
    }
    let settings = leaves.iter().flat_map(|leaf| &leaf.step.settings);
    let words: Vec<&str> = settings.chain(&runner.step.words).map(String::as_str).collect();
    let advice = stops_at_a_failure(&words.join(" "), result)
        .or_else(|| stops_between_modules(program, &words))
        .or_else(|| bails_by_config(runner));
    advice.map(|advice| format!("it stops after a failure; {advice}"))
}

fn stops_at_a_failure(command: &str, result: &CommandResult) -> Option<String> {
    result.suites.iter().find_map(|suite| runners::stops_at_first_failure(command, suite))
}

fn stops_between_modules(program: &str, words: &[&str]) -> Option<String> {
    let (_, options) = BUILD_TOOLS.iter().find(|(programs, _)| programs.contains(&program))?;
    let goes_on = words.iter().any(|word| options.iter().any(|option| word.starts_with(option)));
    (!goes_on).then(|| format!("add {}", options[0]))
}

fn bails_by_config(runner: &Leaf) -> Option<String> {
    let is_used = |name: &str| runner.step.words.iter().any(|word| file_name(word).starts_with(name));
    let (_, configs) = BAIL_CONFIGS.iter().find(|(name, _)| is_used(name))?;
    let bails = |name: &&str| files::read_text(&runner.dir.join(name)).is_ok_and(|text| sets_bail(&text));
    let words = runner.step.words.iter().flat_map(|word| word.split('='));
    let named = words.skip_while(|word| !["--config", "-c"].contains(word)).nth(1);
    named.into_iter().chain(configs.split(' ')).find(bails).map(|name| format!("remove `bail` from {name}"))
}

fn sets_bail(config: &str) -> bool {
    let code = config.lines().filter(|line| !line.trim_start().starts_with(['/', '#']));
    let after_key = code.filter_map(|line| line.split_once("bail")).map(|(_, rest)| rest);
    let mut values = after_key.filter_map(|rest| rest.trim_start_matches(['"', '\'', ' ']).strip_prefix(':'));
    // A value in quotes is the version of a package of that name.
    values.any(|value| !value.trim_start().starts_with(['f', '0', '"']))
}

fn shown(step: &Step) -> String {
    clipped(&step.words.join(" ").replace(UNKNOWN_PART, "…"), 60)
}

/// Adds the steps of `text` to `leaves`, with those of the scripts that it starts in their place.
fn spell_out(text: &str, dir: &Path, depth: usize, leaves: &mut Vec<Leaf>) -> Option<()> {
    if depth > MOST_DEPTH {
        return None;
    }
    let mut dir = dir.to_owned();
    for mut step in shell::steps(text)? {
        strip_wrappers(&mut step);
        if let [program, folder] = &step.words[..]
            && program == "cd"
        {
            dir.push(folder);
        }
        let script = if roles::of(&step) == Role::Runner { None } else { script_of(&step.words, &dir) };
        match script {
            Some(script) => {
                // Its settings hold for the script's steps.
                leaves.push(Leaf { step: Step { words: vec![":".to_owned()], ..step }, dir: dir.clone() });
                spell_out(&script, &dir, depth + 1, leaves)?;
            }
            None => leaves.push(Leaf { step, dir: dir.clone() }),
        }
    }
    Some(())
}

fn strip_wrappers(step: &mut Step) {
    while ["env", "exec", "timeout", "nice", "time", "command"].contains(&file_name(&step.words[0])) {
        let words: Vec<&str> = step.words.iter().map(String::as_str).collect();
        let after_exec = (words[0] == "exec" && words.len() > 1).then_some(1);
        let Some(start) = after_exec.or_else(|| shell::wrapped_command(&words)) else { return };
        step.settings.extend(step.words.drain(..start).filter(|word| word.contains('=')));
    }
}

/// The shell text that a step stands for, if it starts a script that can be looked up.
fn script_of(words: &[String], dir: &Path) -> Option<String> {
    let (program, args) = words.split_first()?;
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match (file_name(program), &args[..]) {
        ("make" | "gmake", _) => recipe(program, &args, dir),
        ("npm" | "pnpm" | "yarn" | "bun", _) => package_script(&args, dir),
        (shell, _) if SHELLS.contains(&shell) => {
            let (options, rest) = args.split_at(args.iter().position(|arg| !arg.starts_with('-'))?);
            if options.iter().any(|option| option.ends_with('c') && !option.starts_with("--")) {
                return Some(rest[0].to_owned());
            }
            let script = files::read_text(&dir.join(rest[0])).ok()?;
            Some(with_arguments(&script, &rest[1..]))
        }
        (name, _) if program.contains('/') && !BUILD_TOOLS.iter().any(|(tools, _)| tools.contains(&name)) => {
            let script = files::read_text(&dir.join(program)).ok()?;
            let interpreter = script.lines().next()?.strip_prefix("#!")?;
            let is_shell = interpreter.split_whitespace().any(|word| SHELLS.contains(&file_name(word)));
            is_shell.then(|| with_arguments(&script, &args))
        }
        _ => None,
    }
}

fn with_arguments(script: &str, args: &[&str]) -> String {
    script.replace("\"$@\"", &quoted(args))
}

fn quoted(args: &[&str]) -> String {
    args.iter().map(|arg| shell_word(arg)).collect::<Vec<_>>().join(" ")
}

/// Only make itself can say what it would run.
fn recipe(program: &str, args: &[&str], dir: &Path) -> Option<String> {
    if args.iter().any(|arg| arg.contains(UNKNOWN_PART)) {
        return None;
    }
    let dry_run = Process::new(program, dir).args(["--dry-run", "--no-print-directory"]).args(args);
    let output = dry_run.output().ok().filter(|output| output.succeeded())?;
    let text = String::from_utf8(output.stdout).ok()?;
    let is_remark = |line: &&str| line.starts_with("make: ");
    let lines: Vec<_> = text.lines().filter(|line| !is_remark(line)).collect();
    (lines.len() == 1 || !args.iter().any(|arg| goes_on(arg))).then(|| lines.join("\n"))
}

/// Whether this option lets make go on after a failure, so that its status may be any step's.
fn goes_on(arg: &str) -> bool {
    match arg.strip_prefix("--") {
        Some(name) => name == "keep-going" || name.starts_with("jobs"),
        None => arg.starts_with('-') && arg.contains(['k', 'j']),
    }
}

/// A script of package.json, between its `pre` and `post` scripts.
fn package_script(args: &[&str], dir: &Path) -> Option<String> {
    let (own, passed_on) = args.split_at(args.iter().position(|arg| *arg == "--").unwrap_or(args.len()));
    let is_harmless = |arg: &&str| {
        matches!(*arg, "-s" | "--silent" | "-q" | "--quiet" | "--offline") || arg.starts_with("--no-")
    };
    let own: Vec<&str> = own.iter().copied().filter(|arg| !is_harmless(arg)).collect();
    let name = match own[..] {
        ["t"] => "test",
        ["run" | "run-script", name] | [name] => name,
        _ => return None,
    };
    let manifest: Value = serde_json::from_str(&files::read_text(&dir.join("package.json")).ok()?).ok()?;
    let script = |prefix: &str| manifest["scripts"][format!("{prefix}{name}")].as_str();
    let passed_on = quoted(passed_on.get(1..).unwrap_or_default());
    Some(format!(
        "{}\n{} {passed_on}\n{}",
        script("pre").unwrap_or(""),
        script("")?,
        script("post").unwrap_or("")
    ))
}
