//! What hooks learn between calls. Entries are appended to a journal, and folded into a [`Ledger`].

mod agent_work;
pub mod agents;
mod entry;
mod journal;
pub mod log;
mod stopwatch;
mod view;

pub use agent_work::AgentWork;
pub use entry::{LedgerEntry, Notice, RunChange, SessionChange, Spent};
pub use journal::Journal;
pub use stopwatch::Stopwatch;
pub use view::{Ledger, Repeat, Session, Stops, Streak};
