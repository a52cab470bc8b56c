use crate::lint::{FileKind, Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "wrong-file",
    severity: Severity::Error,
    doc: "\
The hooks are in a file that Claude Code never reads.

A project's hooks belong in `.claude/settings.json` or `.claude/settings.local.json`, and a plugin's in
`hooks/hooks.json` at its root. `.claude/hooks.json` is a common mistake.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    let hooks_key = config.root.entry("hooks").map(|(key, _)| key);
    let first_event = config.events.first().map(|entry| entry.key);
    if config.place.is_unread
        && let Some(key) = hooks_key.or(first_event)
    {
        let help = match config.place.kind {
            FileKind::PluginHooks => "move them to hooks/hooks.json at the plugin's root",
            _ => "move them to .claude/settings.json",
        };
        out.add(key.span(), "Claude Code never reads this file, so none of these hooks runs", help);
    }
}
