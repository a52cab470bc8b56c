//! Running a gate's commands in order, less those whose result is known.

use std::time::Instant;

use anyhow::Result;

use super::command::{self, CommandResult};
use super::results::Results;
use super::{Colour, Gate, Reuse};
use crate::tree::ContentHash;

pub struct Runner<'a> {
    /// Whether any command had to run.
    pub has_run: bool,
    gate: &'a Gate<'a>,
    colour: Colour,
    content: ContentHash,
    results: Results,
    deadline: Instant,
}

impl<'a> Runner<'a> {
    pub fn new(
        gate: &'a Gate,
        colour: Colour,
        content: ContentHash,
        results: Results,
        deadline: Instant,
    ) -> Self {
        Self { has_run: false, gate, colour, content, results, deadline }
    }

    /// Runs `commands` up to the first that fails, and gives their results.
    pub fn run(&mut self, commands: &[String]) -> Result<Vec<CommandResult>> {
        let mut done = Vec::new();
        for text in commands {
            let result = match self.known(text) {
                Some(result) => result,
                None => self.execute(text)?,
            };
            let passed = result.passed();
            done.push(result);
            if !passed {
                break;
            }
        }
        Ok(done)
    }

    fn known(&self, text: &str) -> Option<CommandResult> {
        let result = self.results.find(text, self.content)?;
        let stands = match self.gate.reuse {
            Reuse::Wanted => result.passed() == (self.colour == Colour::Green),
            Reuse::Nothing => false,
        };
        stands.then(|| result.clone())
    }

    fn execute(&mut self, text: &str) -> Result<CommandResult> {
        self.has_run = true;
        self.results.expect_result();
        let log = self.results.log_path(text, self.content);
        let result = command::run(text, &self.gate.root.path, self.deadline, log, self.gate.echo)?;
        // If files changed meanwhile, nobody knows which content was tested.
        let is_unchanged = self.gate.tree().is_ok_and(|after| after.hash() == self.content);
        self.results.keep(is_unchanged.then_some(self.content), &result);
        Ok(result)
    }
}
