//! What a handler's command does, for the checks that read it.

mod checks;
mod code;
mod launch;
mod payload;
mod reader;
mod reply;

pub use self::checks::LINTS;
use self::code::Code;
use self::launch::Script;
use super::{Handler, HookConfig};
use crate::shell::outline::Call;

#[derive(Default)]
pub struct Command {
    /// The words of each program that the handler itself runs, unquoted. A variable reads `${NAME}`.
    pub calls: Vec<Vec<String>>,
    /// The command first, then each `sh -c` string and shell script that it leads to.
    code: Vec<Code>,
    scripts: Vec<Script>,
    /// Whether it sources or evaluates text that could not be read, which may set any variable.
    has_unread_code: bool,
}

impl Handler<'_> {
    /// `None` unless it has a command for a POSIX shell, or one in exec form.
    pub fn command(&self, config: &HookConfig) -> Option<&Command> {
        self.command.get_or_init(|| reader::read(self.node, config)).as_ref()
    }

    fn is_on(&self, field: &str) -> bool {
        self.node.get(field).is_some_and(|flag| flag.is_true())
    }

    fn is_async(&self) -> bool {
        self.is_on("async") || self.is_on("asyncRewake")
    }

    fn blocks_on_failure(&self) -> bool {
        self.node.get_str("onFailure") == Some("block")
    }
}

impl Command {
    /// What is written in the config itself.
    fn inline(&self) -> impl Iterator<Item = &Code> {
        self.code.iter().filter(|code| !code.is_script())
    }

    fn all_calls(&self) -> impl Iterator<Item = (&Code, &Call)> {
        self.code.iter().flat_map(|code| code.outline.calls.iter().map(move |call| (code, call)))
    }

    fn mentions(&self, text: &str) -> bool {
        self.code.iter().any(|code| code.text.contains(text))
    }

    /// By assignment, or by naming it to a program such as `read` or `env`.
    fn sets(&self, name: &str) -> bool {
        let names_it = |call: &Call| {
            matches!(call.program(), "read" | "env" | "mapfile" | "readarray" | "getopts" | "printf")
                && call.arguments().iter().any(|word| word.text.split('=').next() == Some(name))
        };
        self.code
            .iter()
            .any(|code| code.values_of(name).next().is_some() || code.outline.calls.iter().any(names_it))
    }
}

fn commands<'a>(config: &'a HookConfig<'a>) -> impl Iterator<Item = (&'a Handler<'a>, &'a Command)> {
    config.handlers.iter().filter_map(|handler| Some((handler, handler.command(config)?)))
}

/// Whether `word` is in a list separated by spaces.
fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}

/// Whether `text` holds any of the phrases in a list separated by `|`.
fn holds_any(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.contains(phrase))
}

/// The identifier with which `text` begins.
fn leading_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// Each `$NAME` and `${NAME}` in text that no shell reads: its extent, its name, and whether it has braces.
fn dollar_names(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, &str, bool)> {
    text.match_indices('$').filter_map(|(at, _)| {
        let is_braced = text[at + 1..].starts_with('{');
        let start = at + 1 + usize::from(is_braced);
        let name = leading_name(&text[start..]);
        let end = start + name.len();
        (!name.is_empty())
            .then(|| (at..end + usize::from(is_braced && text[end..].starts_with('}')), name, is_braced))
    })
}
