//! Where the payload flows, and which of its fields jq is asked for.

use super::code::Code;
use crate::shell::outline::{Call, Input, Word};

/// Whether the call's stdin is the hook's payload.
pub fn reaches<'a>(code: &'a Code, mut call: &'a Call) -> bool {
    while let Some(earlier) = code.piped_into(call) {
        call = earlier;
        match (call.program(), call.arguments()) {
            ("cat", []) | ("tee", _) => {}
            ("echo" | "printf", [.., last]) => return is_payload(code, last),
            _ => return false,
        }
    }
    match &call.context.input {
        Input::Inherited => code.run_context.gets_payload,
        Input::Text(word) => is_payload(code, word),
        Input::Pipe(_) | Input::Other => false,
    }
}

fn is_payload(code: &Code, word: &Word) -> bool {
    if !code.run_context.gets_payload {
        return false;
    }
    let Some(name) = word.variable() else { return false };
    match code.values_of(name).count() {
        0 => is_read_from_stdin(code, name),
        _ => code.only_value_of(name).is_some_and(|value| is_all_of_stdin(code, value)),
    }
}

/// The payload is one line, so a plain `read` takes all of it.
fn is_read_from_stdin(code: &Code, name: &str) -> bool {
    let sets_it =
        |call: &&Call| call.program() == "read" && call.arguments().iter().any(|word| word.text == name);
    let mut readers = code.outline.calls.iter().filter(sets_it);
    let (Some(reader), None) = (readers.next(), readers.next()) else { return false };
    let is_plain = reader.arguments().iter().all(|word| word.text == name || word.text == "-r");
    is_plain && matches!(reader.context.input, Input::Inherited)
}

fn is_all_of_stdin(code: &Code, value: &Word) -> bool {
    let raw = code.raw(&value.span).trim_matches(['"', '$', '(', ')', '`']);
    let reads_all = matches!(
        raw.split(" 2>").next(),
        Some("cat" | "cat -" | "cat /dev/stdin" | "</dev/stdin" | "< /dev/stdin")
    );
    let in_function = |call: &Call| call.context.in_function && value.span.contains(&call.span().start);
    reads_all && !code.outline.calls.iter().any(in_function)
}

/// The filter of a jq call that reads its stdin as JSON.
pub fn jq_filter(call: &Call) -> Option<&Word> {
    match jq_operands(call)?[..] {
        [filter] if !call.arguments().iter().any(changes_input) => Some(filter),
        _ => None,
    }
}

/// The filter and the files.
pub fn jq_operands(call: &Call) -> Option<Vec<&Word>> {
    if call.program() != "jq" {
        return None;
    }
    let mut words = call.arguments().iter();
    let mut operands = Vec::new();
    while let Some(word) = words.next() {
        if matches!(word.text.as_str(), "--arg" | "--argjson" | "--slurpfile" | "--rawfile") {
            words.nth(1);
        } else if !word.text.starts_with('-') {
            operands.push(word);
        }
    }
    Some(operands)
}

fn changes_input(word: &Word) -> bool {
    let is_short = word.text.starts_with('-') && !word.text.starts_with("--");
    (is_short && word.text.contains(['n', 'R', 's', 'f']))
        || matches!(
            word.text.as_str(),
            "--null-input" | "--raw-input" | "--slurp" | "--from-file" | "--stream"
        )
}

/// The paths that a filter takes from its input, such as `tool_input.command`, up to where the input changes.
pub fn paths(filter: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut in_string = false;
    let mut previous = ' ';
    // For each open parenthesis, whether it interrupts a string.
    let mut open = Vec::new();
    for (at, c) in filter.char_indices() {
        match c {
            '(' if in_string && previous == '\\' => open.push(std::mem::take(&mut in_string)),
            '"' if previous != '\\' => in_string = !in_string,
            _ if in_string => {}
            '(' if previous.is_alphanumeric() && !filter[..at].ends_with("select") => break,
            '(' => open.push(false),
            ')' => in_string = open.pop().unwrap_or_default(),
            '|' | '#' => break,
            '=' if !"=!<>".contains(previous) && !filter[at + 1..].starts_with('=') => return Vec::new(),
            '.' if !ends_value(previous) => found.extend(leading_path(&filter[at + 1..])),
            _ => {}
        }
        previous = c;
    }
    found
}

/// A dot after such a character looks into that value, not into the input.
fn ends_value(c: char) -> bool {
    c.is_alphanumeric() || "_)]}?.\"".contains(c)
}

fn leading_path(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c)).unwrap_or(text.len());
    text.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| &text[..end])
}
