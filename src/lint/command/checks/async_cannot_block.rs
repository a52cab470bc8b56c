use crate::lint::command::{commands, reply};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "async-cannot-block",
    severity: Severity::Error,
    doc: "\
An async hook tries to block.

Claude Code does not wait for it, so its exit 2 or its JSON decision comes too late. An async hook that
only logs is fine, and so is `asyncRewake`, whose exit 2 is meant to wake the model.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        if let Some(flag) = handler.node.flag("async")
            && let Some(event) = handler.event.filter(|event| event.can_block)
            && handler.node.flag("asyncRewake").is_none()
            && (handler.blocks_on_failure() || reply::block(command).is_some())
        {
            let message =
                format!("the hook tries to block, but {} does not wait for an async hook", event.name);
            out.add(flag.span(), message, "remove `async`");
        }
    }
}
