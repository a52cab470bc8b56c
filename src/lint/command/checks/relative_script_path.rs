use super::unfilled_placeholder;
use crate::lint::command::code::Code;
use crate::lint::command::commands;
use crate::lint::command::script::Script;
use crate::lint::{FileKind, Findings, HookConfig, Lint, Severity};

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
    let place = config.place;
    let in_plugin =
        place.plugin.is_some() || matches!(place.kind, FileKind::PluginHooks | FileKind::PluginManifest);
    for (_, command) in commands(config) {
        for script in command.scripts.iter().filter(|script| script.is_relative) {
            let code = &command.code[script.code];
            if !code.is_script() && unfilled_placeholder::find(&script.word.text).is_none() {
                report(code, script, in_plugin, out);
            }
        }
    }
}

fn report(code: &Code, script: &Script, in_plugin: bool, out: &mut Findings) {
    let root = if in_plugin { "CLAUDE_PLUGIN_ROOT" } else { "CLAUDE_PROJECT_DIR" };
    let span = &script.word.span;
    let raw = code.raw(&script.word.span);
    let anchored = if code.is_exec_form() {
        format!("${{{root}}}/{}", script.word.text.trim_start_matches("./"))
    } else {
        format!("\"${root}\"/{}", raw.trim_start_matches("./"))
    };
    let message = "this path is relative, so the script is not found once the session has changed directory";
    let finding = code.report(out, span, message, format!("write {anchored}"));
    // YAML may have doubled a single quote, and a test for the file would go on looking in the old place.
    let has_single_quotes = !code.is_exec_form() && raw.contains('\'');
    if !in_plugin && !has_single_quotes && !script.is_provided_for {
        finding.fix = code.edit(span, &anchored);
    }
}
