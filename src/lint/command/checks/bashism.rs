use crate::lint::command::commands;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::{Call, Span};

pub static LINT: Lint = Lint {
    id: "bashism",
    severity: Severity::Warning,
    doc: "\
The command needs bash, but `/bin/sh` runs it.

That is dash on Debian and Ubuntu, even with `\"shell\": \"bash\"` or a `#!/bin/bash` line in the command.
There `[[` is not found, and some forms are syntax errors that exit 2 and so block. Scripts that `sh`
runs are checked too.",
    check,
};

const HELP: &str = "use POSIX syntax, or run it as a script that begins with `#!/usr/bin/env bash`";

fn check(config: &HookConfig, out: &mut Findings) {
    let all_code = commands(config).flat_map(|(_, command)| &command.code);
    for code in all_code.filter(|code| code.run_context.is_posix && !code.is_exec_form()) {
        let in_calls = code.outline.calls.iter().filter_map(in_call);
        // One remedy covers them all.
        let first =
            code.outline.extensions.iter().cloned().chain(in_calls).min_by_key(|(span, _)| span.start);
        if let Some((span, name)) = first {
            let message = format!(
                "{name} needs bash, so this goes wrong where /bin/sh is dash, as on Debian and Ubuntu"
            );
            code.report(out, &span, message, HELP);
        }
    }
}

fn in_call(call: &Call) -> Option<(Span, &'static str)> {
    let argument = |text: &str| call.arguments().iter().find(|word| word.text == text);
    let (word, name) = match call.words[0].text.as_str() {
        "[" | "test" => (argument("==")?, "`==` in a test"),
        "echo" => (call.arguments().first().filter(|word| word.text == "-e")?, "`echo -e`"),
        "set" => (argument("pipefail")?, "`pipefail`"),
        "read" => {
            (["-a", "-d", "-n", "-t", "-ra", "-rd"].into_iter().find_map(argument)?, "this option of `read`")
        }
        "source" | "shopt" | "pushd" | "popd" | "let" | "mapfile" | "readarray" | "disown" => {
            (&call.words[0], "this builtin")
        }
        _ => return None,
    };
    Some((word.span.clone(), name))
}
