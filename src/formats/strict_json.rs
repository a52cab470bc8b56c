//! JSON with its places, parsed as strictly as Claude Code parses settings.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};

use super::text::{self, SyntaxError};
use super::tree::{Node, Value};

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

pub fn parse(text: &str) -> Result<Node, SyntaxError> {
    crate::formats::json::check_values(text.as_bytes()).map_err(|error| at_start(error.to_string()))?;
    let parsed = parse_with_places(text);
    // That parser names a comment or a trailing comma as such, but lets a pasted no-break space and deeper
    // nesting pass. The first fault that either finds is the one to report.
    let Err(error) = serde_json::from_str::<serde_json::Value>(text::without_bom(text)) else {
        return parsed;
    };
    let error = located(text, &error);
    Err(parsed.err().filter(|other| other.at <= error.at).unwrap_or(error))
}

fn parse_with_places(text: &str) -> Result<Node, SyntaxError> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &STRICT)
        .map_err(|error| SyntaxError { at: error.range().start, message: error.kind().to_string() })?;
    parsed.value.map(convert).ok_or_else(|| at_start("it is empty".to_owned()))
}

fn convert(json: ast::Value) -> Node {
    let (at, end) = (json.start(), json.end());
    let value = match json {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
        ast::Value::NumberLit(literal) => Value::Number(literal.value.parse().unwrap_or(f64::NAN)),
        ast::Value::StringLit(literal) => Value::Text(literal.value.into_owned()),
        ast::Value::Array(array) => Value::List(array.elements.into_iter().map(convert).collect()),
        ast::Value::Object(object) => Value::Map(object.properties.into_iter().map(convert_entry).collect()),
    };
    Node { at, end, value }
}

fn convert_entry(ast::ObjectProp { name, value, .. }: ast::ObjectProp) -> (Node, Node) {
    (Node { at: name.start(), end: name.end(), value: Value::Text(name.into_string()) }, convert(value))
}

fn located(text: &str, error: &serde_json::Error) -> SyntaxError {
    let lines_before = text::without_bom(text).split_inclusive('\n').take(error.line().saturating_sub(1));
    let line_start = text::bom_length(text) + lines_before.map(str::len).sum::<usize>();
    let at = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    SyntaxError::of_parser(at, &error.to_string())
}

fn at_start(message: String) -> SyntaxError {
    SyntaxError { at: 0, message }
}
