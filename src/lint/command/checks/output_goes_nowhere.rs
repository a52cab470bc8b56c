use crate::claude::protocol::Event;
use crate::claude::settings::handler_command;
use crate::lint::command::code::Code;
use crate::lint::command::{Command, commands, launch, reply};
use crate::lint::phrases::holds_any;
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
const HARMLESS: &[&str] = &["echo", "printf", "cat", "exit", "true", ":", "[", "[[", "test", "case", "read"];
/// Signs of text that is addressed to someone, unlike a line in a log.
#[rustfmt::skip]
const ADVICE: &[&str] = &[
    "remind", "remember", "forget", "consider ", "please ", "make sure", "be sure", "you should", "you must",
];
const ASIDES: &[&str] = &["skip", "not found", "not installed", "debug"];

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        // There stdout is the new work tree's path.
        let Some(event) = handler.event.filter(|event| event.name != "WorktreeCreate") else { continue };
        let is_unheard = |output| match output {
            Output::Stderr => true,
            Output::Stdout => !event.shows_stdout_to_model,
            Output::Captured | Output::File => false,
        };
        let mut calls =
            command.all_calls().filter(|(code, call)| code.run_context.is_heard && !call.context.in_function);
        if let Some((code, call)) =
            calls.find(|(code, call)| message(command, code, call).is_some_and(is_unheard))
        {
            let message = format!("after exit 0 on {}, this message goes to the debug log only", event.name);
            code.report(out, &call.span(), message, help(event));
        }
    }
}

fn help(event: Event) -> &'static str {
    if event.shows_stdout_to_model {
        "print it on stdout"
    } else if event.reply_fields().any(|field| field == "additionalContext") {
        "print JSON: `hookSpecificOutput.additionalContext` reaches the model, and `systemMessage` the user"
    } else {
        "print JSON with `systemMessage` for the user, or write to a file"
    }
}

/// Where the call prints prose, if the hook then exits 0.
fn message(command: &Command, code: &Code, call: &Call) -> Option<Output> {
    let output = call.context.output;
    if matches!(output, Output::Captured | Output::File) {
        return None;
    }
    if let Some(program) = launch::foreign_code(call) {
        let is_inline_on_stdout = output == Output::Stdout && !code.is_script();
        return if is_inline_on_stdout { foreign_message(&program.text) } else { None };
    }
    let text = reply::printed_text(call).to_lowercase();
    if !is_prose(&text) || holds_any(&text, ASIDES) {
        return None;
    }
    let (earlier, later) = code.around(call);
    // As in `exec >>hook.log`.
    if earlier.iter().any(|call| call.program() == "exec" && call.arguments().is_empty()) {
        return None;
    }
    let is_meant_to_be_read = holds_any(&text, ADVICE) || !may_be_log(command, code, later);
    (is_meant_to_be_read && !may_end_in_failure(later)).then_some(output)
}

/// Whether the hook has other work to do, on which the text may only report.
fn may_be_log(command: &Command, code: &Code, later: &[Call]) -> bool {
    code.is_script()
        || later.iter().any(|call| !HARMLESS.contains(&call.program()))
        || command.all_calls().any(|(code, call)| reply::json(code, call).is_some())
}

fn may_end_in_failure(later: &[Call]) -> bool {
    let fails = |call: &Call| call.program() == "false" || handler_command::may_exit_in_failure(call);
    let mut endings = later.iter().filter(|call| matches!(call.program(), "exit" | "false"));
    endings.next().is_some_and(fails) || endings.any(|call| call.context.condition.is_none() && fails(call))
}

fn is_prose(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.contains(['$', '%', '\\', '/']) && word.chars().filter(|c| c.is_alphabetic()).count() > 1
    };
    let is_json = || text.contains("{\"") || text.trim_start().starts_with(['{', '"']);
    text.split_whitespace().any(is_word) && !is_json() && !holds_any(text, &[r"\033]", r"\e]"])
}

fn foreign_message(program: &str) -> Option<Output> {
    let only_exits_well = program.matches("exit").count() == program.matches("exit(0)").count();
    if !only_exits_well || holds_any(program, &["throw ", "raise ", "stringify", "dumps", "{\""]) {
        None
    } else if holds_any(program, &["console.error(", "console.warn(", "sys.stderr"]) {
        Some(Output::Stderr)
    } else {
        holds_any(
            program,
            &["console.log('", "console.log(\"", "console.log(`", "print('", "print(\"", "print(f"],
        )
        .then_some(Output::Stdout)
    }
}
