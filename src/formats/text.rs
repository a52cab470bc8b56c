//! Places in a file's text, which may begin with a byte order mark.

use std::cell::Cell;
use std::ops::Range;

pub const BOM: char = '\u{feff}';

/// Why a text cannot be parsed, and at which byte.
#[derive(Debug)]
pub struct SyntaxError {
    pub at: usize,
    pub message: String,
}

impl SyntaxError {
    /// Drops the place with which serde's parsers end their messages.
    pub fn of_parser(at: usize, message: &str) -> Self {
        Self { at, message: message.split(" at line ").next().unwrap_or_default().to_owned() }
    }
}

/// Both count from 1, and the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where the lines of one text begin, so that many positions in it take no longer than one.
pub struct Lines {
    starts: Vec<usize>,
    /// The last offset that was asked for, and its column. A minified file is one line, and counting from
    /// its start each time would be quadratic.
    last_asked: Cell<(usize, usize)>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let mut starts = vec![bom_length(text)];
        starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        Self { last_asked: Cell::new((starts[0], 1)), starts }
    }

    /// The line that holds `offset`, without its ending.
    pub fn extent(&self, text: &str, offset: usize) -> Range<usize> {
        let index = self.index(offset);
        let start = self.starts[index];
        let next = self.starts.get(index + 1).copied().unwrap_or(text.len());
        start..start + text[start..next].trim_end_matches(['\r', '\n']).len()
    }

    pub fn position(&self, text: &str, offset: usize) -> Position {
        let index = self.index(offset);
        let offset = text.floor_char_boundary(offset).max(self.starts[index]);
        let characters = |span: Range<usize>| text[span].chars().count();
        let column = match self.last_asked.get() {
            (last, _) if self.index(last) != index => 1 + characters(self.starts[index]..offset),
            (last, column) if last <= offset => column + characters(last..offset),
            (last, column) => column - characters(offset..last),
        };
        self.last_asked.set((offset, column));
        Position { line: index + 1, column }
    }

    fn index(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset).saturating_sub(1)
    }
}

/// For one position in a text; [`Lines`] is for many.
pub fn position(text: &str, offset: usize) -> Position {
    Lines::of(text).position(text, offset)
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches(BOM)
}

pub fn bom_length(text: &str) -> usize {
    text.len() - without_bom(text).len()
}

pub fn is_blank(text: &str) -> bool {
    without_bom(text).trim().is_empty()
}

/// The line ending that the file uses.
pub fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Where `part`, which must be a slice of `text`, stands in it.
pub fn span_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

pub fn spliced(text: &str, span: Range<usize>, replacement: &str) -> String {
    [&text[..span.start], replacement, &text[span.end..]].concat()
}

/// As a string of JSON, which is one of TOML and YAML too.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_does_not_depend_on_those_asked_before() {
        let text = "\u{feff}aé\r\nb\n";
        let lines = Lines::of(text);
        for (offset, line, column) in
            [(6, 1, 3), (0, 1, 1), (5, 1, 2), (9, 2, 2), (8, 2, 1), (3, 1, 1), (99, 3, 1)]
        {
            assert_eq!(lines.position(text, offset), Position { line, column }, "{offset}");
            assert_eq!(position(text, offset), Position { line, column }, "{offset}");
        }
    }
}
