//! Shell text as flat lists that remember where everything stands, for the linter. Nothing is evaluated.

mod statements;
mod words;

use std::ops::Range;

pub type Span = Range<usize>;

#[derive(Default)]
pub struct Outline {
    /// In the order in which they would run. `[[ ]]` tests and `case` arms count as calls of `[[` and `case`.
    pub calls: Vec<Call>,
    pub assignments: Vec<(String, Word)>,
    /// The files that redirections name.
    pub targets: Vec<Word>,
    pub variables: Vec<Variable>,
    /// Syntax that a POSIX shell lacks, with its name.
    pub extensions: Vec<(Span, &'static str)>,
    /// Why not even bash would run the text. The lists are then empty.
    pub fault: Option<(Span, String)>,
}

#[derive(Clone, Default)]
pub struct Word {
    pub span: Span,
    /// Without quotes. A variable reads `${NAME}`, and any other substitution `$(…)`.
    pub text: String,
    /// The contents of its single quotes.
    pub single_quoted: Vec<Span>,
}

pub struct Variable {
    pub name: String,
    pub span: Span,
    /// Whether it is split at blanks, or would be by some shell.
    pub splits: bool,
    /// Whether it provides for being unset, as `${NAME:-x}` does.
    pub has_default: bool,
}

pub struct Call {
    /// Never empty.
    pub words: Vec<Word>,
    pub context: Context,
}

/// What surrounds a call.
#[derive(Clone, Default)]
pub struct Context {
    pub input: Input,
    pub output: Output,
    /// The innermost test that decides whether it runs.
    pub condition: Option<Span>,
    /// Whether its status is consumed by `if`, `||` or a pipe.
    pub is_tested: bool,
    pub in_function: bool,
}

#[derive(Clone, Default)]
pub enum Input {
    #[default]
    Inherited,
    /// From the call with this index.
    Pipe(usize),
    /// A here-document or here-string.
    Text(Word),
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Stdout,
    Stderr,
    /// By a pipe or a substitution.
    Captured,
    File,
}

impl Outline {
    /// Text that is too intricate to read safely has an empty outline.
    pub fn of(text: &str) -> Self {
        let mut outline = Self::default();
        OutlineBuilder { text, base: 0, depth: 0, outline: &mut outline }.read(&Context::default());
        if outline.fault.is_some() { Self { fault: outline.fault, ..Self::default() } } else { outline }
    }
}

impl Call {
    /// Without its folder.
    pub fn program(&self) -> &str {
        self.words[0].file_name()
    }

    pub fn arguments(&self) -> &[Word] {
        &self.words[1..]
    }

    pub fn span(&self) -> Span {
        self.words[0].span.start..self.words.iter().map(|word| word.span.end).max().unwrap_or_default()
    }
}

impl Word {
    pub fn file_name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    /// The name, if the word is one variable and nothing else.
    pub fn variable(&self) -> Option<&str> {
        self.text.strip_prefix("${")?.strip_suffix('}').filter(|name| !name.contains('}'))
    }
}

/// Adds the whole text, or one substitution, which begins at `base`, to an outline.
struct OutlineBuilder<'a> {
    text: &'a str,
    base: usize,
    depth: usize,
    outline: &'a mut Outline,
}

impl<'a> OutlineBuilder<'a> {
    fn span(&self, span: shuck_ast::Span) -> Span {
        self.base + span.start.offset()..self.base + span.end.offset()
    }

    fn raw(&self, span: shuck_ast::Span) -> &'a str {
        self.text.get(span.start.offset()..span.end.offset()).unwrap_or_default()
    }

    fn extension(&mut self, span: shuck_ast::Span, name: &'static str) {
        self.outline.extensions.push((self.span(span), name));
    }

    fn fault(&mut self, span: Span, message: &str) {
        self.outline.fault.get_or_insert_with(|| (span, message.to_owned()));
    }
}
