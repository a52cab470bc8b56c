//! Shell text as a small tree. Only `lower` and `outline` see the parser's types.

mod lexer;
mod lower;
pub mod outline;
mod pieces;
mod salvage;
mod word;

use std::rc::Rc;

/// Beyond these counts the parser could overflow the stack, which cannot be caught.
const MAX_NESTING: usize = 40;
const MAX_EXPANSIONS: usize = 4000;
/// The most operators and parts of words in one statement. The parser needs up to 700 bytes for each.
const MAX_PARTS: usize = 250_000;

pub enum Node {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    /// `export`, `local` and their kin, with their other arguments in `words`.
    Declare {
        keyword: String,
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    /// One test inside `[[ ]]`.
    Test(Vec<Word>),
    Arithmetic(Word),
    Sequence(Vec<Node>),
    /// Each later node runs only after success (`true`) or only after failure.
    Chain(Box<Node>, Vec<(bool, Node)>),
    Pipeline(Vec<Node>),
    Not(Box<Node>),
    Subshell(Box<Node>),
    Redirected(Box<Node>, Vec<Redirect>),
    /// Conditions with their bodies, and what runs if none holds.
    If(Vec<(Node, Node)>, Box<Node>),
    For {
        name: String,
        words: Vec<Word>,
        body: Box<Node>,
    },
    While {
        condition: Box<Node>,
        body: Box<Node>,
    },
    Case(Word, Vec<Arm>),
    Function(String, Rc<Node>),
    Unsupported,
}

pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: Node,
    pub falls_through: bool,
}

pub struct Assignment {
    pub name: String,
    pub value: Value,
    pub append: bool,
}

pub enum Value {
    Scalar(Word),
    Array(Vec<Word>),
    /// Elements set by key. The words are kept for the commands in them.
    Keyed(Vec<Word>),
}

pub enum Redirect {
    Write {
        target: Word,
        stdout: bool,
        append: bool,
    },
    /// Standard output goes to another descriptor.
    Divert,
    Read(Word),
    Text(Word),
}

pub type Word = Vec<Part>;

pub enum Part {
    Bare(String),
    Quoted(String),
    /// An unquoted `{`, `,` or `}`.
    Brace(char),
    Parameter {
        parameter: Box<Parameter>,
        quoted: bool,
    },
    Command {
        text: String,
        quoted: bool,
    },
    /// `<(…)`, or `>(…)`.
    Process {
        text: String,
        readable: bool,
    },
    Arithmetic(Word),
}

#[derive(Default)]
pub struct Parameter {
    /// `#` or `!` before the name.
    pub prefix: Option<char>,
    pub name: String,
    pub index: Option<Word>,
    /// As written, such as `:-` or `%%`; empty for none.
    pub operator: String,
    pub operand: Word,
    pub replacement: Word,
}

pub struct Script {
    /// With a flaw, these are only the commands that stand plainly in the text.
    pub statements: Vec<Node>,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    Invalid,
    PastLimits,
}

/// The scripts that do what `text` does when they run in turn. Only a long text has several.
pub fn parse(text: &str) -> impl Iterator<Item = Script> {
    pieces::Pieces::of(text).map(|piece| {
        let parsed = match piece.is_torn || !is_within_limits(&piece.text) {
            true => Err(Flaw::PastLimits),
            false => lower::parse(&piece.text).ok_or(Flaw::Invalid),
        };
        match parsed {
            Ok(statements) => Script { statements, flaw: None },
            Err(flaw) => Script { statements: salvage::commands(&piece.text), flaw: Some(flaw) },
        }
    })
}

fn is_within_limits(text: &str) -> bool {
    is_shallow(text) && has_few_prefixes(text)
}

/// The words of `text`, for programs that split a string as a shell does.
pub fn split(text: &str) -> Vec<String> {
    let words = lexer::Lexer::new(text).tokens().filter_map(|token| match token {
        lexer::Token::Word(word) => Some(literal(&word).unwrap_or_else(|| super::text::ANYTHING.to_owned())),
        _ => None,
    });
    words.collect()
}

/// A word's text, if nothing in it is substituted.
pub fn literal(word: &[Part]) -> Option<String> {
    let mut text = String::new();
    for part in word {
        match part {
            Part::Bare(piece) | Part::Quoted(piece) => text.push_str(piece),
            Part::Brace(brace) => text.push(*brace),
            _ => return None,
        }
    }
    Some(text)
}

/// The parser recurses for each keyword that stands before a command.
fn has_few_prefixes(text: &str) -> bool {
    let mut in_a_row = 0;
    text.split_ascii_whitespace().all(|word| {
        in_a_row = if matches!(word, "time" | "-p" | "!" | "coproc" | "\\") { in_a_row + 1 } else { 0 };
        in_a_row <= MAX_NESTING
    })
}

fn is_shallow(text: &str) -> bool {
    let (mut depth, mut expansions, mut previous) = (0_usize, 0, 0);
    text.bytes().all(|byte| {
        match byte {
            b'(' | b'{' | b'[' => {
                (depth, expansions) = (depth + 1, expansions + usize::from(previous == b'$'))
            }
            b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = byte;
        depth <= MAX_NESTING && expansions <= MAX_EXPANSIONS
    })
}

impl Assignment {
    pub fn runs_nothing(&self) -> bool {
        matches!(&self.value, Value::Scalar(word) if !word.iter().any(|part| matches!(part, Part::Command { .. })))
    }
}

impl Node {
    fn redirected(self, redirects: Vec<Redirect>) -> Self {
        if redirects.is_empty() { self } else { Self::Redirected(Box::new(self), redirects) }
    }
}
