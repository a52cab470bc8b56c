//! The test gate in a run: at the end of a phase, before a commit, and at the end of the run.

use super::{Engine, Transition};
use crate::pipeline::definition::Phase;
use crate::pipeline::gating::PhaseGate;
use crate::pipeline::run::Owner;
use crate::pipeline::state_guards::StateGuard;

impl Engine<'_> {
    /// Work that `is_turned_down` goes back or fails anyway, so only a gate that the phase names holds it.
    pub(super) fn pass_gate_of(&self, phase: &Phase, is_turned_down: bool) -> Transition {
        match self.pipeline.gate_of(phase, self.owner) {
            Some(gate) if gate.is_named || !is_turned_down => {
                self.pass(gate, &format!("{} cannot complete", phase.id))
            }
            None if !is_turned_down => self.pass_gate_if_last(phase),
            _ => Ok(()),
        }
    }

    pub(super) fn pass_gate_if_last(&self, phase: &Phase) -> Transition {
        if self.owner == Owner::Hookgate && self.pipeline.ends_green_with(phase) {
            self.pass(PhaseGate::ON_CHANGES, "the run cannot end")?;
        }
        Ok(())
    }

    /// Whether the next batch commit needs a green gate.
    pub(super) fn commits_only_green(&self) -> bool {
        let wants_red = self.committing_phase().is_some_and(|phase| self.pipeline.leaves_red(&phase.id));
        self.owner == Owner::Hookgate && !wants_red
    }

    fn pass(&self, gate: PhaseGate, consequence: &str) -> Transition {
        let (cause, remedy) = match self.workspace.gate_fault(gate) {
            Ok(None) => return Ok(()),
            Ok(Some(fault)) => {
                let remedy = format!(
                    "{}\n\n{}\nThen try again. If it must go on as it is, the user can type: ! hookgate allow gate",
                    fault.evidence(),
                    fault.remedy()
                );
                (
                    format!("not {}: {}", gate.colour, fault.cause()),
                    remedy.trim_start_matches('\n').to_owned(),
                )
            }
            Err(error) => {
                let remedy = "Tell the user. They can put that right, or type: ! hookgate abandon";
                (format!("the gate did not run: {error:#}"), remedy.to_owned())
            }
        };
        Err(StateGuard::Gate.refuses(format!("{consequence}: {cause}"), remedy))
    }
}
