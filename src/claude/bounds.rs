//! How much of a payload is judged. Past a limit, the call is allowed and the user is told.

use anyhow::{Result, ensure};

pub const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

/// The most bytes that a field may have.
#[derive(Clone, Copy)]
pub enum Bound {
    /// An id, or the name of a tool, an agent or a model. These are kept in the ledger.
    Name = 1 << 10,
    /// No system call takes a longer one.
    Path = 4 << 10,
    /// A command, a prompt, a report or an error.
    Text = 2 << 20,
}

impl Bound {
    pub fn holds(self, value: &str) -> bool {
        value.len() <= self as usize
    }

    pub fn check(self, field: &str, value: Option<&str>) -> Result<()> {
        let most = self as usize;
        ensure!(
            value.is_none_or(|value| self.holds(value)),
            "{field} is longer than the limit of {most} bytes"
        );
        Ok(())
    }

    /// Passes on a value that is within the limit.
    pub fn of(self, field: &str, value: Option<String>) -> Result<Option<String>> {
        self.check(field, value.as_deref()).map(|()| value)
    }
}
