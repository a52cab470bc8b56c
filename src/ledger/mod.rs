//! What hooks learn between calls. Entries are appended to a journal, and folded into a [`Ledger`].

pub mod agents;
mod entry;
mod journal;
pub mod log;
mod shifts;
mod stopwatch;
mod view;

pub use entry::{Entry, Notice, RunChange, SessionChange, Spent};
pub use journal::Journal;
pub use shifts::Shift;
pub use stopwatch::Stopwatch;
pub use view::{Ledger, Repeat, Session, Stops, Streak};
