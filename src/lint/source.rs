//! A file that findings point into, and the way from a string's value back to its text there.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use crate::formats::text::{self, Lines, Position};
use crate::formats::tree::Node;

pub struct SourceFile {
    /// As it is shown.
    pub path: PathBuf,
    /// Byte for byte, a byte order mark included.
    pub text: String,
    lines: OnceCell<Lines>,
    /// The string that was mapped last. One long command can have many findings, and mapping it anew for each
    /// would be quadratic.
    last_mapped: RefCell<StringMap>,
}

/// A replacement in a source's text.
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

#[derive(Default)]
struct StringMap {
    string: Range<usize>,
    /// The place in the file of each byte of its value, and of its end, as far as they can be told.
    offsets: Vec<usize>,
}

impl SourceFile {
    pub fn new(path: PathBuf, text: String) -> Rc<Self> {
        Rc::new(Self { path, text, lines: OnceCell::new(), last_mapped: RefCell::default() })
    }

    /// The line that holds `offset`, without its ending.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        self.lines().extent(&self.text, offset)
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(&self.text, offset)
    }

    /// Where `part` of a string's value stands in the file, or failing that the whole string.
    pub fn locate(&self, string: &Node, part: Range<usize>) -> Range<usize> {
        self.locate_exactly(string, part).unwrap_or(string.span())
    }

    /// Replaces `part` of a string's value, in a way that keeps the JSON or YAML valid.
    pub fn edit(&self, string: &Node, part: Range<usize>, replacement: &str) -> Option<Edit> {
        let value = string.as_str()?;
        let raw = self.text.get(string.span())?;
        let is_block = self.is_yaml_block(string);
        let is_plain_yaml = raw == value && !is_block;
        let needs_quotes = replacement.contains('{') || (part.start == 0 && replacement.starts_with('"'));
        if is_plain_yaml && needs_quotes {
            return Some(Edit::of_string(string, &text::spliced(value, part, replacement)));
        }
        let quoted = text::quoted(replacement);
        let text = if raw.starts_with('"') && !is_block { &quoted[1..quoted.len() - 1] } else { replacement };
        Some(Edit { span: self.locate_exactly(string, part)?, text: text.to_owned() })
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }

    fn locate_exactly(&self, string: &Node, part: Range<usize>) -> Option<Range<usize>> {
        string.as_str()?.get(part.clone())?;
        if self.is_yaml_block(string) {
            return self.locate_by_line(string, part);
        }
        self.locate_by_map(string, part.clone()).or_else(|| self.locate_by_line(string, part))
    }

    /// Whether the string is a YAML block, whose text begins on the line after its `|` or `>`.
    fn is_yaml_block(&self, string: &Node) -> bool {
        let earlier = self.text[..string.at].trim_end();
        if !self.text[earlier.len()..string.at].contains('\n') {
            return false;
        }
        let line_before = earlier.rsplit('\n').next().unwrap_or_default();
        line_before.split_once(':').is_some_and(|(_, header)| header.trim_start().starts_with(['|', '>']))
    }

    /// Finds `part` line by line, since YAML indents a string of several lines.
    fn locate_by_line(&self, string: &Node, part: Range<usize>) -> Option<Range<usize>> {
        let raw = self.text.get(string.span())?;
        let mut raw_at = 0;
        let mut value_at = 0;
        for line in string.as_str()?.split_inclusive('\n') {
            let content = line.trim_end();
            raw_at += raw[raw_at..].find(content)?;
            if part.start < value_at + line.len() {
                let start = string.at + raw_at + part.start - value_at;
                return (part.end <= value_at + content.len()).then_some(start..start + part.len());
            }
            raw_at += content.len();
            value_at += line.len();
        }
        None
    }

    fn locate_by_map(&self, string: &Node, part: Range<usize>) -> Option<Range<usize>> {
        let mut map = self.last_mapped.borrow_mut();
        if map.string != string.span() {
            *map = StringMap { string: string.span(), offsets: self.offsets_of(string)? };
        }
        Some(*map.offsets.get(part.start)?..*map.offsets.get(part.end)?)
    }

    fn offsets_of(&self, string: &Node) -> Option<Vec<usize>> {
        let value = string.as_str()?;
        let raw = self.text.get(string.span())?;
        if !raw.starts_with('"') {
            let start = string.at + raw.find(value)?;
            return Some((start..=start + value.len()).collect());
        }
        // Between double quotes, each character of the value is either itself or one escape.
        let mut raw_at = string.at + 1;
        let mut offsets = Vec::with_capacity(value.len() + 1);
        for c in value.chars().chain(['"']) {
            offsets.extend(std::iter::repeat_n(raw_at, c.len_utf8()));
            let rest = self.text.get(raw_at..).unwrap_or_default();
            raw_at += match rest.as_bytes() {
                [b'\\', b'u', ..] => r"\u0000".len() * c.len_utf16(),
                [b'\\', ..] => 2,
                _ if rest.starts_with(c) => c.len_utf8(),
                _ => break,
            };
        }
        Some(offsets)
    }
}

impl Edit {
    /// Gives a string a new value.
    pub fn of_string(string: &Node, value: &str) -> Self {
        Self { span: string.span(), text: text::quoted(value) }
    }
}
