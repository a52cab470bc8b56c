//! The commands that stand plainly in text that does not parse, one after another.

use std::mem;

use super::lexer::{Lexer, Token, is_keyword};
use super::{AssignedValue, Assignment, Part, Redirect, Statement, Word, literal};
use crate::shell::text;

/// The parts of the simple command that is being read.
#[derive(Default)]
struct SalvagedCommand {
    assignments: Vec<Assignment>,
    words: Vec<Word>,
    redirects: Vec<Redirect>,
}

/// The simple commands and pipelines in `text`, without the structure around them.
pub fn commands(text: &str) -> Vec<Statement> {
    let whole = Salvage::of(text);
    // One line that nests too deep should not hide the others.
    if whole.gave_up {
        text.lines().flat_map(|line| Salvage::of(line).commands).collect()
    } else {
        whole.commands
    }
}

#[derive(Default)]
struct Salvage {
    commands: Vec<Statement>,
    /// The earlier commands of the pipeline that is being read.
    stages: Vec<Statement>,
    current: SalvagedCommand,
    gave_up: bool,
}

impl Salvage {
    fn of(text: &str) -> Self {
        let mut reader = Lexer::new(text).tokens();
        let mut tokens: Vec<_> = reader.by_ref().collect();
        let mut documents = take_documents(&mut tokens).into_iter();
        let mut salvage = Self { gave_up: reader.lexer.gave_up, ..Self::default() };
        for token in tokens {
            match token {
                Token::Word(word) => salvage.current.push(word),
                Token::Redirect(redirect) => salvage.current.redirects.push(redirect),
                Token::Document => salvage.current.redirects.extend(documents.next().map(Redirect::Text)),
                Token::Operator("|" | "|&") => salvage.end_stage(),
                Token::Operator(_) | Token::LineEnd(_) => salvage.end_pipeline(),
            }
        }
        salvage.end_pipeline();
        salvage
    }

    fn end_stage(&mut self) {
        self.stages.extend(mem::take(&mut self.current).finish());
    }

    fn end_pipeline(&mut self) {
        self.end_stage();
        match self.stages.len() {
            0 | 1 => self.commands.append(&mut self.stages),
            _ => self.commands.push(Statement::Pipeline(mem::take(&mut self.stages))),
        }
    }
}

/// The texts of all the here-documents, in the order in which they were announced.
fn take_documents(tokens: &mut [Token]) -> Vec<Word> {
    let of_line = |token: &mut Token| match token {
        Token::LineEnd(documents) => mem::take(documents),
        _ => Vec::new(),
    };
    tokens.iter_mut().flat_map(of_line).collect()
}

impl SalvagedCommand {
    fn push(&mut self, mut word: Word) {
        if self.words.is_empty() {
            if literal(&word).is_some_and(|word| is_keyword(&word)) {
                return;
            }
            if let Some(Part::Bare(start)) = word.first_mut()
                && let Some((name, value)) = start.clone().split_once('=')
                && text::is_identifier(name)
            {
                value.clone_into(start);
                let name = name.to_owned();
                return self.assignments.push(Assignment {
                    name,
                    value: AssignedValue::Scalar(word),
                    append: false,
                });
            }
        }
        self.words.push(word);
    }

    fn finish(self) -> Option<Statement> {
        let Self { assignments, words, redirects } = self;
        // Without the structure around it, nobody knows whether an `exit` is reached.
        let leaves = words
            .first()
            .and_then(|name| literal(name))
            .is_some_and(|name| matches!(name.as_str(), "exit" | "return" | "break" | "continue"));
        let is_empty = assignments.is_empty() && words.is_empty() && redirects.is_empty();
        (!leaves && !is_empty).then(|| Statement::Simple { assignments, words }.redirected(redirects))
    }
}
