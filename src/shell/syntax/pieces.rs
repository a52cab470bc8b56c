//! Cuts long text between its statements. A syntax tree takes hundreds of bytes for each word, so only
//! one piece's is in memory at a time.

use std::borrow::Cow;

use super::MAX_PARTS;
use super::lexer::Lexer;
use crate::shell::text::ANYTHING;

/// The size of a piece: it ends with the first statement that takes it past this. Shorter text is not cut.
const USUAL_BYTES: usize = 32 << 10;

/// Some whole statements of a text.
pub struct Piece<'a> {
    pub text: Cow<'a, str>,
    /// Whether it ends inside a statement that is too large to parse.
    pub splits_statement: bool,
}

/// The pieces of a text, in order.
pub struct Pieces<'a> {
    rest: Option<&'a str>,
    /// Whether the rest starts among a command's arguments.
    continues_command: bool,
}

impl<'a> Pieces<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { rest: Some(text), continues_command: false }
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let all = self.rest?;
        let cut = first_cut(all);
        let (text, rest) = all.split_at(cut.at);
        // Leftover arguments must not pass for a program's name.
        let text = if self.continues_command { format!("{ANYTHING} {text}").into() } else { text.into() };
        *self = Self { rest: Some(rest).filter(|rest| !rest.is_empty()), continues_command: cut.in_command };
        Some(Piece { text, splits_statement: cut.splits_statement })
    }
}

struct Cut {
    at: usize,
    splits_statement: bool,
    in_command: bool,
}

fn first_cut(text: &str) -> Cut {
    let mut tokens = Lexer::new(text).tokens();
    while text.len() > USUAL_BYTES && tokens.next().is_some() {
        let at = text.len() - tokens.lexer.rest.len();
        let splits_statement = tokens.lexer.parts_read > MAX_PARTS;
        if splits_statement || (at > USUAL_BYTES && tokens.is_between_statements()) {
            return Cut { at, splits_statement, in_command: tokens.is_in_command() };
        }
    }
    Cut { at: text.len(), splits_statement: false, in_command: false }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::syntax::lower;

    #[test]
    fn every_piece_of_a_valid_script_parses() {
        for statement in [
            "a; b & c\n",
            "a &&\n b |\n c\n",
            "if a; then\n b; fi; echo if\n",
            "for x in a b\ndo c; done\n",
            "f()\n{\n a; b\n}\nfunction g {\n c\n}\n",
            "( case $x in\n a) b;;\n (c) if d; then e; fi;;\n esac; f\n)\n",
            "cat <<E; b\nfi; )\nE\n",
            "x=(\n a\n b\n); echo \"a;\nb\" $(c;\nd) # (\n",
        ] {
            // The padding moves the first cut through every place in the statement.
            for padding in 0..statement.len() {
                let text = format!("#{}\n{}", "-".repeat(USUAL_BYTES - padding), statement.repeat(3));
                let pieces: Vec<_> = Pieces::of(&text).collect();
                assert_eq!(pieces.len(), 2, "{statement}");
                assert!(pieces.iter().all(|piece| lower::parse(&piece.text).is_some()), "{statement}");
            }
        }
    }
}
