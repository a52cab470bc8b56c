//! What a client asks hookgate to judge, in terms that every client shares.

use std::path::PathBuf;

use crate::base::digest::Digest;
use crate::rules::Caller;
use crate::rules::event::Event;

pub struct HookRequest<'a> {
    pub event: Event,
    pub caller: Caller,
    pub cwd: Option<PathBuf>,
    /// Judge in full, but record, commit and push nothing.
    pub dry_run: bool,
    /// `None` for a request that no client made.
    pub arguments: Option<Box<dyn Arguments + 'a>>,
}

/// A tool call's arguments in full. They can be megabytes, so they are read only when a rule asks.
pub trait Arguments {
    /// The same for two calls that differ only in how the model describes them.
    fn digest(&self) -> Option<Digest>;
    /// All of them, as the client sent them.
    fn text(&self) -> Option<String>;
    /// What an editing tool would make of a file's text.
    fn applied_to(&self, old: &str) -> Option<String>;
}

impl HookRequest<'_> {
    /// An event that a person asks about in `cwd`, as `explain` and `status` do.
    pub fn by_hand(event: Event, cwd: Option<PathBuf>) -> Self {
        Self { event, caller: Caller::default(), cwd, dry_run: true, arguments: None }
    }
}
