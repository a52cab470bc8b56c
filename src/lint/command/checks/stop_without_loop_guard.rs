use crate::lint::command::{Command, commands, holds_any, launch, reply};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "stop-without-loop-guard",
    severity: Severity::Warning,
    doc: "\
A Stop hook blocks without looking at `stop_hook_active`.

Claude Code gives up after 8 blocks in a row, but any tool call in between restarts the count, so the
turn can go on without end. Not reported if the hook keeps a marker file or a count of its own.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        if handler.event.is_some_and(|event| event.payload_fields().any(|field| field == "stop_hook_active"))
            && !handler.is_async()
            && !may_have_way_out(command)
            && let Some((code, span)) = reply::block(command)
        {
            let message = "this blocks the stop and nothing reads `stop_hook_active`, so the turn can go on without end";
            code.report(out, &span, message, "begin with `jq -e .stop_hook_active >/dev/null && exit 0`");
        }
    }
}

fn may_have_way_out(command: &Command) -> bool {
    let runs_unread = command.scripts.iter().any(|script| match &script.state {
        launch::State::Present { source: Some(source), .. } => source.text.contains("stop_hook_active"),
        _ => true,
    });
    let keeps_state = command.code.iter().any(|code| {
        let writes = holds_any(&code.text, "touch |rm |mkdir ")
            || code
                .outline
                .targets
                .iter()
                .any(|target| target.text.len() > 1 && !target.text.starts_with("/dev/"));
        writes && holds_any(&code.text, "[ -f |[ -e |! -f |! -e |test -f |test -e | -ge | -gt | -lt | -le ")
    });
    command.mentions("stop_hook_active") || runs_unread || keeps_state
}
