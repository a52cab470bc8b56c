//! Deciding a review by the number of its findings.

use std::fmt;

use crate::config::QualityGate;
use crate::pipeline::artifact::ArtifactCheck;
use crate::pipeline::findings::Severity;
use crate::pipeline::verdict::{Grade, Scale};

/// How many issues that are not critical `majority_pass` puts up with.
const MOST_LESSER_ISSUES: usize = 2;

/// A review's findings by severity, and the quality gate that judges them.
pub struct Tally {
    gate: QualityGate,
    critical: usize,
    major: usize,
    minor: usize,
    /// Whether the review says FAIL and names no finding. That verdict stands.
    is_bare_fail: bool,
}

impl Tally {
    pub fn of(review: &ArtifactCheck, gate: QualityGate) -> Self {
        let [critical, major, minor] = Severity::ALL.map(|severity| review.count(severity));
        let is_bare_fail = review.findings.is_empty() && review.grade == Some(Grade::Bad);
        Self { gate, critical, major, minor, is_bare_fail }
    }

    pub fn grade(&self) -> Grade {
        let tolerates_the_rest = match self.gate {
            QualityGate::AllPass => self.major == 0,
            QualityGate::MajorityPass => self.major + self.minor <= MOST_LESSER_ISSUES,
        };
        if self.critical == 0 && tolerates_the_rest && !self.is_bare_fail { Grade::Good } else { Grade::Bad }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gate =
            QualityGate::NAMED.iter().find(|(_, gate)| *gate == self.gate).map_or("", |(name, _)| name);
        writeln!(out, "[Quality Gate Check]")?;
        writeln!(out, "├── Critical issues: {}", self.critical)?;
        writeln!(out, "├── Major issues: {}", self.major)?;
        writeln!(out, "├── Minor issues: {}", self.minor)?;
        writeln!(out, "├── Gate: {gate}")?;
        write!(out, "└── Result: {}", Scale::PassFail.word(self.grade()))
    }
}
