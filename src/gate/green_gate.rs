//! Proving green, and finding the failures for a baseline.

use anyhow::{Context, Result};

use super::baseline::Baseline;
use super::finding::{Finding, Kind};
use super::frozen::FrozenTests;
use super::green::{self, Green};
use super::outcome::{Fault, Verdict};
use super::red_tests::RedCommand;
use super::result::CommandResult;
use super::runner::{Aim, Runner};
use super::{Gate, test_source};
use crate::config::Check;
use crate::tree::Tree;

pub fn has_passed(gate: &Gate, check: &Check, tree: &Tree) -> bool {
    let Ok(record) = gate.frozen_tests() else { return false };
    Runner::looking(gate).would_reuse(check, tree, &aim_of(gate, record.as_ref()))
}

pub fn prove(gate: &Gate, tree: &Tree, runner: &mut Runner) -> Result<Verdict> {
    let record = gate.frozen_tests()?;
    if let (Some(record), Some(workspace)) = (&record, gate.workspace) {
        let changed = record.changed(tree, &gate.root, workspace);
        if !changed.is_empty() {
            return Ok(Err(Fault::FrozenChanged(changed)));
        }
    }
    let aim = aim_of(gate, record.as_ref());
    runner.run(&due_checks(gate, &aim.red), tree, &aim)?;
    let mut findings: Vec<_> =
        runner.results().into_iter().filter_map(|result| aim.finding(result)).collect();
    if let Some(finding) = lack_of_tests(runner) {
        runner.distrust_fresh_results();
        findings.extend(findings.is_empty().then_some(finding));
    }
    let proof = green::proof(&runner.results());
    if findings.is_empty() {
        findings = red_tests_elsewhere(gate, &aim.red, tree, runner)?;
    }
    if let (Some(after), Some(record)) = (runner.tree_afterwards(), record) {
        thaw_by_products(gate, record, &after)?;
    }
    Ok(if findings.is_empty() { Ok(proof) } else { Err(Fault::Commands(findings)) })
}

fn aim_of(gate: &Gate, record: Option<&FrozenTests>) -> Green {
    let red = record.map(FrozenTests::red_tests).unwrap_or_default();
    match gate.baseline() {
        Ok(baseline) => Green { baseline, baseline_fault: None, red },
        Err(error) => Green { baseline_fault: Some(format!("{error:#}")), red, ..Green::default() },
    }
}

/// The caller's, and those that proved red. Where red had a command of its own, the checks of its folder.
fn due_checks(gate: &Gate, red: &[RedCommand]) -> Vec<Check> {
    let all = gate.config.gate.checks();
    let stands_for = |check: &Check, red: &RedCommand| {
        red.belongs_to(check) || (red.dir == check.dir && !all.iter().any(|other| red.belongs_to(other)))
    };
    let proved_red = all.iter().filter(|check| red.iter().any(|red| stands_for(check, red)));
    gate.checks.iter().chain(proved_red.filter(|check| !gate.checks.contains(check))).cloned().collect()
}

/// A result is stored only if its gate had tests, so a reused one is not at fault.
fn lack_of_tests(runner: &Runner) -> Option<Finding> {
    if runner.results().into_iter().any(green::may_have_passed_a_test) {
        return None;
    }
    let understood = runner.fresh_results().into_iter().find(|result| !result.suites.is_empty());
    understood.map(|result| Finding::new(Kind::NoTests, result))
}

/// Looks for the red tests of commands that are not green's: in green's results, or else by running `gate.red`.
fn red_tests_elsewhere(
    gate: &Gate,
    red: &[RedCommand],
    tree: &Tree,
    runner: &mut Runner,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for red in red {
        let own = |result: &&CommandResult| red.is_of(&result.dir, &result.command);
        if runner.results().iter().any(own) || red.unmet_by(&runner.results()).is_empty() {
            continue;
        }
        if let Some(check) = gate.config.gate.red_checks().into_iter().find(|check| red.belongs_to(check)) {
            runner.run(&[check], tree, red)?;
        }
        let results = runner.results();
        let Some(result) = results.iter().copied().find(own).or(results.first().copied()) else { continue };
        let unmet = red.unmet_by(&[result]);
        if !unmet.is_empty() {
            let failures = result.failures().filter(|(test, _)| red.includes(test)).collect();
            findings.push(Finding::new(Kind::RedTestsUnmet(unmet), result).with_failures(result, failures));
        }
    }
    Ok(findings)
}

/// A suite may write some files only once its tests get further than they did in red.
fn thaw_by_products(gate: &Gate, mut record: FrozenTests, after: &Tree) -> Result<()> {
    let Some(workspace) = gate.workspace.filter(|_| gate.leaves_trace) else { return Ok(()) };
    let changed = record.changed(after, &gate.root, workspace).into_iter().map(|test| test.name);
    let by_products: Vec<_> = changed.filter(|name| !test_source::is_code(name)).collect();
    if by_products.is_empty() {
        return Ok(());
    }
    record.add_by_products(by_products);
    record.write(workspace)
}

pub fn todays_failures(gate: &Gate) -> Result<Result<Baseline, Vec<String>>> {
    let mut runner = Runner::begin(gate).context("timed out waiting for another gate in this work tree")?;
    runner.run(&gate.checks, &gate.tree()?, &Recording)?;
    let baseline = Baseline::of(&runner.results());
    if baseline.is_err() || lack_of_tests(&runner).is_some() {
        runner.distrust_fresh_results();
    }
    runner.tree_afterwards();
    runner.end(false);
    Ok(baseline)
}

/// Every command runs, afresh.
struct Recording;

impl Aim for Recording {
    fn is_met_by(&self, _: &[CommandResult]) -> bool {
        false
    }

    fn ends_check(&self, _: &CommandResult) -> bool {
        false
    }

    fn may_excuse(&self, _: &CommandResult) -> bool {
        true
    }
}
