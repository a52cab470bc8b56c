use super::unfilled_placeholder;
use crate::lint::Kind;
use crate::lint::command::commands;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "relative-script-path",
    severity: Severity::Warning,
    doc: "\
A script is named by a relative path.

Hooks run in the session's current directory, which moves with every `cd`, and from there the script is
not found. `--fix` puts `CLAUDE_PROJECT_DIR` in front. In a plugin it is left to you, since the path could
mean the plugin's file or the project's.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    let in_plugin = !config.is_settings()
        && (config.place.plugin.is_some()
            || matches!(config.place.kind, Kind::PluginHooks | Kind::PluginManifest));
    let root = if in_plugin { "CLAUDE_PLUGIN_ROOT" } else { "CLAUDE_PROJECT_DIR" };
    for (_, command) in commands(config) {
        for script in command.scripts.iter().filter(|script| script.is_relative) {
            let (code, word) = (&command.code[script.code], &script.word);
            if code.is_script() || unfilled_placeholder::find(&word.text).is_some() {
                continue;
            }
            let anchored = if code.is_exec_form() {
                format!("${{{root}}}/{}", word.text.trim_start_matches("./"))
            } else {
                format!("\"${root}\"/{}", code.raw(&word.span).trim_start_matches("./"))
            };
            let message =
                "this path is relative, so the script is not found once the session has changed directory";
            let finding = code.report(out, &word.span, message, format!("write {anchored}"));
            // A test for the file would go on looking in the old place.
            if !in_plugin
                && !script.is_provided_for
                && (code.is_exec_form() || !code.raw(&word.span).contains('\''))
            {
                code.fix(finding, &word.span, &anchored);
            }
        }
    }
}
