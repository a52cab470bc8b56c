//! Reading a hook config as strictly as Claude Code does.

use super::FileKind;
use crate::formats::text::{self, SyntaxError};
use crate::formats::tree::Node;
use crate::formats::{json, markdown, strict_json, yaml};

/// `None` for a file that has nothing to say about hooks.
pub fn parse(kind: FileKind, text: &str) -> Result<Option<Node>, SyntaxError> {
    if kind.is_front_matter() {
        return hooks_in_front_matter(text).map(|hooks| parse_yaml(text, hooks)).transpose();
    }
    // Claude Code takes blank settings for none.
    if kind.is_settings() && text::is_blank(text) {
        return Ok(None);
    }
    let mut bytes = text.as_bytes().to_vec();
    json::replace_lone_surrogates(&mut bytes);
    strict_json::parse(&String::from_utf8_lossy(&bytes)).map(Some)
}

/// Only the `hooks` key is read, since the client is lenient about the others' quoting.
fn hooks_in_front_matter(text: &str) -> Option<&str> {
    let (front, _) = markdown::front_matter(text::without_bom(text))?;
    let mut lines = front.split_inclusive('\n').skip_while(|line| !line.starts_with("hooks:"));
    let first = lines.next()?;
    let is_inside = |line: &&str| line.starts_with(|c: char| c.is_whitespace() || "-#}]".contains(c));
    let last = lines.take_while(is_inside).last().unwrap_or(first);
    Some(&text[text::span_of(text, first).start..text::span_of(text, last).end])
}

fn parse_yaml(text: &str, part: &str) -> Result<Node, SyntaxError> {
    // Blank lines in front keep every offset as it is in the file.
    let padded = "\n".repeat(text::span_of(text, part).start) + part;
    yaml::parse(&padded).map_err(|(at, message)| SyntaxError::of_parser(at, &message))
}
