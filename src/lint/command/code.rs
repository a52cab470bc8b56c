//! One piece of shell text, and the way back from it to the file that holds it.

use std::rc::Rc;

use super::MOST_BYTES;
use super::script::ScriptFile;
use crate::formats::tree::Node;
use crate::lint::{Edit, Finding, Findings, SourceFile};
use crate::shell::outline::{Call, Input, Outline, Output, Span, Word};

/// A handler's command, an `sh -c` string or a shell script.
#[derive(Clone)]
pub struct Code {
    pub text: Rc<str>,
    /// Empty if the text is too long.
    pub outline: Rc<Outline>,
    pub source: Rc<SourceFile>,
    pub run_context: RunContext,
    origin: Origin,
}

/// Where a piece of code stands in its file.
#[derive(Clone)]
pub enum Origin {
    /// In a script, from this offset.
    Script { from: usize },
    /// In a string of the config, from this offset in its value.
    Value { string: Rc<Node>, from: usize },
    /// Exec form, written out as shell words: where each begins, and its string.
    Words(Vec<(usize, Rc<Node>)>),
    /// Somewhere in this part of the config, behind escapes.
    Escaped(Span),
}

/// How the code is run.
#[derive(Clone, Copy)]
pub struct RunContext {
    /// By `/bin/sh` rather than bash.
    pub is_posix: bool,
    pub gets_payload: bool,
    /// Whether its stdout is the hook's.
    pub is_heard: bool,
    /// Whether its exit status can be the hook's.
    pub decides: bool,
    /// Whether another shell reads it first.
    pub is_nested: bool,
    /// Whether a `cd` came before it.
    pub has_moved: bool,
}

impl RunContext {
    pub const OF_HOOK: Self = Self {
        is_posix: true,
        gets_payload: true,
        is_heard: true,
        decides: true,
        is_nested: false,
        has_moved: false,
    };
}

impl Code {
    pub fn inline(text: &str, source: &Rc<SourceFile>, origin: Origin, run_context: RunContext) -> Self {
        let outline = if text.len() > MOST_BYTES { Outline::default() } else { Outline::of(text) };
        Self { text: text.into(), outline: outline.into(), source: Rc::clone(source), origin, run_context }
    }

    pub fn of_script(file: &ScriptFile, run_context: RunContext) -> Self {
        let source = Rc::clone(&file.source);
        let origin = Origin::Script { from: 0 };
        Self { text: source.text.as_str().into(), outline: file.outline(), source, origin, run_context }
    }

    pub fn is_script(&self) -> bool {
        matches!(self.origin, Origin::Script { .. })
    }

    pub fn is_exec_form(&self) -> bool {
        matches!(self.origin, Origin::Words(_))
    }

    pub fn raw(&self, span: &Span) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    pub fn values_of(&self, name: &str) -> impl Iterator<Item = &Word> {
        self.outline.assignments.iter().filter(move |(assigned, _)| assigned == name).map(|(_, value)| value)
    }

    /// The variable's value, if it is assigned just once.
    pub fn only_value_of(&self, name: &str) -> Option<&Word> {
        let mut values = self.values_of(name);
        let first = values.next()?;
        values.next().is_none().then_some(first)
    }

    /// The calls that come before `call`, and those that come after it.
    pub fn around(&self, call: &Call) -> (&[Call], &[Call]) {
        let calls = &self.outline.calls;
        calls.element_offset(call).map_or((&[], &[]), |index| (&calls[..index], &calls[index + 1..]))
    }

    /// The call whose output is piped into `call`.
    pub fn piped_into(&self, call: &Call) -> Option<&Call> {
        if let Input::Pipe(index) = call.context.input { self.outline.calls.get(index) } else { None }
    }

    pub fn condition_of(&self, call: &Call) -> &str {
        call.context.condition.as_ref().map_or("", |span| self.raw(span))
    }

    /// Whether the call that holds the word may not run, or may fail unpunished.
    pub fn is_conditional(&self, word: &Word) -> bool {
        let mut holders = self.outline.calls.iter().filter(|call| call.span().contains(&word.span.start));
        holders.any(|call| {
            call.context.condition.is_some() || call.context.is_tested || call.context.in_function
        })
    }

    pub fn is_heard(&self, call: &Call) -> bool {
        self.run_context.is_heard && call.context.output == Output::Stdout
    }

    pub fn report<'a>(
        &self,
        out: &'a mut Findings,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &'a mut Finding {
        out.add_in(&self.source, self.locate(span), message, help)
    }

    /// The place of `part` inside `word`, or else the word's.
    pub fn narrow(&self, word: &Word, part: &str) -> Span {
        let start = self.raw(&word.span).find(part).map(|at| word.span.start + at);
        start.map_or(word.span.clone(), |start| start..start + part.len())
    }

    /// Where a word stands whose text is itself code.
    pub fn origin_of(&self, word: &Word) -> Origin {
        let start = self.raw(&word.span).find(&word.text).map(|at| word.span.start + at);
        match (&self.origin, start) {
            (Origin::Script { from }, _) => Origin::Script { from: from + start.unwrap_or(word.span.start) },
            (Origin::Value { string, from }, Some(start)) => {
                Origin::Value { string: Rc::clone(string), from: from + start }
            }
            _ => match self.string_at(&word.span) {
                Some((string, _)) if self.is_exec_form() => {
                    Origin::Value { string: Rc::clone(string), from: 0 }
                }
                _ => Origin::Escaped(self.locate(&word.span)),
            },
        }
    }

    /// The change to the config that replaces `span`. In exec form, that must be a whole word.
    pub fn edit(&self, span: &Span, replacement: &str) -> Option<Edit> {
        // The outer shell would read the replacement's quotes.
        if self.run_context.is_nested {
            return None;
        }
        let (string, part) = self.string_at(span)?;
        if self.is_exec_form() {
            return Some(Edit::of_string(string, replacement));
        }
        self.source.edit(string, part, replacement)
    }

    fn locate(&self, span: &Span) -> Span {
        let text = &self.source.text;
        match &self.origin {
            Origin::Script { from } => {
                text.floor_char_boundary(from + span.start)..text.floor_char_boundary(from + span.end)
            }
            Origin::Escaped(whole) => whole.clone(),
            _ => self.string_at(span).map_or(0..0, |(string, part)| self.source.locate(string, part)),
        }
    }

    /// The config's string that holds `span`, and the part of its value.
    fn string_at(&self, span: &Span) -> Option<(&Rc<Node>, Span)> {
        match &self.origin {
            Origin::Value { string, from } => Some((string, from + span.start..from + span.end)),
            Origin::Words(words) => {
                let (_, string) = words.iter().rfind(|(start, _)| *start <= span.start)?;
                Some((string, 0..string.inline().len()))
            }
            Origin::Script { .. } | Origin::Escaped(_) => None,
        }
    }
}
