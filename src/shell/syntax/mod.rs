//! Shell text as a small tree. Only `lower` and `outline` see the parser's types.

mod lexer;
mod lower;
pub mod outline;
mod pieces;
mod salvage;
mod word;

use std::rc::Rc;

/// The deepest nesting that is parsed. Beyond it the parser could overflow the stack, which cannot be
/// caught.
const MAX_NESTING: usize = 40;
/// Likewise, the most expansions in one text.
const MAX_EXPANSIONS: usize = 4000;
/// The most operators and parts of words in one statement. The parser needs up to 700 bytes for each.
const MAX_PARTS: usize = 250_000;

/// A command, or a construct that is made of commands.
pub enum Statement {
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
    Sequence(Vec<Statement>),
    /// Each later statement runs only after success (`true`) or only after failure.
    Chain(Box<Statement>, Vec<(bool, Statement)>),
    Pipeline(Vec<Statement>),
    Not(Box<Statement>),
    Subshell(Box<Statement>),
    /// A subshell that is not waited for.
    Background(Box<Statement>),
    Redirected(Box<Statement>, Vec<Redirect>),
    /// Conditions with their bodies, and what runs if none holds.
    If(Vec<(Statement, Statement)>, Box<Statement>),
    For {
        name: String,
        words: Vec<Word>,
        body: Box<Statement>,
    },
    While {
        condition: Box<Statement>,
        body: Box<Statement>,
    },
    Case(Word, Vec<Arm>),
    Function(String, Rc<Statement>),
    Unsupported,
}

/// One arm of a `case`.
pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: Statement,
    pub falls_through: bool,
}

/// `name=value`, or `name+=value`.
pub struct Assignment {
    pub name: String,
    pub value: AssignedValue,
    pub append: bool,
}

/// The right side of an assignment.
pub enum AssignedValue {
    Scalar(Word),
    Array(Vec<Word>),
    /// Elements set by key. The words are kept for the commands in them.
    Keyed(Vec<Word>),
}

/// A redirection, as far as it matters to effects.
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

/// One word, before it is expanded.
pub type Word = Vec<Part>;

/// A piece of a word that is expanded in one way.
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

/// `$name`, or `${name…}` with its operator.
#[derive(Default)]
pub struct Parameter {
    /// `#`, `!` or zsh's `=` before the name.
    pub prefix: Option<char>,
    pub name: String,
    pub index: Option<Word>,
    /// As written, such as `:-` or `%%`; empty for none.
    pub operator: String,
    pub operand: Word,
    pub replacement: Word,
}

/// Text that has been parsed.
pub struct Script {
    /// With a flaw, these are only the commands that stand plainly in the text.
    pub statements: Vec<Statement>,
    pub flaw: Option<Flaw>,
}

/// Why text did not parse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    Invalid,
    PastLimits,
}

/// The scripts that do what `text` does when they run in turn. Only a long text has several.
pub fn parse(text: &str) -> impl Iterator<Item = Script> {
    parse_as(text, false)
}

/// Like [`parse`]. For zsh, its own grammar is tried on what bash's refuses.
pub fn parse_as(text: &str, is_zsh: bool) -> impl Iterator<Item = Script> {
    pieces::Pieces::of(text).map(move |piece| {
        let as_zsh =
            || (is_zsh && has_few_short_forms(&piece.text)).then(|| lower::parse_zsh(&piece.text))?;
        let parsed = match piece.splits_statement || !is_within_limits(&piece.text) {
            true => Err(Flaw::PastLimits),
            false => lower::parse(&piece.text).or_else(as_zsh).ok_or(Flaw::Invalid),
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

/// Whether few keywords stand in a row before a command. The parser recurses for each.
fn has_few_prefixes(text: &str) -> bool {
    let mut in_a_row = 0;
    text.split_ascii_whitespace().all(|word| {
        in_a_row = if matches!(word, "time" | "-p" | "!" | "coproc" | "\\") { in_a_row + 1 } else { 0 };
        in_a_row <= MAX_NESTING
    })
}

/// Whether few keywords occur that zsh can nest without brackets. The parser recurses for each.
fn has_few_short_forms(text: &str) -> bool {
    let words = text.split(|letter: char| !letter.is_ascii_alphabetic());
    let nests =
        |word: &&str| matches!(*word, "repeat" | "for" | "foreach" | "if" | "while" | "until" | "function");
    words.filter(nests).count() + text.matches("()").count() <= MAX_NESTING
}

/// Whether brackets and expansions stay within the parser's limits.
fn is_shallow(text: &str) -> bool {
    let mut depth = 0_usize;
    let mut expansions = 0;
    let mut previous = 0;
    text.bytes().all(|byte| {
        match byte {
            b'(' | b'{' | b'[' => {
                depth += 1;
                if previous == b'$' {
                    expansions += 1;
                }
            }
            b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = byte;
        depth <= MAX_NESTING && expansions <= MAX_EXPANSIONS
    })
}

impl Assignment {
    /// Whether the value is plain text with no command in it, so that the assignment cannot fail.
    pub fn runs_nothing(&self) -> bool {
        let AssignedValue::Scalar(word) = &self.value else { return false };
        !word.iter().any(|part| matches!(part, Part::Command { .. }))
    }
}

impl Statement {
    fn redirected(self, redirects: Vec<Redirect>) -> Self {
        if redirects.is_empty() { self } else { Self::Redirected(Box::new(self), redirects) }
    }
}
