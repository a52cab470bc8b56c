//! The bound on work. Straight-line text is always read to its end; whatever multiplies it (loops, calls,
//! globs, walks) asks here first.

use std::cell::Cell;

/// The work that one analysis may do. A step takes about a microsecond.
const STEPS: usize = 400_000;
const BYTES_PER_STEP: usize = 16;

/// The steps that it costs to follow one statement.
pub const COMMAND: usize = 4;
/// The steps that it costs to look at one path.
pub const LOOK_UP: usize = 3;
/// The steps that it costs to ask git.
pub const PROCESS: usize = STEPS / 16;

/// The steps that an analysis has left, and whether it has had to leave work undone.
pub struct Budget {
    left: Cell<usize>,
    refused: Cell<bool>,
    left_for_reads: Cell<usize>,
}

impl Budget {
    pub fn new() -> Self {
        Self { left: Cell::new(STEPS), refused: Cell::new(false), left_for_reads: Cell::new(STEPS) }
    }

    /// Does `work` on an allowance of its own, so that following reads changes no effect.
    pub fn for_reads<T>(&self, work: impl FnOnce() -> T) -> T {
        let refused = self.refused.get();
        self.left.swap(&self.left_for_reads);
        let result = work();
        self.left.swap(&self.left_for_reads);
        self.refused.set(refused);
        result
    }

    /// Accounts for work that is done in any case.
    pub fn spend(&self, steps: usize) {
        self.left.set(self.left.get().saturating_sub(steps));
    }

    /// Accounts for work that can be left undone, and says whether to do it.
    pub fn affords(&self, steps: usize) -> bool {
        let enough = self.left.get() > steps;
        self.spend(steps);
        self.check_limit(enough)
    }

    /// Like [`Self::affords`], for copying or scanning this much text.
    pub fn affords_bytes(&self, bytes: usize) -> bool {
        self.affords(bytes / BYTES_PER_STEP)
    }

    /// Passes on whether some other limit holds, and remembers if it does not.
    pub fn check_limit(&self, limit_holds: bool) -> bool {
        self.refused.set(self.refused.get() || !limit_holds);
        limit_holds
    }

    /// Whether anything was left undone.
    pub fn refused(&self) -> bool {
        self.refused.get()
    }
}
