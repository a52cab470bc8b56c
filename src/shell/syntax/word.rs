//! Reads one word into its parts. The parser's own parts lose escapes, quotes inside braces and whole
//! substitutions, so only its word boundaries are used.

use super::lexer::Lexer;
use super::{MAX_NESTING, MAX_PARTS, Parameter, Part, Word};
use crate::shell::text::{self, ANYTHING};

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    Double,
    Document,
}

impl Lexer<'_> {
    /// The word that ends at the next blank or operator.
    pub fn word(&mut self) -> Word {
        self.parts(Quoting::None, " \t\n;&|()<>")
    }

    /// All the text, as one word.
    pub fn whole_word(mut self) -> Word {
        self.parts(Quoting::None, "")
    }

    pub fn document_body(&mut self, expands: bool, strips_tabs: bool) -> Word {
        let lines = self.rest.split_inclusive('\n');
        let body = if strips_tabs {
            lines.map(|line| line.trim_start_matches('\t')).collect()
        } else {
            self.rest.to_owned()
        };
        if !expands {
            return vec![Part::Quoted(body)];
        }
        let mut inside = Lexer { rest: &body, ..*self };
        let word = inside.parts(Quoting::Document, "");
        self.parts_read = inside.parts_read;
        word
    }

    fn parts(&mut self, quoting: Quoting, ends: &str) -> Word {
        let mut word = Word::new();
        if self.depth > MAX_NESTING {
            self.rest = "";
            self.gave_up = true;
            return vec![Part::Command { text: ANYTHING.to_owned(), quoted: true }];
        }
        self.depth += 1;
        let quoted = quoting != Quoting::None;
        while let Some(letter) = self.rest.chars().next() {
            if !quoted && matches!(letter, '<' | '>') && self.rest[1..].starts_with('(') {
                self.take(2);
                word.push(Part::Process { text: self.substitution(), readable: letter == '<' });
                continue;
            }
            if ends.contains(letter) {
                break;
            }
            if !word.is_empty() {
                self.parts_read += 1;
            }
            word.truncate(MAX_PARTS);
            let start = self.rest;
            self.take(letter.len_utf8());
            match letter {
                '\\' => word.extend(self.escape(quoting)),
                '$' => word.extend(self.dollar(quoted)),
                '`' => word.push(Part::Command { text: self.backticks(quoting), quoted }),
                '\'' if !quoted => word.push(Part::Quoted(self.single_quoted())),
                '"' if !quoted => word.extend(self.double_quoted()),
                '{' | ',' | '}' if !quoted => word.push(Part::Brace(letter)),
                _ => {
                    let special = if quoted { "\\$`" } else { "\\$`'\"{,}<>" };
                    self.take_while(|next| {
                        next.is_alphanumeric() || !(special.contains(next) || ends.contains(next))
                    });
                    word.push(plain(&start[..start.len() - self.rest.len()], quoted));
                }
            }
        }
        self.depth -= 1;
        word
    }

    fn escape(&mut self, quoting: Quoting) -> Option<Part> {
        let letter = self.rest.chars().next()?;
        let escapes = match quoting {
            Quoting::None => true,
            Quoting::Double => "$`\\\n\"".contains(letter),
            Quoting::Document => "$`\\\n".contains(letter),
        };
        let text = if escapes { self.take(letter.len_utf8()) } else { "\\" };
        (text != "\n").then(|| plain(text, true))
    }

    /// The text up to the closing quote. One that never closes is taken for an apostrophe, so that what
    /// follows is still read.
    fn single_quoted(&mut self) -> String {
        let Some((inside, rest)) = self.rest.split_once('\'') else { return "'".to_owned() };
        self.rest = rest;
        inside.to_owned()
    }

    fn double_quoted(&mut self) -> Word {
        let start = self.rest;
        if !self.stray_quotes {
            let inside = self.parts(Quoting::Double, "\"");
            if self.eat("\"") {
                return if inside.is_empty() { vec![plain("", true)] } else { inside };
            }
        }
        self.rest = start;
        self.stray_quotes = true;
        vec![plain("\"", true)]
    }

    /// The text up to an unescaped `end`, which is consumed.
    fn escaped_until(&mut self, end: char) -> &str {
        let mut escaped = false;
        let length = self.rest.find(|letter| {
            let found = letter == end && !escaped;
            escaped = letter == '\\' && !escaped;
            found
        });
        let inside = self.take(length.unwrap_or(self.rest.len()));
        if length.is_some() {
            self.take(end.len_utf8());
        }
        inside
    }

    fn backticks(&mut self, quoting: Quoting) -> String {
        let mut letters = self.escaped_until('`').chars().peekable();
        let is_escaped = |next: &char| "$`\\".contains(*next) || (*next == '"' && quoting == Quoting::Double);
        let mut command = String::new();
        while let Some(letter) = letters.next() {
            command.push(if letter == '\\' { letters.next_if(is_escaped).unwrap_or(letter) } else { letter });
        }
        // The parser reads what is inside, which can have a part for each byte.
        self.parts_read += command.len();
        command
    }

    fn substitution(&mut self) -> String {
        let start = self.rest;
        let mut tokens = self.tokens();
        while !tokens.is_before_stray_parenthesis() && tokens.next().is_some() {}
        *self = tokens.lexer;
        let text = start[..start.len() - self.rest.len()].to_owned();
        self.eat(")");
        text
    }

    fn dollar(&mut self, quoted: bool) -> Option<Part> {
        let parameter = if self.eat("((") {
            return Some(Part::Arithmetic(self.arithmetic()));
        } else if self.eat("(") {
            return Some(Part::Command { text: self.substitution(), quoted });
        } else if !quoted && self.eat("'") {
            return Some(Part::Quoted(text::unescaped(self.escaped_until('\''))));
        } else if !quoted && self.rest.starts_with('"') {
            return None;
        } else if self.eat("{") {
            self.braced_parameter()
        } else {
            let is_positional = self.rest.starts_with(|first: char| first.is_ascii_digit());
            let name = if is_positional { self.take(1).to_owned() } else { self.name() };
            if name.is_empty() {
                return Some(plain("$", quoted));
            }
            Parameter { name, ..Parameter::default() }
        };
        Some(Part::Parameter { parameter: Box::new(parameter), quoted })
    }

    fn name(&mut self) -> String {
        let special = self.rest.starts_with(['@', '*', '#', '?', '$', '!', '-']);
        let name = if special { self.take(1) } else { self.take_while(text::is_identifier_char) };
        name.to_owned()
    }

    fn arithmetic(&mut self) -> Word {
        let mut word = Word::new();
        let mut open = 2;
        while open > 0 && !self.rest.is_empty() {
            word.extend(self.parts(Quoting::Double, "()"));
            if self.eat("(") {
                open += 1;
            }
            if self.eat(")") {
                open -= 1;
            }
        }
        word
    }

    fn braced_parameter(&mut self) -> Parameter {
        let has_prefix = self.rest.starts_with(['#', '!', '=']) && !self.rest[1..].starts_with('}');
        let prefix = if has_prefix { self.take(1).chars().next() } else { None };
        let mut parameter = Parameter { prefix, name: self.name(), ..Parameter::default() };
        if self.eat("[") {
            parameter.index = Some(self.parts(Quoting::None, "]"));
            self.eat("]");
        }
        let operator = self
            .eat_any([
                "}", ":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/#", "/%", "/",
                "^^", ",,", ":",
            ])
            .unwrap_or("other");
        if operator == "}" {
            return parameter;
        }
        operator.clone_into(&mut parameter.operator);
        parameter.operand = self.parts(Quoting::None, if operator.starts_with('/') { "/}" } else { "}" });
        if self.eat("/") {
            parameter.replacement = self.parts(Quoting::None, "}");
        }
        self.eat("}");
        parameter
    }
}

fn plain(text: &str, quoted: bool) -> Part {
    if quoted { Part::Quoted(text.to_owned()) } else { Part::Bare(text.to_owned()) }
}
