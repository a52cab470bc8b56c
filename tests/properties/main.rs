//! The fuzzer's checks, on a seeded sample of damaged inputs.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

#[path = "../support/mod.rs"]
mod support;

mod formats;
mod shell;

use std::fs;

use hookgate::sys::env::Env;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Project, source_path};

const PIECES: &str =
    "\" ' \\ \n \r\n \t : , - # * ` $ ( ) [ ] { } | é İ … \u{feff} \u{1b} \0 0 -1 4294967295 null";

fn texts_in(folder: &str) -> Vec<String> {
    let mut paths: Vec<_> =
        fs::read_dir(source_path(folder)).unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// One of `seeds`, with a few short stretches replaced.
fn damaged(seeds: Vec<String>) -> impl Strategy<Value = String> {
    let edit = (any::<Index>(), 0..4_usize, select(PIECES.split(' ').collect::<Vec<_>>()));
    (select(seeds), prop::collection::vec(edit, 0..4)).prop_map(|(mut text, edits)| {
        for (at, length, piece) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), piece);
        }
        text
    })
}

fn config() -> Config {
    Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn damaged_files_are_read() {
    for folder in ["testdata/seeds", "testdata/states", "testdata/payloads"] {
        proptest!(config(), |(text in damaged(texts_in(folder)))| formats::check(&text));
    }
}

#[test]
fn damaged_commands_are_read() {
    let (project, env) = (Project::new(), Env::read(&hookgate::claude::ClaudeCode));
    let seeds = include_str!("../shell/cases.txt").lines().map(|line| line.replace('⏎', "\n")).collect();
    proptest!(config(), |(command in damaged(seeds))| shell::check(&command, &project.dir, &env));
}
