//! The manual: its `console` blocks are run as a reader would type them, and its links are followed.

use std::fs;
use std::path::PathBuf;

use crate::support::{Project, Reply, source_path};

/// The day on which the manual's runs were started.
const DATE_SHOWN: &str = "20270102";
/// Stands for any text.
const GAP: char = '…';
/// Sets each command's output and status apart from the next.
const SEPARATOR: char = '\u{1e}';

struct Example<'a> {
    command: &'a str,
    output: String,
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let mut examples = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => examples.push(Example { command, output: String::new() }),
            None => examples.last_mut().unwrap().output += &format!("{line}\n"),
        }
    }
    examples
}

/// All that the commands print in one shell, each followed by its status.
fn transcript(examples: &[Example]) -> String {
    let mark = format!("status=$?; printf '{SEPARATOR}%s{SEPARATOR}' $status; (exit $status)");
    let script: String = examples.iter().map(|example| format!("{}\n{mark}\n", example.command)).collect();
    let project = Project::new();
    project.git(&["switch", "--quiet", "main"]);
    if script.contains("testdata/") {
        std::os::unix::fs::symlink(source_path("testdata"), project.path("testdata")).unwrap();
    }
    let mut shell = project.program("sh");
    shell.env_remove("CLAUDE_PROJECT_DIR").args(["-c", &format!("exec 2>&1\n{script}")]);
    let today = project.now()[.."2027-01-02".len()].replace('-', "");
    Reply::from(shell.output().unwrap()).stdout.replace(&today, DATE_SHOWN)
}

fn fits(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once(GAP) else { return shown == printed };
    printed
        .strip_prefix(start)
        .is_some_and(|printed| printed.char_indices().any(|(at, _)| fits(rest, &printed[at..])))
}

#[track_caller]
fn assert_true_to_life(page: &str) {
    let text = fs::read_to_string(source_path(page)).unwrap();
    let examples = examples(&text);
    assert!(!examples.is_empty(), "{page} has no commands");
    let transcript = transcript(&examples);
    let mut parts = transcript.split(SEPARATOR);
    for (index, Example { command, output }) in examples.iter().enumerate() {
        let (printed, status) = (parts.next().unwrap(), parts.next().unwrap());
        assert!(fits(output, printed), "{page}: `{command}` is shown with\n{output}\nbut printed\n{printed}");
        let is_status_shown = examples.get(index + 1).is_some_and(|next| next.command == "echo $?");
        assert!(status == "0" || is_status_shown, "{page}: `{command}` exited with {status}");
    }
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    assert_true_to_life("README.md");
}

#[test]
fn the_guides_show_what_their_commands_print() {
    for guide in ["setup", "delivery", "gates", "rules", "claude-forge", "pipelines", "blind-spots"] {
        assert_true_to_life(&format!("docs/{guide}.md"));
    }
}

/// Lint tries each rule's own examples.
#[test]
fn the_recipes_do_what_their_examples_say() {
    let page = fs::read_to_string(source_path("docs/rules.md")).unwrap();
    let recipes =
        Vec::from_iter(page.split("```toml\n").skip(1).map(|rest| rest.split_once("```").unwrap().0));
    assert_eq!(recipes.len(), 10);
    let project = Project::new();
    project.add_remote();
    ["src/app.ts", "db/migrations/001.sql"].iter().for_each(|file| project.write(file, "a\n"));
    project.git(&["add", "."]);
    for recipe in recipes {
        assert_eq!(recipe.contains("[[rule]]"), recipe.contains("blocks = "), "{recipe}");
        project.write(".claude/hookgate.toml", recipe);
        project.hookgate(&["lint", "--strict"]).assert_status(0).assert_stderr("No findings");
    }
}

#[test]
fn a_gap_excuses_only_its_own_place() {
    assert!(fits("a\n…\nd …/e\n", "a\nb\nc\nd /tmp/e\n"));
    for printed in ["x\nb\nd /e\n", "a\nb\nd /e\nmore\n", "a\nb\n"] {
        assert!(!fits("a\n…\nd …/e\n", printed), "{printed:?}");
    }
}

fn pages() -> impl Iterator<Item = PathBuf> {
    fs::read_dir(source_path("docs")).unwrap().map(|entry| entry.unwrap().path())
}

/// The name by which a link reaches a heading.
fn anchor(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    title.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages().chain([source_path("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading = |line: &str| line.starts_with('#') && anchor(line) == section;
            let is_there = |text: String| section.is_empty() || text.lines().any(is_heading);
            if !fs::read_to_string(target).is_ok_and(is_there) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
