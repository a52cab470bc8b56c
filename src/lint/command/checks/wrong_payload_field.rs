use crate::base::words;
use crate::claude::protocol::Event;
use crate::lint::command::code::Code;
use crate::lint::command::{commands, launch, payload};
use crate::lint::phrases::holds_any;
use crate::lint::{Findings, Handler, HookConfig, Lint, Matcher, Severity};
use crate::shell::outline::Word;

pub static LINT: Lint = Lint {
    id: "wrong-payload-field",
    severity: Severity::Error,
    doc: "\
The command reads a field that the event's payload does not have.

`jq -r .user_prompt` prints `null`, so the hook decides on nothing. Not reported beside an alternative
that exists, as in `.prompt // .user_prompt`, or in a script that also serves an event with that field.",
    check,
};

/// Names that people guess.
const GUESSES: &[&str] = &["tool_output", "tool_result", "user_prompt", "teammate_id"];
/// What stands before and after a field's name where Python or JavaScript reads it.
const FIELD_ACCESSES: &[(&str, &str)] =
    &[(".", ""), ("['", "'"), ("[\"", "\""), ("get('", "'"), ("get(\"", "\"")];

fn meant_by(guess: &str) -> Option<&'static str> {
    match guess {
        "tool_output" | "tool_result" => Some("tool_response"),
        "user_prompt" => Some("prompt"),
        "teammate_id" => Some("teammate_name"),
        _ => None,
    }
}

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        let Some(event) = handler.event else { continue };
        for (code, call) in command.all_calls() {
            let (word, path) = if let Some(filter) = payload::jq_filter(call) {
                (filter, absent_path(code, filter, handler, &super::events_served(config, code, event)))
            } else if let Some(program) = launch::foreign_code(call)
                && !code.is_script()
            {
                (program, guess_in_foreign_code(&program.text))
            } else {
                continue;
            };
            if let Some(path) = path
                && payload::reaches(code, call)
            {
                report(code, word, path, event, out);
            }
        }
    }
}

/// The first path in a jq filter that none of the events has, unless the filter has another to fall back on.
fn absent_path<'a>(code: &Code, filter: &'a Word, handler: &Handler, events: &[Event]) -> Option<&'a str> {
    let exists = |path: &&str| {
        events.iter().any(|event| has(*event, root(path))) && (code.is_script() || fits_tools(handler, path))
    };
    let (present, absent): (Vec<_>, Vec<_>) = payload::paths(&filter.text).into_iter().partition(exists);
    let first = absent.first()?;
    let has_alternative = !present.is_empty() && holds_any(&filter.text, &["//", " or ", "if "]);
    (!has_alternative && !is_fallback(code, filter)).then_some(first)
}

fn root(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

fn has(event: Event, field: &str) -> bool {
    event.payload_fields().any(|known| known == field)
}

/// Whether the filter gives one of several values that a variable may get.
fn is_fallback(code: &Code, filter: &Word) -> bool {
    let mut holders =
        code.outline.assignments.iter().filter(|(_, value)| value.span.contains(&filter.span.start));
    holders.any(|(name, _)| {
        code.values_of(name).filter(|value| code.raw(&value.span).contains("jq ")).count() > 1
    })
}

/// False only for a field of `tool_input` that surely none of the matcher's tools has.
fn fits_tools(handler: &Handler, path: &str) -> bool {
    let Some(field) = path.strip_prefix("tool_input.").map(root) else { return true };
    let lacks = |tool: &&str| match *tool {
        "Bash" => matches!(field, "cmd" | "file_path" | "path"),
        "Edit" | "Write" | "Read" | "MultiEdit" => {
            matches!(field, "command" | "path" | "file" | "filePath" | "filepath" | "filename")
        }
        _ => false,
    };
    match handler.matcher() {
        Matcher::Names(tools) => tools.is_empty() || !tools.iter().all(lacks),
        _ => true,
    }
}

fn guess_in_foreign_code(program: &str) -> Option<&'static str> {
    // A transcript's entries have fields of such names.
    if program.contains("transcript") {
        return None;
    }
    let reads = |field: &str| {
        let is_access = |(before, after): &(&str, &str)| program.contains(&format!("{before}{field}{after}"));
        program.contains(field) && FIELD_ACCESSES.iter().any(is_access)
    };
    GUESSES.iter().copied().find(|guess| reads(guess) && !meant_by(guess).is_some_and(reads))
}

fn report(code: &Code, word: &Word, path: &str, event: Event, out: &mut Findings) {
    let field = if has(event, root(path)) { path } else { root(path) };
    let guessed = meant_by(field).filter(|real| has(event, real));
    let help = match guessed.or_else(|| words::nearest(field, event.payload_fields())) {
        _ if field.contains('.') => {
            "Bash has `tool_input.command`, and the file tools have `tool_input.file_path`".to_owned()
        }
        Some(real) => format!("read `{real}`"),
        None => format!("it has {}", words::some_of(event.payload_fields(), 8)),
    };
    code.report(
        out,
        &code.narrow(word, field),
        format!("this {} payload has no `{field}`, so the hook reads nothing", event.name),
        help,
    );
}
