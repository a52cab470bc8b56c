use crate::claude::protocol::{Event, REPLY_FIELDS};
use crate::lint::command::code::Code;
use crate::lint::command::reply::{self, ReplyField};
use crate::lint::command::{commands, launch};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::Word;

pub static LINT: Lint = Lint {
    id: "wrong-output-field",
    severity: Severity::Error,
    doc: "\
The hook prints JSON that Claude Code does not act on.

Reported are a field such as `permissionDecision` outside `hookSpecificOutput`, a field in there that the
event lacks, a missing or wrong `hookEventName`, and a decision that is not one of the known words.",
    check,
};

const SPECIFIC: &str = "hookSpecificOutput";
const EVENT_NAME: &str = "hookEventName";
const INPUT_GUESSES: &[&str] = &["modifiedToolInput", "modifiedInput", "updatedToolInput"];
const WRITE_BLOCK: &str = r#"write `"decision": "block"`, with a `reason`"#;
const WRITE_UPDATED_INPUT: &str = "write `hookSpecificOutput.updatedInput`";

struct ReplyFault<'a> {
    field: &'a str,
    message: String,
    help: String,
}

impl<'a> ReplyFault<'a> {
    fn ignored(field: &'a str, help: impl Into<String>) -> Self {
        let message = format!("Claude Code does not act on `{field}` here, so this reply has no effect");
        Self { field, message, help: help.into() }
    }
}

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        let Some(event) = handler.event else { continue };
        for (code, call) in command.all_calls().filter(|(code, call)| code.is_heard(call)) {
            let (word, fault) = if let Some(json) = reply::json(code, call) {
                (json, in_json(config, code, json, event))
            } else if let Some(program) = launch::foreign_code(call) {
                (program, in_foreign_code(program))
            } else {
                continue;
            };
            if let Some(ReplyFault { field, message, help }) = fault {
                code.report(out, &code.narrow(word, field), message, help);
            }
        }
    }
}

fn in_foreign_code(program: &Word) -> Option<ReplyFault<'static>> {
    let is_key =
        |name: &&str| [format!("{name}:"), format!("{name}':")].iter().any(|key| program.text.contains(key));
    INPUT_GUESSES.iter().copied().find(is_key).map(|name| ReplyFault::ignored(name, WRITE_UPDATED_INPUT))
}

fn in_json<'a>(config: &HookConfig, code: &Code, json: &'a Word, event: Event) -> Option<ReplyFault<'a>> {
    let fields = reply::fields(&json.text);
    let served = super::events_served(config, code, event);
    // A script may answer other programs too, each in its own form.
    let has_right_form = code.is_script() && code.text.contains(SPECIFIC);
    let lacks_name = fields.iter().any(|field| field.parent == SPECIFIC) && !json.text.contains(EVENT_NAME);
    fields.iter().find_map(|field| match field.parent {
        "" if field.name == SPECIFIC => lacks_name.then(|| unnamed(event)),
        "" if !has_right_form => at_top(field),
        SPECIFIC => in_specific(field, event, &served),
        _ => None,
    })
}

fn unnamed(event: Event) -> ReplyFault<'static> {
    ReplyFault {
        field: SPECIFIC,
        message: format!("without `{EVENT_NAME}`, Claude Code throws this reply away"),
        help: format!("add `\"{EVENT_NAME}\": \"{}\"`", event.name),
    }
}

fn at_top<'a>(&ReplyField { name, text, is_false, .. }: &ReplyField<'a>) -> Option<ReplyFault<'a>> {
    let help = match name {
        "decision" if text.is_some_and(|text| matches!(text, "deny" | "ask" | "reject")) => {
            "write `\"decision\": \"block\"`, or use `hookSpecificOutput.permissionDecision`".to_owned()
        }
        _ if REPLY_FIELDS.contains(&name) => return None,
        "block" | "deny" => WRITE_BLOCK.to_owned(),
        "ok" | "allow" | "allowed" if is_false => WRITE_BLOCK.to_owned(),
        _ if INPUT_GUESSES.contains(&name) => WRITE_UPDATED_INPUT.to_owned(),
        _ => help_for_near_miss(name)?,
    };
    Some(ReplyFault::ignored(name, help))
}

/// `None` for a name that is like no field of a reply, which may be there for another reader.
fn help_for_near_miss(name: &str) -> Option<String> {
    let joined = name.replace('_', "");
    let is_meant = |known: &&str| known.eq_ignore_ascii_case(&joined);
    // A plain word such as `action` or `content` could be anybody's.
    let is_telling = |field: &&str| field.contains(char::is_uppercase) && *field != EVENT_NAME;
    match Event::all().flat_map(Event::reply_fields).filter(is_telling).find(is_meant) {
        Some(field) => Some(format!("put `{field}` inside `{SPECIFIC}`, beside `{EVENT_NAME}`")),
        None => REPLY_FIELDS.iter().copied().find(is_meant).map(|field| format!("write `{field}`")),
    }
}

fn in_specific<'a>(
    &ReplyField { name, text, .. }: &ReplyField<'a>,
    event: Event,
    served: &[Event],
) -> Option<ReplyFault<'a>> {
    let literal = text.filter(|text| !text.contains(['$', '%', '\\']));
    Some(match (name, literal) {
        (EVENT_NAME, Some(named)) if served.iter().all(|event| event.name != named) => ReplyFault {
            field: name,
            message: format!("the hook runs on {}, so a reply for `{named}` is thrown away", event.name),
            help: format!("write `{}`", event.name),
        },
        ("permissionDecision", Some(word)) if !matches!(word, "allow" | "deny" | "ask" | "defer") => {
            ReplyFault {
                field: name,
                message: format!("`{word}` is not a permission decision, so the call goes ahead"),
                help: "write `allow`, `deny` or `ask`".to_owned(),
            }
        }
        _ if served.iter().flat_map(|event| event.reply_fields()).any(|field| field == name) => return None,
        _ if REPLY_FIELDS.contains(&name) => {
            ReplyFault::ignored(name, format!("move it out of `{SPECIFIC}`"))
        }
        _ => {
            let fields = event.reply_fields().collect::<Vec<_>>().join(", ");
            ReplyFault::ignored(name, format!("on {} the fields are {fields}", event.name))
        }
    })
}
