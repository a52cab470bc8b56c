//! Proving red, and freezing the tests that proved it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::frozen::Hashes;
use super::outcome::{Fault, Verdict};
use super::red::Red;
use super::red_tests::{RedCommand, RedTest};
use super::result::CommandResult;
use super::runner::Runner;
use super::{Gate, roles, test_source, written};
use crate::base::words::some_of;
use crate::config::Check;
use crate::sys::file_info::FileInfo;
use crate::sys::files;
use crate::tree::Tree;

pub fn prove(gate: &Gate, tree: &Tree, runner: &mut Runner) -> Result<Verdict> {
    let no_test_changed = || Ok(Err(Fault::NoTestChanged(gate.config.gate.tests())));
    let mut tests = gate.tests_in(tree);
    let record = gate.frozen_tests()?;
    let written = written::files(&gate.root, &tests, record.as_ref().zip(gate.workspace))?;
    if written.is_empty() {
        return no_test_changed();
    }
    let mut red = Red { written, test_files: tests.keys().cloned().collect() };
    let times_before = write_times(gate, &tests);
    runner.run(&checks_for(gate, &red), tree, &red)?;

    let mut by_products = Vec::new();
    if let Some(after) = runner.tree_afterwards() {
        let tests_before = std::mem::replace(&mut tests, gate.tests_in(&after));
        let times = write_times(gate, &tests);
        let is_rewritten = |name: &&String| {
            tests_before.get(*name) != tests.get(*name) || times_before.get(*name) != times.get(*name)
        };
        // A file with tests that was there before the run is still a test, even if the command formats it.
        let is_test = |name: &String| tests_before.contains_key(name) && holds_tests(gate, name);
        by_products.extend(tests.keys().filter(is_rewritten).filter(|name| !is_test(name)).cloned());
    }
    red.written.retain(|file| !by_products.contains(&file.name));
    let verdict = red.judge(&runner.results());
    if verdict.is_err() {
        // Nobody has asked whether they would do for green.
        runner.distrust_fresh_results();
    }
    let workspace = gate.workspace.filter(|_| gate.freezes);
    let is_marked = record.is_some();
    let mut record = record.unwrap_or_default();
    record.add_by_products(by_products);
    if let Some(workspace) = workspace.filter(|_| is_marked) {
        record.write(workspace)?;
    }
    if red.written.is_empty() {
        return no_test_changed();
    }
    let commands = match verdict {
        Ok(commands) => commands,
        Err(findings) => return Ok(Err(Fault::Commands(findings))),
    };
    let proof = proof(&commands, &runner.results());
    if let Some(workspace) = workspace {
        let written: Vec<_> = red.written.into_iter().map(|file| file.name).collect();
        record.freeze(tests, &written, commands, &gate.root.path, workspace)?;
    }
    Ok(Ok(proof))
}

/// Those that depend on a written test, less those that only lint. If that leaves none, nothing is left out.
fn checks_for(gate: &Gate, red: &Red) -> Vec<Check> {
    let concerns = |check: &Check| red.written.iter().any(|file| check.depends_on(file.name.as_bytes()));
    let runs_tests = |check: &Check| !check.run.iter().all(|command| roles::only_does_chores(command));
    let mut checks = gate.config.gate.red_checks();
    for is_wanted in [&runs_tests as &dyn Fn(&Check) -> bool, &concerns] {
        if checks.iter().any(is_wanted) {
            checks.retain(is_wanted);
        }
    }
    checks
}

/// They show a file that the suite wrote, even if its content stayed the same.
fn write_times(gate: &Gate, tests: &Hashes) -> BTreeMap<String, (i64, i64)> {
    let time = |name: &String| Some((name.clone(), FileInfo::at(&gate.root.path.join(name)).ok()?.modified));
    tests.keys().filter_map(time).collect()
}

fn holds_tests(gate: &Gate, name: &str) -> bool {
    let source = || files::read_text(&gate.root.path.join(name));
    test_source::is_code(name) && source().is_ok_and(|source| test_source::has_tests(name, &source))
}

fn proof(commands: &[RedCommand], results: &[&CommandResult]) -> String {
    let tests: Vec<_> = commands.iter().flat_map(|command| &command.tests).map(RedTest::label).collect();
    if tests.is_empty() {
        let failed = results.iter().filter(|result| !result.succeeded()).map(|result| result.label());
        return format!("{} failed", some_of(failed, 2));
    }
    format!("{} failed", some_of(tests, 3))
}
