//! What a handler's command does, for the checks that read it.

mod checks;
mod code;
mod launch;
mod path_resolver;
mod payload;
mod reader;
mod reply;
mod script;
mod variables;

pub use self::checks::LINTS;
use self::code::Code;
use self::script::Script;
pub use self::script::ScriptCache;
use super::{Handler, HookConfig};
use crate::claude::settings::handler_command::{self, MOST_BYTES};
use crate::shell::outline::{Call, Span, Word};

/// A handler's command, with all the shell code and the files that it leads to.
#[derive(Default)]
pub struct Command {
    /// The command first, then each `sh -c` string and shell script that it leads to.
    code: Vec<Code>,
    scripts: Vec<Script>,
    /// What was not looked into because of a limit.
    omissions: Vec<Omission>,
    /// Whether it sources or evaluates text that could not be read, which may set any variable.
    has_unread_code: bool,
}

/// A part of a command that was not read.
struct Omission {
    /// The index of the code that holds `span`.
    code: usize,
    span: Span,
    cause: ExceededLimit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ExceededLimit {
    LongCommand,
    LongScript,
    ManyScripts,
}

impl Handler<'_> {
    /// `None` unless it has a command for a POSIX shell, or one in exec form.
    pub fn command(&self, config: &HookConfig) -> Option<&Command> {
        self.command.get_or_init(|| reader::read(self.node, config)).as_ref()
    }
}

impl Command {
    /// The words of each program that the handler itself runs.
    pub fn invocations(&self) -> impl Iterator<Item = &[Word]> {
        self.inline().flat_map(|code| &code.outline.calls).map(|call| handler_command::unwrapped(&call.words))
    }

    /// What is written in the config itself.
    fn inline(&self) -> impl Iterator<Item = &Code> {
        self.code.iter().filter(|code| !code.is_script())
    }

    fn all_calls(&self) -> impl Iterator<Item = (&Code, &Call)> {
        self.code.iter().flat_map(|code| code.outline.calls.iter().map(move |call| (code, call)))
    }

    /// Anywhere, the scripts that it runs included.
    pub fn mentions(&self, text: &str) -> bool {
        self.code.iter().any(|code| code.text.contains(text))
    }

    /// By assignment, or by naming it to a program such as `read` or `env`.
    fn sets(&self, name: &str) -> bool {
        let names_it = |call: &Call| {
            matches!(call.program(), "read" | "env" | "mapfile" | "readarray" | "getopts" | "printf")
                && call.arguments().iter().any(|word| word.text.split('=').next() == Some(name))
        };
        self.code.iter().any(|code| code.values_of(name).next().is_some())
            || self.all_calls().any(|(_, call)| names_it(call))
    }
}

fn commands<'a>(config: &'a HookConfig<'a>) -> impl Iterator<Item = (&'a Handler<'a>, &'a Command)> {
    config.handlers.iter().filter_map(|handler| Some((handler, handler.command(config)?)))
}

/// The identifier with which `text` begins.
fn leading_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())]
}
