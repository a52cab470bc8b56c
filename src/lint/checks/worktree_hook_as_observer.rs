use crate::lint::command::Command;
use crate::lint::phrases::holds_any;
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

const WATCHING: &[&str] = &["afplay", "paplay", "notify", "osascript", "sound", "log", ">>"];
const CREATING: &[&str] = &["worktree add", "mkdir", "clone", "checkout", "workspace add"];

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in config.handlers.iter().filter(|handler| handler.is_under("WorktreeCreate")) {
        let line = handler.node.get_str("command").unwrap_or_default().to_lowercase();
        let creates = |command: &Command| CREATING.iter().any(|sign| command.mentions(sign));
        let only_watches = holds_any(&line, WATCHING) && !handler.command(config).is_some_and(creates);
        if handler.is_async() || only_watches {
            out.add(
                handler.node.span(),
                "this hook replaces worktree creation but prints no path, so creating one fails",
                "remove it, or have it create the work tree and print its path",
            );
        }
    }
}
