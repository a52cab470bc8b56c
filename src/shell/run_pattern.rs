//! A user's description of a command: a program, then its first operands, then flags in any order.

use super::Command;

/// As in `git commit --no-verify` or `npm install|i`.
#[derive(Clone, Debug)]
pub struct RunPattern<'a> {
    words: Vec<&'a str>,
}

impl<'a> RunPattern<'a> {
    /// The error says what is wrong with `text`.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        Ok(Self { words: text.split_whitespace().collect() })
    }

    pub fn matches(&self, command: &Command) -> bool {
        self.words.first() == Some(&command.program.as_str())
    }
}
