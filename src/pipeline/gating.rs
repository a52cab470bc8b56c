//! Which gate each phase of a run ends with, and which checks are due in it.

use super::definition::{Phase, Pipeline};
use super::run::{Owner, Run};
use crate::config::{Check, GateConfig};
use crate::gate::Colour;
use crate::tree::Tree;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PhaseGate {
    pub colour: Colour,
    /// Whether the pipeline names it. Then the phase's agent is gated even if it has changed nothing.
    pub is_named: bool,
    /// Whether it holds for a tree that the run has not changed. Early phases may plan the repair of a broken one.
    pub even_unchanged: bool,
}

impl PhaseGate {
    /// For what hookgate commits, and for the end of a run.
    pub const ON_CHANGES: Self = Self { colour: Colour::Green, is_named: false, even_unchanged: false };
    /// For what leaves the machine.
    pub const ALWAYS: Self = Self { even_unchanged: true, ..Self::ON_CHANGES };
}

impl Pipeline {
    /// In hookgate's own runs, a phase that may write ends with green unless it names another gate.
    pub fn gate_of(&self, phase: &Phase, owner: Owner) -> Option<PhaseGate> {
        if let Some(colour) = phase.gate {
            return Some(PhaseGate { colour, is_named: true, even_unchanged: true });
        }
        let may_write = phase.has_agents() && !phase.read_only;
        let is_last_author = phase.is_author() && !self.after(phase).iter().any(Phase::is_author);
        (owner == Owner::Hookgate && may_write && !self.leaves_red(&phase.id))
            .then_some(PhaseGate { even_unchanged: is_last_author, ..PhaseGate::ON_CHANGES })
    }

    /// Whether the tests are meant to fail when this phase is over: from a red phase up to the green one.
    pub fn leaves_red(&self, id: &str) -> bool {
        let done = self.split_at(id).0.len().saturating_add(1).min(self.phases.len());
        let (so_far, ahead) = self.phases.split_at(done);
        let Some(last_gate) = so_far.iter().rposition(|phase| phase.gate.is_some()) else { return false };
        let awaits_green = ahead.iter().any(|phase| phase.gate == Some(Colour::Green));
        so_far[last_gate].gate == Some(Colour::Red)
            && (awaits_green || !so_far[last_gate + 1..].iter().any(Phase::is_author))
    }

    /// Whether the run is to end green, and `phase` is the last in which anything can be done about that.
    pub fn ends_green_with(&self, phase: &Phase) -> bool {
        self.phases.iter().any(|phase| phase.has_agents() && !phase.read_only)
            && !self.after(phase).iter().any(Phase::has_agents)
            && !self.leaves_red(&phase.id)
    }

    fn after(&self, phase: &Phase) -> &[Phase] {
        self.split_at(&phase.id).1.get(1..).unwrap_or_default()
    }
}

impl Phase {
    fn has_agents(&self) -> bool {
        self.agent.is_some() || self.graph.is_some()
    }

    fn is_author(&self) -> bool {
        self.has_agents() && !self.read_only && !self.reviews && self.verdict.is_none()
    }
}

impl Run {
    /// The checks whose files differ from when the run began, and any that `gate` asks for regardless.
    pub fn due_checks(&self, gate: PhaseGate, config: &GateConfig, tree: &Tree) -> Vec<Check> {
        let has_changed = |check: &Check| {
            self.state.engine.start_contents.get(&check.key().to_string()) != Some(&tree.hash_of_files(check))
        };
        let is_due = |check: &Check| {
            gate.colour == Colour::Red
                || (gate.even_unchanged && check.is_of_whole_project())
                || has_changed(check)
        };
        config.checks().into_iter().filter(is_due).collect()
    }
}
