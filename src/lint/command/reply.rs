//! What a command answers: the text and JSON that it prints, and its exit status.

use super::code::Code;
use super::{Command, holds_any, launch, leading_name, payload};
use crate::shell::outline::{Call, Input, Output, Span, Word};

/// The words that `echo`, `printf` or `cat <<END` print.
pub fn printed(call: &Call) -> &[Word] {
    let arguments = call.arguments();
    match (call.program(), &call.context.input) {
        ("printf", _) if arguments.first().is_some_and(|word| word.text == "-v") => &[],
        ("echo" | "printf", _) => {
            &arguments[arguments
                .iter()
                .take_while(|word| matches!(word.text.as_str(), "-e" | "-n" | "--"))
                .count()..]
        }
        ("cat", Input::Text(word)) if arguments.is_empty() => std::slice::from_ref(word),
        _ => &[],
    }
}

pub fn printed_text(call: &Call) -> String {
    printed(call).iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// The JSON object, or jq's form of one, that the call gives as the hook's reply.
pub fn json<'a>(code: &Code, call: &'a Call) -> Option<&'a Word> {
    let filter = payload::jq_operands(call).and_then(|operands| operands.first().copied());
    filter
        .into_iter()
        .chain(printed(call))
        .find(|word| word.text.trim_start().starts_with('{'))
        .filter(|_| code.is_heard(call))
}

pub struct Field<'a> {
    /// The key of the object that holds it; empty at the top.
    pub parent: &'a str,
    pub name: &'a str,
    /// Its value, if that is a string.
    pub text: Option<&'a str>,
}

/// Read leniently, since the text may hold variables, `%s` or jq's bare keys.
pub fn fields(json: &str) -> Vec<Field<'_>> {
    let (mut found, mut parents, mut last, mut rest) = (Vec::<Field>::new(), Vec::new(), "", json);
    while let Some(c) = rest.chars().next() {
        let token = string(rest).map_or(leading_name(rest), |inside| &rest[..inside.len() + 2]);
        rest = &rest[token.len().max(c.len_utf8())..];
        match c {
            '{' | '[' if parents.is_empty() => parents.push(""),
            '{' | '[' => parents.push(found.last().map_or("[", |field| field.name)),
            '}' | ']' if parents.len() <= 1 => break,
            '}' | ']' => drop(parents.pop()),
            ':' => found.push(Field {
                parent: parents.last().copied().unwrap_or_default(),
                name: last,
                text: string(rest.trim_start()),
            }),
            _ if !token.is_empty() => last = token.trim_matches('"'),
            _ => {}
        }
    }
    found
}

/// The inside of the string with which `text` begins.
fn string(text: &str) -> Option<&str> {
    let (inside, mut escaped) = (text.strip_prefix('"')?, false);
    let end = inside.find(|c| {
        let ends = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        ends
    });
    Some(&inside[..end?])
}

/// The status that the call ends the hook with, as written.
pub fn exit_status<'a>(code: &Code, call: &'a Call) -> Option<&'a str> {
    let is_final = code.setting.decides && call.context.output != Output::Captured;
    if let Some(program) = launch::foreign_code(call) {
        let (_, after) = program.text.split_once("exit(2)").or(program.text.split_once("exit(1)"))?;
        let end = program.text.len() - after.len() - 1;
        return Some(&program.text[end - 1..end]).filter(|_| is_final && !call.context.is_tested);
    }
    (call.program() == "exit" && is_final).then(|| call.arguments().first().map_or("$?", |word| &word.text))
}

pub fn refuses_in_json(code: &Code, call: &Call) -> bool {
    let refuses = |field: &Field| {
        matches!(
            (field.name, field.text),
            ("decision", Some("block")) | ("permissionDecision" | "behavior", Some("deny"))
        )
    };
    json(code, call).is_some_and(|word| fields(&word.text).iter().any(refuses))
}

/// The first place at which the command says no.
pub fn block(command: &Command) -> Option<(&Code, Span)> {
    let mut calls = command.all_calls();
    let found =
        calls.find(|(code, call)| exit_status(code, call) == Some("2") || refuses_in_json(code, call));
    found.map(|(code, call)| (code, call.span()))
}

/// Whether the text is addressed to someone, unlike a line in a log.
pub fn is_advice(text: &str) -> bool {
    holds_any(
        &text.to_lowercase(),
        "remind|remember|forget|consider |please |make sure|be sure|you should|you must",
    )
}
