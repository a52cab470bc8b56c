use crate::lint::command::{commands, listed};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "plugin-root-outside-plugin",
    severity: Severity::Error,
    doc: "\
The command uses `CLAUDE_PLUGIN_ROOT` outside a plugin.

Only a plugin's hooks get that variable and `CLAUDE_PLUGIN_DATA`. Elsewhere they expand to nothing.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    let place = config.place;
    let is_projects_own = !config.is_json() && place.plugin.is_none() && place.project.is_some();
    if !config.is_settings() && !is_projects_own {
        return;
    }
    for (_, command) in commands(config) {
        for code in command.inline() {
            for used in code
                .outline
                .variables
                .iter()
                .filter(|used| listed("CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA", &used.name))
            {
                let in_env = config.root.get("env").is_some_and(|env| env.get(&used.name).is_some());
                if !used.has_default && !in_env && !command.sets(&used.name) {
                    let message = format!("only plugins get `{}`, so here it expands to nothing", used.name);
                    code.report(
                        out,
                        &used.span,
                        message,
                        "use `CLAUDE_PROJECT_DIR`, or move the hook into a plugin",
                    );
                }
            }
        }
    }
}
