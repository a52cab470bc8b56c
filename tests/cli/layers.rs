//! What each folder of the source may use.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate::pipeline::definition::{BUILTIN, Pipeline};

use crate::support::source_path;

/// From the bottom. A folder may use only those before it.
const LAYERS: [&str; 22] = [
    "base", "sys", "formats", "secrets", "runners", "config", "git", "project", "shell", "tree", "duty",
    "gate", "pipeline", "ledger", "delivery", "driver", "rules", "hook", "claude", "lint", "doctor", "cli",
];

/// The ways to reach files, processes, the clock and the terminal: the standard library's, then this crate's.
const IO: &[&str] = &[
    "fs::",
    "std::io",
    "std::env",
    "std::process",
    "std::time",
    "print!",
    "println!",
    ".metadata(",
    ".symlink_metadata(",
    ".is_file(",
    ".is_dir(",
    ".exists()",
    ".canonicalize(",
    ".read_link(",
    ".read_dir(",
    "sys::env",
    "sys::files",
    "sys::file_info",
    "sys::process",
    "crate::git",
    "crate::driver",
    ".repo",
    "Root::at",
    "terminal::say",
    "terminal::warn",
    "paths::resolve(",
    "shell::analyse",
    "Journal",
    "ledger::log",
    "Run::load",
    "Runs::find",
    "discovery::named",
    "Halt::read",
    "Halt::describe",
    "Delivery",
    "Gate::new",
    "Classifier",
];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|ending| ending == "rs")).collect()
}

/// Each line of code in a layer, with the path of its file.
fn code_of(layer: &str) -> Vec<(PathBuf, String)> {
    let mut code = Vec::new();
    for path in files_in(&source_path("src").join(layer)) {
        let source = fs::read_to_string(&path).unwrap();
        let lines = source.lines().filter(|line| !line.trim_start().starts_with("//"));
        code.extend(lines.map(|line| (path.clone(), line.to_owned())));
    }
    code
}

/// Whether `line` has `text`, and not just the beginning of a longer name.
fn mentions(line: &str, text: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    line.match_indices(text)
        .any(|(at, _)| !(text.ends_with(is_in_name) && line[at + text.len()..].starts_with(is_in_name)))
}

#[track_caller]
fn assert_none_mentions<'a>(
    code: impl IntoIterator<Item = &'a (PathBuf, String)>,
    texts: &[impl AsRef<str>],
) {
    for (path, line) in code {
        let found = texts.iter().map(AsRef::as_ref).find(|text| mentions(line, text));
        assert_eq!(found, None, "{}: {line}", path.display());
    }
}

fn rules_without_their_tests() -> Vec<(PathBuf, String)> {
    let tests = source_path("src/rules/tests");
    code_of("rules").into_iter().filter(|(path, _)| !path.starts_with(&tests)).collect()
}

#[test]
fn the_source_is_its_layers_and_two_entry_points() {
    let entries = fs::read_dir(source_path("src")).unwrap();
    let mut found: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let mut expected = [&LAYERS[..], &["lib.rs", "main.rs"]].concat();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn a_layer_uses_only_those_below_it() {
    for (index, layer) in LAYERS.into_iter().enumerate() {
        let mut upwards: Vec<_> =
            LAYERS[index + 1..].iter().map(|higher| format!("crate::{higher}")).collect();
        // Either of these could hide the name of a layer.
        upwards.extend(["crate::{", "super::super"].map(str::to_owned));
        let code = code_of(layer);
        assert_none_mentions(&code, &upwards);
        let top = source_path("src").join(layer).join("mod.rs");
        assert_none_mentions(
            code.iter().filter(|(path, line)| *path == top && !line.starts_with(' ')),
            &["super::"],
        );
    }
}

#[test]
fn only_sys_makes_unix_calls() {
    for layer in LAYERS.into_iter().filter(|layer| *layer != "sys") {
        assert_none_mentions(&code_of(layer), &["rustix", "os::unix", "os::fd", "signal_hook"]);
    }
}

#[test]
fn no_layer_below_the_client_knows_its_variables_events_or_tools() {
    let names = [
        "\"CLAUDE_",
        "settings.json",
        "\"PreToolUse",
        "\"SubagentStop",
        "\"Bash\"",
        "\"Explore\"",
        "\"mcp__\"",
    ];
    for layer in LAYERS.into_iter().take_while(|layer| *layer != "claude") {
        assert_none_mentions(&code_of(layer), &names);
    }
}

#[test]
fn rules_do_no_io() {
    assert_none_mentions(&rules_without_their_tests(), IO);
}

#[test]
fn rules_test_no_phase_name() {
    let phases = BUILTIN.iter().flat_map(|name| Pipeline::builtin(name).unwrap().phases);
    let names: Vec<_> = phases.map(|phase| format!("\"{}\"", phase.id)).collect();
    // A rule may be named like a phase.
    assert_none_mentions(
        rules_without_their_tests().iter().filter(|(_, line)| !line.contains("RuleId(")),
        &names,
    );
}

#[test]
fn the_hook_path_names_no_rule() {
    let mut names: Vec<_> = hookgate::rules::all().map(|rule| format!("\"{}\"", rule.id)).collect();
    names.extend(["RULE", "rules::named", "rules::all"].map(str::to_owned));
    assert_none_mentions(&code_of("hook"), &names);
}
