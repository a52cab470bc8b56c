use crate::lint::Kind;
use crate::lint::{Findings, HookConfig, Lint, Severity};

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
    if let Some(first) = config
        .root
        .entry("hooks")
        .map(|(key, _)| key)
        .or(config.events.first().map(|entry| entry.key))
        .filter(|_| config.place.is_unread)
    {
        let home = if config.place.kind == Kind::PluginHooks {
            "hooks/hooks.json at the plugin's root"
        } else {
            ".claude/settings.json"
        };
        out.add(
            first.span(),
            "Claude Code never reads this file, so none of these hooks runs",
            format!("move them to {home}"),
        );
    }
}
