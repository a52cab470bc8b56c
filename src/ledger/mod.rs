//! What hooks learn between calls. Entries are appended to a journal, and folded into a [`Ledger`].

mod entry;
mod journal;
pub mod log;
mod view;

pub use entry::{AgentId, Entry, Notice, RunChange, SessionChange, SessionId};
pub use journal::Journal;
pub use view::{Ledger, RunRecord, Session, Stops};
