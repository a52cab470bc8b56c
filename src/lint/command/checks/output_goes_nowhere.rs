use crate::lint::command::code::Code;
use crate::lint::command::{Command, commands, holds_any, launch, listed, reply};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::{Call, Output};

pub static LINT: Lint = Lint {
    id: "output-goes-nowhere",
    severity: Severity::Warning,
    doc: "\
The hook prints a message that nobody will see.

After exit 0, stderr goes to the debug log only, and so does plain stdout outside SessionStart and the
prompt events. In a script, where logging is usual, only text that reads like advice is reported.",
    check,
};

/// Programs that say nothing about the hook's status.
const HARMLESS: &str = "echo printf cat exit true : [ [[ test case read";

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        let Some(event) = handler.event.filter(|event| event.name != "WorktreeCreate") else { continue };
        let is_lost =
            |output| output == Output::Stderr || (output == Output::Stdout && !event.shows_stdout_to_model());
        let lost = command.all_calls().find(|(code, call)| {
            code.setting.is_heard
                && !call.context.in_function
                && message(command, code, call).is_some_and(is_lost)
        });
        if let Some((code, call)) = lost {
            let help = if event.shows_stdout_to_model() {
                "print it on stdout"
            } else if event.reply_fields().any(|field| field == "additionalContext") {
                "print JSON: `hookSpecificOutput.additionalContext` reaches the model, and `systemMessage` the user"
            } else {
                "print JSON with `systemMessage` for the user, or write to a file"
            };
            code.report(
                out,
                &call.span(),
                format!("after exit 0 on {}, this message goes to the debug log only", event.name),
                help,
            );
        }
    }
}

/// Where the call prints prose, if the hook then exits 0.
fn message(command: &Command, code: &Code, call: &Call) -> Option<Output> {
    if let Some(program) = launch::foreign_code(call) {
        return foreign_message(&program.text)
            .filter(|_| call.context.output == Output::Stdout && !code.is_script());
    }
    let text = reply::printed_text(call);
    if !is_prose(&text) || holds_any(&text.to_lowercase(), "skip|not found|not installed|debug") {
        return None;
    }
    let later = || code.outline.calls.iter().skip_while(|other| !std::ptr::eq(*other, call)).skip(1);
    let fails = |other: &Call| {
        other.program() == "false"
            || (other.program() == "exit"
                && other.arguments().first().is_none_or(|status| status.text != "0"))
    };
    let may_fail = later().find(|other| matches!(other.program(), "exit" | "false")).is_some_and(fails)
        || later().any(|other| fails(other) && other.context.condition.is_none());
    let is_log = code.is_script()
        || later().any(|other| !listed(HARMLESS, other.program()))
        || command.all_calls().any(|(code, other)| reply::json(code, other).is_some());
    (!may_fail && (!is_log || reply::is_advice(&text))).then_some(call.context.output)
}

fn is_prose(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.contains(['$', '%', '\\', '/']) && word.chars().filter(|c| c.is_alphabetic()).count() > 1
    };
    !text.contains("{\"")
        && !text.trim_start().starts_with(['{', '"'])
        && !holds_any(text, "\\033]|\\e]")
        && text.split_whitespace().any(is_word)
}

fn foreign_message(program: &str) -> Option<Output> {
    let only_exits_well = program.matches("exit").count() == program.matches("exit(0)").count();
    if !only_exits_well || holds_any(program, "throw |raise |stringify|dumps|{\"") {
        None
    } else if holds_any(program, "console.error(|console.warn(|sys.stderr") {
        Some(Output::Stderr)
    } else {
        holds_any(program, "console.log('|console.log(\"|console.log(`|print('|print(\"|print(f")
            .then_some(Output::Stdout)
    }
}
