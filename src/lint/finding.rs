//! The one type in which every check reports, and the files that it points into.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use serde::Serialize;

use super::HookConfig;
use super::checks::{hookgate_wiring, if_misses_commands};
use crate::tree::Node;

/// The worst that a mistake can do. Every message that means this says it in these words.
pub const FILE_IGNORED: &str = "Claude Code ignores the whole file";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The client rejects it, or the hook can never work as written.
    Error,
    /// Very likely not what was meant.
    Warning,
}

pub struct Lint {
    pub id: &'static str,
    pub severity: Severity,
    /// Markdown, for `explain` and the reference. The first line is a summary.
    pub doc: &'static str,
    pub check: fn(&HookConfig, &mut Findings),
}

pub struct Source {
    /// As it is shown.
    pub path: PathBuf,
    /// Byte for byte, a byte order mark included.
    pub text: String,
    line_starts: OnceCell<Vec<usize>>,
    /// The last offset whose position was asked for, and its column. A minified file is one line, and
    /// counting from its start for every finding would be quadratic.
    last_position: Cell<(usize, usize)>,
    /// The span of the last string that was looked into, and where its parts stand, for the same reason.
    last_string: RefCell<(Range<usize>, Vec<usize>)>,
}

pub struct Finding {
    pub lint: &'static Lint,
    pub source: Rc<Source>,
    pub span: Range<usize>,
    /// What will happen at run time.
    pub message: String,
    /// How to put it right.
    pub help: String,
    /// Replacements in `source`. Only a fix that cannot make a working hook do something else belongs here.
    pub fix: Vec<(Range<usize>, String)>,
}

/// Collects the findings of one check on one file.
pub struct Findings<'a> {
    pub(super) lint: &'static Lint,
    pub(super) source: &'a Rc<Source>,
    pub(super) all: &'a mut Vec<Finding>,
}

impl Findings<'_> {
    pub fn add(
        &mut self,
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        self.add_in(&Rc::clone(self.source), span, message, help)
    }

    /// For a finding in a script that the config runs.
    pub fn add_in(
        &mut self,
        source: &Rc<Source>,
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        let (lint, source) = (self.lint, Rc::clone(source));
        self.all.push_mut(Finding {
            lint,
            source,
            span,
            message: message.into(),
            help: help.into(),
            fix: Vec::new(),
        })
    }
}

impl Finding {
    pub fn disables_file(&self) -> bool {
        self.message.contains(FILE_IGNORED)
    }

    /// Whether one of hookgate's own guards is off because of it.
    pub fn concerns_hookgate(&self) -> bool {
        [&hookgate_wiring::LINT, &if_misses_commands::LINT].iter().any(|lint| lint.id == self.lint.id)
    }
    pub fn fix(&mut self, span: Range<usize>, replacement: impl Into<String>) -> &mut Self {
        self.fix.push((span, replacement.into()));
        self
    }
}

impl Source {
    pub fn new(path: PathBuf, text: String) -> Rc<Self> {
        Rc::new(Self {
            path,
            text,
            line_starts: OnceCell::new(),
            last_position: Cell::new((0, 1)),
            last_string: RefCell::default(),
        })
    }

    /// The number of the line that holds `offset`, from 1, and its extent without its ending or a byte order mark.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let first = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
            [first].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let number = starts.partition_point(|start| *start <= offset).max(1);
        let line = &self.text[starts[number - 1]..starts.get(number).copied().unwrap_or(self.text.len())];
        (number, starts[number - 1]..starts[number - 1] + line.trim_end_matches(['\r', '\n']).len())
    }

    /// The line and the column, in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let (number, line) = self.line_at(offset);
        let offset = self.text.floor_char_boundary(offset).max(line.start);
        let characters = |span: Range<usize>| self.text[span].chars().count();
        let column = match self.last_position.get() {
            (last, _) if !(line.start..=line.end).contains(&last) => 1 + characters(line.start..offset),
            (last, column) if last <= offset => column + characters(last..offset),
            (last, column) => column - characters(offset..last),
        };
        self.last_position.set((offset, column));
        (number, column)
    }

    /// Where `part` of a string's value stands in the file. `None` if that cannot be told exactly.
    pub fn within(&self, node: &Node, part: Range<usize>) -> Option<Range<usize>> {
        let (span, offsets) = &mut *self.last_string.borrow_mut();
        if *span != node.span() {
            (*span, *offsets) = (node.span(), self.offsets_of(node)?);
        }
        Some(*offsets.get(part.start)?..*offsets.get(part.end)?)
    }

    /// The place in the file of each byte of a string's value, and of its end, as far as they can be told.
    fn offsets_of(&self, node: &Node) -> Option<Vec<usize>> {
        let (value, raw) = (node.as_str()?, self.text.get(node.span())?);
        if !raw.starts_with('"') {
            let start = raw.find(value).map(|start| node.at + start);
            return Some(start.into_iter().flat_map(|start| start..=start + value.len()).collect());
        }
        // Between double quotes, each character of the value is either itself or one escape.
        let (mut raw_at, mut offsets) = (node.at + 1, Vec::new());
        for c in value.chars().chain(['"']) {
            offsets.extend(std::iter::repeat_n(raw_at, c.len_utf8()));
            raw_at += match self.text.as_bytes().get(raw_at..).unwrap_or_default() {
                [b'\\', b'u', ..] => 6 * c.len_utf16(),
                [b'\\', ..] => 2,
                rest if rest.starts_with(c.encode_utf8(&mut [0; 4]).as_bytes()) => c.len_utf8(),
                _ => break,
            };
        }
        Some(offsets)
    }
}
