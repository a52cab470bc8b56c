//! Which secrets the commands in `reads.txt` read, and whether the real programs agree.

use std::io::{self, Write};
use std::path::PathBuf;

use hookgate::shell::{self, Analysis, Extent, Search, SearchTool};
use hookgate::sys::env::Env;
use hookgate::sys::paths;

use crate::support::Project;

const SECRETS: [&str; 4] = [".env", "api/.env", "certs/dev/client.pem", "certs/server.pem"];

/// Each secret holds a mark with its own name. Only `certs/server.pem` is tracked.
const SCRIPT: &str = r#"
put() { mkdir -p "$(dirname "$1")"; printf '%b' "$2" > "$1"; }
put .gitignore '.env\ncerts/dev/\n'
put .env 'API_KEY=<.env>\n'
put .env.example 'API_KEY=\n'
put api/.env 'PAYMENT_TOKEN=<api/.env>\n'
put api/server.js 'process.env.PAYMENT_TOKEN // TODO\n'
put certs/server.pem 'SERVER KEY (a+b) <certs/server.pem>\n'
put certs/dev/client.pem 'CLIENT KEY <certs/dev/client.pem>\n'
put show.sh '#!/bin/sh\necho "$1"\n'; chmod +x show.sh
mkdir config; ln -s ../.env config/current
git add -A; git commit -qm Secrets
put README.md 'Copy .env.example to .env\n'; git commit -qam Explain
"#;

fn project() -> Project {
    let project = Project::new();
    project.sh(SCRIPT);
    project
}

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("reads.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.rsplit_once(" => ").unwrap())
}

fn analyse(command: &str, project: &Project) -> Analysis {
    let env = Env { home: Some(project.home.clone()), ..Env::read(&hookgate::claude::ClaudeCode) };
    shell::analyse_with_reads(command, &project.dir, &env)
}

fn listed(files: &[PathBuf], project: &Project) -> String {
    let mut names: Vec<_> = files.iter().map(|file| paths::shown(file, &project.dir)).collect();
    names.sort();
    names.dedup();
    if names.is_empty() { "nothing".to_owned() } else { names.join(", ") }
}

fn secrets_read(analysis: &Analysis, project: &Project) -> String {
    let mut found = Vec::new();
    for (_, read) in analysis.reads() {
        let secrets = SECRETS.iter().map(|name| project.path(name));
        let below: Vec<_> = secrets.filter(|file| file.starts_with(&read.path)).collect();
        found.extend(match &read.extent {
            Extent::Whole | Extent::Stored => below,
            Extent::Searched(search) => search.picks(&read.path, below),
        });
    }
    listed(&found, project)
}

#[test]
fn commands_read_the_listed_secrets() {
    let project = project();
    let mut wrong = Vec::new();
    for (command, expected) in cases() {
        let command = command.trim_start_matches("$ ");
        let found = secrets_read(&analyse(command, &project), &project);
        if found != expected {
            wrong.push(format!("{command} => {expected}, but found {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_real_programs_print_the_listed_secrets() {
    let project = project();
    let is_missing = |program: &&str| project.sh(&format!("command -v {program} || true")).is_empty();
    let missing: Vec<_> = ["jq", "rg", "zip", "zsh"].into_iter().filter(is_missing).collect();
    for program in &missing {
        writeln!(io::stderr(), "{program} is missing, so its cases are not executed").ok();
    }
    let mut wrong = Vec::new();
    for (command, expected) in cases() {
        let Some(command) = command.strip_prefix("$ ") else { continue };
        if command.split(' ').any(|word| missing.contains(&word)) {
            continue;
        }
        let output = project.program("bash").args(["-c", command]).output().unwrap();
        let output = String::from_utf8_lossy(&output.stdout);
        let printed = SECRETS.iter().filter(|name| output.contains(&format!("<{name}>")));
        let found = listed(&printed.map(|name| project.path(name)).collect::<Vec<_>>(), &project);
        if found != expected {
            wrong.push(format!("{command} => {expected}, but it printed {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn following_reads_changes_no_effect_and_no_command() {
    let project = project();
    for (command, _) in cases() {
        let command = command.trim_start_matches("$ ");
        let with_reads = analyse(command, &project);
        let plain = crate::analyse(command, &project);
        assert!(plain.effects().eq(with_reads.effects()), "{command}");
        assert!(plain.commands().eq(with_reads.commands()), "{command}");
        assert_eq!(plain.reads().count(), 0, "{command}");
    }
}

#[test]
fn a_read_names_its_command_and_its_link() {
    let project = project();
    let analysis = analyse("ls; wc -l < config/current", &project);
    let (command, read) = analysis.reads().next().unwrap();
    assert_eq!(command.unwrap().program, "wc");
    assert_eq!(read.path, project.path(".env"));
    assert_eq!(read.link, Some(project.path("config/current")));
}

#[test]
fn the_search_tool_skips_ignored_files_unless_its_glob_asks_for_them() {
    let project = project();
    for (pattern, glob, expected) in [
        ("KEY", None, "certs/server.pem"),
        ("TODO", None, "nothing"),
        ("KEY", Some("*.{js,ts}"), "nothing"),
        ("KEY", Some("*.js,certs/*.pem"), "certs/server.pem"),
        ("KEY", Some("!*.pem"), "nothing"),
        ("KEY", Some(".env"), ".env"),
    ] {
        let tool =
            SearchTool { pattern: pattern.into(), glob: glob.map(Into::into), ..SearchTool::default() };
        let picked =
            Search::of_tool(&tool).picks(&project.dir, SECRETS.map(|name| project.path(name)).into());
        assert_eq!(listed(&picked, &project), expected, "{tool:?}");
    }
}
