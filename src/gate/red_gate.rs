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
use crate::base::digest::Digest;
use crate::base::words::some_of;
use crate::config::Check;
use crate::sys::file_info::FileInfo;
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
    let stamps_before = stamps(gate, &tests);
    runner.run(&checks_for(gate, &red), tree, &red)?;

    let mut by_products = Vec::new();
    if let Some(after) = runner.tree_afterwards() {
        tests = gate.tests_in(&after);
        let rewritten =
            stamps(gate, &tests).into_iter().filter(|(name, stamp)| stamps_before.get(name) != Some(stamp));
        by_products.extend(rewritten.map(|(name, _)| name).filter(|name| !is_formatted_test(name, &red)));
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

/// Stamps show a file that the suite wrote even if its content stayed the same.
fn stamps(gate: &Gate, tests: &Hashes) -> BTreeMap<String, Digest> {
    let stamp = |name: &String| Some((name.clone(), FileInfo::at(&gate.root.path.join(name)).ok()?.stamp()));
    tests.keys().filter_map(stamp).collect()
}

/// Test code that was there before the run is still a test, even if the command formats it.
fn is_formatted_test(name: &str, red: &Red) -> bool {
    test_source::is_code(name) && red.test_files.contains(name)
}

fn proof(commands: &[RedCommand], results: &[&CommandResult]) -> String {
    let tests: Vec<_> = commands.iter().flat_map(|command| &command.tests).map(RedTest::label).collect();
    if tests.is_empty() {
        let failed = results.iter().filter(|result| !result.succeeded()).map(|result| result.label());
        return format!("{} failed", some_of(failed, 2));
    }
    format!("{} failed", some_of(tests, 3))
}
