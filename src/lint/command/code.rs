//! One piece of shell text, and the way back from it to the file that holds it.

use std::rc::Rc;

use crate::lint::{Finding, Findings, Source};
use crate::shell::outline::{Call, Outline, Output, Span, Word};
use crate::tree::{Node, Value};

pub struct Code {
    pub text: String,
    pub outline: Outline,
    pub source: Rc<Source>,
    pub origin: Origin,
    pub setting: Setting,
}

#[derive(Clone)]
pub enum Origin {
    /// In a script, from this offset.
    Script(usize),
    /// In a string of the config, from this offset.
    Value(Rc<Node>, usize),
    /// Exec form, written out as shell words: where each begins, and its string.
    Words(Vec<(usize, Rc<Node>)>),
    /// Somewhere in this part of the config, behind escapes.
    Escaped(Span),
}

/// How the code is run.
#[derive(Clone, Copy)]
pub struct Setting {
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

impl Code {
    pub fn is_script(&self) -> bool {
        matches!(self.origin, Origin::Script(_))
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
        values.next().filter(|_| values.next().is_none())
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
        self.setting.is_heard && call.context.output == Output::Stdout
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
            (Origin::Script(base), _) => Origin::Script(base + start.unwrap_or(word.span.start)),
            (Origin::Value(node, base), Some(start)) => Origin::Value(Rc::clone(node), base + start),
            _ => match self.string_at(&word.span) {
                Some((node, _)) if self.is_exec_form() => Origin::Value(Rc::clone(node), 0),
                _ => Origin::Escaped(self.locate(&word.span)),
            },
        }
    }

    /// Has the finding's fix replace `span`, in a way that keeps the JSON or YAML valid.
    pub fn fix(&self, finding: &mut Finding, span: &Span, replacement: &str) {
        let Some((node, part)) = self.string_at(span).filter(|_| !self.setting.is_nested) else { return };
        let (Some(value), Some(raw)) = (node.as_str(), self.source.text.get(node.span())) else { return };
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let is_plain_yaml = raw == value && !self.is_yaml_block(node);
        let starts_anew =
            self.is_exec_form() || (is_plain_yaml && (part.start == 0 || replacement.contains('{')));
        if starts_anew {
            finding
                .fix(node.span(), quoted(&[&value[..part.start], replacement, &value[part.end..]].concat()));
        } else if let Some(place) = self.exactly(node, part) {
            let escaped = quoted(replacement);
            let is_escaped = raw.starts_with('"') && !self.is_yaml_block(node);
            finding.fix(place, if is_escaped { &escaped[1..escaped.len() - 1] } else { replacement });
        }
    }

    fn locate(&self, span: &Span) -> Span {
        let text = &self.source.text;
        match &self.origin {
            Origin::Script(base) => {
                text.floor_char_boundary(base + span.start)..text.floor_char_boundary(base + span.end)
            }
            Origin::Escaped(whole) => whole.clone(),
            _ => self
                .string_at(span)
                .map_or(0..0, |(node, part)| self.exactly(node, part).unwrap_or(node.span())),
        }
    }

    /// The config's string that holds `span`, and the part of its value.
    fn string_at(&self, span: &Span) -> Option<(&Rc<Node>, Span)> {
        match &self.origin {
            Origin::Value(node, base) => Some((node, base + span.start..base + span.end)),
            Origin::Words(words) => {
                let (_, node) = words.iter().rfind(|(start, _)| *start <= span.start)?;
                Some((node, 0..node.as_str()?.len()))
            }
            Origin::Script(_) | Origin::Escaped(_) => None,
        }
    }

    /// A block's text begins on the line after its `|` or `>`.
    fn is_yaml_block(&self, node: &Node) -> bool {
        let earlier = self.source.text[..node.at].trim_end();
        if !self.source.text[earlier.len()..node.at].contains('\n') {
            return false;
        }
        let before = earlier.rsplit('\n').next().unwrap_or_default();
        before.split_once(':').is_some_and(|(_, header)| header.trim_start().starts_with(['|', '>']))
    }

    fn exactly(&self, node: &Node, part: Span) -> Option<Span> {
        let value = node.as_str()?;
        value.get(part.clone())?;
        self.source.within(node, part.clone()).filter(|_| !self.is_yaml_block(node)).or_else(|| {
            // A YAML block is indented, so its lines are found one after another.
            let raw = self.source.text.get(node.span())?;
            let (mut raw_at, mut value_at) = (0, 0);
            for line in value.split_inclusive('\n') {
                raw_at += raw[raw_at..].find(line.trim_end())?;
                if part.start < value_at + line.len() {
                    let start = node.at + raw_at + part.start - value_at;
                    return (part.end <= value_at + line.trim_end().len())
                        .then_some(start..start + part.len());
                }
                (raw_at, value_at) = (raw_at + line.trim_end().len(), value_at + line.len());
            }
            None
        })
    }
}

/// A string of the config, to keep.
pub fn kept(node: &Node) -> Option<Rc<Node>> {
    Some(Rc::new(Node { at: node.at, end: node.end, value: Value::Text(node.text()?) }))
}
