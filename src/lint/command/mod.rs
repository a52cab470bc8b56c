//! What a handler's command does, for the checks that read it.

use super::{Handler, HookConfig, Lint};

pub static LINTS: [Lint; 0] = [];

pub struct Command {
    /// The words of each program that the handler itself runs, unquoted. Variables stay as written.
    pub calls: Vec<Vec<String>>,
}

impl Handler<'_> {
    /// `None` unless it is a command handler.
    pub fn command(&self, _config: &HookConfig) -> Option<&Command> {
        let read = || {
            let words = self.node.get_str("command")?.split_whitespace();
            let args = self
                .node
                .get("args")
                .into_iter()
                .flat_map(|args| args.items())
                .filter_map(|arg| arg.as_str());
            Some(Command { calls: vec![words.chain(args).map(str::to_owned).collect()] })
        };
        self.command.get_or_init(read).as_ref()
    }
}
