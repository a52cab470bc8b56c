//! Simple commands: assignments, then a function, a builtin or a program.

use std::mem;
use std::rc::Rc;

use super::Machine;
use super::shell::{Jump, Shell, ShellStatus};
use crate::shell::options::{Options, borrowed};
use crate::shell::syntax::{AssignedValue, Assignment, Statement, Word};
use crate::shell::text::{self, ANYTHING};

/// The most variables that are tracked, since each path may copy them all.
const MAX_VARIABLES: usize = 256;

impl Machine<'_> {
    /// Runs a simple command, whose leading assignments hold only while it runs.
    pub(super) fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        mut shell: Shell,
    ) -> Vec<Shell> {
        let words = self.expand_words(words, &mut shell);
        if words.is_empty() {
            assignments.iter().for_each(|assignment| self.assign(assignment, &mut shell));
            self.last_started = None;
            let cannot_fail = assignments.iter().all(Assignment::runs_nothing);
            return vec![shell.with(if cannot_fail { ShellStatus::Success } else { ShellStatus::Likely })];
        }
        let mut shadowed = Vec::new();
        for assignment in assignments {
            shadowed.push((&assignment.name, shell.scope.variables.get(&assignment.name).cloned()));
            self.assign(assignment, &mut shell);
            self.mark_exported(&assignment.name, &mut shell);
        }
        let words = borrowed(&words);
        let mut ends = match shell.scope.functions.get(words[0]).map(|&index| self.functions[index].clone()) {
            Some(body) => {
                let ends = self.call_function(&body, &words[1..], shell);
                self.last_started = None;
                ends
            }
            None => self.builtin_or_program(&words, shell),
        };
        for end in &mut ends {
            shadowed.iter().rev().for_each(|(name, variable)| end.scope.restore(name, variable.clone()));
        }
        ends
    }

    fn call_function(&mut self, body: &Statement, args: &[&str], mut shell: Shell) -> Vec<Shell> {
        if !self.budget.affords(args.len() + 1) {
            return vec![shell.with(ShellStatus::Either)];
        }
        let arguments = shell.scope.arguments.clone();
        let shadowed = mem::take(&mut shell.scope.shadowed);
        shell.scope.set_positional(args);
        let mut ends = self.run(body, shell);
        for end in &mut ends {
            end.jump = end.jump.filter(|&jump| jump == Jump::Exit);
            end.scope.arguments = arguments.clone();
            for (name, variable) in mem::replace(&mut end.scope.shadowed, shadowed.clone()).iter() {
                end.scope.restore(name, variable.clone());
            }
        }
        ends
    }

    /// Runs `export`, `local` or one of their kin.
    pub(super) fn declare(
        &mut self,
        keyword: &str,
        assignments: &[Assignment],
        words: &[Word],
        shell: &mut Shell,
    ) -> ShellStatus {
        let words = self.expand_words(words, shell);
        let options = Options::parse(&borrowed(&words), []);
        let mut names: Vec<_> = assignments.iter().map(|assignment| assignment.name.as_str()).collect();
        names.extend(options.operands.iter().filter_map(|operand| operand.split('=').next()));
        names.retain(|name| text::is_identifier(name) && self.has_room_for(name, shell));
        if keyword == "local" {
            for &name in &names {
                let outer = shell.scope.variables.get(name).cloned();
                Rc::make_mut(&mut shell.scope.shadowed).entry(name.to_owned()).or_insert(outer);
            }
        }
        assignments.iter().for_each(|assignment| self.assign(assignment, shell));
        for (name, value) in options.operands.iter().filter_map(|operand| operand.split_once('=')) {
            self.assign_text(name, value, shell);
        }
        for name in names {
            if options.has(["n", "i", "u", "l", "A"]) {
                self.assign_text(name, ANYTHING, shell);
            } else if keyword == "export" || options.has(["x"]) {
                self.mark_exported(name, shell);
            }
        }
        ShellStatus::Success
    }

    fn mark_exported(&self, name: &str, shell: &mut Shell) {
        if shell.scope.variables.contains_key(name) {
            shell.scope.variable(name).exported = true;
        }
    }

    fn assign(&mut self, assignment: &Assignment, shell: &mut Shell) {
        let name = &assignment.name;
        let mut values =
            if assignment.append { self.values(name, &shell.scope).unwrap_or_default() } else { Vec::new() };
        match &assignment.value {
            AssignedValue::Scalar(word) => {
                let text = self.expand_text(word, shell);
                match values.first_mut() {
                    Some(first) => first.push_str(&text),
                    None => values.push(text),
                }
            }
            AssignedValue::Array(words) => values.extend(self.expand_words(words, shell)),
            AssignedValue::Keyed(words) => {
                self.expand_words(words, shell);
                values = vec![ANYTHING.to_owned()];
            }
        }
        self.assign_all(name, values, shell);
    }

    /// Sets a plain variable.
    pub(super) fn assign_text(&self, name: &str, value: &str, shell: &mut Shell) {
        self.assign_all(name, vec![value.to_owned()], shell);
    }

    /// Sets an array, or with no values unsets the variable.
    pub(super) fn assign_all(&self, name: &str, values: Vec<String>, shell: &mut Shell) {
        if self.has_room_for(name, shell) {
            self.budget.spend(shell.scope.variables.len() / 16);
            shell.scope.set_all(name, values);
        }
    }

    fn has_room_for(&self, name: &str, shell: &Shell) -> bool {
        let variables = &shell.scope.variables;
        self.budget.check_limit(variables.len() < MAX_VARIABLES || variables.contains_key(name))
    }
}
