//! Splits text into words and operators, whatever is wrong with it. This finds where a substitution or a
//! statement ends, and what can be saved of a command that does not parse.

use super::{Part, Redirect, Word, literal};

/// A word, a redirection or an operator.
pub enum Token {
    Word(Word),
    Redirect(Redirect),
    /// `<<`, whose text comes with the end of the line.
    Document,
    /// With the text of each here-document that the line announced.
    LineEnd(Vec<Word>),
    Operator(&'static str),
}

/// A place in the text, from which words are read.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub(super) rest: &'a str,
    pub(super) depth: usize,
    /// How many operators and parts of words have been read, which is what a parser's memory grows with.
    pub(super) parts_read: usize,
    /// Set once a double quote was found never to close, so that the search is not repeated.
    pub(super) stray_quotes: bool,
    /// Set once nesting went too deep, which skips the rest of the text.
    pub(super) gave_up: bool,
}

/// The tokens of a text, with as much of its structure as shows where a statement ends.
pub struct Tokens<'a> {
    pub lexer: Lexer<'a>,
    announced: Vec<Document>,
    /// The constructs in which a `)` has a meaning, innermost last.
    brackets: Vec<Bracket>,
    /// How many `if`s, loops and `{` are open.
    blocks: usize,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    Parenthesis,
    Case,
}

/// Where in a statement the next token stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// After `;`, `&` or the end of a line.
    AfterStatement,
    /// After a keyword, or an operator such as `&&`.
    BeforeCommand,
    InCommand,
}

/// A here-document whose body starts on the next line.
struct Document {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, depth: 0, parts_read: 0, stray_quotes: false, gave_up: false }
    }

    pub fn tokens(self) -> Tokens<'a> {
        Tokens {
            lexer: self,
            announced: Vec::new(),
            brackets: Vec::new(),
            blocks: 0,
            place: Place::AfterStatement,
        }
    }

    /// Consumes `prefix` if the text starts with it, and says whether it did.
    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    pub(super) fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|letter| !wanted(letter)).unwrap_or(self.rest.len()))
    }

    /// Consumes the first of `choices` that the text starts with.
    pub(super) fn eat_any<const N: usize>(&mut self, choices: [&'static str; N]) -> Option<&'static str> {
        // Most tokens are words, and no operator starts as a word does.
        if self.rest.starts_with(char::is_alphanumeric) {
            return None;
        }
        choices.into_iter().find(|choice| self.eat(choice))
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take_while(|letter| letter != '\n');
        }
    }

    fn document(&mut self, document: &Document) -> Word {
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
            self.rest = self.rest.split_once('\n').map_or("", |(_, later)| later);
            length = start.len() - self.rest.len();
        }
        let mut body = Self { rest: &start[..length], ..*self };
        let word = body.document_body(document.expands, document.strips_tabs);
        self.parts_read = body.parts_read;
        word
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        self.lexer.skip_blanks();
        if self.lexer.rest.is_empty() {
            return None;
        }
        self.lexer.parts_read += 1;
        Some(
            self.line_end()
                .or_else(|| self.redirect())
                .or_else(|| self.operator())
                .unwrap_or_else(|| self.word()),
        )
    }
}

impl Tokens<'_> {
    /// Whether a `)` comes next that nothing read so far has opened.
    pub fn is_before_stray_parenthesis(&mut self) -> bool {
        self.lexer.skip_blanks();
        self.brackets.is_empty() && self.lexer.rest.starts_with(')')
    }

    /// Whether all that has been read is complete, so that the rest can be parsed on its own.
    pub fn is_between_statements(&self) -> bool {
        let is_closed = self.brackets.is_empty() && self.blocks == 0 && self.announced.is_empty();
        // A function's body may start on the line after its name.
        let may_be_body = || self.lexer.rest.trim_start_matches([' ', '\t', '\n']).starts_with('{');
        self.place == Place::AfterStatement && is_closed && !may_be_body()
    }

    pub fn is_in_command(&self) -> bool {
        self.place == Place::InCommand
    }

    fn line_end(&mut self) -> Option<Token> {
        if !self.lexer.eat("\n") {
            return None;
        }
        if self.place == Place::InCommand {
            self.place = Place::AfterStatement;
        }
        Some(Token::LineEnd(
            self.announced.drain(..).map(|document| self.lexer.document(&document)).collect(),
        ))
    }

    fn redirect(&mut self) -> Option<Token> {
        let mut lexer = self.lexer;
        let descriptor = lexer.take_while(|letter| letter.is_ascii_digit());
        if lexer.rest.starts_with("<(") || lexer.rest.starts_with(">(") {
            return None;
        }
        let operator =
            lexer.eat_any(["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"])?;
        lexer.skip_blanks();
        let target = lexer.word();
        self.lexer = lexer;
        self.place = Place::InCommand;
        Some(Token::Redirect(match operator {
            "<<" | "<<-" => return Some(self.announce(&target, operator == "<<-")),
            "<<<" => Redirect::Text(target),
            "<" | "<&" => Redirect::Read(target),
            ">&" => Redirect::Divert,
            _ => Redirect::Write {
                target,
                stdout: matches!(descriptor, "" | "1"),
                append: operator.ends_with(">>"),
            },
        }))
    }

    fn announce(&mut self, delimiter: &Word, strips_tabs: bool) -> Token {
        let expands = !delimiter.iter().any(|part| matches!(part, Part::Quoted(_)));
        self.announced.push(Document {
            delimiter: literal(delimiter).unwrap_or_default(),
            expands,
            strips_tabs,
        });
        Token::Document
    }

    fn operator(&mut self) -> Option<Token> {
        let operator = self.lexer.eat_any([";", "&&", "||", "|&", "|", "&", "(", ")"])?;
        self.place = match operator {
            ";" | "&" => Place::AfterStatement,
            ")" if self.close(Bracket::Parenthesis) => Place::InCommand,
            _ => Place::BeforeCommand,
        };
        if operator == "(" {
            self.brackets.push(Bracket::Parenthesis);
        }
        Some(Token::Operator(operator))
    }

    fn word(&mut self) -> Token {
        let start = self.lexer.rest;
        let word = self.lexer.word();
        let spelling = &start[..start.len() - self.lexer.rest.len()];
        match spelling {
            "esac" => drop(self.close(Bracket::Case)),
            "{" => self.blocks += 1,
            _ if self.place == Place::InCommand => {}
            "case" => self.brackets.push(Bracket::Case),
            "if" | "for" | "select" | "while" | "until" => self.blocks += 1,
            "fi" | "done" | "}" => self.blocks = self.blocks.saturating_sub(1),
            _ => {}
        }
        let leads_to_command = spelling == "{" || (self.place != Place::InCommand && leads(spelling));
        self.place = if leads_to_command { Place::BeforeCommand } else { Place::InCommand };
        Token::Word(word)
    }

    fn close(&mut self, bracket: Bracket) -> bool {
        self.brackets.pop_if(|innermost| *innermost == bracket).is_some()
    }
}

/// Whether this keyword stands before a command.
fn leads(word: &str) -> bool {
    matches!(word, "if" | "then" | "elif" | "else" | "while" | "until" | "do" | "{" | "!")
}

/// Whether this word belongs to the structure around commands, and not to one of them.
pub fn is_keyword(word: &str) -> bool {
    leads(word) || matches!(word, "fi" | "done" | "}")
}
