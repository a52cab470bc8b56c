//! `make function-order`: writes the linker script that keeps the functions of usual calls together.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::bytes::Regex;

use crate::timing::Bench;
use crate::{Entry, commands, hooks};

/// The commands that an agent or CI waits for. The others are typed by a person.
const COMMANDS: [&str; 4] = ["next", "report", "status", "lint: one project"];
/// The entry point, and what the compiler takes for unlikely but every call does, such as growing a list.
const RUNTIME: &str = ".text.main .text.unlikely._R* .text.unlikely._ZN5alloc* .text.unlikely._ZN9hashbrown*";

pub fn linker_script(bench: &Bench) -> String {
    let is_frequent = |(name, _): &&Entry| COMMANDS.contains(name);
    let cases: Vec<_> = hooks::USUAL.iter().chain(commands::CASES.iter().filter(is_frequent)).collect();
    let by_case: Vec<_> = cases.iter().map(|case| functions_run(bench, case)).collect();
    // Functions that the same cases run form a group, and those that the first cases run come first.
    let mut groups = BTreeMap::<Vec<bool>, String>::new();
    for function in by_case.iter().flatten().collect::<BTreeSet<_>>() {
        let unused_by = by_case.iter().map(|functions| !functions.contains(function)).collect();
        groups.entry(unused_by).or_default().push_str(&format!("\n    .text.{function}*"));
    }
    let rules: String = groups.values().map(|sections| format!("  *({sections}\n  )\n")).collect();
    format!(
        "/* Written by `make function-order`. A name that no longer exists matches nothing. */\n\
         SECTIONS {{ .text.usual : {{\n  *({RUNTIME})\n{rules}}} }} INSERT BEFORE .text;\n"
    )
}

/// The symbols of the Rust functions that a case runs, less the hashes that differ between builds.
fn functions_run(bench: &Bench, (_, set_up): &Entry) -> BTreeSet<String> {
    let case = set_up();
    let profile = case.project.root.join("profile");
    let output = format!("--callgrind-out-file={}", profile.display());
    bench
        .run_under(
            &case,
            &["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no", &output],
        )
        .unwrap();
    let symbol = Regex::new(r"(?-u)\nfn=(?:(_ZN[!-~]+17h)[0-9a-f]{16}E|(_R[0-9A-Za-z_]+))").unwrap();
    let crate_hash = Regex::new("(?-u)Cs[0-9A-Za-z]+_").unwrap();
    let profile = fs::read(profile).unwrap();
    let symbols = symbol.captures_iter(&profile).map(|found| found.extract::<1>().1[0]);
    symbols
        .map(|symbol| String::from_utf8_lossy(&crate_hash.replace_all(symbol, b"Cs*")).into_owned())
        .collect()
}
