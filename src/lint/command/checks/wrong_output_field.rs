use crate::hook::protocol::{Event, REPLY_FIELDS};
use crate::lint::command::reply::{self, Field};
use crate::lint::command::{commands, launch, listed};
use crate::lint::{Findings, HookConfig, Lint, Severity};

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
const INPUT_GUESSES: &str = "modifiedToolInput modifiedInput updatedToolInput";

/// The word to point at, what happens, and the remedy.
type Fault<'a> = (&'a str, String, String);

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        let Some(event) = handler.event else { continue };
        for (code, call) in command.all_calls() {
            if let Some(json) = reply::json(code, call) {
                let (fields, events) = (reply::fields(&json.text), super::events_served(config, code, event));
                // A script may answer other programs too, each in its own form.
                let has_right_form = code.is_script() && code.text.contains(SPECIFIC);
                let fault = fields.iter().find_map(|field| match field.parent {
                    "" if field.name == SPECIFIC => unnamed(&fields, &json.text, event),
                    "" if !has_right_form => at_top(field),
                    SPECIFIC => in_specific(field, &events),
                    _ => None,
                });
                if let Some((name, message, help)) = fault {
                    code.report(out, &code.narrow(json, name), message, help);
                }
            } else if let Some(program) = launch::foreign_code(call).filter(|_| code.is_heard(call))
                && let Some(name) = INPUT_GUESSES.split(' ').find(|name| {
                    program.text.contains(&format!("{name}:")) || program.text.contains(&format!("{name}':"))
                })
            {
                code.report(
                    out,
                    &code.narrow(program, name),
                    ignored(name),
                    "write `hookSpecificOutput.updatedInput`",
                );
            }
        }
    }
}

fn ignored(name: &str) -> String {
    format!("Claude Code does not act on `{name}` here, so this reply has no effect")
}

fn at_top<'a>(&Field { name, text, .. }: &Field<'a>) -> Option<Fault<'a>> {
    let is_spelled = |known: &&str| known.eq_ignore_ascii_case(&name.replace('_', ""));
    let specific = || {
        Event::all()
            .flat_map(Event::reply_fields)
            .filter(|field| field.contains(char::is_uppercase) && *field != "hookEventName")
            .find(is_spelled)
    };
    let help = match name {
        "decision" if text.is_some_and(|text| listed("deny ask reject", text)) => {
            "write `\"decision\": \"block\"`, or use `hookSpecificOutput.permissionDecision`".to_owned()
        }
        _ if listed(REPLY_FIELDS, name) => return None,
        "block" | "deny" => "write `\"decision\": \"block\"`, with a `reason`".to_owned(),
        _ if listed(INPUT_GUESSES, name) => "write `hookSpecificOutput.updatedInput`".to_owned(),
        _ => match specific() {
            Some(field) => format!("put `{field}` inside `{SPECIFIC}`, beside `hookEventName`"),
            None => format!("write `{}`", REPLY_FIELDS.split_whitespace().find(is_spelled)?),
        },
    };
    Some((name, ignored(name), help))
}

fn in_specific<'a>(&Field { name, text, .. }: &Field<'a>, events: &[Event]) -> Option<Fault<'a>> {
    let (event, word) = (events.first()?, text.filter(|text| !text.contains(['$', '%', '\\'])));
    let (message, help) = match (name, word) {
        ("hookEventName", Some(word)) if events.iter().all(|event| event.name != word) => (
            format!("the hook runs on {}, so a reply for `{word}` is thrown away", event.name),
            format!("write `{}`", event.name),
        ),
        ("permissionDecision", Some(word)) if !listed("allow deny ask defer", word) => (
            format!("`{word}` is not a permission decision, so the call goes ahead"),
            "write `allow`, `deny` or `ask`".to_owned(),
        ),
        _ if events.iter().any(|event| event.reply_fields().any(|field| field == name)) => return None,
        _ if listed(REPLY_FIELDS, name) => (ignored(name), format!("move it out of `{SPECIFIC}`")),
        _ => (
            ignored(name),
            format!(
                "on {} the fields are {}",
                event.name,
                event.reply_fields().collect::<Vec<_>>().join(", ")
            ),
        ),
    };
    Some((name, message, help))
}

fn unnamed(fields: &[Field], json: &str, event: Event) -> Option<Fault<'static>> {
    (fields.iter().any(|field| field.parent == SPECIFIC) && !json.contains("hookEventName")).then(|| {
        (
            SPECIFIC,
            "without `hookEventName`, Claude Code throws this reply away".to_owned(),
            format!("add `\"hookEventName\": \"{}\"`", event.name),
        )
    })
}
