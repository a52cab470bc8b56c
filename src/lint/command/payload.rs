//! Where the payload flows, and which of its fields jq is asked for.

use super::code::Code;
use super::{leading_name, listed};
use crate::shell::outline::{Call, Input, Word};

/// Whether the call's stdin is the hook's payload.
pub fn reaches<'a>(code: &'a Code, mut call: &'a Call) -> bool {
    while let Input::Pipe(index) = call.context.input {
        call = &code.outline.calls[index];
        match (call.program(), call.arguments()) {
            ("cat", []) | ("tee", _) => {}
            ("echo" | "printf", [.., last]) => return is_payload(code, last),
            _ => return false,
        }
    }
    match &call.context.input {
        Input::Inherited => code.setting.gets_payload,
        Input::Text(word) => is_payload(code, word),
        Input::Pipe(_) | Input::Other => false,
    }
}

fn is_payload(code: &Code, word: &Word) -> bool {
    let Some(value) = word.variable().and_then(|name| code.only_value_of(name)) else { return false };
    let raw = code.raw(&value.span).trim_matches(['"', '$', '(', ')', '`']);
    let reads_all = matches!(
        raw.split(" 2>").next(),
        Some("cat" | "cat -" | "cat /dev/stdin" | "</dev/stdin" | "< /dev/stdin")
    );
    let in_function = |call: &Call| call.context.in_function && value.span.contains(&call.span().start);
    reads_all && code.setting.gets_payload && !code.outline.calls.iter().any(in_function)
}

/// The filter of a jq call that reads its stdin as JSON.
pub fn jq_filter(call: &Call) -> Option<&Word> {
    jq_operands(call).filter(|_| !call.arguments().iter().any(changes_input)).and_then(|operands| {
        match operands[..] {
            [filter] => Some(filter),
            _ => None,
        }
    })
}

/// The filter and the files.
pub fn jq_operands(call: &Call) -> Option<Vec<&Word>> {
    let (mut words, mut operands) = (call.arguments().iter(), Vec::new());
    (call.program() == "jq").then_some(())?;
    while let Some(word) = words.next() {
        if listed("--arg --argjson --slurpfile --rawfile", &word.text) {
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
        || listed("--null-input --raw-input --slurp --from-file --stream", &word.text)
}

/// The paths that a filter takes from its input, such as `tool_input.command`, up to where the input changes.
pub fn paths(filter: &str) -> Vec<&str> {
    let (mut found, mut in_string, mut previous) = (Vec::new(), false, ' ');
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
            '.' if !previous.is_alphanumeric() && !"_)]}?.\"".contains(previous) => {
                let rest = &filter[at + 1..];
                let end = rest
                    .find(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c))
                    .unwrap_or(rest.len());
                found.extend(leading_name(rest).starts_with(char::is_alphabetic).then(|| &rest[..end]));
            }
            _ => {}
        }
        previous = c;
    }
    found
}
