use crate::lint::command::code::Code;
use crate::lint::command::script::Script;
use crate::lint::command::{Command, commands, reply};
use crate::lint::phrases::holds_any;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::Word;

pub static LINT: Lint = Lint {
    id: "stop-without-loop-guard",
    severity: Severity::Warning,
    doc: "\
A Stop hook blocks without looking at `stop_hook_active`.

Claude Code gives up after 8 blocks in a row, but any tool call in between restarts the count, so the
turn can go on without end. Not reported if the hook keeps a marker file or a count of its own.",
    check,
};

const FLAG: &str = "stop_hook_active";

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        if handler.event.is_some_and(|event| event.payload_fields().any(|field| field == FLAG))
            && !handler.is_async()
            && let Some((code, span)) = reply::block(command)
            && !may_have_way_out(command)
        {
            let message =
                format!("this blocks the stop and nothing reads `{FLAG}`, so the turn can go on without end");
            code.report(out, &span, message, format!("begin with `jq -e .{FLAG} >/dev/null && exit 0`"));
        }
    }
}

fn may_have_way_out(command: &Command) -> bool {
    command.mentions(FLAG)
        || command.scripts.iter().any(may_read_flag)
        || command.code.iter().any(keeps_state)
}

fn may_read_flag(script: &Script) -> bool {
    script.file().is_none_or(|file| file.is_too_long || file.source.text.contains(FLAG))
}

/// Whether it writes a file, and tests for one or compares a count.
fn keeps_state(code: &Code) -> bool {
    let is_file = |target: &Word| target.text.len() > 1 && !target.text.starts_with("/dev/");
    let writes =
        holds_any(&code.text, &["touch ", "rm ", "mkdir "]) || code.outline.targets.iter().any(is_file);
    writes
        && holds_any(
            &code.text,
            &["[ -f ", "[ -e ", "! -f ", "! -e ", "test -f ", "test -e ", " -ge ", " -gt ", " -lt ", " -le "],
        )
}
