//! What hooks learn between calls. Entries are appended to a journal, and folded into a [`Ledger`].

pub mod agents;
mod attempts;
mod entry;
mod journal;
pub mod log;
mod stopwatch;
mod view;

pub use attempts::Attempts;
pub use entry::{LedgerEntry, Notice, RunChange, SessionChange, Spent};
pub use journal::Journal;
pub use stopwatch::Stopwatch;
pub use view::{Ledger, Repeat, Session, Stops, Streak};
