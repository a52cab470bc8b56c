//! Reading a hook config as strictly as Claude Code does.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;

use super::Kind;
use crate::settings::document;
use crate::tree::{Node, Value};
use crate::{json, markdown, yaml};

/// A byte offset and a message.
pub type Fault = (usize, String);

/// `None` for a file that has nothing to say about hooks.
pub fn parse(kind: Kind, text: &str) -> Result<Option<Node>, Fault> {
    let body = text.trim_start_matches('\u{feff}');
    match kind {
        Kind::Skill | Kind::Agent => front_matter(text, body),
        // Claude Code takes blank settings for none.
        Kind::Settings | Kind::PersonalSettings if body.trim().is_empty() => Ok(None),
        _ => {
            let mut bytes = text.as_bytes().to_vec();
            json::replace_lone_surrogates(&mut bytes);
            document::parse_strictly(&String::from_utf8_lossy(&bytes)).map(|root| Some(convert(root)))
        }
    }
}

/// Only the `hooks` key is read, since the client is lenient about the others' quoting.
fn front_matter(text: &str, body: &str) -> Result<Option<Node>, Fault> {
    let Some((front, _)) = markdown::front_matter(body) else { return Ok(None) };
    let mut lines = front.split_inclusive('\n').skip_while(|line| !line.starts_with("hooks:"));
    let Some(first) = lines.next() else { return Ok(None) };
    let is_inside = |line: &&str| line.starts_with(|c: char| c.is_whitespace() || "-#}]".contains(c));
    let start = first.as_ptr().addr() - text.as_ptr().addr();
    let length = first.len() + lines.take_while(is_inside).map(str::len).sum::<usize>();
    // Blank lines in front keep every offset as it is in the file.
    yaml::parse(&("\n".repeat(start) + &text[start..start + length]))
        .map(Some)
        .map_err(|(at, message)| (at, message.split(" at line ").next().unwrap_or_default().to_owned()))
}

fn convert(json: ast::Value) -> Node {
    let (at, end) = (json.start(), json.end());
    let key = |name: &ast::ObjectPropName| Node {
        at: name.start(),
        end: name.end(),
        value: Value::Text(name.as_str().to_owned()),
    };
    let value = match json {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
        ast::Value::NumberLit(literal) => Value::Number(literal.value.parse().unwrap_or(f64::NAN)),
        ast::Value::StringLit(literal) => Value::Text(literal.value.into_owned()),
        ast::Value::Array(array) => Value::List(array.elements.into_iter().map(convert).collect()),
        ast::Value::Object(object) => Value::Map(
            object.properties.into_iter().map(|item| (key(&item.name), convert(item.value))).collect(),
        ),
    };
    Node { at, end, value }
}
