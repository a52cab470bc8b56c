use crate::lint::command::commands;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::Variable;

pub static LINT: Lint = Lint {
    id: "plugin-root-outside-plugin",
    severity: Severity::Error,
    doc: "\
The command uses `CLAUDE_PLUGIN_ROOT` outside a plugin.

Only a plugin's hooks get that variable and `CLAUDE_PLUGIN_DATA`. Elsewhere they expand to nothing.",
    check,
};

const HELP: &str = "use `CLAUDE_PROJECT_DIR`, or move the hook into a plugin";

fn check(config: &HookConfig, out: &mut Findings) {
    let is_outside_plugins = config.place.kind.is_settings()
        || (config.place.kind.is_front_matter() && config.place.project.is_some());
    if !is_outside_plugins {
        return;
    }
    for (_, command) in commands(config) {
        for code in command.inline() {
            for Variable { name, span, .. } in code.outline.variables.iter().filter(|used| needs_plugin(used))
            {
                if !config.sets_variable(name) && !command.sets(name) {
                    code.report(
                        out,
                        span,
                        format!("only plugins get `{name}`, so here it expands to nothing"),
                        HELP,
                    );
                }
            }
        }
    }
}

fn needs_plugin(used: &Variable) -> bool {
    matches!(used.name.as_str(), "CLAUDE_PLUGIN_ROOT" | "CLAUDE_PLUGIN_DATA") && !used.has_default
}
