//! Splits text into words and operators, whatever is wrong with it. This finds where a substitution ends,
//! and what can be saved of a command that does not parse.

use super::{Part, Redirect, Word, literal};

pub enum Token {
    Word(Word),
    Redirect(Redirect),
    Operator(&'static str),
}

pub struct Lexer<'a> {
    pub(super) rest: &'a str,
    pub(super) depth: usize,
    /// Set once a double quote was found never to close, so that the search is not repeated.
    pub(super) stray_quotes: bool,
    /// Set once nesting went too deep, which skips the rest of the text.
    pub(super) gave_up: bool,
}

/// A here-document whose body starts on the next line.
struct Pending {
    token: usize,
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, depth: 0, stray_quotes: false, gave_up: false }
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|letter| !wanted(letter)).unwrap_or(self.rest.len()))
    }

    pub(super) fn eat_any(&mut self, choices: &'static str) -> Option<&'static str> {
        choices.split(' ').find(|choice| self.eat(choice))
    }

    /// The tokens up to the end, or, in a substitution, up to its closing parenthesis.
    pub fn tokens(&mut self, in_substitution: bool) -> Vec<Token> {
        let (mut tokens, mut pending) = (Vec::new(), Vec::new());
        let (mut parentheses, mut cases) = (0_usize, 0_usize);
        loop {
            self.skip_blanks();
            let closes = in_substitution && parentheses + cases == 0 && self.rest.starts_with(')');
            if closes || self.rest.is_empty() {
                return tokens;
            }
            if let Some(redirect) = self.redirect(tokens.len(), &mut pending) {
                tokens.push(Token::Redirect(redirect));
            } else if let Some(operator) = self.eat_any("\n && || |& | & ; ( )") {
                match operator {
                    "(" => parentheses += 1,
                    ")" => parentheses = parentheses.saturating_sub(1),
                    "\n" => pending.drain(..).for_each(|document| self.document(&document, &mut tokens)),
                    _ => {}
                }
                tokens.push(Token::Operator(operator));
            } else {
                let word = self.word();
                match (word.as_slice(), tokens.last()) {
                    ([Part::Bare(name)], last) if name == "case" && starts_command(last) => cases += 1,
                    ([Part::Bare(name)], _) if name == "esac" => cases = cases.saturating_sub(1),
                    _ => {}
                }
                tokens.push(Token::Word(word));
            }
        }
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take_while(|letter| letter != '\n');
        }
    }

    fn redirect(&mut self, token: usize, pending: &mut Vec<Pending>) -> Option<Redirect> {
        let start = self.rest;
        let descriptor = self.take_while(|letter| letter.is_ascii_digit());
        let is_process = self.rest.starts_with("<(") || self.rest.starts_with(">(");
        let operator = if is_process { None } else { self.eat_any("<<< <<- << <& <> < &>> &> >> >& >| >") };
        let Some(operator) = operator else {
            self.rest = start;
            return None;
        };
        self.skip_blanks();
        let target = self.word();
        Some(match operator {
            "<<" | "<<-" => {
                let expands = !target.iter().any(|part| matches!(part, Part::Quoted(_)));
                let delimiter = literal(&target).unwrap_or_default();
                pending.push(Pending { token, delimiter, expands, strips_tabs: operator == "<<-" });
                Redirect::Text(Word::new())
            }
            "<<<" => Redirect::Text(target),
            "<" | "<&" => Redirect::Read(target),
            ">&" => Redirect::Divert,
            _ => Redirect::Write {
                target,
                stdout: matches!(descriptor, "" | "1"),
                append: operator.ends_with(">>"),
            },
        })
    }

    fn document(&mut self, document: &Pending, tokens: &mut [Token]) {
        let start = self.rest;
        let mut length = 0;
        while !self.rest.is_empty() {
            if document.strips_tabs {
                self.take_while(|letter| letter == '\t');
            }
            if self.eat(&document.delimiter) && (self.rest.is_empty() || self.rest.starts_with(['\n', ')'])) {
                self.eat("\n");
                break;
            }
            self.take_while(|letter| letter != '\n');
            self.eat("\n");
            length = start.len() - self.rest.len();
        }
        let body =
            Self { rest: &start[..length], ..*self }.document_body(document.expands, document.strips_tabs);
        tokens[document.token] = Token::Redirect(Redirect::Text(body));
    }
}

fn starts_command(previous: Option<&Token>) -> bool {
    match previous {
        Some(Token::Word(word)) => literal(word).is_some_and(|word| is_keyword(&word)),
        _ => true,
    }
}

/// Whether a command follows this word.
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "if" | "then" | "elif" | "else" | "fi" | "while" | "until" | "do" | "done" | "{" | "}" | "!"
    )
}
