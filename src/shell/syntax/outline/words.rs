//! Words, and the variables and commands inside them.

use shuck_ast as ast;

use super::{Context, OutlineBuilder, Output, Span, Variable, Word};
use crate::shell::syntax::lexer::Lexer;
use crate::shell::syntax::{Parameter, Part};

const SUBSTITUTION: &str = "$(…)";

/// Parts carry no positions, so each is looked for in the word's text, after the one before.
struct Cursor<'a> {
    rest: &'a str,
    at: usize,
}

impl Cursor<'_> {
    fn take(&mut self, range: Span) -> Span {
        let start = self.at;
        self.rest = &self.rest[range.end..];
        self.at = start + range.end;
        start + range.start..self.at
    }

    fn find(&mut self, text: &str) -> Option<Span> {
        self.rest.find(text).map(|start| self.take(start..start + text.len()))
    }

    /// From the `$` to the end of the name.
    fn variable(&mut self, name: &str) -> Option<Span> {
        let found = self.rest.match_indices('$').find_map(|(start, _)| {
            let after = &self.rest[start + 1..];
            let after = after.strip_prefix('{').map_or(after, |inside| inside.trim_start_matches(['#', '!']));
            let is_escaped = self.rest[..start].ends_with('\\');
            if is_escaped {
                return None;
            }
            after.strip_prefix(name).map(|after| start..self.rest.len() - after.len())
        });
        found.map(|range| self.take(range))
    }
}

impl OutlineBuilder<'_> {
    pub(super) fn word(&mut self, span: ast::Span, splits: bool, context: &Context) -> Word {
        let raw = self.raw(span);
        let parts = Lexer::new(raw).whole_word();
        let braces =
            parts.iter().filter_map(|part| if let Part::Brace(brace) = part { Some(brace) } else { None });
        if splits && braces.collect::<String>().contains("{,") {
            self.extension(span, "brace expansion");
        }

        if raw.starts_with("$'") {
            self.extension(span, "`$'…'`");
        }
        self.assemble(span, &parts, splits, context)
    }

    pub(super) fn document(&mut self, document: &ast::Heredoc, context: &Context) -> Word {
        let parts =
            Lexer::new(self.raw(document.body.span)).document_body(document.delimiter.expands_body, false);
        self.assemble(document.body.span, &parts, false, context)
    }

    fn assemble(&mut self, span: ast::Span, parts: &[Part], splits: bool, context: &Context) -> Word {
        let mut word = Word { span: self.span(span), ..Word::default() };
        let mut cursor = Cursor { rest: self.raw(span), at: word.span.start };
        self.parts(parts, &mut word, &mut cursor, splits, context);
        word
    }

    fn parts(
        &mut self,
        parts: &[Part],
        word: &mut Word,
        cursor: &mut Cursor,
        splits: bool,
        context: &Context,
    ) {
        for part in parts {
            match part {
                Part::Bare(text) => word.text += text,
                Part::Brace(brace) => word.text.push(*brace),
                Part::Quoted(text) => {
                    word.text += text;
                    let quotes = text.contains('$').then(|| cursor.find(&format!("'{text}'"))).flatten();
                    word.single_quoted.extend(quotes.map(|span| span.start + 1..span.end - 1));
                }
                Part::Parameter { parameter, quoted } => {
                    let is_whole = parameter.prefix.is_none() && parameter.operator.is_empty();
                    if is_whole || parameter.operator.ends_with(['-', '?']) {
                        word.text += &format!("${{{}}}", parameter.name);
                    } else {
                        word.text += SUBSTITUTION;
                    }
                    self.parameter(parameter, cursor, splits && !quoted, context);
                }
                Part::Command { text, .. } | Part::Process { text, .. } => {
                    word.text += SUBSTITUTION;
                    if matches!(part, Part::Process { .. }) {
                        self.outline.extensions.push((word.span.clone(), "process substitution"));
                    }
                    if let Some(span) = cursor.find(text) {
                        let context =
                            Context { output: Output::Captured, is_tested: true, ..context.clone() };
                        OutlineBuilder {
                            text,
                            base: span.start,
                            depth: self.depth + 1,
                            outline: self.outline,
                        }
                        .read(&context);
                    }
                }
                Part::Arithmetic(inner) => {
                    word.text += SUBSTITUTION;
                    self.parts(inner, &mut Word::default(), cursor, false, context);
                }
            }
        }
    }

    fn parameter(&mut self, parameter: &Parameter, cursor: &mut Cursor, splits: bool, context: &Context) {
        let Parameter { name, operator, .. } = parameter;
        let is_braced = |span: &Span| span.len() > name.len() + 1;
        let Some(mut span) = cursor.variable(name) else { return };
        // A variable that only stands in for another is not relied on.
        let first = self.outline.variables.len();
        let has_default = operator.ends_with(['-', '=', '+']);
        for inner in [&parameter.operand, &parameter.replacement] {
            self.parts(inner, &mut Word::default(), cursor, false, context);
        }
        self.outline.variables[first..].iter_mut().for_each(|inner| inner.has_default |= has_default);
        if is_braced(&span) {
            match cursor.find("}") {
                Some(brace) => span.end = brace.end,
                None if !cursor.rest.contains('}') && operator == "other" => {
                    self.fault(span.clone(), "expected `}`")
                }
                None => {}
            }
        }
        let is_posix = operator.is_empty()
            || (operator.ends_with(['-', '=', '+', '?', '#', '%']) && !operator.starts_with('/'));
        if !is_posix || parameter.index.is_some() || parameter.prefix == Some('!') {
            self.outline.extensions.push((span.clone(), "this form of `${…}`"));
        }
        if operator.ends_with('=') {
            self.outline.assignments.push((name.clone(), Word::default()));
        }
        let splits = splits && !operator.ends_with('+');
        self.outline.variables.push(Variable { name: name.clone(), span, splits, has_default });
    }
}
