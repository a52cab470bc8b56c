//! JSON text that is edited by splicing, so that every byte outside an edit stays as it was.
//! Removing what was appended gives the old text back.

use std::ops::Range;

use anyhow::{Result, anyhow};
use jsonc_parser::ast::{ObjectProp, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::Serialize;

use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

/// Claude Code ignores a whole settings file for one comment or trailing comma.
const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
const USUAL_INDENT: &str = "  ";

pub struct Document<'a> {
    text: &'a str,
    pub root: Node<'a>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let root = parse_strictly(text).map_err(|(at, message)| located(text, at, &message))?;
        Ok(Self { text, root })
    }

    /// An error that points at `node`.
    pub fn fault(&self, node: &Node, message: &str) -> anyhow::Error {
        located(self.text, node.start(), message)
    }

    /// The text with one more item at the end of `container`: a property if it has a `key`.
    pub fn append(&self, container: &Node, key: Option<&str>, value: &Value) -> Result<String> {
        let key = key.map(Value::from);
        let Some(last) = items(container).pop() else {
            let outer = self.line_break(container.start());
            let inner = format!("{outer}{}", self.indent_unit());
            let item = self.render(key, value, &inner)?;
            return Ok(self.splice(interior(container), &format!("{inner}{item}{outer}")));
        };
        let item = if self.line_before(last.start).trim().is_empty() {
            let line_break = self.line_break(last.start);
            format!("{line_break}{}", self.render(key, value, &line_break)?)
        } else {
            key.map_or_else(|| value.to_string(), |key| format!("{key}:{value}"))
        };
        Ok(self.splice(last.end..last.end, &format!(",{item}")))
    }

    /// The text without the item at `index` in `container`.
    pub fn remove(&self, container: &Node, index: usize) -> String {
        let items = items(container);
        let range = match (index.checked_sub(1), items.get(index + 1)) {
            (Some(previous), _) => items[previous].end..items[index].end,
            (None, Some(next)) => items[index].start..next.start,
            (None, None) => interior(container),
        };
        self.splice(range, "")
    }

    fn render(&self, key: Option<Value>, value: &Value, line_break: &str) -> Result<String> {
        let mut item = key.map(|key| format!("{key}: ")).unwrap_or_default().into_bytes();
        let formatter = PrettyFormatter::with_indent(self.indent_unit().as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut item, formatter))?;
        Ok(String::from_utf8(item)?.replace('\n', line_break))
    }

    fn splice(&self, range: Range<usize>, replacement: &str) -> String {
        [&self.text[..range.start], replacement, &self.text[range.end..]].concat()
    }

    /// A newline of the file's kind, and the indentation of the line that holds `offset`.
    fn line_break(&self, offset: usize) -> String {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        [newline, indentation(self.line_before(offset))].concat()
    }

    fn indent_unit(&self) -> &str {
        let lines = self.text.lines().filter(|line| !line.trim().is_empty());
        lines.map(indentation).find(|indent| !indent.is_empty()).unwrap_or(USUAL_INDENT)
    }

    fn line_before(&self, offset: usize) -> &str {
        self.text[..offset].rsplit('\n').next().unwrap_or_default()
    }
}

/// The error is a byte offset and a message.
pub fn parse_strictly(text: &str) -> Result<Node<'_>, (usize, String)> {
    let body = text.trim_start_matches('\u{feff}');
    crate::json::check_values(body.as_bytes()).map_err(|error| (0, error.to_string()))?;
    // This parser bounds nesting, and refuses the pasted no-break space that the other lets pass.
    let strict = serde_json::from_str::<Value>(body).map(drop).map_err(|error| {
        let line: usize = body.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = text.len() - body.len() + line + error.column().saturating_sub(1);
        (
            text.floor_char_boundary(at),
            error.to_string().split(" at line ").next().unwrap_or_default().to_owned(),
        )
    });
    if let Err(fault) = &strict
        && fault.1.contains("recursion")
    {
        return Err(fault.clone());
    }
    let parsed = parse_to_ast(text, &CollectOptions::default(), &STRICT)
        .map_err(|error| (error.range().start, error.kind().to_string()))?;
    strict.and(parsed.value.ok_or((0, "it is empty".to_owned())))
}

fn located(text: &str, at: usize, message: &str) -> anyhow::Error {
    let (line, column) = crate::words::line_and_column(text, at);
    anyhow!("{message} on line {line} column {column}")
}

/// The value that counts for `key`: of duplicates, the last.
pub fn get<'n, 'a>(object: &'n Node<'a>, key: &str) -> Option<&'n Node<'a>> {
    properties(object).iter().rfind(|property| property.name.as_str() == key).map(|property| &property.value)
}

pub fn get_text<'n>(object: &'n Node, key: &str) -> Option<&'n str> {
    get(object, key).and_then(text_of)
}

pub fn text_of<'n>(node: &'n Node) -> Option<&'n str> {
    node.as_string_lit().map(|literal| literal.value.as_ref())
}

/// None for anything but an object.
pub fn properties<'n, 'a>(node: &'n Node<'a>) -> &'n [ObjectProp<'a>] {
    node.as_object().map_or(&[], |object| &object.properties)
}

/// None for anything but an array.
pub fn elements<'n, 'a>(node: &'n Node<'a>) -> &'n [Node<'a>] {
    node.as_array().map_or(&[], |array| &array.elements)
}

fn items(container: &Node) -> Vec<Range<usize>> {
    let properties = properties(container).iter().map(|property| property.start()..property.end());
    properties.chain(elements(container).iter().map(|element| element.start()..element.end())).collect()
}

/// What lies between the brackets.
fn interior(container: &Node) -> Range<usize> {
    container.start() + 1..container.end() - 1
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
