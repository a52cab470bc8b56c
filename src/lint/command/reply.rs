//! What a command answers: the text and JSON that it prints, and its exit status.

use super::code::Code;
use super::{Command, launch, leading_name, payload};
use crate::shell::outline::{Call, Input, Output, Span, Word};

/// The words that `echo`, `printf` or `cat <<END` print.
pub fn printed(call: &Call) -> &[Word] {
    let arguments = call.arguments();
    match (call.program(), &call.context.input) {
        ("printf", _) if arguments.first().is_some_and(|word| word.text == "-v") => &[],
        ("echo" | "printf", _) => {
            let is_option = |word: &&Word| matches!(word.text.as_str(), "-e" | "-n" | "--");
            &arguments[arguments.iter().take_while(is_option).count()..]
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
    if !code.is_heard(call) {
        return None;
    }
    let filter = payload::jq_operands(call).and_then(|operands| operands.first().copied());
    filter.into_iter().chain(printed(call)).find(|word| word.text.trim_start().starts_with('{'))
}

pub struct ReplyField<'a> {
    /// The key of the object that holds it; empty at the top.
    pub parent: &'a str,
    pub name: &'a str,
    /// Its value, if that is a string.
    pub text: Option<&'a str>,
    pub is_false: bool,
}

/// Read leniently, since the text may hold variables, `%s` or jq's bare keys.
pub fn fields(json: &str) -> Vec<ReplyField<'_>> {
    let mut found: Vec<ReplyField> = Vec::new();
    let mut parents = Vec::new();
    let mut last_word = "";
    let mut rest = json;
    while let Some(c) = rest.chars().next() {
        let token = string(rest).map_or(leading_name(rest), |inside| &rest[..inside.len() + 2]);
        rest = &rest[token.len().max(c.len_utf8())..];
        match c {
            '{' | '[' if parents.is_empty() => parents.push(""),
            '{' | '[' => parents.push(found.last().map_or("[", |field| field.name)),
            '}' | ']' if parents.len() <= 1 => break,
            '}' | ']' => _ = parents.pop(),
            ':' => found.push(ReplyField {
                parent: parents.last().copied().unwrap_or_default(),
                name: last_word,
                text: string(rest.trim_start()),
                is_false: rest.trim_start().starts_with("false"),
            }),
            _ if !token.is_empty() => last_word = token.trim_matches('"'),
            _ => {}
        }
    }
    found
}

/// The inside of the string with which `text` begins.
fn string(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('"')?;
    let mut escaped = false;
    let end = inside.find(|c| {
        let ends = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        ends
    });
    Some(&inside[..end?])
}

/// Whether the call ends the hook with this status.
pub fn exits_with(code: &Code, call: &Call, status: u8) -> bool {
    if !code.run_context.decides || call.context.output == Output::Captured {
        return false;
    }
    if call.program() == "exit" {
        return call.arguments().first().is_some_and(|word| word.text.parse() == Ok(status));
    }
    let exits = |program: &Word| program.text.contains(&format!("exit({status})"));
    !call.context.is_tested && launch::foreign_code(call).is_some_and(exits)
}

pub fn refuses_in_json(code: &Code, call: &Call) -> bool {
    let refuses = |field: &ReplyField| {
        matches!(
            (field.name, field.text),
            ("decision", Some("block")) | ("permissionDecision" | "behavior", Some("deny"))
        )
    };
    json(code, call).is_some_and(|word| fields(&word.text).iter().any(refuses))
}

/// The first place at which the command says no.
pub fn block(command: &Command) -> Option<(&Code, Span)> {
    let says_no = |(code, call): &(&Code, &Call)| exits_with(code, call, 2) || refuses_in_json(code, call);
    command.all_calls().find(says_no).map(|(code, call)| (code, call.span()))
}
