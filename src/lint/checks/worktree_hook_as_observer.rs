use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "worktree-hook-as-observer",
    severity: Severity::Warning,
    doc: "\
A hook on WorktreeCreate seems meant only to watch.

A hook there replaces the creation of the work tree, and has to print the new path. One that is async,
or that has nothing to do with work trees, breaks every isolated agent.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in config
        .handlers
        .iter()
        .filter(|handler| handler.event.is_some_and(|event| event.name == "WorktreeCreate"))
    {
        let command =
            handler.node.get("command").map(|command| command.inline().to_lowercase()).unwrap_or_default();
        let only_watches = ["afplay", "paplay", "notify", "osascript", "sound", "log", ">>"]
            .iter()
            .any(|sign| command.contains(sign));
        let makes_one = ["worktree add", "mkdir", "clone", "checkout", "workspace add"]
            .iter()
            .any(|sign| command.contains(sign));
        if handler.node.get("async").is_some_and(|flag| flag.is_true()) || (only_watches && !makes_one) {
            out.add(
                handler.node.span(),
                "this hook replaces worktree creation but prints no path, so creating one fails",
                "remove it, or have it create the work tree and print its path",
            );
        }
    }
}
