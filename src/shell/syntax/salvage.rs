//! The commands that stand plainly in text that does not parse, one after another.

use super::lexer::{Lexer, Token, is_keyword};
use super::{Assignment, Node, Part, Redirect, Value, Word, literal};
use crate::shell::text;

#[derive(Default)]
struct Command {
    assignments: Vec<Assignment>,
    words: Vec<Word>,
    redirects: Vec<Redirect>,
}

pub fn commands(text: &str) -> Node {
    let (mut commands, mut stages, mut command) = (Vec::new(), Vec::new(), Command::default());
    for token in tokens(text) {
        match token {
            Token::Word(word) => command.push(word),
            Token::Redirect(redirect) => command.redirects.push(redirect),
            Token::Operator(operator) => {
                stages.extend(std::mem::take(&mut command).finish());
                match stages.len() {
                    _ if matches!(operator, "|" | "|&") => {}
                    0 | 1 => commands.append(&mut stages),
                    _ => commands.push(Node::Pipeline(std::mem::take(&mut stages))),
                }
            }
        }
    }
    Node::Sequence(commands)
}

fn tokens(text: &str) -> Vec<Token> {
    let ended = |lexer: &mut Lexer| lexer.tokens(false).into_iter().chain([Token::Operator(";")]);
    let mut lexer = Lexer::new(text);
    let whole = ended(&mut lexer);
    // One line that nests too deep should not hide the others.
    if lexer.gave_up {
        text.lines().flat_map(|line| ended(&mut Lexer::new(line))).collect()
    } else {
        whole.collect()
    }
}

impl Command {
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
                return self.assignments.push(Assignment { name, value: Value::Scalar(word), append: false });
            }
        }
        self.words.push(word);
    }

    fn finish(self) -> Option<Node> {
        let Self { assignments, words, redirects } = self;
        // Without the structure around it, nobody knows whether an `exit` is reached.
        let leaves = words
            .first()
            .and_then(|name| literal(name))
            .is_some_and(|name| text::listed("exit return break continue", &name));
        let is_empty = assignments.is_empty() && words.is_empty() && redirects.is_empty();
        (!leaves && !is_empty).then(|| Node::Simple { assignments, words }.redirected(redirects))
    }
}
