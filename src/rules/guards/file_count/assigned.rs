//! Which files a spawn assigns to its agent: the paths in its prompt, and those of its task.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::pipeline::run::{Run, STATE_FILE};
use crate::pipeline::tasks::{Task, TaskId};
use crate::rules::Facts;
use crate::rules::event::Spawn;
use crate::sys::paths;

/// Without a folder before it, only one of these endings tells a file from `self.value` or `example.com`.
const EXTENSIONS: &[&str] = &[
    "rs", "py", "pyi", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "go", "java", "kt", "kts", "scala",
    "swift", "c", "h", "cc", "cpp", "cxx", "hpp", "cs", "fs", "rb", "php", "ex", "exs", "erl", "hs", "ml",
    "clj", "lua", "dart", "zig", "jl", "r", "m", "mm", "pl", "sh", "bash", "zsh", "ps1", "sql", "proto",
    "graphql", "tf", "html", "css", "scss", "less", "vue", "svelte", "astro", "md", "mdx", "rst", "txt",
    "json", "jsonc", "yaml", "yml", "toml", "ini", "cfg", "conf", "xml", "csv", "lock", "gradle", "ipynb",
    "svg",
];
const WITHOUT_EXTENSION: &[&str] =
    &["Makefile", "Dockerfile", "Gemfile", "Rakefile", "Justfile", "go.mod", "go.sum", ".gitignore", ".env"];
const NAMED_LIKE_FILES: &[&str] = &[
    "node.js",
    "next.js",
    "vue.js",
    "react.js",
    "express.js",
    "nuxt.js",
    "nest.js",
    "three.js",
    "d3.js",
    "chart.js",
];
/// A stack trace names files in these, which are nobody's to edit.
const DEPENDENCY_FOLDERS: [&str; 5] = ["node_modules", "site-packages", "dist-packages", ".rustup", "rustc"];

pub fn of(spawn: &Spawn, run: Option<&Run>, facts: &Facts) -> BTreeSet<PathBuf> {
    let root = &facts.project.root.path;
    let of_task = run.and_then(|run| task_of(spawn, run)).into_iter().flat_map(|task| &task.files);
    let files = once_each(mentioned(&spawn.prompt).chain(of_task.map(String::as_str)).collect());
    let is_artifact = |file: &&str| {
        run.is_some_and(|run| *file == STATE_FILE || run.pipeline.producer_of(file).is_some())
            || file.contains("{workspace}")
    };
    let specs = root.join(&facts.config().specs_dir);
    let files = files.filter(|file| !is_artifact(file));
    let files = files.map(|file| paths::resolve_from(root, Path::new(file), &|_| None));
    let in_workspace = |file: &PathBuf| run.is_some_and(|run| file.starts_with(&run.workspace));
    files.filter(|file| !file.starts_with(&specs) && !in_workspace(file)).collect()
}

/// The first unpassed task that the spawn names or, for the phase's own agent, the only one that is due.
pub fn task_of<'a>(spawn: &Spawn, run: &'a Run) -> Option<&'a Task> {
    let phase = run.phase().filter(|phase| phase.tasks.is_some())?;
    let tasks = &run.state.tasks;
    let named = task_numbers(&spawn.description).chain(task_numbers(&spawn.prompt));
    let mut named =
        named.filter_map(|id| tasks.get(id)).filter(|task| phase.reviews || !task.is_implemented());
    named.next().or_else(|| {
        let is_own_agent = phase.agent.as_ref().is_some_and(|agent| spawn.agent_type.ends_with(agent));
        let (_, first) = tasks.ready().next()?;
        (is_own_agent && tasks.ready_in_parallel().nth(1).is_none()).then_some(first)
    })
}

/// The numbers in `Task 3`, `task #3` and `impl-3.md`.
fn task_numbers(text: &str) -> impl Iterator<Item = TaskId> {
    let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_label = |word: &str| word.eq_ignore_ascii_case("task") || word == "impl";
    words()
        .zip(words().skip(1))
        .filter(move |(label, _)| is_label(label))
        .filter_map(|(_, n)| n.parse().ok().map(TaskId))
}

fn mentioned(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| c.is_whitespace() || "\"'`<>|,;“”‘’、，。；：（）「」".contains(c));
    // Brackets belong to a route's name in `app/(shop)/[id]/page.tsx`, but not in a Markdown link.
    let pieces = pieces.flat_map(|piece| piece.split("](")).filter(|piece| !piece.contains("://"));
    let is_dependency = |file: &str| file.split('/').any(|folder| DEPENDENCY_FOLDERS.contains(&folder));
    pieces.map(bare).filter(move |word| is_file(word) && !is_dependency(word))
}

