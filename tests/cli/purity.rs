//! What the source of the rules may not contain.

use std::fs;

use hookgate::pipeline::definition::{BUILTIN, Pipeline};

use crate::support::source_path;

/// The ways to reach files, processes, the clock and the terminal: the standard library's, then this crate's.
const IO: &str = "fs:: std::io std::env std::process std::time rustix print! println! .exists( .metadata( \
    .symlink_metadata( .is_file( .is_dir( .canonicalize( .read_link( .read_dir( \
    crate::env crate::files crate::git crate::hook crate::process terminal::say terminal::warn \
    paths::resolve( shell::effects Journal ledger::log Run::load Runs::find discovery::named Halt::read";

#[track_caller]
fn assert_no_rule_contains(text: &str) {
    for entry in fs::read_dir(source_path("src/rules")).unwrap() {
        let path = entry.unwrap().path();
        let source = fs::read_to_string(&path).unwrap();
        // A rule may be named like a phase.
        let mut code = source.lines().filter(|line| !line.starts_with("    name: "));
        assert!(!code.any(|line| line.contains(text)), "{} contains {text}", path.display());
    }
}

#[test]
fn rules_do_no_io() {
    IO.split_whitespace().for_each(assert_no_rule_contains);
}

#[test]
fn rules_test_no_phase_name() {
    for phase in BUILTIN.iter().flat_map(|name| Pipeline::builtin(name).unwrap().phases) {
        assert_no_rule_contains(&format!("\"{}\"", phase.id));
    }
}
