//! JSON text that is edited by splicing, so that every byte outside an edit stays as it was.
//! Removing what was appended gives the old text back.

use std::ops::Range;

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::formats::strict_json;
use crate::formats::text::{self, Position};
use crate::formats::tree::Node;

const USUAL_INDENT: &str = "  ";

/// A JSON file's text and its tree.
pub struct JsonDocument<'a> {
    text: &'a str,
    pub root: Node,
}

impl<'a> JsonDocument<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let root = strict_json::parse(text).map_err(|error| located(text, error.at, &error.message))?;
        Ok(Self { text, root })
    }

    /// The value of `node`, in a form that can be compared whatever its layout.
    pub fn value_of(&self, node: &Node) -> Value {
        serde_json::from_str(&self.text[node.span()]).unwrap_or_default()
    }

    /// Fails unless `node` is an object. `name` is what the error calls the node.
    pub fn expect_object(&self, node: &Node, name: &str) -> Result<()> {
        self.expect(node.is_map(), node, &format!("an object for {name}"))
    }

    pub fn expect_list(&self, node: &Node, name: &str) -> Result<()> {
        self.expect(node.is_list(), node, &format!("a list for {name}"))
    }

    /// The text with one more item at the end of `container`: a property if it has a `key`.
    pub fn append(&self, container: &Node, key: Option<&str>, value: &Value) -> Result<String> {
        let key = key.map(Value::from);
        let Some(last) = spans(container).pop() else {
            let outer = self.line_break(container.at);
            let inner = format!("{outer}{}", self.indent_unit());
            let item = self.render(key, value, &inner)?;
            return Ok(text::spliced(self.text, interior(container), &format!("{inner}{item}{outer}")));
        };
        let item = if self.line_before(last.start).trim().is_empty() {
            let line_break = self.line_break(last.start);
            format!("{line_break}{}", self.render(key, value, &line_break)?)
        } else {
            key.map_or_else(|| value.to_string(), |key| format!("{key}:{value}"))
        };
        Ok(text::spliced(self.text, last.end..last.end, &format!(",{item}")))
    }

    /// The text without the item.
    pub fn remove(&self, Item { container, index }: Item) -> String {
        let items = spans(container);
        let range = match (index.checked_sub(1), items.get(index + 1)) {
            (Some(previous), _) => items[previous].end..items[index].end,
            (None, Some(next)) => items[index].start..next.start,
            (None, None) => interior(container),
        };
        text::spliced(self.text, range, "")
    }

    fn expect(&self, is_met: bool, node: &Node, what: &str) -> Result<()> {
        if is_met { Ok(()) } else { Err(located(self.text, node.at, &format!("Expected {what}"))) }
    }

    fn render(&self, key: Option<Value>, value: &Value, line_break: &str) -> Result<String> {
        let mut item = key.map(|key| format!("{key}: ")).unwrap_or_default().into_bytes();
        let formatter = PrettyFormatter::with_indent(self.indent_unit().as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut item, formatter))?;
        Ok(String::from_utf8(item)?.replace('\n', line_break))
    }

    /// A newline of the file's kind, and the indentation of the line that holds `offset`.
    fn line_break(&self, offset: usize) -> String {
        [text::newline(self.text), indentation(self.line_before(offset))].concat()
    }

    fn indent_unit(&self) -> &str {
        let lines = self.text.lines().filter(|line| !line.trim().is_empty());
        lines.map(indentation).find(|indent| !indent.is_empty()).unwrap_or(USUAL_INDENT)
    }

    fn line_before(&self, offset: usize) -> &str {
        self.text[..offset].rsplit('\n').next().unwrap_or_default()
    }
}

/// An element of an array, or a property of an object.
#[derive(Clone, Copy)]
pub struct Item<'n> {
    pub container: &'n Node,
    pub index: usize,
}

impl<'n> Item<'n> {
    /// The property `key`. `None` for a duplicate key, whose removal would bring the overridden one to life.
    pub fn of_sole_key(container: &'n Node, key: &str) -> Option<Self> {
        let keys = container.entries().iter().map(|(name, _)| name.as_str());
        let mut named = keys.enumerate().filter(|(_, name)| *name == Some(key));
        let (index, _) = named.next()?;
        named.next().is_none().then_some(Self { container, index })
    }

    /// Steps out through the items around it, for as long as they hold nothing else.
    pub fn widened(mut self, around: &[Option<Self>]) -> Self {
        for outer in around.iter().map_while(|outer| *outer) {
            if self.container.items().len() + self.container.entries().len() > 1 {
                break;
            }
            self = outer;
        }
        self
    }
}

fn located(text: &str, at: usize, message: &str) -> anyhow::Error {
    let Position { line, column } = text::position(text, at);
    anyhow!("{message} on line {line} column {column}")
}

/// Where each item of a list stands, or each key of an object together with its value.
fn spans(container: &Node) -> Vec<Range<usize>> {
    let properties = container.entries().iter().map(|(key, value)| key.at..value.end);
    properties.chain(container.items().iter().map(Node::span)).collect()
}

/// What lies between the brackets.
fn interior(container: &Node) -> Range<usize> {
    container.at + 1..container.end - 1
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
