//! What a client asks hookgate to judge, in terms that every client shares.

use std::path::PathBuf;

use crate::base::digest::Digest;
use crate::rules::Caller;
use crate::rules::event::{Call, Event, Tool};
use crate::shell::SearchTool;
use crate::sys::env::Env;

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
    /// Those that are strings, at any depth.
    fn texts(&self) -> Vec<String>;
    /// What a tool that reads files shows of them.
    fn reading(&self) -> Option<ToolRead>;
    /// The text that an editing tool takes out, and the text that it puts in.
    fn replaced(&self) -> Option<(String, String)>;
    /// What an editing tool would make of a file's text.
    fn applied_to(&self, old: &str) -> Option<String>;
}

/// A file or folder that a tool shows, whole or as far as a search matches.
pub struct ToolRead {
    pub path: PathBuf,
    pub search: Option<SearchTool>,
}

impl HookRequest<'_> {
    /// A shell command that a person asks about.
    pub fn of_command(command: &str, cwd: Option<PathBuf>, env: &Env) -> Self {
        let (name, tool) = (env.client.shell_tool().to_owned(), Tool::Shell(command.to_owned()));
        let call = Call { id: None, name, tool, lingers: false, took_ms: None };
        Self::by_hand(Event::BeforeTool(call), cwd)
    }

    /// An event that a person asks about in `cwd`, as `explain` and `status` do.
    pub fn by_hand(event: Event, cwd: Option<PathBuf>) -> Self {
        Self { event, caller: Caller::default(), cwd, dry_run: true, arguments: None }
    }
}
