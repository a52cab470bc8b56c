//! A matcher, judged as Claude Code judges it: an exact list, or else a JavaScript regular expression.

use super::js_regex::{JsRegex, PatternError};

/// The longest pattern that is tried. Real matchers are far shorter, and a long one can take any time to compile or try.
const MOST_BYTES: usize = 2000;

/// A group's `matcher`, as the client reads it.
pub enum Matcher<'a> {
    Everything,
    Names(Vec<&'a str>),
    Pattern(JsRegex),
    Invalid(String),
    /// Too long or too intricate to try.
    Unjudged,
}

impl<'a> Matcher<'a> {
    pub fn new(text: &'a str) -> Self {
        match text {
            "" | "*" | ".*" => Self::Everything,
            _ if text.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c)) => {
                Self::Names(text.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()).collect())
            }
            _ if text.len() > MOST_BYTES || text.matches('(').count() > 50 => Self::Unjudged,
            _ => match JsRegex::new(text) {
                Err(PatternError::Syntax(cause)) => Self::Invalid(cause),
                Err(PatternError::Backreference) => Self::Unjudged,
                Ok(_) if repeats_intricately(text) => Self::Unjudged,
                Ok(pattern) => Self::Pattern(pattern),
            },
        }
    }

    /// Whether the hook fires for `value`. What cannot be judged is taken to match.
    pub fn matches(&self, value: &str) -> bool {
        match self {
            Self::Everything | Self::Unjudged => true,
            Self::Names(names) => names.contains(&value),
            Self::Pattern(pattern) => pattern.is_match(value),
            Self::Invalid(_) => false,
        }
    }

    pub fn matches_tool(&self, tool: &str) -> bool {
        self.matches(tool)
            || (tool == "Agent" && self.matches("Task"))
            || (tool == "Task" && self.matches("Agent"))
    }
}

/// Whether it has nested or piled-up repetition, which can take very long to try.
fn repeats_intricately(text: &str) -> bool {
    let repeats = text.matches(['*', '+', '{', '?']).count();
    let repeats_group = [")*", ")+", "){"].iter().any(|repeat| text.contains(repeat));
    let piles_up = text.split('|').any(|branch| branch.matches(['*', '+', '{']).count() > 5);
    (repeats_group && repeats > 1) || piles_up
}

/// The alternatives outside any brackets, each with its offset.
pub fn alternatives(text: &str) -> Vec<(usize, &str)> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            '|' if depth == 0 => {
                found.push((start, &text[start..at]));
                start = at + 1;
            }
            _ => {}
        }
    }
    found.push((start, &text[start..]));
    found
}

/// Whether it is written as if there were an expression language.
pub fn is_expression(text: &str) -> bool {
    ["==", "!=", "&&", " matches ", " contains ", "tool_input.", " || "]
        .iter()
        .any(|mark| text.contains(mark))
        && !text.contains("(?")
}

/// The tool, if this is written like the permission rule `Bash(git *)`.
pub fn permission_rule(text: &str) -> Option<&str> {
    let (tool, rest) = text.trim().split_once('(')?;
    let is_name = !tool.is_empty() && tool.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    (is_name && rest.ends_with(')')).then_some(tool)
}
