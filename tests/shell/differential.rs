//! Generated commands are executed in a scratch repository, and what happened is compared with the
//! predicted effects. No name in the grammar is absolute or has `..`, so none leaves the project.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hookgate::shell::{Effect, Write, WriteKind};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::effects;
use crate::support::Project;

const SETUP: &str = "mkdir -p d/d; for f in a b 'c c' d/a d/d/b; do echo one > \"$f\"; done; ln -s d link
    git add .; git commit -qm Files; git branch side; echo two >> b; cp -Rp . ../saved";

/// `@` stands for a name.
const NAMES: [&str; 16] = [
    "a",
    "b",
    "new",
    "'c c'",
    r"c\ c",
    "d",
    "d/",
    "d/a",
    "./d/new",
    "link/a",
    "link",
    "d/*",
    "[ab]",
    "{a,new}",
    "\"${v:-b}\"",
    "\"$(echo d)\"/a",
];
const READING: [&str; 14] = [
    "cat @",
    "ls @ 2>/dev/null",
    "test -f @",
    "grep -q one @",
    "echo 'rm a > b' @",
    "sed -n 1p @",
    "find @ -name a",
    "git status --short",
    "git log -1 main -- @ >&2",
    "git commit --dry-run",
    "true",
    "false",
    "cd d",
    "v=a",
];
const CHANGING: [&str; 28] = [
    "echo x > @",
    "echo x >> @",
    "ls 2> @",
    "echo x | tee @",
    "touch @",
    "rm @",
    "rm -rf @",
    "rmdir @",
    "mkdir -p @",
    "cp @ @",
    "cp -R @ @",
    "mv @ @",
    "ln -s a @",
    "chmod +x @",
    "sed -i.old s/one/two/ @",
    "sort -o @ a",
    "find @ -name a -delete",
    "find @ -type f -exec touch {} +",
    "echo @ | xargs rm -f",
    "git commit -q --allow-empty -m x",
    "git checkout -q side",
    "git checkout -qf main",
    "git switch -qc topic",
    "git checkout -q -- @",
    "git restore @",
    "git rm -qrf @",
    "git stash -q",
    "git clean -fdq",
];
/// `<1>` and `<2>` stand for commands, and `<q>` for the first one as a quoted word.
const COMPOUNDS: [&str; 20] = [
    "<1>; <2>",
    "<1>\n<2>",
    "<1> && <2>",
    "<1> || <2>",
    "{ <1>; } >/dev/null; <2>",
    "( <1> ); <2>",
    ": \"$( <1> )\"; <2>",
    "{ <1>; } | cat; <2>",
    "if <1>; then <2>; fi",
    "if <1>; then :; else <2>; fi",
    "for v in a new; do <1>; done; <2>",
    "echo new | while read -r v; do <1>; done; <2>",
    "case $v in a) <1>;; *) <2>;; esac",
    "{ f() ( <1> ); f; }; <2>",
    "( cd d && { <1>; } ); <2>",
    "v=new; <1>",
    "eval <q>; <2>",
    "bash -c <q>; <2>",
    "env v=new bash -ec <q>",
    "echo <q> | command bash",
];

fn commands(simple: Vec<&'static str>) -> impl Strategy<Value = String> {
    let name = || select(&NAMES[..]);
    let simple = (select(simple), name(), name())
        .prop_map(|(form, first, second)| form.replacen('@', first, 1).replace('@', second));
    simple.prop_recursive(3, 8, 2, |part| {
        (select(&COMPOUNDS[..]), part.clone(), part).prop_map(|(form, first, second)| {
            let quoted = format!("'{}'", first.replace('\'', r"'\''"));
            form.replace("<1>", &first).replace("<2>", &second).replace("<q>", &quoted)
        })
    })
}

/// Each path's mode, and a file's time and size.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, (u32, i64, u64)> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let about = path.symlink_metadata().unwrap();
        if !about.is_dir() {
            found.insert(path, (about.mode(), about.mtime_nsec(), about.len()));
        } else if !path.ends_with(".git") {
            found.extend(snapshot(&path));
            found.insert(path, (about.mode(), 0, 0));
        }
    }
    found
}

/// Git also makes and removes the folders around the files that it is asked about.
fn covers(write: &Write, path: &Path) -> bool {
    write.path.starts_with(path) || (write.kind != WriteKind::File && path.starts_with(&write.path))
}

/// Executes `command` in a fresh copy of the project, and lists what it did that was not predicted.
fn surprises(command: &str, project: &Project) -> Vec<String> {
    project.sh("find . -mindepth 1 -delete; cp -Rp ../saved/. .; git update-index -q --refresh || true");
    let predicted = effects(command, project);
    let (before, earlier_moves) = (snapshot(&project.dir), project.read(".git/logs/HEAD").len());
    project.program("bash").args(["-c", command]).output().unwrap();
    // The grammar has nothing that the analysis cannot follow, so giving up is a fault too.
    if let Some(Effect::Unknown(why)) = predicted.iter().find(|effect| matches!(effect, Effect::Unknown(_))) {
        return vec![format!("unknown: {why}")];
    }
    let after = snapshot(&project.dir);
    let changed = before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path));
    let writes = changed.filter(|path| {
        !predicted.iter().any(|effect| matches!(effect, Effect::Write(write) if covers(write, path)))
    });
    let log = project.read(".git/logs/HEAD");
    let moves = log[earlier_moves..].lines().filter_map(|line| Some(line.split_once('\t')?.1));
    let moves = moves.filter(|entry| !entry.starts_with("reset:")).filter(|entry| {
        !predicted.iter().any(|effect| match effect {
            Effect::Commit { .. } => entry.starts_with("commit:"),
            Effect::Switch { branch, .. } => entry.ends_with(&format!(" to {branch}")),
            _ => false,
        })
    });
    writes.map(|path| path.display().to_string()).chain(moves.map(str::to_owned)).collect()
}

fn project() -> Project {
    let project = Project::new();
    project.sh(SETUP);
    project
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.
fn config() -> Config {
    let config = Config { failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    if config.rng_seed == RngSeed::Random { Config { rng_seed: RngSeed::Fixed(1), ..config } } else { config }
}

#[test]
fn whatever_happens_was_predicted() {
    let project = project();
    proptest!(config(), |(command in commands([&READING[..], &CHANGING[..]].concat()))| {
        prop_assert_eq!(surprises(&command, &project), [""; 0]);
    });
}

#[test]
fn nothing_is_predicted_for_harmless_parts() {
    let project = project();
    proptest!(config(), |(command in commands(READING.to_vec()))| {
        prop_assert_eq!(effects(&command, &project), []);
    });
}
