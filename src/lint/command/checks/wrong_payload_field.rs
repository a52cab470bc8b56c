use crate::hook::protocol::Event;
use crate::lint::command::code::Code;
use crate::lint::command::{commands, holds_any, launch, listed, payload};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::lint::{Handler, Matcher};
use crate::shell::outline::{Call, Word};
use crate::words;

pub static LINT: Lint = Lint {
    id: "wrong-payload-field",
    severity: Severity::Error,
    doc: "\
The command reads a field that the event's payload does not have.

`jq -r .user_prompt` prints `null`, so the hook decides on nothing. Not reported beside an alternative
that exists, as in `.prompt // .user_prompt`, or in a script that also serves an event with that field.",
    check,
};

/// Names that people guess, with the real ones.
const GUESSES: [(&str, &str); 4] = [
    ("tool_output", "tool_response"),
    ("tool_result", "tool_response"),
    ("user_prompt", "prompt"),
    ("teammate_id", "teammate_name"),
];

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        let Some(event) = handler.event else { continue };
        for (code, call) in command.all_calls().filter(|(code, call)| payload::reaches(code, call)) {
            if let Some(filter) = payload::jq_filter(call).filter(|filter| !is_fallback(code, filter)) {
                let events = super::events_served(config, code, event);
                let is_known = |path: &&str| {
                    events.iter().any(|event| has(*event, root(path)))
                        && (code.is_script() || fits_tools(handler, path))
                };
                let paths = payload::paths(&filter.text);
                if !(holds_any(&filter.text, "//| or |if ") && paths.iter().any(is_known)) {
                    paths
                        .iter()
                        .filter(|path| !is_known(path))
                        .take(1)
                        .for_each(|path| report(code, filter, path, event, out));
                }
            } else if let Some((program, field)) = guess_in_foreign_code(call).filter(|_| !code.is_script()) {
                report(code, program, field, event, out);
            }
        }
    }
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
        "Bash" => listed("cmd file_path path", field),
        "Edit" | "Write" | "Read" | "MultiEdit" => {
            listed("command path file filePath filepath filename", field)
        }
        _ => false,
    };
    !matches!(Matcher::new(handler.group.get_str("matcher").unwrap_or_default()), Matcher::Names(tools) if !tools.is_empty() && tools.iter().all(lacks))
}

fn guess_in_foreign_code(call: &Call) -> Option<(&Word, &'static str)> {
    let program = launch::foreign_code(call).filter(|program| !program.text.contains("transcript"))?;
    let reads = |field: &str| {
        holds_any(&program.text, &format!(".{field}|['{field}'|[\"{field}\"|get('{field}'|get(\"{field}\""))
    };
    GUESSES.iter().find(|(guess, real)| reads(guess) && !reads(real)).map(|(guess, _)| (program, *guess))
}

fn report(code: &Code, word: &Word, path: &str, event: Event, out: &mut Findings) {
    let field = if has(event, root(path)) { path } else { root(path) };
    let guessed =
        GUESSES.iter().find(|(guess, real)| *guess == field && has(event, real)).map(|(_, real)| *real);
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