/// Drops a file's other spellings: its name without its folder, and the two sides of a diff.
fn once_each(spellings: BTreeSet<&str>) -> impl Iterator<Item = &str> {
    let side =
        |prefix: &str| spellings.iter().filter_map(|path| path.strip_prefix(prefix)).collect::<BTreeSet<_>>();
    let in_diff: BTreeSet<&str> = side("a/").intersection(&side("b/")).copied().collect();
    let unprefixed = |path| {
        str::split_once(path, '/').filter(|(side, rest)| ["a", "b"].contains(side) && in_diff.contains(rest))
    };
    let paths: Vec<_> =
        spellings.iter().map(|&path| unprefixed(path).map_or(path, |(_, rest)| rest)).collect();
    let names: BTreeSet<_> = paths.iter().filter_map(|path| Some(path.rsplit_once('/')?.1)).collect();
    paths.into_iter().filter(move |path| !names.contains(path))
}

/// Drops emphasis, brackets and punctuation around a word, and a line number or anchor after it.
fn bare(piece: &str) -> &str {
    let word = piece.trim_start_matches(['(', '[', '*', '@']);
    let word = word.split([':', '#']).find(|part| part.contains(['.', '/'])).unwrap_or(word);
    word.trim_end_matches([')', ']', '*', '.', ':', '!', '?'])
}

fn is_file(word: &str) -> bool {
    let listed = |list: &[&str], word: &str| list.iter().any(|item| item.eq_ignore_ascii_case(word));
    let (folder, name) = word.rsplit_once('/').unwrap_or(("", word));
    let Some((stem, extension)) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()) else {
        return name.starts_with(|c: char| c.is_uppercase() || c == '.') && listed(WITHOUT_EXTENSION, name);
    };
    let first = folder.split('/').next().unwrap_or_default();
    let is_address = [".com", ".org", ".net", ".io", ".dev"].iter().any(|domain| first.ends_with(domain));
    if is_address || word.contains('*') || stem.ends_with(')') || (folder.is_empty() && word.contains('@')) {
        return false;
    }
    let is_ending = extension.len() <= 10
        && extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && extension.chars().all(|c| c.is_ascii_alphanumeric())
        && extension != "x";
    let is_abbreviation = stem.len() == 1 && extension.len() == 1 && !matches!(extension, "c" | "h");
    match folder {
        _ if listed(NAMED_LIKE_FILES, name) && name.starts_with(char::is_uppercase) => false,
        "" => (listed(EXTENSIONS, extension) && !is_abbreviation) || listed(WITHOUT_EXTENSION, name),
        _ => is_ending,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_files_are_picked_out_of_a_prompt() {
        for (prompt, expected) in [
            ("Edit `src/a.rs:12`, (lib.rs) and **docs/b.md**.", &["src/a.rs", "lib.rs", "docs/b.md"][..]),
            ("See [the guide](docs/guide.md#top) and the Makefile.", &["docs/guide.md", "Makefile"]),
            ("file:app/(shop)/[id]/page.tsx", &["app/(shop)/[id]/page.tsx"]),
            ("https://example.com/a/b.html or github.com/o/r/blob/main/x.rs", &[]),
            ("Use v1.2.3, release/2.x, Node.js, e.g. self.value and/or res.json() at 5 p.m.", &[]),
            ("src/a.rs、src/b.rs。", &["src/a.rs", "src/b.rs"]),
            ("at run (node_modules/jest/run.js:1:2)", &[]),
            ("Mail a@example.md about src/*.rs and src/", &[]),
        ] {
            assert_eq!(super::mentioned(prompt).collect::<Vec<_>>(), expected, "{prompt}");
        }
    }

    #[test]
    fn a_file_that_is_spelt_in_two_ways_counts_once() {
        for (prompt, expected) in [
            ("[x.rs](src/x.rs), then y.rs", &["src/x.rs", "y.rs"][..]),
            ("--- a/src/x.rs\n+++ b/src/x.rs", &["src/x.rs"]),
            ("a/x.rs, b/y.rs and c/x.rs", &["a/x.rs", "b/y.rs", "c/x.rs"]),
        ] {
            let mut files: Vec<_> = super::once_each(super::mentioned(prompt).collect()).collect();
            files.dedup();
            assert_eq!(files, expected, "{prompt}");
        }
    }
}
