//! What zsh makes of a command's words, and where bash differs.

use std::io::{self, Write};

use hookgate::shell::Effect;

use crate::analyse;
use crate::support::Project;

/// A shell, its code, and the arguments that `:` gets in the end.
const CASES: [(&str, &str, &str); 19] = [
    ("zsh", ": src/**/*.txt", "src/a.txt,src/b/c/d.txt,src/b/e.txt"),
    ("bash", ": src/**/*.txt", "src/b/e.txt"),
    ("zsh", ": src/*(.)", "src/a.txt,src/f.md"),
    ("zsh", ": src/*(/)", "src/b"),
    ("zsh", ": src/*(^.)", "src/b"),
    ("zsh", ": src/**/*.txt(.D)", "src/.h/g.txt,src/a.txt,src/b/c/d.txt,src/b/e.txt"),
    ("zsh", ": x src/*.rs(N)", "x"),
    ("zsh", ": src/*.(md|txt)", "src/a.txt,src/f.md"),
    ("zsh", "for f in src/*.md(N); do : $f; done", "src/f.md"),
    ("zsh", "for f (src/*.md) : $f", "src/f.md"),
    ("zsh", "a=(src/*.md(.)); : $a", "src/f.md"),
    ("zsh", ": $(echo src/*.md(.) x)", "src/f.md,x"),
    ("zsh", "a=\"x y\"; e=; : $a $e", "x y"),
    ("bash", "a=\"x y\"; : $a", "x,y"),
    ("zsh", "a=\"x y\"; : ${=a}", "x,y"),
    ("zsh", "setopt sh_word_split; a=\"x y\"; : $a", "x,y"),
    ("zsh", "a=\"src/*\"; : $a", "src/*"),
    ("zsh", "a=(x y); : $a \"$a\" ${a[1]}", "x,x,x y,y"),
    ("bash", "shopt -s nullglob; : x src/*.rs", "x"),
];

fn project() -> Project {
    let project = Project::without_git();
    for file in ["src/a.txt", "src/b/c/d.txt", "src/b/e.txt", "src/f.md", "src/.h/g.txt"] {
        project.write(file, "");
    }
    project
}

fn sorted<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut words: Vec<_> = words.collect();
    words.sort_unstable();
    words.join(",")
}

fn last_arguments(command: &str, project: &Project) -> String {
    let analysis = analyse(command, project);
    assert!(!analysis.effects().any(|effect| matches!(effect, Effect::Unknown(_))), "{command}");
    sorted(analysis.commands().last().unwrap().spelling())
}

#[test]
fn words_expand_by_the_rules_of_their_shell() {
    let project = project();
    for (shell, code, expected) in CASES {
        assert_eq!(last_arguments(&format!("{shell} -c '{code}'"), &project), expected, "{shell}: {code}");
    }
}

#[test]
fn the_real_shells_agree() {
    let project = project();
    for (shell, code, expected) in CASES {
        let printing = code.replace(": ", "printf '%s\\n' ");
        let Ok(output) = project.program(shell).args(["-c", &printing]).output() else {
            writeln!(io::stderr(), "{shell} is missing, so `{code}` is not executed").ok();
            continue;
        };
        assert_eq!(sorted(String::from_utf8_lossy(&output.stdout).lines()), expected, "{shell}: {code}");
    }
}

#[test]
fn a_script_has_the_rules_of_its_first_line() {
    let project = project();
    project.write("z", "#!/usr/bin/env zsh\n: **/d.txt\n");
    project.write("s", "#!/bin/sh\n: **/d.txt\n");
    assert_eq!(last_arguments("./z", &project), "src/b/c/d.txt");
    assert_eq!(last_arguments("zsh -c ./s", &project), "**/d.txt");
    assert_eq!(last_arguments("bash -c 'shopt -s globstar; : **/d.txt'", &project), "src/b/c/d.txt");
}
