//! Whether a run's work tree passes its gate.

use anyhow::Result;

use super::record::RecordLock;
use super::tracker::LOCK_PATIENCE;
use super::{Delivery, Hold};
use crate::base::digest::Digest;
use crate::base::ids::RuleName;
use crate::gate::{Fault, Gate};
use crate::ledger::{Journal, LedgerEntry};
use crate::pipeline::gating::PhaseGate;
use crate::tree::Tree;

/// The rule for which `hookgate allow` lets a failure through.
const RULE: &str = "gate";

impl Delivery<'_> {
    pub fn gate(&self) -> Gate<'_> {
        let mut gate = Gate::new(self.project, self.run.root.clone());
        gate.workspace = Some(&self.run.workspace);
        gate
    }

    /// Why the work tree does not pass. `None` too without a gate, and for content that a person has accepted.
    pub fn gate_fault(&self, wanted: PhaseGate) -> Result<Option<Fault>> {
        if !self.project.config.gate.is_on() {
            return Ok(None);
        }
        let Some(fault) = self.fault_in(self.gate().tree()?, wanted)? else { return Ok(None) };
        Ok((!self.is_accepted()?).then_some(fault))
    }

    /// The work has passed when it was reported, so whatever broke it since is for a person to look at.
    pub fn hold_commit(&self) -> Result<Option<Hold>> {
        let Some(repo) = &self.run.root.repo else { return Ok(None) };
        let Some(fault) = self.gate_fault(PhaseGate::ON_CHANGES)? else { return Ok(None) };
        let mut tracker = self.tracker(repo)?;
        tracker.record.shown = vec![self.content_key()?];
        tracker.save()?;
        Ok(Some(Hold(vec![not_green(&fault)])))
    }

    fn content_key(&self) -> Result<Digest> {
        Ok(Digest::of(&String::from(self.gate().tree()?.hash())))
    }

    pub(super) fn fault_in(&self, tree: Tree, wanted: PhaseGate) -> Result<Option<Fault>> {
        let mut gate = self.gate();
        gate.run_only(&self.run.due_checks(wanted, &self.project.config.gate, &tree), &tree);
        Ok(gate.run_on(&tree, wanted.colour)?.fault)
    }

    /// By an approval of a held push, or by `hookgate allow gate`. Either holds for as long as the content does.
    fn is_accepted(&self) -> Result<bool> {
        let Some((_, folder)) = self.private_folder() else { return Ok(self.use_grant()) };
        let lock = RecordLock::take(&folder, LOCK_PATIENCE)?;
        let Some(mut record) = lock.read()? else { return Ok(self.use_grant()) };
        let content = self.content_key()?;
        if !record.approved.contains(&content) && self.use_grant() {
            record.approved.insert(content);
            lock.write(&mut record)?;
        }
        Ok(record.approved.contains(&content))
    }

    fn use_grant(&self) -> bool {
        let is_granted =
            Journal::read(self.project, self.now).is_ok_and(|journal| journal.ledger.has_grant(RULE));
        let used = vec![LedgerEntry::GrantUsed(RuleName(RULE.to_owned()))];
        // A grant that cannot be spent, as in a sandbox, would let every failure through.
        is_granted && Journal::record(self.project, self.now, used).is_ok()
    }
}

pub(super) fn not_green(fault: &Fault) -> String {
    format!("The gate is not green: {}. `hookgate gate` shows the failure.", fault.cause())
}
